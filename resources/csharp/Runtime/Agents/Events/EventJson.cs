#nullable enable

using System.Collections.Generic;
using System.Text;

namespace Goap.Internal
{
    /// <summary>Writes events as the protocol has them.</summary>
    internal static class EventJson
    {
        private static readonly string[] Kinds =
        {
            "goal_changed", "plan_started", "plan_completed", "plan_failed", "goal_blocked", "plan_invalidated",
            "action_started", "action_succeeded", "action_failed", "action_cancelled", "travel_started", "travel_ended",
            "target_changed", "mode_changed", "facts_changed", "callable_failed", "note",
        };

        private static readonly string[] Reasons =
        {
            "no_plan", "goal_completed", "goal_not_met", "goal_no_longer_valid", "required_fact_changed",
            "target_invalidated", "action_failed", "aborted", "mode_changed", "manual", "higher_priority_goal",
            "sensor_refresh", "plan_broken", "cheaper_plan", "goal_held",
        };

        private static readonly string[] Statuses =
            { "no_goal", "found", "satisfied", "unreachable", "depth_limit", "expansion_limit", "nearest_limit" };

        public static string NameOf(AgentEventKind kind) => Kinds[(int)kind];

        public static string NameOf(ReplanReason reason) => Reasons[(int)reason];

        public static string NameOf(PlanStatus status) => Statuses[(int)status];

        public static JsonWriter Name(this JsonWriter json, in GoalVariant goal) =>
            json.Value(json.NewText().AppendVariant(goal.Goal.Name, goal.Target));

        public static JsonWriter Name(this JsonWriter json, in PlanStep step) =>
            json.Value(json.NewText().AppendVariant(step.Action.Name, step.Target));

        public static JsonWriter Steps(this JsonWriter json, in Plan plan)
        {
            json.BeginArray();
            for (int at = 0; at < plan.Count; at++) json.Name(plan[at]);
            return json.EndArray();
        }

        /// <summary>Writes the keys of an event, except t, agent and event.</summary>
        public static JsonWriter EventFields(this JsonWriter json, in AgentEvent e)
        {
            if (e.Goal.Goal != null) json.Key("goal").Name(e.Goal);
            if (e.Step.Action != null) json.Key("action").Name(e.Step);
            StringBuilder detail = e.AppendDetail(json.NewText());
            if (e.Kind is >= AgentEventKind.ActionStarted and <= AgentEventKind.ActionCancelled && detail.Length > 0)
                json.Key("detail").Value(detail);
            if (e.Step.Target != null) json.Key("target").Value(e.Step.Target);
            return e.Kind switch
            {
                AgentEventKind.PlanStarted => json.PlanFields(e.Plan, e.Reason),
                AgentEventKind.PlanFailed => json.Key("status").Value(NameOf(e.Plan.Status)),
                AgentEventKind.GoalBlocked =>
                    json.Key("status").Value(NameOf(e.Plan.Status)).Key("chosen").Value(detail),
                AgentEventKind.PlanInvalidated =>
                    json.Key("reason").Value(NameOf(e.Reason)).Key("detail").Value(detail),
                AgentEventKind.TravelStarted => json.Key("distance").Value(e.Distance),
                AgentEventKind.TargetChanged => json.Key("attributes").Changes(e),
                AgentEventKind.ModeChanged => json.Key("mode").Value(e.Mode!.Name)
                    .Key("from").Value(e.PreviousMode!.Name).Key("when").Value(detail),
                AgentEventKind.FactsChanged => json.Key("facts").Changes(e).Key("writer").Value(detail),
                AgentEventKind.CallableFailed => json.Key("detail").Value(detail),
                AgentEventKind.Note => json.Key("text").Value(detail),
                _ => json,
            };
        }

        private static JsonWriter PlanFields(this JsonWriter json, in Plan plan, ReplanReason reason)
        {
            json.Key("plan").Steps(plan).Key("cost").Value(plan.Cost).Key("reason").Value(NameOf(reason));
            return plan.IsOptimal ? json : json.Key("bound").Value(plan.Bound);
        }

        private static JsonWriter Changes(this JsonWriter json, in AgentEvent e)
        {
            json.BeginObject();
            for (int at = 0; at < e.Changes.Count; at++)
            {
                KeyValuePair<string, Value> change = e.Changes.Array![e.Changes.Offset + at];
                json.Key(change.Key).Scalar(change.Value);
            }
            return json.EndObject();
        }
    }
}
