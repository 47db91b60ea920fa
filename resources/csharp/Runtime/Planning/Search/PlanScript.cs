#nullable enable

using System.Collections.Generic;

namespace Goap.Internal
{
    /// <summary>A plan without its needless steps, as moves that each repeat one variant.</summary>
    internal sealed class PlanScript
    {
        private readonly StateSpace space;
        private readonly List<(int Variant, int Repeats)> moves = new();
        private readonly List<int> steps = new(), kept = new();
        private readonly ulong[] state, trial, after;

        public PlanScript(StateSpace space) =>
            (this.space, state, trial, after) =
                (space, space.Data.NewState(), space.Data.NewState(), space.Data.NewState());

        public int Count => moves.Count;

        public (int Variant, int Repeats) this[int index] => moves[index];

        /// <summary>
        /// Tries to drop each step of a run's plan in turn, with the later steps that then cannot run.
        /// </summary>
        /// <returns>
        /// True if it found a cheaper plan before it had applied <paramref name="mostSteps"/> actions.
        /// </returns>
        public bool Shorten(Run run, long mostSteps)
        {
            run.GetSteps(steps);
            space.Data.Root.CopyTo(state, 0);
            (int length, long rest) = (steps.Count, run.Cost);
            for (int at = 0; at < steps.Count && mostSteps > 0;)
            {
                if (at == 0 || steps[at] != steps[at - 1])
                {
                    mostSteps -= steps.Count - at;
                    if (TryWithout(at, ref rest)) continue;
                }
                long cost = 0;
                TryStep(steps[at++], state, ref cost);
                rest -= cost;
            }

            moves.Clear();
            foreach (int step in steps)
            {
                if (Count > 0 && moves[Count - 1].Variant == step)
                    moves[Count - 1] = (step, moves[Count - 1].Repeats + 1);
                else moves.Add((step, 1));
            }
            return steps.Count < length;
        }

        /// <summary>If a step can run, applies it to a state in place, adds its cost and returns true.</summary>
        public bool TryStep(int variant, ulong[] changed, ref long total)
        {
            long cost = space.Apply(variant, changed, after);
            if (cost < 0) return false;
            after.CopyTo(changed, 0);
            total = Run.Add(total, cost);
            return true;
        }

        private bool TryWithout(int dropped, ref long rest)
        {
            long cost = 0;
            state.CopyTo(trial, 0);
            kept.Clear();
            for (int at = dropped + 1; at < steps.Count; at++)
                if (TryStep(steps[at], trial, ref cost)) kept.Add(steps[at]);
            if (cost >= rest || !space.IsGoal(trial)) return false;
            steps.RemoveRange(dropped, steps.Count - dropped);
            foreach (int step in kept) steps.Add(step);
            rest = cost;
            return true;
        }
    }
}
