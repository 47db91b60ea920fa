#nullable enable

using System.Collections.Generic;
using System.Linq;

namespace Goap.Internal
{
    /// <summary>
    /// What a reload changes, and what of an agent's plan and state survives it. A brain's agents share one.
    /// </summary>
    internal sealed class DomainEdit
    {
        private readonly Domain old, edited;

        // The old domain's actions and goals that are still there in a form that a running plan can use; and those of
        // them in which no more than a cost has changed that a plan relies on.
        private readonly HashSet<Declaration> kept = new(), harmless = new();
        private readonly HashSet<string> touched = new();
        private readonly bool changesFacts;

        public DomainEdit(Workspace before, Workspace after)
        {
            (Old, New, old, edited) = (before, after, before.Brain.Domain, after.Brain.Domain);
            foreach (ActionSpec action in old.Actions)
            {
                ActionSpec? now = edited.FindAction(action.Name);
                if (now != null && FormOf(action) == FormOf(now)) Keep(action, RulesOf(action) == RulesOf(now));
                if (!harmless.Contains(action) || action.Cost.Source != now!.Cost.Source) touched.Add(action.Name);
            }
            foreach (GoalSpec goal in old.Goals)
            {
                GoalSpec? now = edited.FindGoal(goal.Name);
                if (now != null && FormOf(goal) == FormOf(now) && HasSameActions(goal, now))
                    Keep(goal, goal.Wants.Source == now.Wants.Source);
                if (!harmless.Contains(goal) || RulesOf(goal) != RulesOf(now!)) touched.Add(goal.Name);
            }
            changesFacts = !old.Facts.Select(Describe).SequenceEqual(edited.Facts.Select(Describe));
            KeepsSearches = !changesFacts && AttributesOf(before) == AttributesOf(after)
                && kept.Count == old.Actions.Count + old.Goals.Count && kept.Count == edited.Actions.Count + edited.Goals.Count;
            ChangesTimers = (old.Replan.PreemptEvery, old.Replan.CheaperEvery)
                != (edited.Replan.PreemptEvery, edited.Replan.CheaperEvery);
        }

        public Workspace Old { get; }
        public Workspace New { get; }
        public bool ChangesTimers { get; }

        /// <summary>Whether the record of an old search has the facts and the targets that a new one needs.</summary>
        public bool KeepsSearches { get; }

        /// <summary>Returns a state as one of another version of its domain, with the values matched by name.</summary>
        /// <remarks>
        /// A number is clamped to its new range, and any other value that does not fit is reset. An unedited belief
        /// keeps its value, because an effect may have set it.
        /// </remarks>
        public static State Carry(State state, Domain domain) =>
            state.Domain == domain ? state : Migrate(state, domain);

        /// <summary>
        /// Returns a value for a fact whose declaration may have changed, or null if it does not fit.
        /// </summary>
        public static Value? Fit(FactSpec fact, Value value)
        {
            try
            {
                return fact.Sense(value, isStepped: false);
            }
            catch (GoapException)
            {
                return null;
            }
        }

        /// <summary>Returns true if a goal or an action of the old domain means the same in the new one.</summary>
        public bool Keeps(Declaration declaration) => kept.Contains(declaration);

        public bool IsUnchanged(string name) => !touched.Contains(name);

        /// <summary>
        /// Replaces variants of the old domain's goals by the new one's, and drops those that it does not keep.
        /// </summary>
        public void Carry(List<GoalVariant> goals)
        {
            goals.RemoveAll(each => !Keeps(each.Goal));
            for (int at = 0; at < goals.Count; at++)
                goals[at] = new GoalVariant(edited.Goal(goals[at].Goal.Name), goals[at].Target);
        }

