#nullable enable

using System;
using System.Collections.Generic;

namespace Goap.Internal
{
    /// <summary>Decides when an agent reviews a plan that could go on, and whether a new plan may replace it.</summary>
    /// <remarks>
    /// A review is due on the domain's timers, when another goal opens, and when a goal that had no plan may have one.
    /// To prevent dithering, a goal does not take over if (1) the plan's own effects opened it, and it would undo all
    /// the progress so far; (2) they opened it again, and the plan has got no further than the last time; or (3) it had
    /// no plan because of a back-off, and that action has failed after every retry. After a reload, a review replaces
    /// the plan only if the domain from before the edit chooses differently in the same state.
    /// </remarks>
    internal sealed class ReplanPolicy
    {
        public static readonly PlanEnd Reloaded = new(ReplanReason.Manual, "the domain was reloaded");

        private readonly Agent agent;
        private double preemptDue = Timers.Never, cheaperDue = Timers.Never, requestedAt = Timers.Never;
        private bool hasGoalOpened; // The requested review is for a goal that has opened, and not only a retry.
        private Workspace? beforeEdit; // From a reload until its review.
        private List<(GoalVariant Goal, GoalVariant Rival, int StepsLeft)>? takeovers; // For rule 2.

        public ReplanPolicy(Agent agent) =>
            (this.agent, Rivals, Blocked) = (agent, new GoalWatcher(agent), new BlockedGoalWatcher(agent));

        public GoalWatcher Rivals { get; }
        public BlockedGoalWatcher Blocked { get; }

        /// <summary>When the next review is due. It then waits until the plan can be interrupted.</summary>
        public double ReviewDue { get; private set; } = Timers.Never;

        /// <summary>The names of the goals that may not take over from this plan, each with the reason.</summary>
        public List<(string Goal, Detail Why)> Ignored { get; } = new();

        /// <summary>Starts the timers and the watchers for a new plan.</summary>
        public void Restart(PendingSelection pending, double t)
        {
            (preemptDue, cheaperDue, requestedAt, hasGoalOpened) = (t, t, Timers.Never, false);
            RestartTimers(t);
            Rivals.Restart(pending);
            Blocked.Restart(pending, t);
        }

        /// <summary>Asks to review a plan that goes on through a reload.</summary>
        public void ChangeDomain(DomainEdit edit, double t)
        {
            beforeEdit ??= edit.Old;
            Ignored.RemoveAll(each => !edit.Keeps(edit.Old.Brain.Domain.Goal(each.Goal)));
            Rivals.ChangeDomain(edit);
            Blocked.ChangeDomain(edit);
            if (edit.ChangesTimers)
            {
                preemptDue = cheaperDue = t;
                RestartTimers(t);
            }
            RequestReview(t);
        }

        /// <summary>Asks to check the other goals again in the next tick.</summary>
        public void GoalsChanged()
        {
            Rivals.GoalsChanged();
            Blocked.CheckSoon();
        }

        /// <summary>
        /// Asks for a review, as another goal is now wanted. Returns false if that was already asked.
        /// </summary>
        public bool GoalOpened(double t)
        {
            if (Ignored.Count > 0) agent.RestrictionsChanged();
            for (int at = Ignored.Count - 1; at >= 0; at--)
                if (!Rivals.OpenedByPlan.HasGoal(agent.Domain.Goal(Ignored[at].Goal))) Ignored.RemoveAt(at);
            RequestReview(t);
            bool isFirst = !hasGoalOpened;
            hasGoalOpened = true;
            return isFirst;
        }

        public void RequestReview(double t) => (requestedAt, ReviewDue) = (t, Math.Min(ReviewDue, t));

        /// <summary>Begins the review that is due: among all goals, or only for a cheaper plan.</summary>
        public PendingSelection BeginReview(State state, double t)
        {
            if (t >= preemptDue || requestedAt < Timers.Never)
                return BeginAmongAll(agent.Workspace, state, t < preemptDue);
            PendingSelection pending = agent.Controller.Selector.Prepare(agent.Workspace);
            foreach (GoalSpec goal in agent.Domain.Goals)
                pending.Problem.Goals[goal.Index].IsSkipped = goal != agent.ActivePlan.Goal.Spec;
            pending.Begin(agent, state, hasAllGoals: false);
            return pending;
        }

        /// <summary>Notes that a review kept the plan. A request made since it began still stands.</summary>
        public void ReviewFinished(PendingSelection pending, double t)
        {
            if (requestedAt <= pending.Time) (requestedAt, hasGoalOpened) = (Timers.Never, false);
            if (beforeEdit != null) agent.ActivePlan.TakeCostOf(pending.Decision.Plan);
            beforeEdit = null;
            RestartTimers(t);
            Blocked.Restart(pending, t);
        }

