#nullable enable

using System;
using System.Collections.Generic;

namespace Goap.Internal
{
    /// <summary>
    /// Runs the steps of an agent's plan. A method returns true if the plan must end; <see cref="End"/> says why.
    /// </summary>
    /// <remarks>
    /// No step starts or goes on while one of its preconditions is false, and each ends exactly once. While a step
    /// runs, conditions are evaluated only if what they read may have changed. A step with <c>go</c> first travels,
    /// which can always be interrupted and is always checked. The action's own settings apply to the work.
    /// </remarks>
    internal sealed class PlanExecutor
    {
        private readonly Agent agent;
        private readonly ActivePlan plan;
        private readonly Step step;
        private BoundAction action = null!; // That of the running step.
        private Watch watch = null!;
        private Journey? journey;
        private PlanTargets? targets; // The plan's, if the domain has targets.
        private bool hasJourney, checksEveryTick;
        private bool watchesAttributes; // Besides facts, only those of the step's target and the goal's matter.
        private State? stateBeforeWork; // Kept only for an observer, and only for sensed effects.
        private Position? startPosition; // Where a step that sets a location fact began; null if the game does not say.

        public PlanExecutor(Agent agent)
        {
            (this.agent, plan, step) = (agent, agent.ActivePlan, new Step(agent));
            journey = agent.Domain.HasTargets ? new Journey(agent, step) : null;
        }

        /// <summary>The running step; null between steps.</summary>
        public Step? Running { get; private set; }

        public bool IsTravelling => hasJourney && journey!.IsTravelling;
        public bool IsInterruptible => Running == null || action.Spec.Interruptible || IsTravelling;
        public PlanEnd End { get; private set; }

        /// <summary>Returns the facts as they would be if the plan ended now. The state may be a shared one.</summary>
        public State StateIfCancelled()
        {
            if (!AreLocationsOutdated()) return agent.Facts.State;
            State state = agent.Workspace.Cancelled;
            state.CopyFrom(agent.Facts.State);
            foreach (FactSpec fact in action.LocationFacts) state.Values[fact.Index] = Value.None;
            state.PredictBeliefs(agent.Facts.State, evenWritten: true);
            return state;
        }

        /// <summary>Reserves the plan's targets, and starts its first step.</summary>
        public bool StartPlan(bool areFactsUnchanged)
        {
            targets = plan.HasTargets ? plan.Targets : null;
            targets?.Reserve();
            // With the same facts, the search has checked all but targets, callables and `keep_while`.
            bool isChecked =
                areFactsUnchanged && !(plan.HasTargets || plan.Goal.IsVolatile || plan.Goal.Spec.HasKeepWhile);
            return (!isChecked && Check()) || StartStep();
        }

        /// <summary>Checks the plan against the facts that have changed since a revision, and runs the step.</summary>
        public bool Advance(double dt, long since)
        {
            if (Running == null) return Check();
            if (!step.HasResult)
            {
                bool isStale = checksEveryTick || (since != agent.Facts.Revision && MayHaveBroken(since))
                    || (watchesAttributes && (targets!.FirstInvalid() != null || targets.TakeChanges()));
                if (isStale ? Check() : targets != null && !watchesAttributes && CheckTargets()) return true;
                if (targets != null && step.Target != targets.OfRunningStep) step.Target = targets.OfRunningStep;
                if (hasJourney) return AdvanceJourney(dt);
            }
            return step.Advance(dt) && FinishStep();
        }

        /// <summary>
        /// Checks the running step in every tick from now on, if it could undo a goal with <c>hold</c>.
        /// </summary>
        public void GoalsChanged() => checksEveryTick |= Running != null && action.MayUndo.Length > 0;

        /// <summary>Goes on with the agent's reloaded domain. The running code is not disturbed.</summary>
        public void ChangeDomain()
        {
            checksEveryTick = true; // What it watches is out of date.
            if (stateBeforeWork != null) stateBeforeWork = DomainEdit.Carry(stateBeforeWork, agent.Domain);
            if (Running != null) step.ChangeAction(action = plan[plan.Index]);
        }

        /// <summary>Checks the goal, the targets, and then the step.</summary>
        public bool Check()
        {
            if (Running == null) agent.Crowd.TargetEpoch++;
            (GoalSpec goal, State state) = (plan.Goal.Spec, agent.Facts.State);
            (Context context, Target? target) = (plan.Context(), plan.TargetOf(plan.Count));
            if (goal.Wants.FirstUnmet(state, context, target) is not DomainExpression unmet)
            {
                if (IsInterruptible) return Ends(ReplanReason.GoalCompleted);
            }
            else if (plan.Index == plan.Count)
            {
                return Ends(ReplanReason.GoalNotMet, unmet, wasTrue: false);
            }
            else if (goal.KeepWhile.FirstUnmet(state, context, target) is DomainExpression broken)
            {
                return Ends(ReplanReason.GoalNoLongerValid, broken, wasTrue: true);
            }
            return (targets != null && CheckTargets())
                || CheckStep(context, isWorking: Running != null && !IsTravelling);
        }

