#nullable enable

using System;
using System.Collections.Generic;
using System.Linq;

namespace Goap.Internal
{
    /// <summary>The ways in which an agent can be kept from a goal or an action.</summary>
    internal enum RestrictionKind { GoalRemoved, GoalCooldown, ActionDisabled, ActionCooldown, ActionBackoff }

    /// <summary>One thing that keeps an agent from a goal, an action or one variant of an action.</summary>
    internal struct Restriction
    {
        public RestrictionKind Kind;
        public string Name;
        public string? Target;

        /// <summary>
        /// The switched-off group that is the cause, if any, and a sentence that says so.
        /// </summary>
        public string? Group, Excuse;

        /// <summary>It applies before <c>Wait.Until</c>, which is infinite if it does not end by itself.</summary>
        public Backoff Wait;

        public readonly bool IsOfGoal => Kind <= RestrictionKind.GoalCooldown;
        public readonly bool IsCooldown => Kind is RestrictionKind.GoalCooldown or RestrictionKind.ActionCooldown;
    }

    /// <summary>Which goals and actions one agent may use: the game's settings, cooldowns and back-offs.</summary>
    /// <remarks>It holds names, so that it outlasts a reload.</remarks>
    internal sealed class Availability
    {
        private const int FreeFailuresOfAVariant = 1, FreeFailuresOverAllTargets = 5, PersistentFailures = 6;

        /// <summary>Old failures are dropped, because the targets that they name may be long gone.</summary>
        private const double ForgetFailuresAfter = 120;

        private readonly Agent agent;

        public Availability(Agent agent) => this.agent = agent;

        /// <summary>Some may have ended.</summary>
        public List<Restriction> Restrictions { get; } = new();

        public List<(string Goal, double? Priority, double? Weight)> Reweighings { get; } = new();
        public string[] DisabledGroups { get; private set; } = Array.Empty<string>();

        /// <summary>The only goals that the agent may have, or null for all. A reload adds none.</summary>
        public HashSet<string>? ListedGoals { get; set; }

        /// <summary>Whether it has any cooldown, which may have ended.</summary>
        public bool HasCooldowns => Restrictions.Exists(each => each.IsCooldown);

        private double Now => agent.Crowd.Time;

        public static bool IsInGroup(Declaration member, string group) => $"/{member.Group}/".Contains($"/{group}/");

        /// <summary>Removes a goal or disables an action by name, or undoes that.</summary>
        public void Switch(RestrictionKind kind, string name, bool isOn)
        {
            if (isOn) Remove(kind, name, null);
            else SwitchOff(kind, name);
            if (isOn && kind == RestrictionKind.GoalRemoved) ListedGoals?.Add(name);
            agent.RestrictionsChanged();
        }

        /// <summary>Like <see cref="Switch"/>, but it reports nothing, as a snapshot follows.</summary>
        public void SwitchOff(RestrictionKind kind, string name)
        {
            if (IndexOf(kind, name, null) < 0) Restrictions.Add(Lasting(kind, name));
        }

        /// <summary>Switches off the actions and goals of these groups, and of no others.</summary>
        public void SetDisabledGroups(IEnumerable<string> groups)
        {
            if (DisabledGroups.Length == 0 && !groups.Any()) return;
            DisabledGroups = groups.Distinct().OrderBy(group => group, StringComparer.Ordinal).ToArray();
            Restrictions.RemoveAll(each => each.Group != null);
            foreach (Declaration member in agent.Domain.Goals.Concat<Declaration>(agent.Domain.Actions))
            {
                if (DisabledGroups.LastOrDefault(each => IsInGroup(member, each)) is not string group) continue;
                Restriction off = Lasting(
                    member is GoalSpec ? RestrictionKind.GoalRemoved : RestrictionKind.ActionDisabled, member.Name);
                (off.Group, off.Excuse) = (group, string.Intern($"{group} is switched off"));
                Restrictions.Add(off);
            }
            agent.RestrictionsChanged();
        }

        /// <exception cref="GoapException">A number is out of range.</exception>
        public static void CheckReweighing(double? priority, double? weight)
        {
            if (!Numbers.IsFinite(priority ?? 0) || weight is not (null or (> 0 and < double.PositiveInfinity)))
                throw new GoapException("a priority must be finite, and a weight positive");
        }

        public void Reweigh(string goal, double? priority, double? weight)
        {
            int at = Reweighings.Count - 1;
            while (at >= 0 && Reweighings[at].Goal != goal) at--;
            if (at < 0) Reweighings.Add((goal, priority, weight));
            else Reweighings[at] = (goal, priority, weight);
            agent.RestrictionsChanged();
        }

        /// <summary>
        /// Drops the settings for names that the domain lacks, and the waits of all that has been edited.
        /// </summary>
        public void AdaptToDomain(Func<string, bool> isUnchanged)
        {
            Domain domain = agent.Domain;
            Restrictions.RemoveAll(each => each.Wait.Until < Timers.Never
                ? !isUnchanged(each.Name)
                : each.IsOfGoal ? domain.FindGoal(each.Name) == null : domain.FindAction(each.Name) == null);
            Reweighings.RemoveAll(each => domain.FindGoal(each.Goal) == null);
            foreach (GoalSpec goal in domain.Goals)
                if (ListedGoals?.Contains(goal.Name) == false) SwitchOff(RestrictionKind.GoalRemoved, goal.Name);
            SetDisabledGroups(DisabledGroups);
        }

