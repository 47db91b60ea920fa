#nullable enable

using System;
using System.Collections.Generic;
using System.Linq;

namespace GoapStudio
{
    using Goap;
    using Goap.Internal;

    /// <summary>Reports to the studio what one agent knows, plans and does.</summary>
    public sealed class GoapAgent : ILinkedAgent
    {
        private readonly GoapLink game;
        private readonly ReportedValue[] values;
        private readonly ReportedDecision decision;

        /// <summary>The keys of the latest decided event after its kind, which each snapshot repeats.</summary>
        private readonly JsonWriter decided = new();

        private double decidedAt;
        private string? currentGoal;
        private string nextReason = "no_plan", nextDetail = "";
        private PlanState state;
        private int position;
        private double? stepStarted;
        private bool isRemoved;

        internal GoapAgent(GoapLink game, string name, GoapDomain domain, bool isRemoved)
        {
            (this.game, Name, Domain, this.isRemoved) = (game, name, domain, isRemoved);
            values = domain.Facts.Select(fact => fact.Initial).ToArray();
            decision = new ReportedDecision(domain);
        }

        /// <summary>
        /// A plan that has Failed was reported as abandoned, but has steps that the game may still take.
        /// </summary>
        private enum PlanState { None, Running, Failed }

        /// <summary>The agent's name in the studio.</summary>
        public string Name { get; }

        /// <summary>The agent's domain.</summary>
        public GoapDomain Domain { get; }

        /// <summary>How far the running step has got, from 0 to 1. Each step starts with null.</summary>
        public float? Progress { get; set; }

        ILinkedDomain ILinkedAgent.Domain => Domain;
        double? ILinkedAgent.Progress => Progress;

        /// <summary>The link, or null if reports are ignored.</summary>
        private GameLink? Link => isRemoved ? null : game.Link;

        /// <summary>Reports a fact's value. Only a change is sent, so this may be called every frame.</summary>
        public void SetFact(string fact, object? value, string writer = "game")
        {
            if (Find(fact) is { } found && !TrySet(found, found.Convert(value), writer)) RefuseValue(fact, value);
        }

        /// <inheritdoc cref="SetFact(string, object, string)"/>
        public void SetFact(string fact, bool value, string writer = "game")
        {
            if (Find(fact) is { } found && !TrySet(found, ReportedValue.Of(value), writer)) RefuseValue(fact, value);
        }

        /// <inheritdoc cref="SetFact(string, object, string)"/>
        public void SetFact(string fact, long value, string writer = "game")
        {
            if (Find(fact) is { } found && !TrySet(found, ReportedValue.Of(value), writer)) RefuseValue(fact, value);
        }

        /// <inheritdoc cref="SetFact(string, object, string)"/>
        public void SetFact(string fact, float value, string writer = "game")
        {
            if (Find(fact) is { } found && !TrySet(found, ReportedValue.Of(value), writer)) RefuseValue(fact, value);
        }

        /// <inheritdoc cref="SetFact(string, object, string)"/>
        public void SetFact(string fact, double value, string writer = "game")
        {
            if (Find(fact) is { } found && !TrySet(found, ReportedValue.Of(value), writer)) RefuseValue(fact, value);
        }

        /// <inheritdoc cref="SetFact(string, object, string)"/>
        public void SetFact<T>(string fact, T value, string writer = "game") where T : struct, Enum
        {
            if (Find(fact) is { } found && !TrySet(found, found.ConvertEnum(value), writer)) RefuseValue(fact, value);
        }

        /// <summary>
        /// Reports a goal's score, for the next PlanFound or PlanNotFound. Call it for every goal that the
        /// game weighs. The verdict is ignored for the goal that is then planned for.
        /// </summary>
        public void GoalWeighed(string goal, double? score, GoapVerdict verdict = GoapVerdict.Outscored)
        {
            if (IsGoal(goal)) decision.Weigh(goal, score, verdict);
        }

        /// <summary>Reports a plan that was made from the latest facts. A running plan is abandoned.</summary>
        public void PlanFound(string goal, IEnumerable<string>? steps, double cost)
        {
            if (!BeginDecision(goal)) return;
            IReadOnlyList<string> names = ToList(steps);
            for (int at = 0; at < names.Count; at++)
            {
                if (!AddStep(new GoapStep(names[at]))) return;
            }
            StartPlan(goal, cost);
        }

