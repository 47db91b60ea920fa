#nullable enable

using System;

namespace Goap.Internal
{
    /// <summary>
    /// Estimates a state by the cost of a shopping list: the actions that the goal still needs, and how often.
    /// </summary>
    /// <remarks>
    /// Each unmet condition takes its cheapest achiever by h_add, and each shortage its cheapest producer. What those
    /// consume is added to the demand. The estimate can be too high. Its arithmetic is in the same order as in Python.
    /// </remarks>
    internal sealed class DemandHeuristic
    {
        private const double MostUses = 1e9, LargestChange = 1e30;
        private const int Passes = 4, TrueAlready = -1, Unreached = -2;

        private readonly SearchData data;
        private readonly VariantIndex variants;
        private readonly bool countsSteps;
        private readonly MinHeap queue = new();
        private RuleState[] rules = Array.Empty<RuleState>(), freshRules = Array.Empty<RuleState>();
        private AtomState[] atoms = Array.Empty<AtomState>();
        private Stock[] stocks = Array.Empty<Stock>();
        private double[] changes = Array.Empty<double>(); // By flow.
        private int[] stack = Array.Empty<int>();
        private Relaxation task = null!;
        private ResourceModel model = null!;
        private RulePrices prices = null!;
        private int stackSize, firstPending;
        private double total;
        private bool isPrepared;

        /// <summary>
        /// With <paramref name="countsSteps"/>, it estimates the number of steps instead of their cost.
        /// </summary>
        public DemandHeuristic(SearchData data, VariantIndex variants, bool countsSteps) =>
            (this.data, this.variants, this.countsSteps) = (data, variants, countsSteps);

        /// <summary>Makes the next estimate prepare for a new search.</summary>
        public void Forget() => isPrepared = false;

        /// <summary>Returns how often the last list that was made takes a rule.</summary>
        public double UsesOf(int rule) => rules[rule].Uses;

        public long Estimate(ulong[] state)
        {
            if (!isPrepared) Prepare();
            var frame = new PackedFrame(state, data);
            Array.Copy(freshRules, rules, task.RuleCount);
            foreach ((int rule, Evaluator<PackedFrame> term) in prices.Computed)
                if (frame.CostOf(term, data.Domain.MinCostUnits) is var cost and >= 0) rules[rule].Cost = cost;
            Explore(state);
            if (atoms[task.Goal].Supporter == Unreached) return Run.DeadEnd;

            foreach ((int rule, long cost) in prices.TravelCosts) rules[rule].Cost = cost;
            foreach (Flow flow in model.ComputedFlows)
            {
                double change = flow.Computed!.Evaluate(frame).AsFloat;
                changes[flow.Number] = Math.Abs(change) <= LargestChange ? change : 0;
            }
            for (int resource = 0; resource < model.Weights.Length; resource++)
            {
                double supply = 0;
                foreach ((Field field, double weight) in model.Weights[resource]) supply += weight * field.Raw(state);
                stocks[resource] = new Stock(supply);
            }
            MeetDemand();
            return total < Run.MaxTotal ? (long)total : Run.MaxTotal;
        }

        // Math.Min and Math.Max are slower, as they look for NaN and for the sign of zero.
        private static double Min(double one, double other) => other < one ? other : one;

        private static double Max(double one, double other) => other > one ? other : one;

        private static double UsesFor(double gain, double shortage) =>
            gain > 0 ? Math.Ceiling(Min(shortage / gain, MostUses)) : 1;

        /// <summary>
        /// The way from the start to an action's nearest candidate counts in choosing it, but not in the estimate.
        /// </summary>
        private void Prepare()
        {
            (task, model, isPrepared) = (data.Task.Relaxation, data.Task.Resources, true);
            prices = countsSteps ? model.UnitPrices : model.Prices;
            Buffers.Reserve(ref rules, task.RuleCount);
            Buffers.Reserve(ref freshRules, task.RuleCount);
            Buffers.Reserve(ref atoms, task.AtomCount);
            Buffers.Reserve(ref stack, task.AtomCount + 1);
            Buffers.Reserve(ref stocks, model.Weights.Length);
            Buffers.Reserve(ref changes, model.Flows.Length);
            foreach (Flow flow in model.Flows) changes[flow.Number] = flow.Change;
            for (int rule = 0; rule < task.RuleCount; rule++)
                freshRules[rule] =
                    new RuleState { Cost = prices.RuleCosts[rule], Unmet = data.Planner.NeedCounts[rule] };
            foreach (Operator each in data.Planner.Enabled)
            {
                long detour = each.Use == null ? 0 : variants.Detour(each.Index, variants.TravelOrigin(data.Root));
                if (detour == Run.DeadEnd) freshRules[each.Index].Unmet++;
                else if (!countsSteps) freshRules[each.Index].Setup = detour;
            }
        }

