#nullable enable

using System;

namespace Goap
{
    using Goap.Internal;

    /// <summary>The status of an action's work, or of a walk.</summary>
    public enum StepStatus
    {
        /// <summary>It goes on.</summary>
        Running,

        /// <summary>It goes on, but this tick does not count towards its <c>timeout</c>.</summary>
        Waiting,

        /// <summary>It is done, and the effects apply.</summary>
        Success,

        /// <summary>It failed. An action that keeps failing is left out of plans for a while.</summary>
        Failure,

        /// <summary>It was given up, which does not count as a failure.</summary>
        Cancelled,
    }

    /// <summary>The running action, as its code sees it. An agent uses one such object for all its steps.</summary>
    public sealed class Step
    {
        private IAgentAction? started; // The code whose Stop is still to be called.
        private IAgentAction?[]? instances; // The agent's own objects, by ActionCode.Slot.
        private BoundAction bound = null!;
        private double activeSeconds, progress, duration;
        private int serial;
        private bool hasBegun;
        private volatile StepStatus reported;
        private volatile string? reason;

        internal Step(Agent agent) => Agent = agent;

        /// <summary>The agent, with its facts and its memory.</summary>
        public Agent Agent { get; }

        /// <summary>The action.</summary>
        public ActionSpec Action => bound.Spec;

        /// <summary>Its target, or null if it takes none.</summary>
        public Target? Target { get; internal set; }

        /// <summary>Where its target is.</summary>
        /// <exception cref="GoapException">It has no target with a position.</exception>
        public Position Destination =>
            Target?.Position ?? throw new GoapException($"{this} has no target with a position");

        /// <summary>Seconds since the code last ran. It is 0 in the tick in which it starts.</summary>
        public double DeltaTime { get; internal set; }

        /// <summary>Seconds since the work began, without the travel.</summary>
        public double Elapsed { get; private set; }

        /// <summary>How far the work has got, from 0 to 1, for the studio to show; or null.</summary>
        public double? Progress
        {
            get => progress < 0 ? null : progress;
            set => progress = value == null ? -1 : value > 0 ? Math.Min(value.Value, 1) : 0;
        }

        /// <summary>Running until the work ends, and then how it ended.</summary>
        public StepStatus Status { get; private set; }

        /// <summary>A handle with which another system can end this step later, from any thread.</summary>
        public StepTicket Ticket => new(this, serial);

        /// <summary>The step in the plan.</summary>
        internal PlanStep Planned => new(Action, Target?.Name);

        /// <summary>When the step began, travel included.</summary>
        internal double Started { get; set; }

        /// <summary>Whether a ticket has ended it, though the agent has not yet seen that.</summary>
        internal bool HasResult => reported != StepStatus.Running;

        /// <summary>The reason that the game gave for a failure, if any.</summary>
        internal string? Reason => reason;

        /// <summary>Why it failed or was cancelled by its code.</summary>
        internal Detail Failure =>
            reason != null ? Detail.Text(reason)
            : activeSeconds >= Action.Timeout - Timers.Tolerance
                ? new Detail("timed out after {3} s", null, Action.Timeout!.Value)
            : new Detail(Status == StepStatus.Cancelled ? "the game reported cancelled" : "the game reported failure");

        /// <summary>Returns the game's own object for its target.</summary>
        /// <exception cref="GoapException">It has no target whose <c>Thing</c> has this type.</exception>
        public T Thing<T>() => Target?.Thing is T thing
            ? thing
            : throw new GoapException($"{this} has no target whose thing is a {typeof(T)}");

        /// <summary>
        /// Returns Running until the work has taken this long, and then Success. It reports the progress.
        /// </summary>
        public StepStatus Wait(double seconds)
        {
            bool isDone = Elapsed >= seconds - Timers.Tolerance;
            progress = isDone ? 1 : Elapsed / seconds;
            return isDone ? StepStatus.Success : StepStatus.Running;
        }

        /// <summary>Returns Failure, with a reason for the event: <c>return step.Fail("the axe broke");</c></summary>
        public StepStatus Fail(string why)
        {
            reason = why;
            return StepStatus.Failure;
        }