        /// <summary>Lets all goals compete again, and forgets the review of an edit.</summary>
        public void PlanEnded()
        {
            if (Ignored.Count > 0) agent.RestrictionsChanged();
            Ignored.Clear();
            beforeEdit = null;
        }

        /// <summary>Forgets which goals interrupted one that the agent is done with.</summary>
        public void ForgetTakeovers(GoalVariant? goal)
        {
            for (int at = (takeovers?.Count ?? 0) - 1; at >= 0 && goal != null; at--)
                if (IsSame(takeovers![at].Goal, goal.Value)) takeovers.RemoveAt(at);
        }

        /// <summary>Forgets the interruptions of each goal that is now irrelevant or met.</summary>
        public void ForgetClosedGoals(Decision decision)
        {
            for (int at = (takeovers?.Count ?? 0) - 1; at >= 0; at--)
            {
                bool isOpen = false;
                for (int row = 0; row < decision.Count; row++)
                    isOpen |= decision[row].IsOpen && IsSame(decision[row].Goal, takeovers![at].Goal);
                if (!isOpen) takeovers!.RemoveAt(at);
            }
        }

        /// <summary>
        /// Returns a reason to end the plan under <c>check_ahead</c> or <c>on_sensor_refresh</c>, if any.
        /// </summary>
        public PlanEnd? CheckBetweenSteps()
        {
            (ReplanSettings replan, ActivePlan plan) = (agent.Domain.Replan, agent.ActivePlan);
            if (replan.CheckAhead && plan.RemainingCost(firstIsRunning: false, out Detail fault) == null)
                return new PlanEnd(ReplanReason.PlanBroken, fault);
            bool isRefreshed = replan.OnSensorRefresh && agent.Facts.ExternalRevision != plan.ExternalRevision;
            return isRefreshed ? new PlanEnd(ReplanReason.SensorRefresh) : null;
        }

        /// <summary>Returns why the plan that a review chose should replace the running one, or null.</summary>
        public PlanEnd? ReasonToReplace(PendingSelection review)
        {
            (Plan chosen, double t) = (review.Decision.Plan, review.Time);
            if (!chosen.ReachesGoal) return null;
            bool isOtherGoal = !chosen.Goal.Equals(agent.ActivePlan.Plan.Goal);
            bool maySwitch = isOtherGoal
                ? t >= preemptDue || hasGoalOpened || (requestedAt < Timers.Never && Blocked.HasPlanIn(review.Decision))
                : t >= cheaperDue;
            PlanEnd? end = maySwitch || beforeEdit != null ? Advantage(review.Decision, isOtherGoal) : null;
            if (end == null || maySwitch) return end;

            beforeEdit!.ResetListed(agent.Crowd.StoredAttributes);
            State state = DomainEdit.Carry(review.Decision.State, beforeEdit.Brain.Domain);
            using PendingSelection again = BeginAmongAll(beforeEdit, state, skipsIgnored: true);
            again.Search.Advance(int.MaxValue);
            Plan old = again.Decision.Plan;
            bool isSame = old.Status != PlanStatus.NoGoal && IsSame(old.Goal, chosen.Goal)
                && (isOtherGoal || old.ToString() == chosen.ToString());
            return isSame ? null : Reloaded;
        }

        /// <summary>
        /// Returns true if a new plan may replace the running one. If not, later reviews ignore its goal.
        /// </summary>
        public bool ApproveSwitch(ActivePlan next, double t)
        {
            (GoalVariant goal, GoalVariant rival) = (agent.ActivePlan.Plan.Goal, next.Plan.Goal);
            if (rival.Equals(goal) || t >= preemptDue) return true;
            Detail why = default;
            if (Rivals.OpenedByPlan.Contains(rival))
            {
                if (UndoesProgress(next)) why = new Detail("it would undo the progress towards {0}").About(goal);
                else if (!RecordTakeover(goal, rival))
                    why = new Detail("{0} has got no further since it last took over").About(goal);
            }
            else if (Blocked.Goals.Contains(rival))
            {
                for (int at = 0; at < next.Count && why.IsEmpty; at++)
                    if (agent.Availability.KeepsFailing(next.Plan[at]))
                        why = new Detail("{0} keeps failing").About(next.Plan[at]);
            }
            if (why.IsEmpty) return true;
            for (int at = Ignored.Count - 1; at >= 0; at--)
                if (Ignored[at].Goal == rival.Goal.Name) Ignored.RemoveAt(at);
            Ignored.Add((rival.Goal.Name, why));
            agent.RestrictionsChanged();
            return false;
        }

        /// <summary>Compares by name, as the two may be of different versions of the domain.</summary>
        private static bool IsSame(in GoalVariant one, in GoalVariant other) =>
            one.Goal.Name == other.Goal.Name && one.Target == other.Target;

