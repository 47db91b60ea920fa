#nullable enable

using System;

namespace Goap.Internal
{
    /// <summary>The states of an <see cref="AgentController"/>.</summary>
    internal enum AgentState
    {
        /// <summary>It has no plan, and waits in the planning queue.</summary>
        Selecting,

        /// <summary>
        /// The last selection found no plan. A relevant change or the end of a back-off leads to Selecting.
        /// </summary>
        Idle,

        /// <summary>It follows a plan, and at times reviews it with a selection while the plan goes on.</summary>
        Executing,

        /// <summary>The game's code threw. The end of a back-off leads to Selecting.</summary>
        Faulted,

        /// <summary>
        /// The game stopped or removed it. Only <see cref="AgentController.Resume"/> leaves this state.
        /// </summary>
        Stopped,
    }

    /// <summary>The state machine that decides when one agent plans and acts.</summary>
    /// <remarks>
    /// It has a plan only while Executing, or from its removal to the end of that tick. Every plan ends in
    /// <see cref="EndPlan"/>. A selection finishes at most once a tick. No exception leaves a method that the crowd or
    /// its queue calls: each becomes a fault of this agent.
    /// </remarks>
    internal sealed class AgentController
    {
        private readonly Agent agent;
        private readonly PlanExecutor executor;
        private readonly ReplanPolicy policy;
        private double nextTick, nextModeCheck, skippedSeconds;
        private bool isEndRequested;
        private PendingSelection? selection; // It has begun, and needs more turns.
        private PendingSelection? postponedReview; // It finished during a step that cannot be interrupted.
        private Backoff fault;
        private PlanEnd requestedEnd, lastEnd; // The last one is reported as the reason for the next selection.

        public AgentController(Agent agent, in AgentOptions options, ModeSpec? mode)
        {
            (this.agent, executor, policy) = (agent, new PlanExecutor(agent), new ReplanPolicy(agent));
            (Selector, Place) = (new GoalSelector(agent, options.Limits), new PlanningQueue.Place(this));
            (Interval, nextTick) = (options.Every, agent.Crowd.Time + options.Every * agent.Phase);
            EnterMode(mode);
        }

        public Agent Agent => agent;
        public PlanExecutor Executor => executor;
        public ReplanPolicy Policy => policy;
        public GoalSelector Selector { get; }
        public PlanningQueue.Place Place { get; }
        public AgentState State { get; private set; }
        public bool HasPlan { get; private set; }
        public ModeSpec? Mode { get; private set; }

        /// <summary>Seconds between the agent's ticks; 0 if it runs in every tick of the crowd.</summary>
        public double Interval { get; }

        /// <summary>The wait after the game's code threw.</summary>
        public Backoff Fault => fault;

        /// <summary>Runs the agent up to a time. This never searches.</summary>
        public void Tick(double dt, double t)
        {
            if (t < nextTick)
            {
                skippedSeconds += dt;
                return;
            }
            if (Interval > 0)
                (dt, skippedSeconds, nextTick) = (dt + skippedSeconds, 0, Timers.NextDue(t, Interval, agent.Phase));
            try
            {
                agent.Sense();
                if (t >= nextModeCheck) TestTransitions(t);
                if (isEndRequested) Interrupt(requestedEnd);
                if (HasPlan) Execute(dt, t);
                if (State != AgentState.Executing || t >= policy.ReviewDue || t >= policy.Blocked.CheckDue)
                    JoinQueue(t);
            }
            catch (Exception error)
            {
                EnterFault(error);
            }
        }

        /// <summary>Returns true if anything relevant has changed since a goal was left with no plan.</summary>
        public bool ShouldRetry()
        {
            double t = agent.Crowd.Time;
            try
            {
                if (State == AgentState.Idle && Selector.ProblemChanged())
                {
                    SetState(AgentState.Selecting);
                    return true;
                }
                if (State != AgentState.Executing || !policy.Blocked.MayHavePlan(Selector, PlanningState(), t))
                    return false;
                policy.RequestReview(t);
                return executor.IsInterruptible;
            }
            catch (Exception error)
            {
                EnterFault(error);
                return false;
            }
        }

