#nullable enable

using System;
using System.Collections.Generic;

namespace Goap.Internal
{
    /// <summary>
    /// Notices when a goal that could beat the running plan (a rival) becomes relevant and unmet (open).
    /// </summary>
    internal sealed class GoalWatcher
    {
        /// <summary>Testing a goal's variant takes about this many times as long as reading its target.</summary>
        private const int VariantCost = 4;

        private readonly Agent agent;
        private readonly List<BoundGoal> rivals = new();
        private readonly List<GoalVariant> open = new(); // Those that were open when they were last seen.
        private double[]? nextPoll; // By goal: when to test the variants of one with many targets again.
        private double checkDue = Timers.Never, nextExpiry, chosenWorth;
        private long quietRevision; // While the facts stay at this revision, no rival can open. It is -1 if one can.
        private bool hasRivals, mustPoll;

        public GoalWatcher(Agent agent) => this.agent = agent;

        /// <summary>The rivals that last became open because of the plan's own effects.</summary>
        public List<GoalVariant> OpenedByPlan { get; } = new();

        /// <summary>Starts to watch for a new plan. A cheaper plan for the same goal keeps the same rivals.</summary>
        public void Restart(PendingSelection pending)
        {
            OpenedByPlan.Clear();
            if (!pending.HasAllGoals) return;
            Decision decision = pending.Decision;
            chosenWorth = decision[decision.Chosen].Score.GetValueOrDefault() - decision[decision.Chosen].Bias;
            (checkDue, hasRivals) = (Timers.Never, false);
            open.Clear();
            for (int at = 0; at < decision.Count; at++)
                if (decision[at].IsOpen) open.Add(decision[at].Goal);
            foreach (GoalSpec goal in agent.Domain.Goals)
                if (goal.TakesTarget) NoteSkippedVariants(goal, pending.Candidates);
            if (agent.Brain.AlwaysPolls || agent.Availability.HasCooldowns) GoalsChanged();
        }

        public void ChangeDomain(DomainEdit edit)
        {
            edit.Carry(open);
            edit.Carry(OpenedByPlan);
            (checkDue, hasRivals, nextPoll) = (Timers.Never, false, null);
        }

        /// <summary>Asks to find the rivals again in the next tick.</summary>
        public void GoalsChanged()
        {
            if (agent.Domain.Replan.OnNewGoal) (checkDue, hasRivals) = (0, false);
        }

        /// <summary>
        /// Returns true if it is time to poll, or a fact that a rival reads has changed since a revision.
        /// </summary>
        public bool IsDue(long since, double t) =>
            t >= checkDue || (since != agent.Facts.Revision && InputsChanged(since));

        /// <summary>Returns true if a rival has newly become open.</summary>
        public bool RivalOpened(double t)
        {
            bool isStale = !hasRivals || t >= nextExpiry;
            if (isStale) FindRivals();
            if (isStale || t >= checkDue)
            {
                nextExpiry = agent.Availability.NextExpiry(t);
                checkDue =
                    mustPoll ? Math.Min(nextExpiry, Timers.NextDue(t, Timers.PollSeconds, agent.Phase)) : nextExpiry;
            }
            if (quietRevision == agent.Facts.Revision) return false;
            quietRevision = agent.Facts.Revision;
            bool hasOpened = false;
            foreach (BoundGoal rival in rivals)
            {
                if (t < nextPoll?[rival.Spec.Index]) quietRevision = -1;
                else hasOpened |= Update(rival);
            }
            return hasOpened;
        }

        private bool InputsChanged(long since)
        {
            if (!hasRivals) return agent.Facts.HaveChanged(agent.Brain.GoalInputs, since);
            foreach (BoundGoal rival in rivals)
                if (agent.Facts.HaveChanged(rival.Inputs, since)) return true;
            return false;
        }

        private void FindRivals()
        {
            (BoundGoal pursued, Domain domain) = (agent.ActivePlan.Goal, agent.Domain);
            bool canAnyWin = domain.Selection == SelectionRule.Weighted || agent.Brain.Wiring.Bias != null
                || agent.Availability.Reweighings.Count > 0 || double.IsPositiveInfinity(pursued.MaxPriority);
            // A reload may have lowered the goal's priority since it was chosen.
            double toBeat = canAnyWin ? double.NegativeInfinity : Math.Min(chosenWorth, pursued.MaxPriority);
            (hasRivals, mustPoll, quietRevision) = (true, false, -1);
            rivals.Clear();
            foreach (BoundGoal goal in agent.Brain.Goals)
            {
                // A goal with targets is costly to watch, so it must also be able to beat the margin.
                double margin = goal.Spec.TakesTarget ? domain.Replan.SwitchMargin : 0;
                if (agent.Availability.IsUnavailable(goal.Spec))
                {
                    TakeOpen(goal.Spec, agent.Workspace.Watching.Seen);
                }
                else if (goal.MaxPriority > toBeat + margin && goal != pursued
                    && agent.Mode?.Allows(goal.Spec) != false)
                {
                    rivals.Add(goal);
                    mustPoll |= goal.MustPoll;
                }
            }
        }