        /// <summary>Computes h_add by Dijkstra's method. True atoms come first, and ties go by number.</summary>
        private void Explore(ulong[] state)
        {
            int count = task.FindTrueAtoms(state, data, stack);
            for (int atom = 0; atom < task.AtomCount; atom++)
                atoms[atom] = new AtomState { Cost = Run.DeadEnd, Supporter = Unreached };
            for (int at = 0; at < count; at++) atoms[stack[at]] = new AtomState { Supporter = TrueAlready };
            for (int at = 0; at < count; at++) Propagate(stack[at]);
            while (queue.Count > 0)
                if (queue.Pop() is var entry && entry.First == atoms[entry.Item].Cost) Propagate(entry.Item);
        }

        /// <summary>Gives the rules that wait for an atom its final cost, and fires those that are ready.</summary>
        private void Propagate(int atom)
        {
            (RuleState[] allRules, AtomState[] allAtoms) = (rules, atoms);
            (long soFar, ulong behind) = (allAtoms[atom].Cost, allAtoms[atom].Shortages);
            foreach (int number in task.Waiting[atom])
            {
                ref RuleState rule = ref allRules[number];
                rule.Setup = Run.Add(rule.Setup, soFar);
                rule.Shortages |= behind;
                if (--rule.Unmet != 0) continue;
                long cost = Run.Add(rule.Setup, rule.Cost);
                foreach (int added in task.Adds[number])
                {
                    if (cost >= allAtoms[added].Cost) continue;
                    ulong own = model.Thresholds[added] is Threshold threshold ? 1UL << threshold.Resource : 0;
                    allAtoms[added] =
                        new AtomState { Cost = cost, Supporter = number, Shortages = rule.Shortages | own };
                    queue.Push(cost, 0, added);
                }
            }
        }

        /// <summary>
        /// Meets the demand for atoms, and then that for the first resource that may be short, until none is left.
        /// </summary>
        private void MeetDemand()
        {
            int resources = model.Weights.Length;
            (total, stack[0], stackSize, firstPending) = (0, task.Goal, 1, resources);
            for (int choices = Passes * task.RuleCount; ;)
            {
                while (stackSize > 0) Achieve(stack[--stackSize]);
                while (firstPending < resources && !stocks[firstPending].IsPending) firstPending++;
                if (choices == 0 || firstPending == resources) return;

                ref Stock stock = ref stocks[firstPending];
                stock.IsPending = false;
                double atEnd = double.IsPositiveInfinity(stock.Leftover)
                    ? stock.Final
                    : Max(stock.Final, stock.Leftover);
                double shortage = Max(stock.Peak, atEnd + stock.Consumed) - stock.Supply;
                if (!(shortage > 0)) continue;
                choices--;
                Produce(firstPending, shortage);
            }
        }

        private ref Stock MarkPending(int resource)
        {
            firstPending = Math.Min(firstPending, resource);
            stocks[resource].IsPending = true;
            return ref stocks[resource];
        }

        /// <summary>Adds a rule that makes an atom true, unless the list has one.</summary>
        private void Achieve(int atom)
        {
            if (!model.NeedsOwnStep[atom])
                foreach (int rule in task.Achievers[atom])
                    if (rules[rule].Uses != 0) return;
            Use(atoms[atom].Supporter, 1, isAtEnd: atom == task.Goal);
        }

        /// <summary>Adds enough uses of the cheapest producer to cover a shortage.</summary>
        private void Produce(int resource, double shortage)
        {
            if (CheapestProducer(resource, shortage) is not Flow flow)
            {
                total += prices.Penalty;
                stocks[resource].Supply += shortage;
                return;
            }
            double gain = changes[flow.Number], uses = model.IsSingleUse[flow.Rule] ? 1 : UsesFor(gain, shortage);
            if (gain <= 0)
            {
                // The gain cannot be known from here, so one use is taken to be enough.
                stocks[resource].Supply += shortage;
                uses = rules[flow.Rule].Uses != 0 ? 0 : 1;
                if (flow.Source >= 0)
                {
                    ref Stock source = ref MarkPending(flow.Source);
                    (source.Consumed, source.Final) = (source.Consumed + shortage / flow.Rate, Max(source.Final, 0));
                }
            }
            MarkPending(resource);
            Use(flow.Rule, uses, isAtEnd: false);
        }

