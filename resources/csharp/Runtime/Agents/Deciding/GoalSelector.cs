#nullable enable

using System;
using System.Collections.Generic;

namespace Goap.Internal
{
    /// <summary>Begins an agent's goal selections, reports their results, and decides when to retry one.</summary>
    internal sealed class GoalSelector
    {
        /// <summary>The number of targets by which an agent's first turn is sized, before it has read any.</summary>
        private const int AssumedTargets = 1000;

        private readonly Agent agent;
        private readonly Limits limits;
        private List<GoalSpec>? reportedBlocked;
        private GoalVariant? reportedGoal;
        private Backoff retry;

        // What is kept of a selection that found no plan, to tell when a retry could succeed.
        private bool hasFailed;
        private ulong failedKey;
        private long failedRevision;
        private double nextExpiry;
        private RetryThrottle throttle;

        public GoalSelector(Agent agent, Limits limits)
        {
            (this.agent, this.limits) = (agent, limits);
            Reset();
        }

        /// <summary>The present goal. It outlasts a failed plan, until it is completed or replaced.</summary>
        public GoalVariant? Goal { get; private set; }

        /// <summary>The limits of the next selection only.</summary>
        public Limits NextLimits { get; set; }

        /// <summary>The wait before a selection that found no plan is repeated, even if nothing changes.</summary>
        public Backoff Retry => retry;

        /// <summary>How many targets the latest selection had, if they are charged to the planning budget.</summary>
        public int? TargetsRead { get; private set; }

        /// <summary>The latest decision that the agent acted on, if the crowd keeps them.</summary>
        public KeptDecision? Decided { get; private set; }

        /// <summary>Forgets the present goal and all decisions.</summary>
        public void Reset()
        {
            (Goal, reportedGoal, reportedBlocked, Decided) = (null, null, null, null);
            TargetsRead = agent.Brain.HasCostlyTargets ? AssumedTargets : null;
            if (TargetsRead != null) agent.Crowd.Queue.ChargeForTargets();
        }

        /// <summary>
        /// Keeps the goal of a plan that goes on through a reload. The kept decision stays one of the old domain.
        /// </summary>
        public void ChangeDomain(DomainEdit edit)
        {
            (KeptDecision? decided, List<GoalSpec>? blocked) = (Decided, reportedBlocked);
            Reset();
            (Goal, reportedGoal, Decided) = (agent.ActivePlan.Plan.Goal, agent.ActivePlan.Plan.Goal, decided);
            reportedBlocked = blocked?.FindAll(edit.Keeps).ConvertAll(goal => agent.Domain.Goal(goal.Name));
        }

        public bool IsCurrent(in GoalVariant goal) => Goal is GoalVariant current && current.Equals(goal);

        /// <summary>Fills in a selection among all goals. Change its problem if need be, and then begin it.</summary>
        /// <param name="workspace">The agent's own, or that of its domain from before a reload.</param>
        public PendingSelection Prepare(Workspace workspace)
        {
            (PendingSelection pending, Domain domain) = (workspace.RentSelection(), workspace.Brain.Domain);
            PlanningProblem problem = pending.Problem;
            problem.Clear();
            (problem.Owner, problem.Callables) = (agent.Owner, workspace.Brain.Callables);
            problem.Mode = agent.Mode == null ? null : domain.FindMode(agent.Mode.Name);
            problem.Limits = NextLimits.WithDefaults(limits);
            agent.Availability.Restrict(problem);
            if (Goal is GoalVariant goal)
                problem.SetRunning(
                    new GoalVariant(domain.Goal(goal.Goal.Name), goal.Target),
                    DomainEdit.Carry(agent.ActivePlan.GoalStart, domain));
            if (domain.HasTargets)
            {
                pending.CollectCandidates(agent, leavesOutFailures: true);
                problem.Candidates = pending.Candidates;
                if (TargetsRead != null) TargetsRead = pending.TargetCount;
            }
            if (agent.Brain.Wiring.Bias is { } bias) AskBias(problem, bias);
            return pending;
        }

        /// <summary>Begins a selection among all goals, for an agent with no plan.</summary>
        public PendingSelection Begin()
        {
            PendingSelection pending = Prepare(agent.Workspace);
            pending.Begin(agent, agent.Facts.State);
            return pending;
        }

        /// <summary>Counts a finished selection, whether or not the agent acts on it.</summary>
        public void Finish(PendingSelection pending)
        {
            agent.Crowd.CountSearches(pending.Search);
            NextLimits = default;
            if (pending.Search.Failed > 0 || reportedBlocked?.Count > 0) ReportBlockedGoals(pending.Decision);
        }

        /// <summary>Makes the goal of a selection's plan the present one, and reports the plan.</summary>
        public void AcceptPlan(PendingSelection pending, in PlanEnd cause)
        {
            Plan plan = pending.Decision.Plan;
            ReportDecision(pending, cause);
            if (!IsCurrent(plan.Goal)) DropGoal();
            Goal = plan.Goal;
            ClearFailure();
            EventStream stream = agent.Crowd.Stream;
            if (stream.IsActive && reportedGoal?.Equals(plan.Goal) != true)
                stream.Publish(agent, AgentEventKind.GoalChanged, new AgentEvent { Goal = plan.Goal });
            if (stream.IsActive)
                stream.Publish(
                    agent, AgentEventKind.PlanStarted,
                    new AgentEvent { Goal = plan.Goal, Plan = plan, End = new PlanEnd(cause.Reason) });
            reportedGoal = plan.Goal;
        }