        /// <summary>
        /// Counts how the facts that a condition reads have moved, and whether a plan moves them all back.
        /// </summary>
        private static void CompareFacts(int[] facts, State start, State now, State after, ref Tally tally)
        {
            foreach (int at in facts)
            {
                if (now.Domain.Facts[at].Belief is DomainExpression belief)
                    CompareFacts(belief.Reads, start, now, after, ref tally);
                if (now[at] == start[at]) continue;
                tally.Add(start[at].IsNumber && now[at].IsNumber && after[at].IsNumber
                    ? (after[at].AsFloat - start[at].AsFloat) * (now[at].AsFloat - start[at].AsFloat) <= 0
                    : after[at] == start[at]);
            }
        }

        private PendingSelection BeginAmongAll(Workspace workspace, State state, bool skipsIgnored)
        {
            PendingSelection pending = agent.Controller.Selector.Prepare(workspace);
            PlanningProblem problem = pending.Problem;
            problem.Margin = problem.Domain.Replan.SwitchMargin;
            for (int at = 0; skipsIgnored && at < Ignored.Count; at++)
                if (problem.Domain.FindGoal(Ignored[at].Goal) is GoalSpec goal)
                    problem.Goals[goal.Index].Excuse = agent.Crowd.KeepsDecisions ? Ignored[at].Why.ToString() : "";
            pending.Begin(agent, state);
            return pending;
        }

        /// <summary>Returns how a decision's plan is better than the running one, or null.</summary>
        private PlanEnd? Advantage(Decision decision, bool isOtherGoal)
        {
            (Plan chosen, ActivePlan current) = (decision.Plan, agent.ActivePlan);
            if (isOtherGoal)
                return decision.Preempts(current.Plan.Goal)
                    ? new PlanEnd(ReplanReason.HigherPriorityGoal, new Detail("{0}").About(chosen.Goal))
                    : null;
            if (current.HasLeft(chosen)) return null;
            if (current.RemainingCost(agent.Step != null, out Detail fault) is not double remaining)
                return new PlanEnd(ReplanReason.CheaperPlan, fault);
            double cost = chosen.Cost.GetValueOrDefault();
            return cost < remaining
                ? new PlanEnd(ReplanReason.CheaperPlan, new Detail("{3} against {4}", null, cost, remaining))
                : null;
        }

        /// <summary>
        /// Notes how many steps are left as a rival takes over. Returns false if that is no fewer than last time.
        /// </summary>
        private bool RecordTakeover(in GoalVariant goal, in GoalVariant rival)
        {
            int left = agent.ActivePlan.Count - agent.ActivePlan.Index;
            takeovers ??= new();
            for (int at = takeovers.Count - 1; at >= 0; at--)
            {
                if (!IsSame(takeovers[at].Goal, goal) || !IsSame(takeovers[at].Rival, rival)) continue;
                if (left >= takeovers[at].StepsLeft) return false;
                takeovers.RemoveAt(at);
            }
            takeovers.Add((goal, rival, left));
            return true;
        }

        /// <summary>Returns true if the running plan has made progress, and another would undo all of it.</summary>
        /// <remarks>
        /// Progress is a change to a condition that the rest of the plan needs, and that was false when the plan
        /// started: either it holds now, or a fact that it reads has moved.
        /// </remarks>
        private bool UndoesProgress(ActivePlan next)
        {
            (ActivePlan plan, State now, State after) =
                (agent.ActivePlan, agent.Facts.State, agent.Workspace.Predicted);
            after.CopyFrom(agent.Controller.PlanningState());
            next.Predict(after, next.Count);
            Context context = plan.Context();
            Tally tally = default;
            for (int step = plan.Index; step <= plan.Count; step++)
            {
                Target? target = plan.TargetOf(step);
                Conditions needs = step == plan.Count ? plan.Goal.Spec.Wants : plan[step].Spec.Requires;
                foreach (DomainExpression need in needs.Parts)
                {
                    if (need.Evaluate(plan.PlanStart, context, target).IsTrue) continue;
                    if (need.Evaluate(now, context, target).IsTrue)
                        tally.Add(!need.Evaluate(after, context, target).IsTrue);
                    else CompareFacts(need.Reads, plan.PlanStart, now, after, ref tally);
                }
            }
            return tally.Undone > 0 && tally.Kept == 0;
        }

        private void RestartTimers(double t)
        {
            double Restarted(double due, double? every) =>
                every == null ? Timers.Never : t < due ? due : Timers.NextDue(t, every.Value, agent.Phase);

            preemptDue = Restarted(preemptDue, agent.Domain.Replan.PreemptEvery);
            cheaperDue = Restarted(cheaperDue, agent.Domain.Replan.CheaperEvery);
            ReviewDue = Math.Min(Math.Min(preemptDue, cheaperDue), requestedAt);
        }

        private struct Tally
        {
            public int Undone, Kept;

            public void Add(bool isUndone) => (Undone, Kept) = isUndone ? (Undone + 1, Kept) : (Undone, Kept + 1);
        }
    }
}