        /// <summary>Reports a plan whose steps have targets or costs. Its cost defaults to the sum of theirs.</summary>
        public void PlanFound(string goal, IEnumerable<GoapStep>? steps, double? cost = null)
        {
            if (!BeginDecision(goal)) return;
            IReadOnlyList<GoapStep> list = ToList(steps);
            double? sum = 0;
            for (int at = 0; at < list.Count; at++)
            {
                if (!AddStep(list[at])) return;
                sum += list[at].Cost;
            }
            StartPlan(goal, cost ?? sum);
        }

        /// <summary>Reports that a search from the latest facts found no plan.</summary>
        public void PlanNotFound(string goal)
        {
            if (!BeginDecision(goal)) return;
            Decide(goal, null);
            Begin("plan_failed")?.Key("goal").Value(goal).Key("status").Value("unreachable");
            End();
            currentGoal = null;
            SetNextCause("no_plan", "");
        }

        /// <summary>Reports that the plan's next step has begun.</summary>
        public void StepStarted()
        {
            if (state == PlanState.None || stepStarted != null)
            {
                Refuse(state == PlanState.None ? "a step started with no plan" : "a step started twice");
                return;
            }
            if (state == PlanState.Failed)
            {
                state = PlanState.Running;
                Link?.PublishSnapshot(this);
            }
            stepStarted = game.Time;
            Begin("action_started")?.Key("action").Value(decision.Steps[position]);
            End();
        }

        /// <summary>Reports that the next step succeeded. The last one completes the plan.</summary>
        public void StepSucceeded()
        {
            if (EndStep("action_succeeded", "") && ++position == decision.Steps.Count) PlanCompleted();
        }

        /// <summary>
        /// Reports that the next step failed. If the game takes the following step anyway, the plan resumes.
        /// </summary>
        /// <param name="detail">Why it failed.</param>
        /// <param name="endsPlan">False if the game always goes on, so that the plan is not shown as abandoned.</param>
        public void StepFailed(string detail = "", bool endsPlan = true)
        {
            if (!EndStep("action_failed", detail)) return;
            bool isLast = ++position == decision.Steps.Count;
            if (endsPlan || isLast)
            {
                PlanAbandoned(GoapReason.ActionFailed, detail);
                state = isLast ? PlanState.None : PlanState.Failed;
            }
            else
            {
                Link?.PublishSnapshot(this); // No event says that a plan has moved past a failed step.
            }
        }

        /// <summary>Reports that the goal holds, perhaps before the last step. With no plan, it does nothing.</summary>
        public void PlanCompleted()
        {
            if (!StopPlan()) return;
            Begin("plan_completed")?.Key("goal").Value(currentGoal);
            End();
            SetNextCause("goal_completed", "");
        }

        /// <summary>Reports that the plan was given up. The studio shows the reason as the next plan's cause.</summary>
        public void PlanAbandoned(GoapReason reason = GoapReason.Manual, string detail = "")
        {
            if (!StopPlan()) return;
            SetNextCause(GoapReasonNames.Of(reason), detail ?? "");
            Begin("plan_invalidated")?.Key("goal").Value(currentGoal).Key("reason").Value(nextReason)
                .Key("detail").Value(nextDetail);
            End();
        }

        /// <summary>Puts a note on the agent's timeline.</summary>
        public void Note(string text)
        {
            Begin("note")?.Key("text").Value(text ?? "");
            End();
        }

        /// <summary>Reports that the agent has left the game. Later reports are ignored.</summary>
        public void Remove()
        {
            if (isRemoved) return;
            PlanAbandoned(GoapReason.Aborted, "the agent was removed");
            Begin("agent_removed");
            End();
            isRemoved = true;
            game.Forget(this);
        }

        void ILinkedAgent.WriteSnapshot(JsonWriter json)
        {
            WriteFacts(json).Key("planner").Value(game.Planner).Key("procedural").Value(Domain.Procedural);
            if (decided.Length > 0)
            {
                json.Key("decided").BeginObject().Key("t").Value(decidedAt).Key("agent").Value(Name);
                json.Value(decided).EndObject();
            }
            if (state == PlanState.Running) json.Key("position").Value(position).Key("step_started").Value(stepStarted);
        }

