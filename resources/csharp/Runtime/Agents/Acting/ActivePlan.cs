#nullable enable

using System.Collections.Generic;

namespace Goap.Internal
{
    /// <summary>A plan that an agent follows, or is about to: how far it has got, and what its steps will do.</summary>
    /// <remarks>As the index of a step, <see cref="Count"/> stands for the goal.</remarks>
    internal sealed class ActivePlan
    {
        private readonly List<PlanStep> steps = new();
        private Agent agent = null!;

        public ActivePlan(Domain domain) =>
            (Targets, GoalStart, PlanStart) = (new PlanTargets(domain), new State(domain), new State(domain));

        public Plan Plan { get; private set; }
        public BoundGoal Goal { get; private set; } = null!;
        public int Count => steps.Count;

        /// <summary>The index of the step that is running, or that starts next.</summary>
        public int Index { get; set; }

        /// <summary>The state in which the goal was chosen. It outlasts a plan that fails.</summary>
        public State GoalStart { get; private set; }

        /// <summary>The state in which the plan was made.</summary>
        public State PlanStart { get; private set; }

        public bool HasTargets { get; private set; }
        public PlanTargets Targets { get; }

        /// <summary>The blackboard's external revision when the plan was made.</summary>
        public long ExternalRevision { get; private set; }

        public BoundAction this[int step] => agent.Brain.Actions[steps[step].Action.Index];

        /// <summary>Makes it the plan that a selection has chosen.</summary>
        public void Load(Agent owner, PendingSelection selection)
        {
            steps.Clear();
            (agent, Plan, Index) = (owner, selection.Decision.Plan.StoredIn(steps), 0);
            (Goal, HasTargets) = (agent.Brain.Goals[Plan.Goal.Goal.Index], agent.Domain.HasTargets);
            ExternalRevision = agent.Facts.ExternalRevision;
            PlanStart.CopyFrom(selection.Decision.State);
            GoalStart.CopyFrom(agent.Controller.Selector.IsCurrent(Plan.Goal) ? agent.ActivePlan.GoalStart : PlanStart);
            if (HasTargets) Targets.Load(agent, Plan, selection);
        }

        /// <summary>Switches to the goal and the actions of the agent's reloaded domain, which has them all.</summary>
        public void ChangeDomain(Domain domain, bool isRunning)
        {
            (GoalStart, PlanStart) = (DomainEdit.Carry(GoalStart, domain), DomainEdit.Carry(PlanStart, domain));
            if (!isRunning) return;
            for (int at = 0; at < Count; at++)
                steps[at] = new PlanStep(domain.Action(steps[at].Action.Name), steps[at].Target);
            Goal = agent.Brain.Goals[domain.Goal(Goal.Spec.Name).Index];
            Relabel(new GoalVariant(Goal.Spec, Plan.Goal.Target), Plan);
            Targets.ChangeDomain();
        }

        /// <summary>Takes the cost of another plan, if that is this one as a whole under an edited domain.</summary>
        public void TakeCostOf(in Plan other)
        {
            if (Index == 0 && other.Goal.Equals(Plan.Goal) && HasLeft(other)) Relabel(Plan.Goal, other);
        }

        /// <summary>Returns the context for its expressions. It is valid until the crowd's next such call.</summary>
        public Context Context() => agent.Workspace.ContextFor(agent, GoalStart, Targets);

        /// <summary>Returns the target for the expressions of a step, or of the goal.</summary>
        public Target? TargetOf(int step) =>
            !HasTargets ? null
            : step == Count || this[step].ChecksReadTargets ? Targets.Refresh(step)
            : Targets.AsLastUsed(step);

        /// <summary>Returns true if the goal is relevant and unmet in a state, and the first step can run.</summary>
        public bool CanStart(State state)
        {
            (Context context, Target? target) = (Context(), TargetOf(Count));
            return Count > 0 && !Goal.Spec.Wants.Hold(state, context, target)
                && Goal.Spec.KeepWhile.Hold(state, context, target)
                && !(HasTargets && Targets.FirstInvalid() != null)
                && this[0].Spec.Requires.Hold(state, context, TargetOf(0));
        }

