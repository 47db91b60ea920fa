#nullable enable

using System;
using System.Collections.Generic;

namespace Goap.Internal
{
    /// <summary>Computes a lower bound on a plan's cost from how often its actions must run.</summary>
    /// <remarks>
    /// A condition with one achiever forces that rule, and a shortage with one producer forces as many uses as cover
    /// it.
    /// Needs that leave a choice then get prices that no rule can undercut. All numbers are whole, and decimals hold
    /// them exactly.
    /// </remarks>
    internal sealed class CountingBound
    {
        private const decimal PriceScale = 1L << 32;
        private const int Passes = 8;

        private readonly SearchData data;
        private readonly List<int> needed = new(), unvisited = new(), stack = new();
        private readonly Queue<int> pending = new();
        private decimal[] uses = Array.Empty<decimal>(), remaining = Array.Empty<decimal>(); // By rule.
        private bool[] isKnown = Array.Empty<bool>(); // By atom: it is true, or in `needed`.
        private int[] trueAtoms = Array.Empty<int>();
        private Stock[] stocks = Array.Empty<Stock>();
        private Relaxation task = null!;
        private ResourceModel model = null!;

        public CountingBound(SearchData data) => this.data = data;

        /// <summary>Returns the bound for a state, in millionths; or a dead end, if there is no plan.</summary>
        public long Compute(ulong[] state)
        {
            try
            {
                Begin(state);
                ForceUses();
                return RunsOut() ? Run.DeadEnd : (long)Math.Min(RoundUpToCosts(Price()), Run.MaxTotal);
            }
            catch (OverflowException)
            {
                return 0; // Some number needs more than 96 bits.
            }
        }

        private static decimal DivideDown(decimal dividend, decimal divisor) =>
            (dividend - dividend % divisor) / divisor;

        private static decimal DivideUp(decimal dividend, decimal divisor) =>
            DivideDown(dividend, divisor) + (dividend % divisor > 0 ? 1 : 0);

        /// <summary>
        /// Returns the most that a flow adds, or the least that it takes; or 0 if its rule is switched off.
        /// </summary>
        private decimal GainOf(Flow flow) => data.Planner.IsMasked(flow.Rule) ? 0 : flow.Most;

        private void Begin(ulong[] state)
        {
            (task, model) = (data.Task.Relaxation, data.Task.Resources);
            Buffers.Clear(ref uses, task.RuleCount);
            Buffers.Reserve(ref remaining, task.RuleCount);
            Buffers.Clear(ref isKnown, task.AtomCount);
            Buffers.Reserve(ref trueAtoms, task.AtomCount + 1);
            Buffers.Clear(ref stocks, model.Weights.Length);
            for (int at = task.FindTrueAtoms(state, data, trueAtoms) - 1; at >= 0; at--) isKnown[trueAtoms[at]] = true;
            for (int resource = 0; resource < model.Weights.Length; resource++)
                foreach ((Field field, double weight) in model.Weights[resource])
                    stocks[resource].Amount += (decimal)(long)weight * field.Raw(state);
            needed.Clear();
            unvisited.Clear();
            pending.Clear();
            Need(task.Goal);
        }

        private void Need(int atom)
        {
            isKnown[atom] = true;
            needed.Add(atom);
            unvisited.Add(atom);
        }

        private void MarkPending(int resource)
        {
            if (!stocks[resource].IsPending) pending.Enqueue(resource);
            stocks[resource].IsPending = true;
        }

        private void ForceUses()
        {
            for (int steps = Passes * task.RuleCount; unvisited.Count > 0 || (pending.Count > 0 && steps > 0);)
            {
                int choices = 0;
                if (unvisited.Count > 0)
                {
                    (int atom, int only) = (unvisited[unvisited.Count - 1], 0);
                    unvisited.RemoveAt(unvisited.Count - 1);
                    foreach (int rule in task.Achievers[atom])
                        if (!data.Planner.IsMasked(rule)) (only, choices) = (rule, choices + 1);
                    if (choices == 1 && uses[only] == 0) AddUses(only, 1, isAtEnd: atom == task.Goal);
                    continue;
                }

                (int resource, Flow? producer) = (pending.Dequeue(), null);
                stocks[resource].IsPending = false;
                foreach (Flow flow in model.FlowsOfResource[resource])
                    if (GainOf(flow) > 0) (producer, choices) = (flow, choices + 1);
                decimal shortage = choices == 1 ? Shortage(resource) : 0;
                if (shortage <= 0) continue;
                steps--;
                AddUses(producer!.Rule, DivideUp(shortage, producer.Most), isAtEnd: false);
            }
        }

        private void AddUses(int rule, decimal count, bool isAtEnd)
        {
            foreach (int atom in uses[rule] == 0 ? task.Needs[rule] : Array.Empty<int>())
            {
                if (model.Thresholds[atom] is { ExactAmount: decimal amount } threshold)
                {
                    ref decimal? demand = ref isAtEnd
                        ? ref stocks[threshold.Resource].Final
                        : ref stocks[threshold.Resource].Peak;
                    demand = Math.Max(amount, demand ?? amount);
                    MarkPending(threshold.Resource);
                }
                else if (!isKnown[atom])
                {
                    Need(atom);
                }
            }
            uses[rule] += count;
            foreach (Flow flow in model.FlowsOfRule[rule])
                if (flow.Most < 0) MarkPending(flow.Resource);
        }