        bool ILinkedAgent.TryGetFact(string name, out Value value)
        {
            ReportedFact? fact = Domain.FindFact(name);
            value = fact == null ? default : values[fact.Index].Value;
            return fact != null;
        }

        private static IReadOnlyList<T> ToList<T>(IEnumerable<T>? items) =>
            items as IReadOnlyList<T> ?? items?.ToArray() ?? Array.Empty<T>();

        private ReportedFact? Find(string name)
        {
            if (Link == null) return null;
            ReportedFact? fact = Domain.FindFact(name);
            if (fact == null) Refuse($"its domain has no fact '{name}'");
            return fact;
        }

        private bool TrySet(ReportedFact fact, ReportedValue given, string? writer)
        {
            ReportedValue value = given.ConvertLike(fact.Initial);
            if (!value.IsValid || value.Value == values[fact.Index].Value) return value.IsValid;
            values[fact.Index] = value;
            JsonWriter json = Begin("facts_changed")!.Key("writer").Value(writer ?? "");
            json.Key("facts").BeginObject().Key(fact.Name).Scalar(value.Value).EndObject();
            End();
            return true;
        }

        private JsonWriter WriteFacts(JsonWriter json)
        {
            json.Key("facts").BeginObject();
            foreach (ReportedFact fact in Domain.Facts) json.Key(fact.Name).Scalar(values[fact.Index].Value);
            return json.EndObject();
        }

        private bool IsGoal(string goal) =>
            Link != null && (Domain.HasGoal(goal) || Refuse($"its domain has no goal '{goal}'"));

        private bool BeginDecision(string goal)
        {
            PlanAbandoned();
            decision.ClearSteps();
            return IsGoal(goal);
        }

        private bool AddStep(GoapStep step) => decision.AddStep(step) is not { } problem || Refuse(problem);

        private void StartPlan(string goal, double? cost)
        {
            if (!ReportedValue.IsInRange(cost ?? double.NaN))
            {
                Refuse($"its plan cannot cost {ReportedValue.Describe(cost)}");
                return;
            }
            Decide(goal, cost);
            if (goal != currentGoal)
            {
                Begin("goal_changed")?.Key("goal").Value(goal);
                End();
            }
            Begin("plan_started")?.Key("goal").Value(goal).Key("plan").Value(decision.Steps).Key("cost").Value(cost)
                .Key("reason").Value(nextReason);
            End();
            (currentGoal, state, position) = (goal, PlanState.Running, 0);
            if (decision.Steps.Count == 0) PlanCompleted();
        }

        private void Decide(string goal, double? cost)
        {
            decidedAt = game.Time;
            decided.Clear();
            WriteFacts(decided).Key("reason").Value(nextReason).Key("detail").Value(nextDetail);
            decision.Write(decided, goal, cost);
            Begin("decided")?.Value(decided);
            End();
        }

        /// <summary>Ends the next step. One that was never reported to start is taken to be instant.</summary>
        private bool EndStep(string outcome, string? detail)
        {
            if (state == PlanState.None) return Refuse("a step ended with no plan");
            if (stepStarted == null) StepStarted();
            (stepStarted, Progress) = (null, null);
            Begin(outcome)?.Key("action").Value(decision.Steps[position]).Key("detail").Value(detail ?? "");
            End();
            return true;
        }

        /// <summary>Cancels any running step and leaves the plan. It returns true if a plan was running.</summary>
        private bool StopPlan()
        {
            if (stepStarted != null) EndStep("action_cancelled", "");
            bool wasRunning = state == PlanState.Running;
            state = PlanState.None;
            return wasRunning;
        }

        private void SetNextCause(string reason, string detail) => (nextReason, nextDetail) = (reason, detail);

        private JsonWriter? Begin(string kind) => Link?.BeginEvent(this, kind);

        private void End() => Link?.EndEvent();

        private void RefuseValue(string fact, object? value) =>
            Refuse($"the fact '{fact}' cannot be {ReportedValue.Describe(value)}");

        /// <summary>Warns that a report was dropped. It returns false, for the caller to return.</summary>
        private bool Refuse(string why)
        {
            if (Link != null && game.Warn($"{Name}: {why}")) Note($"Not reported: {why}");
            return false;
        }
    }
}
