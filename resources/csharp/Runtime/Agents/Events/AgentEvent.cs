#nullable enable

using System;
using System.Collections.Generic;
using System.Text;

namespace Goap
{
    using Goap.Internal;

    /// <summary>What an <see cref="AgentEvent"/> reports. Each names the properties that it sets.</summary>
    public enum AgentEventKind
    {
        /// <summary>The agent began to pursue another Goal.</summary>
        GoalChanged,

        /// <summary>The agent started a Plan for a Goal, for a Reason.</summary>
        PlanStarted,

        /// <summary>The Goal is met.</summary>
        PlanCompleted,

        /// <summary>No goal had a plan. Goal is the most urgent, and Plan its failed search.</summary>
        PlanFailed,

        /// <summary>A Goal outranks the one that Detail names, but its Plan is a failed search.</summary>
        GoalBlocked,

        /// <summary>The plan for a Goal ended early, with a Reason and a Detail.</summary>
        PlanInvalidated,

        /// <summary>A Step began. Exactly one of the next three kinds ends it.</summary>
        ActionStarted,

        /// <summary>A Step finished, and its effects have been applied.</summary>
        ActionSucceeded,

        /// <summary>A Step failed. Detail says why.</summary>
        ActionFailed,

        /// <summary>A Step was stopped because its plan ended. Detail says why.</summary>
        ActionCancelled,

        /// <summary>The agent set out for the target of a Step, at a Distance.</summary>
        TravelStarted,

        /// <summary>The agent has arrived at the target of a Step.</summary>
        TravelEnded,

        /// <summary>A Step made Changes to a target that the domain lists.</summary>
        TargetChanged,

        /// <summary>The agent entered a Mode from a PreviousMode. Detail is the condition.</summary>
        ModeChanged,

        /// <summary>There were Changes to facts. Detail names their writer.</summary>
        FactsChanged,

        /// <summary>The game's code threw. Detail says which.</summary>
        CallableFailed,

        /// <summary>The game made a note, which is the Detail.</summary>
        Note,
    }

    /// <summary>
    /// Something that happened to one agent. Its plan and its changes are valid only during the handler.
    /// </summary>
    public struct AgentEvent
    {
        internal PlanEnd End;

        /// <summary>What happened.</summary>
        public AgentEventKind Kind { get; internal set; }

        /// <summary>The crowd's time, in seconds.</summary>
        public double Time { get; internal set; }

        /// <summary>The agent.</summary>
        public Agent Agent { get; internal set; }

        /// <summary>The goal, with its target.</summary>
        public GoalVariant Goal { get; internal set; }

        /// <summary>The action, with its target.</summary>
        public PlanStep Step { get; internal set; }

        /// <summary>The result of a search.</summary>
        public Plan Plan { get; internal set; }

        /// <summary>Why the agent planned, or why its plan ended.</summary>
        public readonly ReplanReason Reason => End.Reason;

        /// <summary>The length of the way to the target.</summary>
        public double Distance { get; internal set; }

        /// <summary>The new mode.</summary>
        public ModeSpec? Mode { get; internal set; }

        /// <summary>The mode that the agent left.</summary>
        public ModeSpec? PreviousMode { get; internal set; }

        /// <summary>The new values of facts or attributes, by name.</summary>
        public ArraySegment<KeyValuePair<string, Value>> Changes { get; internal set; }

        /// <summary>The event's text. Only reading this allocates.</summary>
        public readonly string Detail => AppendDetail(new StringBuilder()).ToString();

        /// <summary>Returns it as a line of JSON, as <c>goap run --json</c> prints it.</summary>
        public override readonly string ToString()
        {
            JsonWriter json = new JsonWriter().BeginObject().Key("t").Value(Time).Key("agent").Value(Agent.Name);
            return json.Key("event").Value(EventJson.NameOf(Kind)).EventFields(this).EndObject().ToString();
        }

        internal readonly StringBuilder AppendDetail(StringBuilder text) =>
            Kind != AgentEventKind.ActionCancelled ? End.AppendTo(text)
            : Reason == ReplanReason.HigherPriorityGoal ? End.AppendTo(text).Append(" took over")
            : End.Detail.IsEmpty ? text.Append(EventJson.NameOf(Reason))
            : End.AppendTo(text);
    }
}
