#nullable enable

using System;
using System.Linq;

namespace Goap
{
    using Goap.Internal;

    /// <summary>
    /// One character, as the game inspects and directs it. <c>Crowd.Add</c> creates it, and its crowd runs it.
    /// </summary>
    /// <remarks>
    /// A name that a reload has removed from the domain may still be used, and has no effect on plans.
    /// </remarks>
    public class Agent
    {
        private static readonly PlanEnd Manual = new(ReplanReason.Manual);

        internal SensorRunner Sensors;
        private Func<Position, Position, double>? measure;

        internal Agent(
            Crowd crowd, Workspace workspace, object owner, string name, double phase, in AgentOptions options)
        {
            (Crowd, Workspace, Brain, Owner, Name, Phase) = (crowd, workspace, workspace.Brain, owner, name, phase);
            (Facts, Sensors, Memory) =
                (new Blackboard(this), new SensorRunner(Brain.Sensors.Length), new AgentMemory(this));
            (ActivePlan, Availability) = (new ActivePlan(Domain), new Availability(this));
            ModeSpec? mode = options.Mode is ModeName given
                ? Domain.FindMode(given) ?? Domain.FindMode(Brain.Wiring.Domain.Mode(given).Name)
                : null;
            Controller = new AgentController(this, options, mode ?? Domain.InitialMode);
            if (options.Goals == null) return;
            Availability.ListedGoals = new(options.Goals.Select(Known));
            Availability.AdaptToDomain(_ => false);
        }

        /// <summary>Its name, which no other agent of its crowd has.</summary>
        public string Name { get; }

        /// <summary>The game's object that it controls.</summary>
        public object Owner { get; }

        /// <summary>The crowd that runs it.</summary>
        public Crowd Crowd { get; }

        /// <summary>Its domain, as last reloaded.</summary>
        public Domain Domain => Brain.Domain;

        /// <summary>What it has noticed.</summary>
        public AgentMemory Memory { get; }

        /// <summary>Its mode, or null if the domain has none.</summary>
        public ModeSpec? Mode => Controller.Mode;

        /// <summary>The goal that it pursues, or null.</summary>
        public GoalVariant? Goal => Controller.Selector.Goal;

        /// <summary>
        /// The plan that it follows, with the finished steps; or null. It is valid until the next tick.
        /// </summary>
        public Plan? Plan => Controller.HasPlan ? ActivePlan.Plan : null;

        /// <summary>How many steps of its plan are finished.</summary>
        public int StepIndex => Controller.HasPlan ? ActivePlan.Index : 0;

        /// <summary>The running step, or null.</summary>
        public Step? Step => Controller.Executor.Running;

        /// <summary>Whether it is on its way to the running step's target.</summary>
        public bool IsTravelling => Controller.Executor.IsTravelling;

        /// <summary>Whether it has been stopped or removed.</summary>
        public bool IsStopped => Controller.State == AgentState.Stopped;

        /// <summary>
        /// The latest decision that it acted on, with <see cref="CrowdOptions.KeepDecisions"/>; or null.
        /// </summary>
        public Decision? Decision => Controller.Selector.Decided?.Decision;

        /// <summary>
        /// Where it is: by simulated travel, or else by the brain's <c>Locate</c>, or else by the domain.
        /// </summary>
        public Position Position => SimulatedPosition ?? (Brain.Wiring.Locate == null ? Domain.Position : Locate());

        internal CompiledBrain Brain { get; private set; }
        internal Workspace Workspace { get; private set; }
        internal AgentController Controller { get; }
        internal Blackboard Facts { get; }
        internal Availability Availability { get; }

        /// <summary>The plan that it follows, or else the last one.</summary>
        internal ActivePlan ActivePlan { get; }

        /// <summary>The fraction of an interval by which its timers are late, to spread the load.</summary>
        internal double Phase { get; }

        /// <summary>Where travel has taken an agent that no game moves. Null before it first travels.</summary>
        internal Position? SimulatedPosition { get; set; }

        internal bool HasMemoriesToUpdate { get; set; }
        internal bool IsRemoved { get; set; }

        /// <summary>Whether its crowd is to report its restrictions at the end of the tick.</summary>
        internal bool HaveRestrictionsChanged { get; set; }

        internal ICrowdObserver? Observer => IsRemoved ? null : Crowd.Stream.Observer;

