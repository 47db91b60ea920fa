#nullable enable

using System;
using System.Collections.Generic;

namespace Goap.Internal
{
    /// <summary>
    /// One step from a state, or a continuation: a child that takes no step, and tries more candidates.
    /// </summary>
    internal sealed class Successor
    {
        public readonly ulong[] State;

        /// <summary>The operator's own number, unless it takes a target and this is no continuation.</summary>
        public int Variant;

        /// <summary>For a continuation, the least cost of its steps.</summary>
        public long Cost;

        public Successor(ulong[] state) => State = state;
    }

    /// <summary>
    /// The packed states that the runs of one search go through, with their successors and estimates.
    /// </summary>
    /// <remarks>
    /// A continuation's state is its parent's, with the level of its batch and its operator in the last word.
    /// </remarks>
    internal sealed class StateSpace
    {
        private readonly List<(int Operator, long Key)> waiting = new();
        private readonly RelaxedHeuristic relaxed;
        private readonly DemandHeuristic byCost, bySteps;
        private Successor[] successors = Array.Empty<Successor>();
        private GoalTask task = null!;
        private ulong[] frozen = null!;
        private int count;

        public StateSpace(Domain domain)
        {
            Data = new SearchData(domain);
            Variants = new VariantIndex(Data);
            relaxed = new RelaxedHeuristic(Data, Variants);
            byCost = new DemandHeuristic(Data, Variants, countsSteps: false);
            bySteps = new DemandHeuristic(Data, Variants, countsSteps: true);
        }

        public SearchData Data { get; }
        public VariantIndex Variants { get; }

        /// <summary>A successor from the last call of <see cref="Generate"/>.</summary>
        public Successor this[int index] => successors[index];

        public void Begin(Planner planner, State state, Context context, Target? target)
        {
            (task, frozen) = (planner.Task, planner.Frozen);
            Data.Begin(planner, state, context, target);
            Variants.Begin();
            relaxed.Begin();
            byCost.Forget();
            bySteps.Forget();
        }

        public DemandHeuristic Demand(bool countsSteps) => countsSteps ? bySteps : byCost;

        public bool IsGoal(ulong[] state) => task.Goal.Holds(state, Data);

        public bool IsContinuation(int variant) =>
            task.HasUses && variant >= 0 && variant < task.Operators.Length && task.Operators[variant].Use != null;

        /// <summary>Returns an estimate for A* without travel, which is valid for any candidates.</summary>
        public long RelaxedEstimate(Heuristic heuristic, ulong[] state) => heuristic switch
        {
            Heuristic.Blind => IsGoal(state) ? 0 : Data.Planner.LeastCost,
            Heuristic.HMax => relaxed.HMax(state),
            Heuristic.LMCut => relaxed.LMCut(state),
            _ => Math.Max(new PackedFrame(state, Data).CostOf(task.Estimate!, 0), 0),
        };

        /// <summary>
        /// Returns an estimate for A*, with the travel and, for a continuation, the least cost of its steps.
        /// </summary>
        public long Estimate(Heuristic heuristic, ulong[] state, int variant = -1, long nextKey = 0)
        {
            long withoutTravel = RelaxedEstimate(heuristic, state), h = withoutTravel;
            if (!task.HasUses || h == Run.DeadEnd) return h;
            if (heuristic != Heuristic.Own)
            {
                long detour = relaxed.Detour(state);
                if (detour == Run.DeadEnd) return detour;
                h = Run.Add(h, detour);
            }
            if (!IsContinuation(variant)) return h;
            return Math.Max(h, Run.Add(nextKey, Math.Max(withoutTravel - task.Operators[variant].LeastCost, 0)));
        }

        /// <summary>Returns a lower bound on the travel that every plan from a state still needs.</summary>
        public long Detour(ulong[] state) => task.HasUses ? relaxed.Detour(state) : 0;

        /// <summary>Writes the state after one step, and returns its cost; or -1 if it cannot run.</summary>
        public long Apply(int variant, ulong[] state, ulong[] after)
        {
            Operator step = Variants.OperatorOf(variant);
            Data.Target = Variants.RowOf(variant);
            return step.Guard.Holds(state, Data) ? Finish(step, state, after) : -1;
        }

        /// <summary>Makes the successors of a state, and returns how many there are. Continuations come last.</summary>
        /// <param name="state">The state.</param>
        /// <param name="previous">The variant that led to it, or -1.</param>
        public int Generate(ulong[] state, int previous)
        {
            count = 0;
            ulong mark = task.HasUses ? state[task.Words - 1] : 0;
            int level = (int)(mark >> 32);
            waiting.Clear();
            if (level > 0) AddBatch(task.Operators[(uint)mark], state, level);
            else AddAll(state, afterWalk: previous >= 0 && Variants.OperatorOf(previous).Use is { IsWalk: true });
            if (task.TiesAtFloor) OrderTies(state);

            foreach ((int user, long key) in waiting)
            {
                Successor continuation = Next();
                state.CopyTo(continuation.State, 0);
                continuation.State[task.Words - 1] = (ulong)(level + 1) << 32 | (uint)user;
                (continuation.Variant, continuation.Cost) = (user, key);
                count++;
            }
            return count;
        }

        private void AddAll(ulong[] state, bool afterWalk)
        {
            SearchData data = Data;
            foreach (Operator each in data.Planner.Enabled)
            {
                if (each.Use is not TargetUse use)
                {
                    if (each.Guard.Holds(state, data)) Keep(each.Index, Finish(each, state, Next().State));
                }
                else if (!(afterWalk && use.IsWalk) && use.Precheck.Holds(state, data))
                {
                    AddBatch(each, state, 0);
                }
            }
        }

        private void AddBatch(Operator user, ulong[] state, int level)
        {
            List<int> batch = Variants.Batch(user, state, level, out long? nextKey);
            if (nextKey is long key) waiting.Add((user.Index, key));
            foreach (int variant in batch) Keep(variant, Apply(variant, state, Next().State));
        }

        private long Finish(Operator step, ulong[] state, ulong[] after)
        {
            long cost = step.Apply(state, after, Data);
            for (int word = 0; word < frozen.Length; word++)
                after[word] = after[word] & ~frozen[word] | state[word] & frozen[word];
            if (task.HasUses) after[task.Words - 1] = 0;
            return cost;
        }

        private Successor Next()
        {
            Buffers.Reserve(ref successors, count + 1);
            return successors[count] ??= new Successor(Data.NewState());
        }

        private void Keep(int variant, long cost)
        {
            if (cost < 0) return;
            Successor successor = successors[count++];
            (successor.Variant, successor.Cost) = (variant, cost);
        }

        /// <summary>
        /// Sorts the successors that cost <c>min_cost</c> by their computed cost, in the places that they hold.
        /// </summary>
        private void OrderTies(ulong[] state)
        {
            long floor = Data.Domain.MinCostUnits;
            for (int index = 1; index < count; index++)
            {
                if (successors[index].Cost != floor) continue;
                for (int later = index, earlier = index - 1; earlier >= 0; earlier--)
                {
                    if (successors[earlier].Cost != floor) continue;
                    if (ComputedCost(earlier, state) <= ComputedCost(later, state)) break;
                    (successors[earlier], successors[later], later) = (successors[later], successors[earlier], earlier);
                }
            }
        }

        private double ComputedCost(int successor, ulong[] state)
        {
            Operator step = Variants.OperatorOf(successors[successor].Variant);
            Data.Target = Variants.RowOf(successors[successor].Variant);
            return step.Cost?.Evaluate(new PackedFrame(state, Data)).AsFloat ?? step.CostBeforeFloor;
        }
    }
}
