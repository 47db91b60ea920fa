#if !GOAP_NO_LINK
#nullable enable

using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;

namespace Goap.Internal
{
    /// <summary>An agent of a crowd as the link sees it. It writes the agent's state as the protocol has it.</summary>
    internal sealed class LinkedAgent : ILinkedAgent
    {
        private static readonly string[] RestrictionNames =
            { "goal_removed", "goal_cooldown", "action_disabled", "action_cooldown", "action_backoff" };

        private static readonly ConditionalWeakTable<Domain, LinkedDomain> Domains = new();

        private readonly JsonWriter decidedKeys = new();
        private KeptDecision? decided;
        private HashSet<Declaration>? lost; // What reloads have taken from the decision's domain.

        public LinkedAgent(Agent agent)
        {
            Agent = agent;
            if (agent.Plan is not Plan plan) return;

            // Its decision was not observed, but the studio needs the plan to follow the events.
            decided = new KeptDecision { Decision = new Decision(agent.Domain), Time = Now };
            decided.Decision.Reset(agent.ActivePlan.PlanStart);
            ref GoalRow row = ref decided.Decision.Add(plan.Goal);
            (row.Verdict, row.Plan) = (Verdict.Chosen, plan.StoredIn(decided.Decision.Steps));
            decidedKeys.DecisionFields(decided, decided.Decision.State);
        }

        public Agent Agent { get; }
        public string Name => Agent.Name;
        public ILinkedDomain Domain => Domains.GetValue(Agent.Domain, domain => new LinkedDomain(domain));
        public double? Progress => Agent.Step?.Progress;

        private double Now => Agent.Crowd.Time;

        public bool TryGetFact(string name, out Value value)
        {
            FactSpec? fact = Agent.Domain.FindFact(name);
            value = fact == null ? default : Agent.Facts.State[fact.Index];
            return fact != null;
        }

        /// <summary>Returns the keys of the event for the agent's new decision, and keeps them for its snapshots.</summary>
        public JsonWriter KeepDecision(PendingSelection selection)
        {
            (decided, lost) = (Agent.Controller.Selector.Decided!, null);
            decidedKeys.Clear();
            bool isRecorded = selection.Search.KeepsRecords;
            decidedKeys.DecisionFields(decided, decided.Decision.State, isBrief: !isRecorded);
            return isRecorded ? decidedKeys.SearchFields(Agent, selection) : decidedKeys;
        }

        /// <summary>Removes from the kept decision what the agent's new domain lacks.</summary>
        public void ChangeDomain(DomainEdit edit)
        {
            if (decided == null || edit.KeepsSearches) return;
            (Domain own, Domain old) = (decided.Decision.State.Domain, edit.Old.Brain.Domain);
            lost ??= new HashSet<Declaration>();
            foreach (GoalSpec goal in own.Goals)
                if (old.FindGoal(goal.Name) is not GoalSpec same || !edit.Keeps(same)) lost.Add(goal);
            foreach (ActionSpec action in own.Actions)
                if (old.FindAction(action.Name) is not ActionSpec same || !edit.Keeps(same)) lost.Add(action);
            decidedKeys.Clear();
            decidedKeys.DecisionFields(decided, DomainEdit.Carry(decided.Decision.State, Agent.Domain), lost);
        }

        public void WriteSnapshot(JsonWriter json)
        {
            AgentController controller = Agent.Controller;
            json.Key("facts").Facts(Agent.Facts.State);
            if (decided != null && (controller.HasPlan || controller.Selector.Decided != null))
                json.Key("decided").BeginObject().Key("t").Value(decided.Time).Key("agent").Value(Name)
                    .Key("event").Value("decided").Value(decidedKeys).EndObject();
            if (controller.HasPlan) json.Key("position").Value(Agent.StepIndex);
            if (Agent.Step is Step step) json.Key("step_started").Value(step.Started).Key("travelling").Value(Agent.IsTravelling);
            if (Agent.Mode != null) json.Key("mode").Value(Agent.Mode.Name);
            if (Agent.IsStopped) json.Key("stopped").Value(true);
            if (controller.Interval > 0)
                json.Key("pace").BeginObject().Key("every").Value(controller.Interval)
                    .Key("phase").Value(Agent.Phase).EndObject();
            WriteMemory(json);
            WriteClaims(json);
            WriteRestrictions(json);
            WriteSensors(json);
        }