        /// <summary><see cref="Measure"/>, if the game has its own distances.</summary>
        internal Func<Position, Position, double>? GameMeasure =>
            Brain.Wiring.Measure == null ? null : measure ??= Measure;

        /// <summary>The value of a fact, by name. See <see cref="Get{T}"/> and <see cref="Set{T}"/>.</summary>
        public Value this[string fact]
        {
            get => Facts.Get(Domain.FindFact(fact), fact);
            set => Facts.Set(Domain.FindFact(fact), fact, value);
        }

        /// <summary>Returns the value of a fact. For a two-way binding, that is the owner's own value.</summary>
        public T Get<T>(Fact<T> fact) => fact.Converter.FromValue(Facts.Get(Domain.FindFact(fact), fact.Name));

        /// <summary>
        /// Sets a fact, and with a two-way binding the owner's value. A sensor's value is clamped to fit.
        /// </summary>
        /// <exception cref="GoapException">
        /// The value is out of range, or the fact is a belief or bound read-only.
        /// </exception>
        public void Set<T>(Fact<T> fact, T value) =>
            Facts.Set(Domain.FindFact(fact), fact.Name, fact.Converter.ToValue(value));

        /// <summary>Puts a note on its timeline.</summary>
        public void Note(string text) => Crowd.Stream.PublishText(this, AgentEventKind.Note, text);

        /// <summary>Ends the plan in the next tick, and decides again. The limits apply to that decision.</summary>
        public void Replan(Limits limits = default)
        {
            Controller.Selector.NextLimits = limits;
            Controller.RequestEnd(Manual);
        }

        /// <summary>Runs the sensor with this name now; by default, all of them.</summary>
        public void Refresh(string? sensor = null)
        {
            int at = Brain.Sensors.Length - 1;
            while (at >= 0 && Brain.Sensors[at].Name != sensor) at--;
            if (sensor == null) Sensors.MakeAllDue();
            else Sensors.MakeDue(at >= 0 ? at : throw new GoapException($"unknown sensor '{sensor}'"));
            Sense();
        }

        /// <summary>
        /// Gives it a goal of its domain, or takes one away. A plan for such a goal ends in the next tick.
        /// </summary>
        public void SetGoalEnabled(GoalName goal, bool isEnabled)
        {
            Availability.Switch(RestrictionKind.GoalRemoved, Known(goal), isEnabled);
            Controller.DiscardSelection();
            if (!isEnabled && Goal?.Goal.Name == goal.Name)
                Controller.RequestEnd(
                    new PlanEnd(ReplanReason.GoalNoLongerValid, new Detail("{2} was removed", goal.Name)), true);
        }

        /// <summary>Switches an action on or off. A plan that still needs it ends in the next tick.</summary>
        public void SetActionEnabled(ActionName action, bool isEnabled)
        {
            string name = (Domain.FindAction(action) ?? Brain.Wiring.Domain.Action(action)).Name;
            Availability.Switch(RestrictionKind.ActionDisabled, name, isEnabled);
            Controller.DiscardSelection();
            for (int at = ActivePlan.Index; !isEnabled && Controller.HasPlan && at < ActivePlan.Count; at++)
                if (ActivePlan[at].Spec.Name == name) Controller.RequestEnd(SwitchedOff(ReplanReason.Manual, name));
        }

        /// <summary>
        /// Switches the actions and goals of a group or an included file on or off, apart from those off by name.
        /// </summary>
        public void SetGroupEnabled(string group, bool isEnabled)
        {
            bool IsMember(Declaration each) => Availability.IsInGroup(each, group);

            bool HasGroup(Domain domain) => domain.Actions.Any(IsMember) || domain.Goals.Any(IsMember);

            string[] off = Availability.DisabledGroups;
            if (!off.Contains(group) && (group == "" || !(HasGroup(Domain) || HasGroup(Brain.Wiring.Domain))))
                throw new GoapException($"unknown group '{group}' in the domain '{Domain.Name}'");
            Availability.SetDisabledGroups(isEnabled ? off.Where(each => each != group) : off.Append(group));
            Controller.DiscardSelection();
            if (isEnabled || !Controller.HasPlan) return;
            if (IsMember(ActivePlan.Goal.Spec))
                Controller.RequestEnd(SwitchedOff(ReplanReason.GoalNoLongerValid, group), true);
            for (int at = ActivePlan.Index; at < ActivePlan.Count; at++)
                if (IsMember(ActivePlan[at].Spec)) Controller.RequestEnd(SwitchedOff(ReplanReason.Manual, group));
        }