        /// <summary>
        /// Applies the planned effects of the first steps, up to one that has no value. Returns how many it did.
        /// </summary>
        public int Predict(State state, int stepCount)
        {
            (State next, Context context) = (agent.Workspace.NextState, Context());
            int done = 0;
            for (; done < stepCount; done++)
            {
                if (Replay.Apply(this[done].Spec, TargetOf(done), state, next, context).IsUndefined) break;
                state.CopyFrom(next);
            }
            return done;
        }

        /// <summary>
        /// Returns the cost of the remaining steps; or null, with the reason, if they no longer reach the goal.
        /// </summary>
        public double? RemainingCost(bool firstIsRunning, out Detail fault)
        {
            (State state, State next, Context context) =
                (agent.Workspace.Predicted, agent.Workspace.NextState, Context());
            if (HasTargets) Targets.GetPenalties(context.Targets!.Penalties);
            state.CopyFrom(agent.Facts.State);
            long units = 0;
            for (int at = Index; at < Count; at++)
            {
                ActionResult result = Replay.TryAction(
                    this[at].Spec, TargetOf(at), state, next, context, checkRequires: at > Index || !firstIsRunning);
                if (!result.CanRun)
                {
                    fault = result.Unmet != null
                        ? new Detail("{0} needs {5}", result.Unmet)
                        : new Detail("{0} unavailable: {2}", result.Fault);
                    fault = fault.About(steps[at]);
                    return null;
                }
                units += result.Units;
                state.CopyFrom(next);
            }
            DomainExpression? unmet = Goal.Spec.Wants.FirstUnmet(state, context, TargetOf(Count));
            fault = new Detail("{0} would still want {2}", unmet).About(Plan.Goal);
            return unmet == null ? units / Numbers.Micro : null;
        }

        /// <summary>Returns a more urgent goal with <c>hold</c> that the present step would undo, or null.</summary>
        public GoalVariant? GoalUndone()
        {
            (Workspace workspace, State state) = (agent.Workspace, agent.Facts.State);
            bool isAnyAtRisk = false, needsCandidates = false;
            foreach (BoundGoal goal in this[Index].MayUndo)
                if (IsAtRisk(goal)) (isAnyAtRisk, needsCandidates) = (true, needsCandidates || goal.Spec.TakesTarget);
            if (!isAnyAtRisk) return null;

            using PendingSelection? selection = needsCandidates ? workspace.RentSelection() : null;
            selection?.CollectCandidates(agent, leavesOutFailures: false);
            Context context = Context();
            double priority = agent.Availability.PriorityOf(Goal.Spec)
                ?? HeldGoals.PriorityOf(Goal.Spec, state, context, TargetOf(Count));
            context.Targets = selection?.Candidates ?? context.Targets;
            workspace.Held.Clear();
            foreach (BoundGoal goal in this[Index].MayUndo)
                if (IsAtRisk(goal))
                    workspace.Held.Add(goal.Spec, state, context, agent.Availability.PriorityOf(goal.Spec));
            if (Replay.Apply(this[Index].Spec, TargetOf(Index), state, workspace.NextState, context).IsUndefined)
                return null;
            workspace.Held.GetAbove(priority, context.Held);
            return Replay.UndoneGoal(state, workspace.NextState, context);
        }

        /// <summary>Returns true if another plan has just the steps that are left of this one.</summary>
        public bool HasLeft(in Plan other)
        {
            for (int at = 0; at < other.Count && Index + at < Count; at++)
                if (!other[at].Equals(steps[Index + at])) return false;
            return other.Count == Count - Index;
        }

        private void Relabel(GoalVariant goal, in Plan costs) =>
            Plan = new Plan(goal, steps, costs.Cost!.Value, costs.Bound!.Value, costs.IsOptimal, costs.Expanded);

        private bool IsAtRisk(BoundGoal goal) => goal.WhenForAnyTarget.Hold(agent.Facts.State, Context())
            && agent.Mode?.Allows(goal.Spec) != false && !agent.Availability.IsAbsent(goal.Spec);
    }
}