        public void WriteMemory(JsonWriter json)
        {
            json.Key("memory").BeginArray();
            foreach (Stimulus each in Agent.Memory.Stimuli)
            {
                double until = Timers.After(each.Noticed, Agent.Memory.RuleOf(each.Kind)!.Seconds);
                if (Now >= until) continue;
                json.BeginObject().Key("kind").Value(each.Kind).Key("source").Value(each.Source)
                    .Key("confidence").Value(each.Confidence).Key("noticed").Value(each.Noticed).Key("until").Value(until)
                    .Key("position").Point(each.Position).EndObject();
            }
            json.EndArray();
        }

        public void WriteClaims(JsonWriter json)
        {
            json.Key("claims").BeginObject();
            PlanTargets targets = Agent.ActivePlan.Targets;
            for (int at = 0; at < targets.Count; at++)
                if (targets.ClaimAt(at) is var (target, until)) json.Key(target).Value(Finite(until));
            json.EndObject();
        }

        public void WriteRestrictions(JsonWriter json)
        {
            AgentController controller = Agent.Controller;
            json.Key("restraints").BeginArray();
            foreach (Restriction each in Agent.Availability.Restrictions)
            {
                if (Now >= each.Wait.Until) continue;
                json.BeginObject().Key("bar").Value(RestrictionNames[(int)each.Kind])
                    .Key("until").Value(Finite(each.Wait.Until))
                    .Key("name").Value(json.NewText().AppendVariant(each.Name, each.Target)).Key("group").Value(each.Group ?? "")
                    .EndObject();
            }
            WriteWait(json, "retry", controller.Selector.Retry.Since, controller.Selector.Retry.Until);
            WriteWait(json, "fault", controller.Fault.Since, controller.Fault.Until);
            if (controller.Place.OverdueSince is double since) WriteWait(json, "queue", since, Timers.Never);

            json.EndArray().Key("reweighings").BeginArray();
            foreach ((string goal, double? priority, double? weight) in Agent.Availability.Reweighings)
                json.BeginObject().Key("goal").Value(goal).Key("priority").Value(priority)
                    .Key("weight").Value(weight).EndObject();
            json.EndArray().Key("ignored").BeginObject();
            foreach ((string goal, Detail why) in controller.Policy.Ignored) json.Key(goal).Value(why.AppendTo(json.NewText()));
            json.EndObject();
        }

        private static double? Finite(double time) => time < Timers.Never ? time : null;

        private void WriteWait(JsonWriter json, string bar, double since, double until)
        {
            if (Now < until)
                json.BeginObject().Key("bar").Value(bar).Key("since").Value(since).Key("until").Value(Finite(until)).EndObject();
        }

        private void WriteSensors(JsonWriter json)
        {
            json.Key("sensors").BeginArray();
            for (int at = 0; at < Agent.Brain.Sensors.Length; at++)
            {
                Sensor sensor = Agent.Brain.Sensors[at];
                json.BeginObject().Key("name").Value(sensor.Name).Key("facts").Value(sensor.Facts)
                    .Key("every").Value(sensor.Every).Key("phase").Value(Agent.Phase)
                    .Key("ran").Value(Agent.Sensors.LastUnscheduledRun(at)).EndObject();
            }
            json.EndArray();
        }

        /// <summary>What the link needs of a domain. A client keeps every version, so this does not keep the domain.</summary>
        private sealed class LinkedDomain : ILinkedDomain
        {
            private readonly string document;
            private readonly string[] actions, goals;

            public LinkedDomain(Domain domain)
            {
                document = domain.Document;
                actions = domain.Actions.Select(each => each.Name).ToArray();
                goals = domain.Goals.Select(each => each.Name).ToArray();
            }

            public bool HasAction(string name) => actions.Contains(name);

            public bool HasGoal(string name) => goals.Contains(name);

            public void WriteDocument(JsonWriter json) => json.Value(JsonParser.Parse(document));
        }
    }
}
#endif