        /// <summary>Gives a goal its own priority and weight for this agent. Null uses the domain's.</summary>
        public void Reweigh(GoalName goal, double? priority = null, double? weight = null)
        {
            Availability.CheckReweighing(priority, weight);
            Availability.Reweigh(Known(goal), priority, weight);
            Controller.DiscardSelection();
        }

        /// <summary>Ends the plan, and stops ticking it. During a tick, this happens at its end.</summary>
        public void Stop() => Crowd.Defer(() => SetStopped(true));

        /// <summary>Lets it run again. During a tick, this happens at its end.</summary>
        public void Resume() => Crowd.Defer(() => SetStopped(false));

        /// <summary>Returns its facts, mode, memory, cooldowns and settings as JSON. The plan is not saved.</summary>
        public string Save() => SavedAgent.Write(new JsonWriter(), this).ToString();

        /// <summary>
        /// Loads what <see cref="Save"/> returned, and plans again. During a tick, this happens at its end.
        /// </summary>
        /// <exception cref="GoapException">The data is damaged. Nothing has changed.</exception>
        public void Restore(string saved) => SavedCrowd.Restore(this, saved);

        /// <summary>Returns its name and its running step.</summary>
        public override string ToString() => $"{Name}: {Step?.ToString() ?? "idle"}";

        /// <summary>Updates facts from bindings, due sensors and memory.</summary>
        internal void Sense()
        {
            if (!Brain.HasSensing) return;
            if (Brain.BoundFacts.Length > 0) Facts.ReadBindings();
            Sensors.RunDue(this, Crowd.Time);
            if (HasMemoriesToUpdate) Memory.UpdateFacts();
        }

        /// <summary>
        /// Returns the game's path length, or else the straight distance; infinity if there is no way.
        /// </summary>
        internal double Measure(Position start, Position end)
        {
            try
            {
                double length = Brain.Wiring.Measure?.Invoke(Owner, start, end) ?? start.DistanceTo(end);
                if (!(length >= 0)) throw new GoapException($"a distance is 0 or more, not {(Value)length}");
                return length > Numbers.MaxFloat ? double.PositiveInfinity : length;
            }
            catch (Exception error)
            {
                throw CallbackException.From("`distance`", error);
            }
        }

        internal void ChangeDomain(DomainEdit edit)
        {
            (Workspace, Brain) = (edit.New, edit.New.Brain);
            Facts.ChangeDomain();
            Memory.Reset();
            Sensors.MakeAllDue();
            Availability.AdaptToDomain(edit.IsUnchanged);
        }

        internal void RestrictionsChanged()
        {
            if (Observer == null || HaveRestrictionsChanged) return;
            HaveRestrictionsChanged = true;
            Crowd.Restrained.Add(this);
        }

        internal void Warn(string text, Exception? error = null) => Crowd.Warn($"{Name}: {text}", error);

        private static PlanEnd SwitchedOff(ReplanReason reason, string name) =>
            new(reason, new Detail("{2} was switched off", name));

        private string Known(GoalName goal) => (Domain.FindGoal(goal) ?? Brain.Wiring.Domain.Goal(goal)).Name;

        private Position Locate()
        {
            try
            {
                return Brain.Wiring.Locate!(Owner);
            }
            catch (Exception error)
            {
                throw CallbackException.From("`position`", error);
            }
        }

        private void SetStopped(bool isStopped)
        {
            if (IsStopped == isStopped || IsRemoved) return;
            if (isStopped)
            {
                Controller.Suspend();
                Controller.Interrupt(new PlanEnd(ReplanReason.Manual, "the agent was stopped"));
            }
            else
            {
                Controller.Resume();
            }
            Observer?.Report(this, StateEvent.Snapshot);
        }
    }

    /// <summary>An agent, with the type of its owner.</summary>
    public sealed class Agent<TOwner> : Agent where TOwner : class
    {
        internal Agent(
            Crowd crowd, Workspace workspace, TOwner owner, string name, double phase, in AgentOptions options)
            : base(crowd, workspace, owner, name, phase, options) { }

        /// <summary>The game's object that it controls.</summary>
        public new TOwner Owner => (TOwner)base.Owner;
    }
}
