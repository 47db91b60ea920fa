#nullable enable

using System;
using System.Text;

namespace Goap.Internal
{
    /// <summary>The result of trying an action in a state: its cost, or why it cannot run.</summary>
    internal readonly struct ActionResult
    {
        private readonly DomainExpression? unmet;
        private readonly string? target;
        private readonly Value fault;
        private readonly GoalVariant? undone;

        public ActionResult(long units) : this() => (CanRun, Units) = (true, units);

        public ActionResult(DomainExpression unmet, Target? target) : this() =>
            (this.unmet, this.target) = (unmet, target?.Name);

        public ActionResult(Value fault) : this() => this.fault = fault;

        public ActionResult(GoalVariant undone) : this() => this.undone = undone;

        /// <summary>Whether the action can run.</summary>
        public bool CanRun { get; }

        /// <summary>The whole cost of the step in millionths, which add up exactly.</summary>
        public long Units { get; }

        /// <summary>The first precondition that is false, if that is why it cannot run.</summary>
        public DomainExpression? Unmet => unmet;

        /// <summary>Why an expression has no value, if that is why it cannot run.</summary>
        public string? Fault => fault.Reason;

        /// <summary>Why it cannot run, such as <c>needs HasAxe</c>; or null if it can.</summary>
        public string? Reason =>
            CanRun ? null
            : unmet != null ? unmet.AppendSource(new StringBuilder("needs "), target).ToString()
            : undone != null ? $"would undo {undone}, which is held"
            : $"unavailable: {fault.Reason}";
    }

    /// <summary>
    /// Steps a state through an action, as the planner predicts it. It shares no code with the search.
    /// </summary>
    internal static class Replay
    {
        /// <summary>Tries an action, and writes the next state if it can run.</summary>
        /// <param name="action">The action.</param>
        /// <param name="target">Its target, if it takes one.</param>
        /// <param name="before">The state in which it is tried.</param>
        /// <param name="after">Another object than <paramref name="before"/>, which receives the next state.</param>
        /// <param name="context">Its held goals may not be undone.</param>
        /// <param name="checkRequires">False for an action that is already running.</param>
        public static ActionResult TryAction(
            ActionSpec action, Target? target, State before, State after, Context context, bool checkRequires = true)
        {
            Domain domain = before.Domain;
            for (int at = 0; checkRequires && at < action.Requires.Parts.Length; at++)
            {
                Value holds = action.Requires.Parts[at].Evaluate(before, context, target);
                if (!holds.IsTrue)
                    return holds.IsUndefined
                        ? new ActionResult(holds)
                        : new ActionResult(action.Requires.Parts[at], target);
            }

            Value cost = action.Cost.Evaluate(before, context, target);
            if (cost.IsUndefined) return new ActionResult(cost);
            Value fault = Apply(action, target, before, after, context);
            if (fault.IsUndefined) return new ActionResult(fault);

            if (target != null && context.Targets is TargetLookup candidates && !cost.IsNone)
            {
                double work = action.Go && cost.AsFloat < 0 ? 0 : cost.AsFloat;
                if (CanBeReserved(action)) work += candidates.PenaltyOf(target.Name);
                if (action.Go)
                {
                    Position here = candidates.Locate(before.Location);
                    Value distance = candidates.Distance(here, target.Position ?? here);
                    if (distance.IsUndefined) return new ActionResult(distance);
                    work += domain.Travel.Cost * distance.AsFloat;
                }
                cost = work;
            }

            Value units = Numbers.CostUnits(cost, domain.MinCostUnits);
            if (units.IsUndefined) return new ActionResult(units);
            return UndoneGoal(before, after, context) is GoalVariant undone
                ? new ActionResult(undone)
                : new ActionResult(units.AsInt);
        }

        /// <summary>Writes the state after an action, without testing its conditions.</summary>
        /// <returns>None, or the undefined value of an effect that fails.</returns>
        public static Value Apply(ActionSpec action, Target? target, State before, State after, Context context)
        {
            Value fault = ApplyEffects(action.Effects, target, before, after, context);
            if (fault.IsUndefined || target == null) return fault;
            foreach (AttributeEffect change in action.Changes)
            {
                Value value = change.Evaluate(before, context, target);
                if (value.IsUndefined) return value;
                after.SetAttribute(target, change.Column.Attribute, value);
            }
            if (action.Go) after.Location = target.Name;
            return Value.None;
        }

        /// <summary>Writes the state after some effects. Beliefs that actions set are not computed again.</summary>
        /// <returns>None, or the undefined value of an effect that fails.</returns>
        public static Value ApplyEffects(
            FactEffect[] effects, Target? target, State before, State after, Context context)
        {
            if (before == after) throw new ArgumentException("the next state must be another object", nameof(after));
            after.CopyFrom(before);
            foreach (FactEffect effect in effects)
            {
                Value value = effect.Evaluate(before, context, target);
                if (value.IsUndefined) return value;
                after.Values[effect.Fact.Index] = value;
            }
            after.PredictBeliefs(before);
            return Value.None;
        }

        /// <summary>
        /// Returns a held goal that is relevant and met before a step, but not met after it; or null.
        /// </summary>
        public static GoalVariant? UndoneGoal(State before, State after, Context context)
        {
            foreach (GoalVariant held in context.Held)
            {
                (GoalSpec goal, Target? target) = (held.Goal, context.Targets?.Find(held.Target));
                bool wasMet = goal.When.Hold(before, context, target) && goal.Wants.Hold(before, context, target);
                if (wasMet && !goal.Wants.Hold(after, context, target)) return held;
            }
            return null;
        }

        private static bool CanBeReserved(ActionSpec action)
        {
            foreach (KindSpec kind in action.Kinds)
                if (kind.Reserve != null) return true;
            return false;
        }
    }
}