        /// <summary>
        /// Goes on with the selection, and acts on its result. Returns true if the agent can leave the queue.
        /// </summary>
        public bool SelectGoal(int expansions, out long used)
        {
            (double t, PendingSelection? pending) = (agent.Crowd.Time, null);
            used = 0;
            try
            {
                agent.Sense(); // The other agents have run since this one did.
                pending = selection ?? (HasPlan ? policy.BeginReview(PlanningState(), t) : Selector.Begin());
                selection = null; // The game's code cannot discard it while it is in use.
                long before = pending.Search.Expanded;
                bool isDone = pending.Search.Advance(expansions);
                used = pending.Search.Expanded - before;
                if (isDone) ActOn(pending, t);
                else selection = pending;
                return isDone;
            }
            catch (Exception error)
            {
                EnterFault(error);
                return true;
            }
            finally
            {
                if (pending != selection && pending != postponedReview) pending?.Dispose();
            }
        }

        /// <summary>
        /// Starts the next step, although the review that is due has not finished. Returns true if the agent can leave
        /// the queue, because a postponed review was used instead.
        /// </summary>
        public bool ContinuePlan()
        {
            if (!HasPlan || executor.Running != null) return false;
            using PendingSelection? postponed = postponedReview;
            postponedReview = null;
            try
            {
                if (postponed == null)
                {
                    StartNextStep();
                    return false;
                }
                DropSelections();
                ApplyReview(postponed, agent.Crowd.Time);
            }
            catch (Exception error)
            {
                EnterFault(error);
            }
            return true;
        }

        /// <summary>
        /// Asks to end the plan in the next tick. An earlier request wins, unless this one replaces it.
        /// </summary>
        public void RequestEnd(in PlanEnd end, bool replaces = false)
        {
            if (replaces || !isEndRequested) (requestedEnd, isEndRequested) = (end, true);
        }

        /// <summary>Ends the plan now, and leaves the planning queue. No action's code may be running.</summary>
        public void Interrupt(in PlanEnd end)
        {
            agent.Crowd.Queue.Leave(this);
            EndPlan(end);
        }

        /// <summary>Forgets any unfinished or failed selection, because its inputs have changed.</summary>
        public void DiscardSelection()
        {
            DropSelections();
            Selector.ClearFailure();
            if (State == AgentState.Idle) State = AgentState.Selecting;
            if (!HasPlan) return;
            executor.GoalsChanged();
            policy.GoalsChanged();
        }

        /// <summary>Stops ticking, but keeps the plan. This is safe while an action's code runs.</summary>
        public void Suspend()
        {
            (State, nextTick) = (AgentState.Stopped, Timers.Never);
            agent.Crowd.Queue.Leave(this);
        }

        public void Resume() => (State, nextTick, skippedSeconds) = (AgentState.Selecting, 0, 0);

        /// <summary>Sets the mode without running its <c>on_enter</c>.</summary>
        public void EnterMode(ModeSpec? mode) =>
            (Mode, nextModeCheck) = (mode, Timers.After(agent.Crowd.Time, mode?.MinTime ?? Timers.Never));

        /// <summary>Goes on with an edited domain. A plan that it allows is kept, and then reviewed.</summary>
        public void Reload(DomainEdit edit)
        {
            ActivePlan plan = agent.ActivePlan;
            if (!HasPlan || !edit.Allows(plan.Plan, Mode)) Interrupt(ReplanPolicy.Reloaded);
            bool mayBreak = HasPlan && edit.MayBreak(plan.Plan);
            agent.ChangeDomain(edit);
            plan.ChangeDomain(agent.Domain, HasPlan);
            executor.ChangeDomain();
            if (HasPlan)
            {
                Selector.ChangeDomain(edit);
                policy.ChangeDomain(edit, agent.Crowd.Time);
                DiscardSelection();
            }
            else
            {
                Selector.Reset();
                policy.Rivals.ChangeDomain(edit);
            }
            Mode = Mode == null ? null : agent.Domain.FindMode(Mode.Name);
            if (Mode == null) EnterMode(agent.Domain.InitialMode);
            agent.Observer?.Reloaded(agent, edit);
            agent.Note($"the domain {agent.Domain.Name} was reloaded");
            try
            {
                if (mayBreak && plan.RemainingCost(executor.Running != null, out _) == null)
                    Interrupt(ReplanPolicy.Reloaded);
            }
            catch (Exception error)
            {
                EnterFault(error);
            }
        }