        /// <summary>Starts the next step, and runs it for no time. <see cref="Check"/> must have just passed.</summary>
        public bool StartStep()
        {
            action = plan[plan.Index];
            if (agent.Availability.WhyUnavailable(action.Spec) is string format)
                return Ends(ReplanReason.RequiredFactChanged, new Detail(format, action.Spec));
            bool hasPosition = agent.SimulatedPosition != null || agent.Brain.Wiring.Locate != null;
            startPosition = hasPosition && action.LocationFacts.Length > 0 ? agent.Position : null;
            step.Reset(action, targets?.Refresh(plan.Index));
            (Running, step.Started, hasJourney) = (step, agent.Crowd.Time, action.Spec.Go);
            agent.Crowd.Stream.PublishStep(agent, AgentEventKind.ActionStarted, step.Planned);
            if (!hasJourney) return BeginWork();
            if (!(journey ??= new Journey(agent, step)).Begin()) return FailTravel();
            return journey.IsTravelling ? BeginTravel() : BeginWork();
        }

        /// <summary>Cancels the running step, and releases all targets. Runs a completed goal's <c>then</c>.</summary>
        public void EndPlan(in PlanEnd end)
        {
            if (Running != null) AbortStep(AgentEventKind.ActionCancelled, end);
            targets?.Release();
            (GoalVariant goal, bool isCompleted) = (plan.Plan.Goal, end.Reason == ReplanReason.GoalCompleted);
            if (agent.Crowd.Stream.IsActive)
                agent.Crowd.Stream.Publish(
                    agent, isCompleted ? AgentEventKind.PlanCompleted : AgentEventKind.PlanInvalidated,
                    new AgentEvent { Goal = goal, End = end });
            if (!isCompleted) return;
            Value fault = agent.Facts.Apply(plan.Goal.Then, plan.Context(), plan.TargetOf(plan.Count), goal);
            if (fault.IsUndefined) throw new CallbackException($"`then` of {goal} has no value: {fault.Reason}");
            RunHooks(plan.Goal.Hooks, goal);
        }

        private bool Ends(ReplanReason reason, in Detail detail)
        {
            End = new PlanEnd(reason, detail);
            return true;
        }

        // These keep large structs out of the methods that run in every tick.
        private bool Ends(ReplanReason reason, string? format = null, object? part = null) =>
            Ends(reason, format == null ? default : new Detail(format, part));

        private bool Ends(ReplanReason reason, DomainExpression unmet, bool wasTrue) =>
            Ends(reason, Detail.Unmet(unmet, agent.Facts.State, wasTrue));

        private bool MayHaveBroken(long since)
        {
            (Blackboard facts, BoundGoal goal) = (agent.Facts, plan.Goal);
            return watchesAttributes || facts.HaveChanged(goal.Wants.Facts, since)
                || facts.HaveChanged(watch.Facts, since)
                || (facts.HaveChanged(goal.KeepWhile.Facts, since)
                    && (plan.HasTargets || !goal.Spec.KeepWhile.Hold(facts.State, plan.Context())));
        }

        private bool CheckTargets()
        {
            // The work of a step with `recheck: false` may use up its own target.
            Target? lost = targets!.FirstInvalid(Running != null && !action.Spec.Recheck && !IsTravelling);
            return lost != null && Ends(ReplanReason.TargetInvalidated, "{2} is gone", lost.Name);
        }

        private bool CheckStep(Context context, bool isWorking)
        {
            (BoundAction next, Target? target) = (plan[plan.Index], plan.TargetOf(plan.Index));
            (ActionSpec spec, State state) = (next.Spec, agent.Facts.State);
            if ((spec.Recheck || !isWorking)
                && spec.Requires.FirstUnmet(state, context, target) is DomainExpression broken)
                return Ends(ReplanReason.RequiredFactChanged, broken, wasTrue: Running != null);
            if (Running != null && spec.AbortWhen.Parts.Length > 0 && spec.AbortWhen.Hold(state, context, target))
                return Ends(ReplanReason.Aborted, "{2}", spec.AbortWhen.Source);
            return next.MayUndo.Length > 0 && CheckHeldGoals();
        }

