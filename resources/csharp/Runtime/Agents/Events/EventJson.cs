#nullable enable

using System.Collections.Generic;

namespace Goap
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

        /// <summary>Writes the keys of an event, except t, agent and event.</summary>
        public static JsonWriter EventFields(this JsonWriter json, in AgentEvent e)
        {
            if (e.Goal.Goal != null) json.Key("goal").Value(e.Goal.ToString());
            if (e.Step.Action != null) json.Key("action").Value(e.Step.ToString());
            if (e.Kind is >= AgentEventKind.ActionStarted and <= AgentEventKind.ActionCancelled
                && e.Detail is { Length: > 0 } detail)
                json.Key("detail").Value(detail);
            if (e.Step.Target != null) json.Key("target").Value(e.Step.Target);
            return e.Kind switch
            {
                AgentEventKind.PlanStarted => json.PlanFields(e.Plan, e.Reason),
                AgentEventKind.PlanFailed => json.Key("status").Value(NameOf(e.Plan.Status)),
                AgentEventKind.GoalBlocked => json.Key("status").Value(NameOf(e.Plan.Status)).Key("chosen").Value(e.Detail),
                AgentEventKind.PlanInvalidated => json.Key("reason").Value(NameOf(e.Reason)).Key("detail").Value(e.Detail),
                AgentEventKind.TravelStarted => json.Key("distance").Value(e.Distance),
                AgentEventKind.TargetChanged => json.Key("attributes").Changes(e),
                AgentEventKind.ModeChanged =>
                    json.Key("mode").Value(e.Mode!.Name).Key("from").Value(e.PreviousMode!.Name).Key("when").Value(e.Detail),
                AgentEventKind.FactsChanged => json.Key("facts").Changes(e).Key("writer").Value(e.Detail),
                AgentEventKind.CallableFailed => json.Key("detail").Value(e.Detail),
                AgentEventKind.Note => json.Key("text").Value(e.Detail),
                _ => json,
            };
        }

        private static JsonWriter PlanFields(this JsonWriter json, in Plan plan, ReplanReason reason)
        {
            json.Key("plan").BeginArray();
            for (int at = 0; at < plan.Count; at++) json.Value(plan[at].ToString());
            json.EndArray().Key("cost").Value(plan.Cost).Key("reason").Value(NameOf(reason));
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
