#nullable enable

using System;
using System.Collections.Generic;

namespace Goap
{
    /// <summary>How a search ended.</summary>
    public enum PlanStatus
    {
        /// <summary>No goal is both relevant and unmet.</summary>
        NoGoal,

        /// <summary>This is the best plan found within the limit.</summary>
        Found,

        /// <summary>The goal is already met.</summary>
        Satisfied,

        /// <summary>No plan exists.</summary>
        Unreachable,

        /// <summary>No plan fits the greatest depth.</summary>
        DepthLimit,

        /// <summary>The search reached its limit with no plan.</summary>
        ExpansionLimit,

        /// <summary>No plan uses only the candidates that <c>nearest</c> keeps, but one may use others.</summary>
        NearestLimit,
    }

    /// <summary>One step of a plan: an action, with the name of its target if it takes one.</summary>
    public readonly struct PlanStep : IEquatable<PlanStep>
    {
        internal PlanStep(ActionSpec action, string? target) => (Action, Target) = (action, target);

        /// <summary>The action.</summary>
        public ActionSpec Action { get; }

        /// <summary>The name of the target, or null.</summary>
        public string? Target { get; }

        /// <inheritdoc/>
        public bool Equals(PlanStep other) => Action == other.Action && Target == other.Target;

        /// <inheritdoc/>
        public override bool Equals(object? other) => other is PlanStep step && Equals(step);

        /// <inheritdoc/>
        public override int GetHashCode() => Action.Index ^ (Target?.GetHashCode() ?? 0);

        /// <summary>Returns its name, such as <c>Chop(oak)</c>.</summary>
        public override string ToString() => Action.VariantName(Target);
    }

    /// <summary>
    /// The result of a search. Its steps belong to whatever made it, and are valid until that plans again.
    /// </summary>
    public readonly struct Plan
    {
        private readonly List<PlanStep>? steps;
        private readonly int first;
        private readonly double cost, bound;

        internal Plan(PlanStatus failure, GoalVariant goal, int expanded) : this() =>
            (Status, Goal, Expanded) = (failure, goal, expanded);

        internal Plan(GoalVariant goal, List<PlanStep> steps, double cost, double bound, bool isOptimal, int expanded)
            : this(steps.Count > 0 ? PlanStatus.Found : PlanStatus.Satisfied, goal, expanded) =>
            (this.steps, Count, this.cost, this.bound, IsOptimal) = (steps, steps.Count, cost, bound, isOptimal);

        private Plan(in Plan other, List<PlanStep> steps, int first)
        {
            this = other;
            (this.steps, this.first) = (steps, first);
        }

        /// <summary>How the search ended.</summary>
        public PlanStatus Status { get; }

        /// <summary>The goal that was planned for, unless the status is <see cref="PlanStatus.NoGoal"/>.</summary>
        public GoalVariant Goal { get; }

        /// <summary>Whether it reaches its goal.</summary>
        public bool ReachesGoal => Status is PlanStatus.Found or PlanStatus.Satisfied;

        /// <summary>The number of steps.</summary>
        public int Count { get; }

        /// <summary>The cost of all steps, or null if there is no plan.</summary>
        public double? Cost => ReachesGoal ? cost : null;

        /// <summary>No plan costs less than this. It is null if there is no plan.</summary>
        public double? Bound => ReachesGoal ? bound : null;

        /// <summary>Whether it is proved the cheapest.</summary>
        public bool IsOptimal { get; }

        /// <summary>How many nodes the search expanded.</summary>
        public int Expanded { get; }

        /// <summary>The step at this position.</summary>
        public PlanStep this[int index] =>
            index >= 0 && index < Count ? steps![first + index] : throw new ArgumentOutOfRangeException(nameof(index));

        /// <summary>
        /// Returns its steps as text, such as <c>GetAxe &gt; Chop(oak)</c>; or its status if it has none.
        /// </summary>
        public override string ToString() =>
            Count > 0 ? string.Join(" > ", steps!.GetRange(first, Count)) : Status.ToString();

        /// <summary>Appends its steps to a list, and returns an equal plan that reads them there.</summary>
        internal Plan StoredIn(List<PlanStep> list)
        {
            for (int at = 0; at < Count; at++) list.Add(this[at]);
            return new Plan(this, list, list.Count - Count);
        }
    }
}
