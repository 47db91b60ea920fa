#if !GOAP_NO_LINK
#nullable enable

using System;
using System.Collections.Generic;
using System.Linq;

namespace Goap.Internal
{
    /// <summary>A breakpoint, and the event that has hit it.</summary>
    internal sealed class BreakpointHit
    {
        private readonly JsonNode breakpoint, fields;

        public BreakpointHit(JsonNode breakpoint, JsonNode fields) =>
            (this.breakpoint, this.fields) = (breakpoint, fields);

        private string Detail => fields["event"].String switch
        {
            "action_started" => $"{fields["action"].String} started",
            "plan_started" => $"planned {string.Join(" > ", fields["plan"].Map(step => step.String))}",
            "plan_failed" => $"found no plan for {fields["goal"].String} ({fields["status"].String})",
            "plan_invalidated" => $"abandoned {fields["goal"].String} ({fields["reason"].String})",
            "goal_changed" => $"took up {fields["goal"].String}",
            _ => $"{string.Join(", ", fields["facts"].Keys)} changed (by {fields["writer"].String})",
        };

        public void Write(JsonWriter json) =>
            json.BeginObject().Key("breakpoint").Value(breakpoint).Key("agent").Value(fields["agent"])
                .Key("t").Value(fields["t"]).Key("detail").Value(Detail).EndObject();
    }

    /// <summary>
    /// Finds the events that hit one client's breakpoints. It reads events back from their JSON, so the
    /// code that reports them need not know of breakpoints.
    /// </summary>
    internal sealed class BreakpointMonitor
    {
        private const int MostBreakpoints = 64;

        private static readonly string[] FailureReasons =
        {
            "action_failed", "goal_not_met", "plan_broken", "goal_held", "required_fact_changed", "target_invalidated",
        };

        private readonly Point[] points;

        /// <summary>The conditions that hold for each agent, with one bit for each breakpoint.</summary>
        private readonly Dictionary<ILinkedAgent, ulong> holding = new();

        /// <summary>Throws a GoapException if a breakpoint's subject is in no domain of its agents.</summary>
        public BreakpointMonitor(JsonNode breakpoints, IReadOnlyList<ILinkedAgent> agents)
        {
            if (breakpoints.Items.Length > MostBreakpoints)
                throw new GoapException($"there can be at most {MostBreakpoints} breakpoints");
            Breakpoints = breakpoints;
            points = breakpoints.Map(node => new Point(node));
            foreach (Point point in points)
            {
                if (agents.Any(point.Concerns) && !agents.Where(point.Concerns).Any(point.Fits))
                    throw new GoapException($"cannot break on '{point.Subject}': it fits no agent's domain");
            }
            foreach (ILinkedAgent agent in agents) UpdateConditions(agent);
        }

        /// <summary>The breakpoints as the client sent them.</summary>
        public JsonNode Breakpoints { get; }

        /// <summary>Returns the hit of an event, or null. Pass it every event, so it can track conditions.</summary>
        public BreakpointHit? Check(ILinkedAgent agent, string kind, JsonWriter line)
        {
            if (kind == "snapshot") UpdateConditions(agent);
            if (kind == "agent_removed") holding.Remove(agent);
            if (kind == "facts_changed" && UpdateConditions(agent) is { } turnedTrue)
                return new BreakpointHit(turnedTrue.Node, JsonParser.Parse(line.ToString()));
            if (kind is not ("action_started" or "plan_started" or "plan_failed"
                or "plan_invalidated" or "goal_changed"))
                return null;
            JsonNode fields = JsonParser.Parse(line.ToString());
            Point? hit = Array.Find(points, point => point.Concerns(agent) && point.Matches(kind, fields));
            return hit == null ? null : new BreakpointHit(hit.Node, fields);
        }

        /// <summary>Tests the conditions for an agent, and returns the first that has become true.</summary>
        private Point? UpdateConditions(ILinkedAgent agent)
        {
            holding.TryGetValue(agent, out ulong before);
            ulong after = 0;
            Point? first = null;
            for (int at = 0; at < points.Length; at++)
            {
                if (!points[at].Concerns(agent) || points[at].Condition?.Holds(agent) != true) continue;
                after |= 1UL << at;
                if ((before & (1UL << at)) == 0) first ??= points[at];
            }
            holding[agent] = after;
            return first;
        }

        /// <summary>One breakpoint.</summary>
        private sealed class Point
        {
            private readonly string on;
            private readonly string? agentName;

            public Point(JsonNode node)
            {
                Node = node;
                on = node["on"].String;
                Subject = node["subject"].IsNull ? "" : node["subject"].String;
                agentName = node["agent"].IsNull ? null : node["agent"].String;
                if (on is not ("plan_failed" or "plan_dropped" or "goal_changed" or "action" or "goal" or "condition"))
                    throw new FormatException($"'on' cannot be '{on}'");
                if (on != "condition") return;
                if (node["compiled"].IsNull)
                    throw new GoapException($"cannot break on '{Subject}': it was not compiled");
                Condition = new BreakpointCondition(node["compiled"]);
            }

            public JsonNode Node { get; }
            public string Subject { get; }
            public BreakpointCondition? Condition { get; }

            public bool Concerns(ILinkedAgent agent) => agentName == null || agentName == agent.Name;

            /// <summary>Returns true if the agent's domain has the subject, which may be a variant.</summary>
            public bool Fits(ILinkedAgent agent)
            {
                Func<string, bool> has = on == "action" ? agent.Domain.HasAction : agent.Domain.HasGoal;
                return Condition?.Fits(agent) ?? (Subject == "" || has(Subject) || has(Subject.Split('(')[0]));
            }

            public bool Matches(string kind, JsonNode fields)
            {
                bool isTrigger = (on, kind) switch
                {
                    ("action", "action_started") or ("goal", "plan_started")
                        or ("plan_dropped", "plan_invalidated") => true,
                    ("plan_failed", "plan_invalidated") => FailureReasons.Contains(fields["reason"].String),
                    _ => on == kind,
                };
                if (!isTrigger) return false;
                string name = fields[on == "action" ? "action" : "goal"].String;
                return Subject == "" || Subject == name || name.StartsWith(Subject + "(", StringComparison.Ordinal);
            }
        }
    }
}
#endif