        /// <summary>Returns its name in the plan, such as <c>Chop(oak)</c>.</summary>
        public override string ToString() => Planned.ToString();

        /// <summary>Resets it for a step whose work has not begun.</summary>
        internal void Reset(BoundAction action, Target? target)
        {
            (bound, Target, Status, hasBegun) = (action, target, StepStatus.Running, false);
            (DeltaTime, Elapsed, activeSeconds, progress) = (0, 0, 0, -1);
            (reported, reason) = (StepStatus.Running, null);
        }

        /// <summary>Goes on with the same action of a reloaded domain.</summary>
        internal void ChangeAction(BoundAction action) => bound = action;

        /// <summary>Runs the work for one tick, and returns true if it has ended.</summary>
        internal bool Advance(double dt)
        {
            (DeltaTime, Elapsed) = (dt, Elapsed + dt);
            StepStatus status = bound.Code == null ? Simulate() : HasResult ? reported : RunCode(bound.Code);
            if (status == StepStatus.Waiting) return false;
            if (status == StepStatus.Running)
            {
                if (Action.Timeout is not double timeout || (activeSeconds += dt) < timeout - Timers.Tolerance)
                    return false;
                (status, reason) = (StepStatus.Failure, null);
            }
            Close(status);
            return true;
        }

        /// <summary>Ends the work, unless it has ended. Its tickets become stale.</summary>
        internal void Close(StepStatus status)
        {
            if (Status != StepStatus.Running) return;
            lock (this) serial++;
            IAgentAction? code = started;
            (started, Status) = (null, status);
            using EventStream.WriterScope scope = Agent.Crowd.Stream.Writing(Planned);
            try
            {
                code?.Stop(Agent.Owner, this);
            }
            catch (Exception error)
            {
                Agent.Warn($"the code of {Action} threw as it stopped", error);
            }
        }

        internal bool IsStale(int ticket) => ticket != serial || HasResult;

        internal void Report(int ticket, StepStatus status, string? why)
        {
            lock (this)
                if (!IsStale(ticket)) (reason, reported) = (why, status);
        }

        /// <summary>Waits for the duration that the action had when the work began, even if it is reloaded.</summary>
        private StepStatus Simulate()
        {
            if (!hasBegun) (hasBegun, duration) = (true, Action.Duration);
            return Wait(duration);
        }

        private StepStatus RunCode(ActionCode code)
        {
            using EventStream.WriterScope scope = Agent.Crowd.Stream.Writing(Planned);
            try
            {
                if (!hasBegun)
                {
                    hasBegun = true;
                    (started = code.Shared ?? OwnObject(code)).Start(Agent.Owner, this);
                }
                StepStatus status = HasResult ? reported : started!.Tick(Agent.Owner, this);
                return HasResult ? reported : status;
            }
            catch (Exception error)
            {
                Agent.Warn($"the code of {Action} threw", error);
                return Fail(CallbackException.Describe(error));
            }
        }

        private IAgentAction OwnObject(ActionCode code) =>
            (instances ??= new IAgentAction?[Agent.Brain.Wiring.Code.Count])[code.Slot] ??= code.Create!();
    }

    /// <summary>
    /// Ends one step from outside its code, as from an animation's callback. The agent acts on it in its next tick.
    /// </summary>
    public readonly struct StepTicket
    {
        private readonly Step? step;
        private readonly int serial;

        internal StepTicket(Step step, int serial) => (this.step, this.serial) = (step, serial);

        /// <summary>Whether its step has ended. Reports are then ignored.</summary>
        public bool IsStale => step?.IsStale(serial) ?? true;

        /// <summary>Reports that the work is done.</summary>
        public void Succeed() => step?.Report(serial, StepStatus.Success, null);

        /// <summary>Reports that the work has failed.</summary>
        public void Fail(string? why = null) => step?.Report(serial, StepStatus.Failure, why);

        /// <summary>Reports that the work was given up, which does not count as a failure.</summary>
        public void Cancel(string? why = null) => step?.Report(serial, StepStatus.Cancelled, why);
    }
}