        public void StartCooldown(Declaration subject, double seconds)
        {
            if (seconds == 0) return;
            RestrictionKind kind = subject is GoalSpec ? RestrictionKind.GoalCooldown : RestrictionKind.ActionCooldown;
            Restriction cooldown = Remove(kind, subject.Name, null);
            cooldown.Wait.Until = Timers.After(Now, seconds);
            Restrictions.Add(cooldown);
            agent.RestrictionsChanged();
        }

        /// <summary>Counts a failed step. Its variant starts to back off sooner than the whole action.</summary>
        public void RecordFailure(in PlanStep step)
        {
            Fail(step, FreeFailuresOfAVariant, scale: 1);
            if (step.Target != null) Fail(new PlanStep(step.Action, null), FreeFailuresOverAllTargets, scale: 1);
        }

        /// <summary>Starts a back-off for an unreachable target, long enough to try the other targets.</summary>
        public void RecordFailedTravel(in PlanStep step, double wasted) => Fail(step, 0, 2 * (1 + wasted));

        public void RecordSuccess(in PlanStep step)
        {
            int before = Restrictions.Count;
            Remove(RestrictionKind.ActionBackoff, step.Action.Name, step.Target);
            Remove(RestrictionKind.ActionBackoff, step.Action.Name, null);
            if (Restrictions.Count < before) agent.RestrictionsChanged();
        }

        public bool KeepsFailing(in PlanStep step) => WaitOf(step.Action, step.Target).Failures >= PersistentFailures;

        public bool IsBackingOff(ActionSpec action, string target) => Now < WaitOf(action, target).Until;

        /// <summary>
        /// Returns the format of a detail that says why a planned step cannot start, or null if it can.
        /// </summary>
        public string? WhyUnavailable(ActionSpec action) =>
            Has(RestrictionKind.ActionDisabled, action) ? "{2} is switched off"
            : Has(RestrictionKind.ActionCooldown, action) ? "{2} is cooling down"
            : null;

        /// <summary>Returns true if the game has removed a goal, or switched its group off.</summary>
        public bool IsAbsent(GoalSpec goal) => Has(RestrictionKind.GoalRemoved, goal);

        public bool IsUnavailable(GoalSpec goal) => IsAbsent(goal) || Has(RestrictionKind.GoalCooldown, goal);

        public double? PriorityOf(GoalSpec goal)
        {
            foreach ((string name, double? priority, _) in Reweighings)
                if (name == goal.Name) return priority;
            return null;
        }

        /// <summary>Returns the time at which the next cooldown or back-off ends, or infinity.</summary>
        public double NextExpiry(double t)
        {
            double next = Timers.Never;
            foreach (Restriction each in Restrictions)
                if (t < each.Wait.Until) next = Math.Min(next, each.Wait.Until);
            return next;
        }

        /// <summary>Copies the restrictions that apply now into a planning problem.</summary>
        public void Restrict(PlanningProblem problem)
        {
            foreach (Restriction each in Restrictions)
            {
                if (Now >= each.Wait.Until || each.Target != null) continue;
                if (!each.IsOfGoal && problem.Domain.FindAction(each.Name) is ActionSpec action)
                    problem.Disabled.Add(action);
                if (!each.IsOfGoal || problem.Domain.FindGoal(each.Name) is not GoalSpec goal) continue;
                ref GoalSettings own = ref problem.Goals[goal.Index];
                own.IsAbsent |= each.Kind == RestrictionKind.GoalRemoved;
                if (each.Kind == RestrictionKind.GoalCooldown) own.Excuse ??= "cooling down";
                else if (own.Excuse != "removed") own.Excuse = each.Excuse ?? "removed";
            }
            foreach ((string name, double? priority, double? weight) in Reweighings)
                if (problem.Domain.FindGoal(name) is GoalSpec goal)
                    (problem.Goals[goal.Index].Priority, problem.Goals[goal.Index].Weight) = (priority, weight);
        }

        private static Restriction Lasting(RestrictionKind kind, string name) =>
            new() { Kind = kind, Name = name, Wait = new Backoff { Until = Timers.Never } };

        private bool Has(RestrictionKind kind, Declaration subject)
        {
            foreach (Restriction each in Restrictions)
                if (each.Kind == kind && Now < each.Wait.Until && each.Name == subject.Name) return true;
            return false;
        }

        private int IndexOf(RestrictionKind kind, string name, string? target)
        {
            for (int at = 0; at < Restrictions.Count; at++)
                if (Restrictions[at] is { Group: null } each && each.Kind == kind && each.Name == name
                    && each.Target == target)
                    return at;
            return -1;
        }

        private Backoff WaitOf(ActionSpec action, string? target) =>
            IndexOf(RestrictionKind.ActionBackoff, action.Name, target) is var at and >= 0
                ? Restrictions[at].Wait
                : default;

        /// <summary>Takes an entry out of the list and returns it, or else returns a new one.</summary>
        private Restriction Remove(RestrictionKind kind, string name, string? target)
        {
            int at = IndexOf(kind, name, target);
            if (at < 0) return new Restriction { Kind = kind, Name = name, Target = target };
            Restriction found = Restrictions[at];
            Restrictions.RemoveAt(at);
            return found;
        }

        private void Fail(in PlanStep step, int free, double scale)
        {
            for (int at = Restrictions.Count - 1; at >= 0; at--)
                if (Restrictions[at].Kind == RestrictionKind.ActionBackoff
                    && Restrictions[at].Wait.Until <= Now - ForgetFailuresAfter)
                    Restrictions.RemoveAt(at);
            Restriction backoff = Remove(RestrictionKind.ActionBackoff, step.Action.Name, step.Target);
            backoff.Wait.Fail(Now, free, scale);
            Restrictions.Add(backoff);
            agent.RestrictionsChanged();
        }
    }
}