        /// <summary>Returns the facts from which a new plan would start. The state may be a shared one.</summary>
        public State PlanningState() => executor.StateIfCancelled();

        private void TestTransitions(double t)
        {
            nextModeCheck = Timers.NextDue(t, agent.Domain.Replan.TransitionsEvery, 0);
            Context context = agent.Workspace.PlainContextFor(agent);
            ModeTransition? fired =
                FirstFiring(agent.Domain.Transitions, context) ?? FirstFiring(Mode!.Transitions, context);
            if (fired != null && fired.To != Mode) ChangeMode(fired);
        }

        private ModeTransition? FirstFiring(ReadOnlyList<ModeTransition> transitions, Context context)
        {
            foreach (ModeTransition transition in transitions)
                if (transition.When.Hold(agent.Facts.State, context)) return transition;
            return null;
        }

        private void ChangeMode(ModeTransition transition)
        {
            ModeSpec mode = transition.To;
            var when = new PlanEnd(default, transition.When.Source);
            if (agent.Crowd.Stream.IsActive)
                agent.Crowd.Stream.Publish(
                    agent, AgentEventKind.ModeChanged, new AgentEvent { Mode = mode, PreviousMode = Mode, End = when });
            EnterMode(mode);
            Interrupt(new PlanEnd(ReplanReason.ModeChanged, mode.Name));
            Value result = agent.Facts.Apply(
                agent.Brain.OnEnter[mode.Index], agent.Workspace.PlainContextFor(agent), null, mode.Name);
            if (result.IsUndefined) throw new CallbackException($"`on_enter` of {mode} has no value: {result.Reason}");
        }

        /// <summary>Follows the plan for one tick.</summary>
        private void Execute(double dt, double t)
        {
            long since = agent.Facts.TakeChanges();
            bool areRivalsDue = policy.Rivals.IsDue(since, t);
            if (executor.Advance(dt, since))
            {
                EndPlanForExecutor();
                return;
            }
            bool isBetweenSteps = executor.Running == null;
            if (isBetweenSteps) areRivalsDue |= policy.Rivals.IsDue(agent.Facts.TakeChanges(), t);
            // A selection that began before the goal opened is of no use.
            if (areRivalsDue && policy.Rivals.RivalOpened(t) && policy.GoalOpened(t)) DropSelections();
            if (isBetweenSteps) GoOnBetweenSteps(t);
        }

        /// <summary>
        /// If a review is due, the next step waits for it, but only until <see cref="ContinuePlan"/>.
        /// </summary>
        private void GoOnBetweenSteps(double t)
        {
            if (policy.CheckBetweenSteps() is PlanEnd end) EndPlan(end);
            else if (t < policy.ReviewDue && executor.StartStep()) EndPlanForExecutor();
        }

        private void StartNextStep()
        {
            if (executor.Check() || executor.StartStep()) EndPlanForExecutor();
        }

        private void JoinQueue(double t)
        {
            PlanningQueue queue = agent.Crowd.Queue;
            if (State == AgentState.Faulted || (State == AgentState.Idle && Selector.IsRetryDue(t)))
                State = AgentState.Selecting;
            switch (State)
            {
                case AgentState.Selecting:
                case AgentState.Executing when t >= policy.ReviewDue && executor.IsInterruptible:
                    queue.Wait(this, delaysStep: HasPlan && executor.Running == null);
                    break;
                case AgentState.Idle when Selector.ProblemMayHaveChanged(t):
                case AgentState.Executing when t < policy.ReviewDue && policy.Blocked.ProblemMayHaveChanged(t):
                    queue.Watch(this);
                    break;
            }
        }