        private bool CheckHeldGoals()
        {
            if (plan.GoalUndone() is not GoalVariant held) return false;
            string format = held.Target == null ? "{0} would undo {2}" : "{0} would undo {2}({3})";
            return Ends(ReplanReason.GoalHeld, new Detail(format, held.Goal, held.Target).About(plan.Plan[plan.Index]));
        }

        private void StartWatching(Watch conditions)
        {
            (BoundGoal goal, bool isVolatile) = (plan.Goal, plan.Goal.IsVolatile || conditions.IsVolatile);
            watchesAttributes = isVolatile && action.Spec.Recheck && action.MayUndo.Length == 0
                && conditions.ReadsOnlyOwnTarget && goal.Wants.ReadsOnlyOwnTarget && goal.KeepWhile.ReadsOnlyOwnTarget;
            (watch, checksEveryTick) = (conditions, isVolatile && !watchesAttributes);
            targets?.Follow(plan.Index, plan.Count);
        }

        private bool BeginWork()
        {
            StartWatching(action.Work);
            if (action.SensedEffects.Length > 0 && agent.Observer != null)
                (stateBeforeWork ??= new State(agent.Domain)).CopyFrom(agent.Facts.State);
            if (action.EffectsReadTargets) targets?.BeginWork(plan.Index);
            return step.Advance(0) && FinishStep();
        }

        private bool BeginTravel()
        {
            StartWatching(action.Travel);
            if (agent.Crowd.Stream.IsActive)
                agent.Crowd.Stream.Publish(
                    agent, AgentEventKind.TravelStarted,
                    new AgentEvent { Step = step.Planned, Distance = Numbers.RoundToSix(journey!.LeastDistance) });
            return AdvanceJourney(0);
        }

        /// <summary>
        /// Runs a step with <c>go</c> for one tick: its travel, or its work if the target is in reach.
        /// </summary>
        private bool AdvanceJourney(double dt)
        {
            if (journey!.IsTravelling) return journey.Travel(dt) ? !journey.IsTravelling && Arrive() : FailTravel();
            if (action.Spec.Recheck && !journey.StayInReach(dt)) return FailTravel();
            if (!journey.IsTravelling) return step.Advance(dt) && FinishStep();
            step.Close(StepStatus.Cancelled); // The work starts again on arrival.
            step.Reset(action, step.Target);
            return BeginTravel();
        }

        private bool Arrive()
        {
            agent.Crowd.Stream.PublishStep(agent, AgentEventKind.TravelEnded, step.Planned);
            return CheckStep(plan.Context(), isWorking: false) || BeginWork();
        }

        /// <summary>
        /// Closes a step whose work has ended. After a success, this applies its effects and its <c>then</c>.
        /// </summary>
        private bool FinishStep()
        {
            if (step.Status == StepStatus.Cancelled) return Ends(ReplanReason.Aborted, step.Failure);
            if (step.Status != StepStatus.Success) return FailStep(step.Failure);
            List<Prediction> predicted = agent.Workspace.Predictions;
            Value fault = ApplyEffects(predicted);
            if (!fault.IsUndefined && action.Then.Length > 0)
            {
                agent.Sense();
                Compare(predicted);
                fault = agent.Facts.Apply(action.Then, plan.Context(), plan.TargetOf(plan.Index), step.Planned);
            }
            if (fault.IsUndefined) return FailStep(new Detail("an effect has no value: {2}", fault.Reason));
            agent.Availability.RecordSuccess(step.Planned);
            CloseStep(AgentEventKind.ActionSucceeded, default);
            plan.Index++;
            targets?.Release(plan.Index);
            RunHooks(action.Hooks, step.Planned);
            agent.Sense();
            Compare(predicted);
            agent.Observer?.StepChecked(agent, step.Planned, predicted);
            return Check();
        }

        /// <summary>Applies the step's effects. For an observer, it lists the value that each should give.</summary>
        private Value ApplyEffects(List<Prediction> predicted)
        {
            agent.Crowd.TargetEpoch++;
            (Context context, State state) = (plan.Context(), agent.Facts.State);
            AttributeEffect[] changes = action.Spec.Changes;
            Target? target = null;
            if (plan.HasTargets)
            {
                target = plan.Targets.ForEffects(plan.Index, willChange: changes.Length > 0);
                ((LiveTargets)context.Targets!).IsBeforeWork = true;
                if (target == null || plan.Targets.SourceOf(plan.Index).Provider != null)
                    changes = Array.Empty<AttributeEffect>();
            }
            List<Value> attributes = agent.Workspace.AttributeResults;
            attributes.Clear();
            foreach (AttributeEffect change in changes)
            {
                Value value = change.Evaluate(state, context, target!);
                if (value.IsUndefined) return value;
                attributes.Add(value);
            }
            foreach (int sensor in action.Sensors) agent.Sensors.MakeDue(sensor);
            Value fault = agent.Facts.Apply(action.Effects, context, target, step.Planned);
            if (fault.IsUndefined) return fault;
            predicted.Clear();
            if (agent.Observer != null) ListPredictions(predicted, context, target);
            if (changes.Length > 0) StoreAttributes(changes, attributes);
            return Value.None;
        }