        /// <summary>Counts the variants that the decision left out as seen, so that they cause no review.</summary>
        private void NoteSkippedVariants(GoalSpec goal, CandidateSet candidates)
        {
            int count = 0;
            foreach (KindSpec kind in goal.Kinds) count += candidates.TargetsOf(kind).Count;
            if (count == candidates.Offered(goal).Count) return;
            HashSet<string?> offered = agent.Workspace.Watching.Seen;
            offered.Clear();
            foreach (Target target in candidates.Offered(goal)) offered.Add(target.Name);
            foreach (KindSpec kind in goal.Kinds)
                foreach (Target target in candidates.TargetsOf(kind))
                    if (!offered.Contains(target.Name)) open.Add(new GoalVariant(goal, target.Name));
        }

        /// <summary>Moves the targets of a goal's open variants to a set.</summary>
        private void TakeOpen(GoalSpec goal, HashSet<string?> targets)
        {
            targets.Clear();
            int kept = 0;
            for (int at = 0; at < open.Count; at++)
            {
                if (open[at].Goal == goal) targets.Add(open[at].Target);
                else open[kept++] = open[at];
            }
            open.RemoveRange(kept, open.Count - kept);
        }

        /// <summary>Notes which variants of a rival are open, and returns true if any of them is newly so.</summary>
        private bool Update(BoundGoal rival)
        {
            Scratch scratch = agent.Workspace.Watching;
            TakeOpen(rival.Spec, scratch.Seen);
            GetOpenTargets(rival, agent.Facts.State, scratch.Now);
            bool hasOpened = false;
            foreach (string? target in scratch.Now)
            {
                var variant = new GoalVariant(rival.Spec, target);
                open.Add(variant);
                if (scratch.Seen.Contains(target)) continue;
                if (!hasOpened) PredictOpenTargets(rival, scratch);
                hasOpened = true;
                OpenedByPlan.Remove(variant);
                if (scratch.After.Contains(target) && !scratch.Before.Contains(target)) OpenedByPlan.Add(variant);
            }
            return hasOpened;
        }

        /// <summary>
        /// Finds the open variants when the plan was made, and those that its effects so far should give.
        /// </summary>
        private void PredictOpenTargets(BoundGoal rival, Scratch scratch)
        {
            (ActivePlan plan, State state, State next) =
                (agent.ActivePlan, agent.Workspace.Predicted, agent.Workspace.NextState);
            state.CopyFrom(plan.PlanStart);
            bool hasChanged = plan.Predict(state, plan.Index) > 0;
            if (agent.Step != null && !Replay.ApplyEffects(
                plan[plan.Index].SensedEffects, plan.TargetOf(plan.Index), state, next, plan.Context()).IsUndefined)
                (state, hasChanged) = (next, true);
            scratch.After.Clear();
            if (!hasChanged) return;
            GetOpenTargets(rival, plan.PlanStart, scratch.Before);
            GetOpenTargets(rival, state, scratch.After);
        }

        /// <summary>Finds the targets of a goal's open variants. A goal that takes none has the target null.</summary>
        private void GetOpenTargets(BoundGoal rival, State state, HashSet<string?> found)
        {
            found.Clear();
            if (rival.MustPoll && !rival.WhenForAnyTarget.Hold(state, Context.Empty)) return;
            if (rival.MustPoll) quietRevision = -1;
            Context context = rival.MustPoll ? agent.Workspace.ContextFor(agent, null, null) : Context.Empty;
            if (rival.Spec.TakesTarget) TestTargets(rival, state, context, found);
            else if (rival.IsOpen(state, context, null)) found.Add(null);
        }

        /// <summary>Tests each target of a goal. Those with equal attributes share a test.</summary>
        private void TestTargets(BoundGoal rival, State state, Context context, HashSet<string?> found)
        {
            Dictionary<ulong, bool> shared = agent.Workspace.Watching.Results;
            shared.Clear();
            int count = 0, tests = 0;
            foreach (TargetParameter parameter in rival.Parameters)
            {
                TargetList targets = agent.Workspace.ByParameter[parameter.Index].ListFor(agent);
                count += targets.Count;
                foreach (Target target in targets)
                {
                    bool canShare = rival.DecidingAttributes != null && !state.HasChanged(target);
                    ulong key = 0;
                    for (int at = 0; canShare && at < rival.DecidingAttributes!.Length; at++)
                        key = target[rival.DecidingAttributes[at]].Hash(key);
                    if (!canShare || !shared.TryGetValue(key, out bool isOpen))
                    {
                        (isOpen, tests) = (rival.IsOpen(state, context, target), tests + 1);
                        if (canShare) shared[key] = isOpen;
                    }
                    if (isOpen && parameter.FaultOf(target) == null) found.Add(target.Name);
                }
            }
            if (count > Timers.FewTargets)
                (nextPoll ??= new double[agent.Domain.Goals.Count])[rival.Spec.Index] =
                    agent.Crowd.Time + Timers.PollInterval(count + VariantCost * tests);
        }

        /// <summary>Memory that the watchers of a workspace share.</summary>
        public sealed class Scratch
        {
            public readonly HashSet<string?> Seen = new(), Now = new(), Before = new(), After = new();
            public readonly Dictionary<ulong, bool> Results = new();
        }
    }
}