        private void ActOn(PendingSelection pending, double t)
        {
            Selector.Finish(pending);
            if (HasPlan)
            {
                ApplyReview(pending, t);
                return;
            }
            policy.ForgetClosedGoals(pending.Decision);
            if (!pending.Decision.Plan.ReachesGoal)
            {
                Selector.AcceptNoPlan(pending, lastEnd);
                lastEnd = default;
                SetState(AgentState.Idle);
            }
            else if (CanStart(pending))
            {
                StartPlan(pending, t);
            }
        }

        /// <summary>Keeps the running plan, or replaces it. If the new plan is refused, the review stays due.</summary>
        private void ApplyReview(PendingSelection review, double t)
        {
            postponedReview?.Dispose();
            postponedReview = executor.IsInterruptible ? null : review;
            if (postponedReview != null) return;
            if (policy.ReasonToReplace(review) is not PlanEnd end)
            {
                policy.ReviewFinished(review, t);
            }
            else if (CanStart(review) && policy.ApproveSwitch(agent.Workspace.NextPlan, review.Time))
            {
                EndPlan(end);
                StartPlan(review, t);
                return;
            }
            if (executor.Running == null) StartNextStep();
        }

        /// <summary>
        /// Loads a selection's plan as the workspace's next one, and returns false if it is already out of date.
        /// </summary>
        private bool CanStart(PendingSelection pending)
        {
            ActivePlan next = agent.Workspace.NextPlan;
            next.Load(agent, pending);
            if (next.HasTargets && !next.Targets.AreFree()) return false;
            bool isFresh = pending.Revision == agent.Facts.Revision && pending.Time == agent.Crowd.Time;
            return isFresh || next.CanStart(PlanningState());
        }

        private void StartPlan(PendingSelection pending, double t)
        {
            agent.ActivePlan.Load(agent, pending);
            Selector.AcceptPlan(pending, lastEnd);
            (HasPlan, lastEnd) = (true, default);
            SetState(AgentState.Executing);
            policy.Restart(pending, t);
            bool areFactsUnchanged = pending.Revision == agent.Facts.Revision;
            if (areFactsUnchanged) agent.Facts.TakeChanges();
            else policy.GoalsChanged();
            if (executor.StartPlan(areFactsUnchanged)) EndPlanForExecutor();
        }

        private void EndPlanForExecutor() => EndPlan(executor.End);

        /// <summary>Goes from Executing or Idle to Selecting. Faulted and Stopped stay as they are.</summary>
        private void EndPlan(PlanEnd end)
        {
            bool hadPlan = HasPlan;
            (HasPlan, lastEnd, isEndRequested) = (false, end, false);
            if (State == AgentState.Executing) State = AgentState.Selecting;
            DiscardSelection();
            if (end.Reason is ReplanReason.GoalCompleted or ReplanReason.GoalNoLongerValid)
            {
                policy.ForgetTakeovers(Selector.Goal);
                Selector.DropGoal();
            }
            if (!hadPlan) return;
            policy.PlanEnded();
            executor.EndPlan(end);
        }

        /// <summary>Reports an error, and waits. The wait grows if errors follow each other.</summary>
        private void EnterFault(Exception error)
        {
            string text = error is GoapException ? error.Message : CallbackException.From("the agent", error).Message;
            double t = agent.Crowd.Time;
            agent.Warn(text, error is GoapException ? error.InnerException : error);
            agent.Crowd.Stream.PublishText(agent, AgentEventKind.CallableFailed, text);
            Interrupt(new PlanEnd(ReplanReason.Aborted, text));
            if (t > fault.Until + Math.Max(1, Interval)) fault = default;
            fault.Fail(t);
            agent.RestrictionsChanged();
            nextTick = Math.Max(nextTick, fault.Until);
            SetState(AgentState.Faulted);
        }

        /// <summary>Changes the state, unless the game's code has just removed the agent.</summary>
        private void SetState(AgentState state)
        {
            if (State != AgentState.Stopped) State = state;
        }

        private void DropSelections()
        {
            selection?.Dispose();
            postponedReview?.Dispose();
            selection = postponedReview = null;
        }
    }
}