        /// <summary>Drops the present goal, starts the back-off, and reports that there is no plan.</summary>
        public void AcceptNoPlan(PendingSelection pending, in PlanEnd cause)
        {
            Plan plan = pending.Decision.Plan;
            ReportDecision(pending, cause);
            DropGoal();
            NoteFailure(pending);
            reportedGoal = null;
            if (failedKey != 0 || retry.Failures > 0) agent.RestrictionsChanged();
            if (failedKey != 0) retry.Fail(agent.Crowd.Time);
            else retry = default; // Every goal is met or irrelevant, so there is nothing to retry.
            if (plan.Status != PlanStatus.NoGoal && agent.Crowd.Stream.IsActive)
                agent.Crowd.Stream.Publish(
                    agent, AgentEventKind.PlanFailed, new AgentEvent { Goal = plan.Goal, Plan = plan });
        }

        /// <summary>Gives up the present goal, if there is one, and starts its cooldown.</summary>
        public void DropGoal()
        {
            if (Goal is GoalVariant goal) agent.Availability.StartCooldown(goal.Goal, goal.Goal.Cooldown);
            Goal = null;
        }

        public bool IsRetryDue(double t) => retry.Failures > 0 && t >= retry.Until;

        /// <summary>Returns false if a failed selection would surely fail again. This is a quick first check.</summary>
        public bool ProblemMayHaveChanged(double t)
        {
            if (!hasFailed) return false;
            if (t >= nextExpiry) return true;
            bool mustPoll = agent.Brain.AlwaysPolls || (failedKey != 0 && agent.Workspace.Sources.Count > 0);
            return (mustPoll || agent.Facts.Revision != failedRevision) && !throttle.Delays(agent, t);
        }

        /// <summary>Returns true if a new selection would not just repeat the one that found no plan.</summary>
        public bool ProblemChanged()
        {
            if (!hasFailed) return false;
            ulong before = failedKey;
            using PendingSelection pending = Begin();
            NoteFailure(pending);
            return failedKey != before;
        }

        /// <summary>Forgets that a selection found no plan, and ends its back-off.</summary>
        public void ClearFailure()
        {
            if (retry.Failures > 0) agent.RestrictionsChanged();
            (hasFailed, retry) = (false, default);
        }

        /// <summary>
        /// Returns whether a goal is wanted but has no plan, or null if the decision has no row for it.
        /// </summary>
        private static bool? IsStuck(Decision decision, GoalSpec goal)
        {
            bool? isStuck = null;
            for (int at = 0; at < decision.Count; at++)
            {
                if (decision[at].Goal.Goal != goal) continue;
                if (decision[at].Verdict >= Verdict.Outscored) return false;
                isStuck = isStuck == true || decision[at].IsOpen;
            }
            return isStuck;
        }

        private void AskBias(PlanningProblem problem, Func<object, GoalSpec, double> bias)
        {
            try
            {
                foreach (GoalSpec goal in problem.Domain.Goals)
                    if (!Numbers.IsFinite(problem.Goals[goal.Index].Bias = bias(agent.Owner, goal)))
                        throw new GoapException($"the bias of {goal} is not a finite number");
            }
            catch (Exception error)
            {
                throw CallbackException.From("the policy", error);
            }
        }

        private void NoteFailure(PendingSelection pending)
        {
            (hasFailed, failedKey, failedRevision) = (true, pending.RetryKey(), pending.Revision);
            nextExpiry = agent.Availability.NextExpiry(pending.Time);
            throttle = new RetryThrottle(agent.Brain, pending, retry, agent.Crowd.Time);
        }

        private void ReportDecision(PendingSelection pending, in PlanEnd cause)
        {
            if (!agent.Crowd.KeepsDecisions) return;
            Decided ??= new KeptDecision();
            (Decided.Time, Decided.Cause, Decided.Held) = (agent.Crowd.Time, cause, Goal);
            Decided.Decision = pending.ExchangeDecision(Decided.Decision);
            agent.Observer?.Decided(agent, pending);
        }

        /// <summary>Reports each goal that outranks the chosen one but has no plan, once while it stays so.</summary>
        private void ReportBlockedGoals(Decision decision)
        {
            reportedBlocked ??= new List<GoalSpec>();
            for (int at = reportedBlocked.Count - 1; at >= 0; at--)
                if (IsStuck(decision, reportedBlocked[at]) == false) reportedBlocked.RemoveAt(at);
            List<int> rows = agent.Workspace.Rows;
            decision.GetBlocked(rows);
            foreach (int row in rows)
            {
                GoalVariant goal = decision[row].Goal;
                if (reportedBlocked.Contains(goal.Goal) || IsStuck(decision, goal.Goal) != true) continue;
                reportedBlocked.Add(goal.Goal);
                var chosen = new PlanEnd(default, new Detail("{0}").About(decision[decision.Chosen].Goal));
                if (agent.Crowd.Stream.IsActive)
                    agent.Crowd.Stream.Publish(
                        agent, AgentEventKind.GoalBlocked,
                        new AgentEvent { Goal = goal, Plan = decision[row].Plan.GetValueOrDefault(), End = chosen });
            }
        }
    }

    /// <summary>A decision that an agent acted on.</summary>
    internal sealed class KeptDecision
    {
        public Decision Decision = null!;
        public double Time;
        public PlanEnd Cause;

        /// <summary>The goal that the agent was pursuing, which was judged by its <c>keep_while</c>.</summary>
        public GoalVariant? Held;
    }
}