        private void ListPredictions(List<Prediction> predicted, Context context, Target? target)
        {
            foreach (FactEffect effect in action.Effects)
                predicted.Add(new Prediction { Fact = effect.Fact, Value = agent.Facts.State[effect.Fact.Index] });
            foreach (FactEffect effect in action.SensedEffects)
                if (stateBeforeWork != null
                    && effect.Evaluate(stateBeforeWork, context, target) is { IsUndefined: false } value)
                    predicted.Add(new Prediction { Fact = effect.Fact, Value = value });
        }

        private void Compare(List<Prediction> predicted)
        {
            for (int at = 0; at < predicted.Count; at++)
            {
                Prediction each = predicted[at];
                each.WasMet |= agent.Facts.State[each.Fact.Index] == each.Value;
                predicted[at] = each;
            }
        }

        private void StoreAttributes(AttributeEffect[] changes, List<Value> values)
        {
            (EventStream stream, string kind) = (agent.Crowd.Stream, plan.Targets.SourceOf(plan.Index).Kind.Name);
            for (int at = 0; at < changes.Length; at++)
            {
                agent.Crowd.StoreAttribute((kind, step.Target!.Name, changes[at].Column.Attribute), values[at]);
                if (stream.IsActive) stream.AddChange(changes[at].Column.Attribute, values[at]);
            }
            stream.PublishStep(agent, AgentEventKind.TargetChanged, step.Planned);
        }

        private void RunHooks(Action<Agent>[] hooks, in Writer writer)
        {
            using EventStream.WriterScope scope = agent.Crowd.Stream.Writing(writer);
            try
            {
                foreach (Action<Agent> hook in hooks) hook(agent);
            }
            catch (Exception error)
            {
                throw CallbackException.From($"the hook after {writer.Detail}", error);
            }
        }

        private bool FailStep(in Detail why)
        {
            agent.Availability.RecordFailure(step.Planned);
            return ReportFailure(why);
        }

        /// <summary>
        /// Fails a step whose target cannot be reached. All actions with <c>go</c> avoid it for a while.
        /// </summary>
        private bool FailTravel()
        {
            KindSpec kind = plan.Targets.SourceOf(plan.Index).Kind;
            foreach (TargetParameter each in agent.Domain.Parameters)
                if (each.Kind == kind && each.Declaration is ActionSpec { Go: true } going)
                    agent.Availability.RecordFailedTravel(
                        new PlanStep(going, step.Target!.Name), agent.Crowd.Time - step.Started);
            return ReportFailure(journey!.Failure);
        }

        private bool ReportFailure(in Detail why)
        {
            AbortStep(AgentEventKind.ActionFailed, new PlanEnd(default, why.About(step.Planned)));
            return Ends(ReplanReason.ActionFailed, why.About(step.Planned));
        }

        /// <summary>Ends a step that did not succeed. If the agent has moved, this clears its location facts.</summary>
        private void AbortStep(AgentEventKind kind, in PlanEnd why)
        {
            step.Close(StepStatus.Cancelled);
            if (AreLocationsOutdated())
            {
                foreach (FactSpec fact in action.LocationFacts) agent.Facts.Put(fact, Value.None);
                agent.Facts.Commit(step.Planned);
            }
            CloseStep(kind, why);
        }

        private void CloseStep(AgentEventKind kind, in PlanEnd why)
        {
            bool hasWorked = !IsTravelling;
            if (hasJourney) journey!.End();
            (Running, hasJourney) = (null, false);
            if (hasWorked) agent.Availability.StartCooldown(action.Spec, action.Spec.Cooldown);
            agent.Crowd.Stream.PublishStep(agent, kind, step.Planned, why);
        }

        /// <summary>Returns true if the running walk has made the facts that say where the agent is untrue.</summary>
        private bool AreLocationsOutdated()
        {
            if (Running == null || action.LocationFacts.Length == 0) return false;
            try
            {
                return startPosition?.Equals(agent.Position) != true;
            }
            catch (CallbackException)
            {
                return true;
            }
        }
    }
}