        /// <summary>Returns true if an agent in a mode still has the goal and the actions of a plan.</summary>
        public bool Allows(in Plan plan, ModeSpec? mode)
        {
            ModeSpec? now = mode == null ? null : edited.FindMode(mode.Name);
            return (now != null || (mode == null && edited.Modes.Count == 0)) && old.HasTargets == edited.HasTargets
                && PartsOf(plan).All(part => Keeps(part) && (now == null
                    || (part is GoalSpec ? now.Allows(edited.Goal(part.Name)) : now.Allows(edited.Action(part.Name)))));
        }

        /// <summary>Returns true if more than costs and priorities changed in what an allowed plan uses.</summary>
        public bool MayBreak(in Plan plan) => changesFacts || !PartsOf(plan).All(harmless.Contains);

        private static State Migrate(State state, Domain domain)
        {
            var carried = new State(domain);
            foreach (FactSpec fact in domain.Facts)
                if (fact.Belief == null && state.Domain.FindFact(fact.Name) is FactSpec before)
                    carried.Values[fact.Index] = Fit(fact, state[before.Index]) ?? fact.Initial;
            foreach (FactSpec fact in domain.Beliefs)
                carried.Values[fact.Index] =
                    state.Domain.FindFact(fact.Name) is FactSpec before
                        && Definition(before, state.Domain) == Definition(fact, domain)
                        ? state[before.Index]
                        : fact.Belief!.Evaluate(carried, Context.Empty).IsTrue;
            return carried;
        }

        /// <summary>
        /// Returns the text of a belief and of the beliefs that it reads. It is empty for any other fact.
        /// </summary>
        private static string Definition(FactSpec fact, Domain domain) => fact.Belief == null
            ? ""
            : Join(fact.Belief.Reads.Select(at => Definition(domain.Facts[at], domain)).Append(fact.Belief.Source));

        private static IEnumerable<Declaration> PartsOf(Plan plan) =>
            Enumerable.Range(0, plan.Count).Select(at => plan[at].Action).Append<Declaration>(plan.Goal.Goal);

        private static string Join<T>(IEnumerable<T> parts) => $"[{string.Join("\n", parts)}]";

        private static string Text(params object?[] parts) => Join(parts.Select(part => $"{part}"));

        private static string AttributesOf(Workspace workspace) => Join(workspace.Brain.AttributeTypes);

        private static string Describe(FactSpec fact) =>
            Text(fact.Name, fact.Type, fact.Type.IsOptional, fact.Initial, fact.Min, fact.Max, fact.Step, fact.Belief);

        private static string Describe(FactEffect[] effects) =>
            Join(effects.Select(each => Text(each.Fact, each.Result)));

        /// <summary>Describes the settings that decide a plan's targets, travel and code.</summary>
        private static string FormOf(Declaration each) => each is ActionSpec action
            ? Text(Join(action.Kinds), action.Go, action.Template, Join(action.Wiring))
            : Join(each.Kinds);

        /// <summary>Describes the other settings, except an action's cost.</summary>
        private static string RulesOf(ActionSpec each) => Text(
            each.Group, each.Nearest, each.Cooldown, Describe(each.Then), each.Requires.Source, each.AbortWhen.Source,
            Describe(each.Effects), Join(each.Changes.Select(change => Text(change.Subject, change.Result))),
            each.Duration, each.Interruptible, each.Recheck, each.Timeout);

        private static string RulesOf(GoalSpec each) => Text(
            each.Group, each.Nearest, each.Cooldown, Describe(each.Then), each.When.Source, each.KeepWhile.Source,
            each.Priority, each.Heuristic, each.Weight, each.Hold);

        /// <summary>
        /// Returns true if a goal's <c>within</c> bars the same actions, of those that both domains have.
        /// </summary>
        private bool HasSameActions(GoalSpec before, GoalSpec now) => old.Actions.All(action =>
            edited.FindAction(action.Name) is not ActionSpec same
            || before.ExcludedActions.Contains(action) == now.ExcludedActions.Contains(same));

        private void Keep(Declaration declaration, bool isHarmless)
        {
            kept.Add(declaration);
            if (isHarmless) harmless.Add(declaration);
        }
    }
}