        /// <summary>Returns the least that must be produced beyond the forced uses; 0 or less if nothing.</summary>
        private decimal Shortage(int resource)
        {
            ref Stock stock = ref stocks[resource];
            (decimal supply, decimal balance, decimal? end) = (stock.Amount, stock.Amount, null);
            foreach (Flow flow in model.FlowsOfResource[resource])
            {
                if (uses[flow.Rule] == 0) continue;
                balance += uses[flow.Rule] * flow.Most;
                if (flow.Most > 0) supply += uses[flow.Rule] * flow.Most;
                else if (flow.Most < 0) end = Math.Min(flow.Leftover, end ?? flow.Leftover);
            }
            return Math.Max(stock.Peak - supply ?? 0, Math.Max(stock.Final - balance ?? 0, end - balance ?? 0));
        }

        private bool IsShort(int resource) =>
            (stocks[resource].Peak ?? stocks[resource].Final) != null && Shortage(resource) > 0;

        /// <summary>Returns true if the forced uses need more of a resource than can ever be had.</summary>
        private bool RunsOut()
        {
            for (int resource = 0; resource < model.Weights.Length; resource++)
            {
                bool isProduced = false;
                foreach (Flow flow in model.FlowsOfResource[resource]) isProduced |= GainOf(flow) > 0;
                if (!isProduced && IsShort(resource)) return true;
            }
            return false;
        }

        /// <summary>Returns the cost of the forced uses, plus the price of the needs that they leave open.</summary>
        /// <remarks>
        /// Those are priced in two ways: as plain shortages, and after their inputs, whose prices pass to them.
        /// </remarks>
        private decimal Price()
        {
            decimal forced = 0, direct = PriceAtoms();
            for (int rule = 0; rule < task.RuleCount; rule++) forced += uses[rule] * task.Costs[rule];
            stack.Clear();
            for (int resource = 0; resource < model.Weights.Length; resource++)
            {
                if (!IsShort(resource)) continue;
                direct += PriceResource(resource, chargesConsumers: false) * Shortage(resource);
                stack.Add(resource);
            }

            decimal byInputs = PriceAtoms();
            while (stack.Count > 0)
            {
                int resource = stack[stack.Count - 1];
                stack.RemoveAt(stack.Count - 1);
                if (resource < 0) byInputs += PriceResource(~resource, chargesConsumers: true) * Deficit(~resource);
                else if (!stocks[resource].IsSeen) PushWithInputs(resource);
            }
            return forced + DivideUp(Math.Max(direct, byInputs), PriceScale);
        }

        /// <summary>
        /// Pushes a resource's complement, which stands for pricing it, and then all that it is made from.
        /// </summary>
        private void PushWithInputs(int resource)
        {
            stocks[resource].IsSeen = true;
            stack.Add(~resource);
            foreach (Flow producer in model.FlowsOfResource[resource])
                foreach (Flow flow in GainOf(producer) > 0 ? model.FlowsOfRule[producer.Rule] : Array.Empty<Flow>())
                    if (flow.Most < 0) stack.Add(flow.Resource);
        }

        /// <summary>
        /// Starts again from the rules' whole costs, and prices each needed atom that no forced use adds.
        /// </summary>
        private decimal PriceAtoms()
        {
            decimal total = 0;
            for (int rule = 0; rule < task.RuleCount; rule++) remaining[rule] = task.Costs[rule] * PriceScale;
            foreach (int atom in needed)
            {
                decimal? price = null;
                foreach (int rule in task.Achievers[atom])
                    if (!data.Planner.IsMasked(rule))
                        price = uses[rule] != 0 ? 0 : Math.Min(remaining[rule], price ?? remaining[rule]);
                foreach (int rule in task.Achievers[atom]) remaining[rule] -= price ?? 0;
                total += price ?? 0;
            }
            return total;
        }

        /// <summary>
        /// Returns the highest price of a unit that the producers' remaining costs allow, and charges it.
        /// </summary>
        private decimal PriceResource(int resource, bool chargesConsumers)
        {
            decimal? price = null;
            foreach (Flow flow in model.FlowsOfResource[resource])
                if (GainOf(flow) is var gain and > 0)
                    price = Math.Min(DivideDown(remaining[flow.Rule], gain), price ?? decimal.MaxValue);
            foreach (Flow flow in model.FlowsOfResource[resource])
                if (chargesConsumers || flow.Most > 0) remaining[flow.Rule] -= (price ?? 0) * GainOf(flow);
            return price ?? 0;
        }

        /// <summary>
        /// Returns what a resource lacks at the end, whichever consumers a plan adds to the forced ones.
        /// </summary>
        private decimal Deficit(int resource)
        {
            (decimal balance, decimal end, bool isConsumed) = (stocks[resource].Amount, decimal.MaxValue, false);
            foreach (Flow flow in model.FlowsOfResource[resource])
            {
                balance += uses[flow.Rule] * flow.Most;
                if (GainOf(flow) < 0)
                    (end, isConsumed) = (Math.Min(end, flow.Leftover), isConsumed || uses[flow.Rule] != 0);
            }
            if (!isConsumed) end = Math.Min(end, stocks[resource].Amount);
            return Math.Max(end, stocks[resource].Final ?? end) - balance;
        }

        /// <summary>If all costs are constant, a plan's cost is a multiple of their greatest common divisor.</summary>
        private decimal RoundUpToCosts(decimal bound)
        {
            long unit = 0;
            foreach (Operator each in data.Planner.Enabled)
                unit = each.Cost == null ? Numbers.GreatestCommonDivisor(unit, each.LeastCost) : 1;
            return unit == 0 ? bound : DivideUp(bound, unit) * unit;
        }

        private struct Stock
        {
            public decimal Amount;

            /// <summary>The most that a forced use needs at one time, and what the goal needs at the end.</summary>
            public decimal? Peak, Final;

            public bool IsPending, IsSeen;
        }
    }
}
