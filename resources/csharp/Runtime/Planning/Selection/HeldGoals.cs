#nullable enable

using System.Collections.Generic;

namespace Goap.Internal
{
    /// <summary>The goals with <c>hold</c> that an agent has, with their priorities.</summary>
    internal sealed class HeldGoals
    {
        private readonly List<(GoalVariant Goal, double Priority)> holdable = new();

        /// <summary>Returns a goal's priority in a state, or 0 if it has no value there.</summary>
        public static double PriorityOf(GoalSpec goal, State state, Context context, Target? target) =>
            Numbers.RoundToSix(goal.Priority.Evaluate(state, context, target).AsFloat);

        public void Clear() => holdable.Clear();

        /// <summary>
        /// Adds a goal. One with a target is held on the first candidate for which it is relevant and met.
        /// </summary>
        /// <remarks>
        /// A <paramref name="priority"/> replaces the domain's. A goal with a target needs a context with a
        /// <see cref="CandidateSet"/>.
        /// </remarks>
        public void Add(GoalSpec goal, State state, Context context, double? priority)
        {
            if (!goal.TakesTarget)
            {
                holdable.Add((new GoalVariant(goal), priority ?? PriorityOf(goal, state, context, null)));
                return;
            }
            foreach (Target target in ((CandidateSet)context.Targets!).Offered(goal))
            {
                if (!goal.When.Hold(state, context, target) || !goal.Wants.Hold(state, context, target)) continue;
                holdable.Add(
                    (new GoalVariant(goal, target.Name), priority ?? PriorityOf(goal, state, context, target)));
                return;
            }
        }

        /// <summary>Lists the goals that a plan for a goal of this priority may not undo.</summary>
        public void GetAbove(double priority, List<GoalVariant> held)
        {
            held.Clear();
            foreach ((GoalVariant goal, double own) in holdable)
                if (own > priority) held.Add(goal);
        }

        /// <summary>Mixes the same goals into a hash.</summary>
        public ulong Hash(ulong hash, double priority)
        {
            foreach ((GoalVariant goal, double own) in holdable)
                if (own > priority) hash = Buffers.Mix(hash, unchecked((ulong)goal.GetHashCode()));
            return holdable.Count > 0 ? Buffers.Mix(hash, 0) : hash;
        }
    }
}
