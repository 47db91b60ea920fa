#nullable enable

using System.Collections.Generic;

namespace Goap.Internal
{
    /// <summary>
    /// Notices when a goal that had no plan may have one, while the agent follows a plan for another.
    /// </summary>
    internal sealed class BlockedGoalWatcher
    {
        /// <summary>How often providers and callables are asked whether a blocked goal can be planned.</summary>
        private const double SlowPollSeconds = 0.25;

        /// <summary>A search that failed slowly waits longer, so that drifting facts cannot repeat it often.</summary>
        private const double SecondsPerFailedExpansion = 1e-4;

        private readonly Agent agent;
        private readonly List<TargetSource> lacking = new(); // Of the actions and goals that had no candidate.
        private ulong key; // While it is the same, the searches would fail again.
        private ulong? inputs; // A hash of the facts that searches read, when the key was last compared.
        private RetryThrottle throttle;
        private Backoff retry;
        private double nextExpiry, nextPoll;
        private double nextSearch; // When to search even if the key is the same: it omits callables and attributes.

        public BlockedGoalWatcher(Agent agent) => this.agent = agent;

        public List<GoalVariant> Goals { get; } = new();

        /// <summary>When to call <see cref="ProblemMayHaveChanged"/>.</summary>
        public double CheckDue { get; private set; } = Timers.Never;

        /// <summary>Watches the goals for which a selection found no plan.</summary>
        public void Restart(PendingSelection pending, double t)
        {
            if (!pending.HasAllGoals) return;
            Goals.Clear();
            (CheckDue, retry) = (Timers.Never, default);
            if (pending.Search.Failed == 0 || !agent.Domain.Replan.OnNewGoal) return;
            long expanded = 0;
            for (int at = 0; at < pending.Decision.Count; at++)
            {
                ref readonly GoalRow row = ref pending.Decision[at];
                if (row.Verdict != Verdict.NoPlan) continue;
                Goals.Add(row.Goal);
                expanded += row.Plan.GetValueOrDefault().Expanded;
            }
            RecordCheck(pending);
            NoteFailure(pending.RetryKey(Goals), t);
            CheckDue = Timers.NextDue(t + expanded * SecondsPerFailedExpansion, Timers.PollSeconds, agent.Phase);
        }

        public void ChangeDomain(DomainEdit edit)
        {
            edit.Carry(Goals);
            lacking.Clear();
            throttle = default;
        }

        /// <summary>Checks the goals in the next tick, as the game has changed a setting.</summary>
        public void CheckSoon()
        {
            if (Goals.Count > 0) CheckDue = nextExpiry = 0;
        }

        /// <summary>Returns true if the goals are worth checking now, and schedules the next call.</summary>
        public bool ProblemMayHaveChanged(double t)
        {
            CheckDue = Timers.NextDue(t, Timers.PollSeconds, agent.Phase);
            if (t >= nextExpiry || t >= nextSearch) return true;
            if (throttle.Delays(agent, t)) return false;
            if (t >= nextPoll)
            {
                nextPoll = Timers.NextDue(t, SlowPollSeconds, agent.Phase);
                if (agent.Brain.ChangesTargets) return true;
                foreach (TargetSource source in lacking)
                    if (HasUsableTarget(source)) return true;
            }
            return agent.Brain.HashSearchInputs(agent.Facts.State) != inputs;
        }

        /// <summary>
        /// Returns false if the goals certainly still have no plan. It searches only as long as it is charged for.
        /// </summary>
        public bool MayHavePlan(GoalSelector selector, State state, double t)
        {
            if (Goals.Count == 0) return false;
            using PendingSelection pending = selector.Prepare(agent.Workspace);
            foreach (GoalSpec goal in agent.Domain.Goals)
                pending.Problem.Goals[goal.Index].IsSkipped = !Goals.HasGoal(goal);
            pending.Begin(agent, state, hasAllGoals: false);
            RecordCheck(pending);
            ulong now = pending.RetryKey();
            if (now == key && t < nextSearch) return false;
            if (!pending.Search.Advance(PlanningQueue.Overhead) || HasPlanIn(pending.Decision)) return true;
            NoteFailure(now, t);
            return false;
        }

        /// <summary>Returns true if a decision found a plan for one of the goals.</summary>
        public bool HasPlanIn(Decision decision)
        {
            for (int at = 0; at < decision.Count; at++)
                if (decision[at].Verdict >= Verdict.Outscored && Goals.Contains(decision[at].Goal)) return true;
            return false;
        }

        private bool HasUsableTarget(TargetSource source)
        {
            bool isBarred = source.Kind.Reserve?.IsBarred == true;
            foreach (Target target in source.ListFor(agent))
                if (!(isBarred && agent.Crowd.Reservations.IsTaken(agent, source.Kind, target.Name))
                    && source.Accepts(agent, target))
                    return true;
            return false;
        }

        private void RecordCheck(PendingSelection pending)
        {
            // If facts have changed since the selection began, the next check must look again.
            inputs = pending.Revision == agent.Facts.Revision ? agent.Brain.HashSearchInputs(agent.Facts.State) : null;
            lacking.Clear();
            foreach (TargetParameter parameter in agent.Domain.Parameters)
            {
                TargetSource source = agent.Workspace.ByParameter[parameter.Index];
                if (pending.Candidates.Offered(parameter.Declaration).Count == 0 && !lacking.Contains(source))
                    lacking.Add(source);
            }
            throttle = new RetryThrottle(agent.Brain, pending, retry, pending.Time);
            nextExpiry = agent.Availability.NextExpiry(pending.Time);
            nextPoll = Timers.NextDue(pending.Time, SlowPollSeconds, agent.Phase);
        }

        private void NoteFailure(ulong failedKey, double t)
        {
            (key, nextSearch) = (failedKey, agent.Brain.HasCallables ? t + SlowPollSeconds : Timers.Never);
            if (agent.Brain.HasCallables || agent.Workspace.Sources.Count == 0) return;
            retry.Fail(t);
            nextSearch = retry.Until;
        }
    }
}