        /// <summary>Chooses a resource's producer; if possible, one that does not itself need the resource.</summary>
        private Flow? CheapestProducer(int resource, double shortage)
        {
            (Flow? chosen, bool bestWaits, double best) = (null, true, double.PositiveInfinity);
            foreach (Flow flow in model.Producers[resource])
            {
                ref RuleState rule = ref rules[flow.Rule];
                if (rule.Unmet != 0 || (rule.Uses != 0 && model.IsSingleUse[flow.Rule])) continue;
                if (Max(stocks[resource].Supply, flow.Level) < stocks[resource].Peak) continue;
                double gain = changes[flow.Number], each = rule.Cost + prices.InputCosts[flow.Rule];
                double cost = (rule.Uses != 0 ? 0 : rule.Setup) + UsesFor(gain, shortage) * each;
                bool waits = (rule.Shortages >> resource & 1) != 0 || (flow.Computed != null && gain <= 0);
                if (waits == bestWaits ? cost < best : !waits) (chosen, bestWaits, best) = (flow, waits, cost);
            }
            return chosen;
        }

        /// <summary>Adds uses of a rule, with what they produce and consume.</summary>
        private void Use(int rule, double uses, bool isAtEnd)
        {
            if (rules[rule].Uses == 0) Require(rule, isAtEnd);
            rules[rule].Uses += uses;
            total += uses * rules[rule].Cost;
            foreach (Flow flow in model.FlowsOfRule[rule])
            {
                double change = changes[flow.Number];
                if (change >= 0)
                {
                    stocks[flow.Resource].Supply += uses * change;
                    continue;
                }
                ref Stock stock = ref MarkPending(flow.Resource);
                stock.Consumed -= uses * change;
                stock.Leftover = Min(stock.Leftover, flow.Needed + change);
            }
        }

        /// <summary>Adds a rule's preconditions to the demand.</summary>
        private void Require(int rule, bool isAtEnd)
        {
            (int combination, int[] values) = model.Combinations[rule];
            if (values.Length > 0 && !rules[combination].IsCombinationCounted)
            {
                bool mustSwitch = false;
                foreach (int atom in values) mustSwitch |= atoms[atom].Supporter != TrueAlready;
                if (mustSwitch) total += prices.SwitchCosts[rule];
                rules[combination].IsCombinationCounted = true;
            }
            foreach (int atom in task.Needs[rule])
            {
                if (model.Thresholds[atom] is Threshold threshold)
                {
                    ref Stock stock = ref MarkPending(threshold.Resource);
                    if (isAtEnd) stock.Final = Max(stock.Final, threshold.Amount);
                    else stock.Peak = Max(stock.Peak, threshold.Amount);
                }
                else if (atoms[atom].Supporter != TrueAlready && !atoms[atom].IsListed)
                {
                    atoms[stack[stackSize++] = atom].IsListed = true;
                }
            }
        }

        private struct RuleState
        {
            /// <summary>The cost of one use, and that of its needs.</summary>
            public long Cost, Setup;

            /// <summary>A bit for each resource, modulo 64, that must be produced before it can run.</summary>
            public ulong Shortages;

            public double Uses;
            public int Unmet;

            /// <summary>Whether the combination of enums that has this rule's number has been paid for.</summary>
            public bool IsCombinationCounted;
        }

        private struct AtomState
        {
            public long Cost;
            public ulong Shortages;

            /// <summary>Its cheapest rule, or TrueAlready, or Unreached.</summary>
            public int Supporter;

            public bool IsListed;
        }

        private struct Stock
        {
            /// <summary>The stock with all that the list produces, and all that it consumes.</summary>
            public double Supply, Consumed;

            /// <summary>
            /// The most that a condition needs at one time, the least that a consumer leaves, and what the goal needs.
            /// </summary>
            public double Peak, Leftover, Final;

            public bool IsPending;

            public Stock(double supply) =>
                (Supply, Consumed, Peak, Leftover, Final, IsPending) =
                    (supply, 0, double.NegativeInfinity, double.PositiveInfinity, double.NegativeInfinity, false);
        }
    }
}
