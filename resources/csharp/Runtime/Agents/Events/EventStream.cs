#nullable enable

using System;
using System.Collections.Generic;
using System.Linq;

namespace Goap.Internal
{
    /// <summary>Gives a crowd's events to its observer at once, and to the game's handlers outside a tick.</summary>
    /// <remarks>Test <see cref="IsActive"/> before making an event.</remarks>
    internal sealed class EventStream
    {
        private readonly Crowd crowd;
        private readonly List<AgentEvent> pending = new();
        private readonly List<PlanStep> steps = new();
        private readonly HashSet<Action<AgentEvent>> logged = new();
        private KeyValuePair<string, Value>[] changes = Array.Empty<KeyValuePair<string, Value>>();
        private int changeCount, firstChange, holds;
        private Action<AgentEvent>[] handlers = Array.Empty<Action<AgentEvent>>();

        public EventStream(Crowd crowd) => this.crowd = crowd;

        public ICrowdObserver? Observer { get; set; }

        public bool IsActive => handlers.Length > 0 || Observer != null;

        /// <summary>The code that is running, which is reported if it sets a fact.</summary>
        public Writer Writer { get; set; }

        public void Subscribe(Action<AgentEvent> handler) => handlers = handlers.Append(handler).ToArray();

        public void Unsubscribe(Action<AgentEvent> handler)
        {
            int last = Array.LastIndexOf(handlers, handler);
            handlers = handlers.Where((_, at) => at != last).ToArray();
            logged.Remove(handler);
        }

        /// <summary>Names a writer until the result is disposed.</summary>
        public WriterScope Writing(in Writer writer) => new(this, writer);

        /// <summary>Holds events back until <see cref="Release"/>.</summary>
        public void Hold() => holds++;

        public void Release()
        {
            if (holds == 1 && pending.Count > 0) Deliver();
            if (--holds > 0) return;
            steps.Clear();
            changeCount = firstChange = 0;
        }

        /// <summary>Adds one of the <see cref="AgentEvent.Changes"/> of the next event.</summary>
        public void AddChange(string name, Value value)
        {
            Buffers.Reserve(ref changes, changeCount + 1);
            changes[changeCount++] = new KeyValuePair<string, Value>(name, value);
        }

        public void Publish(Agent agent, AgentEventKind kind, AgentEvent fields)
        {
            (fields.Agent, fields.Kind, fields.Time) = (agent, kind, crowd.Time);
            fields.Plan = fields.Plan.StoredIn(steps);
            fields.Changes =
                new ArraySegment<KeyValuePair<string, Value>>(changes, firstChange, changeCount - firstChange);
            firstChange = changeCount;
            Hold();
            if (!agent.IsRemoved)
            {
                Observer?.Report(fields);
                if (handlers.Length > 0) pending.Add(fields);
            }
            Release();
        }

        public void PublishStep(Agent agent, AgentEventKind kind, in PlanStep step, in PlanEnd end = default)
        {
            if (IsActive) Publish(agent, kind, new AgentEvent { Step = step, End = end });
        }

        public void PublishText(Agent agent, AgentEventKind kind, string text)
        {
            if (IsActive) Publish(agent, kind, new AgentEvent { End = new PlanEnd(default, text) });
        }

        private void Deliver()
        {
            using WriterScope scope = Writing(default);
            for (int at = 0; at < pending.Count; at++)
            {
                foreach (Action<AgentEvent> handler in handlers)
                {
                    try
                    {
                        handler(pending[at]);
                    }
                    catch (Exception error)
                    {
                        if (logged.Add(handler))
                            crowd.Warn("an event handler threw; its later errors are not logged", error);
                    }
                }
            }
            pending.Clear();
        }

        public readonly struct WriterScope : IDisposable
        {
            private readonly EventStream stream;
            private readonly Writer outer;

            public WriterScope(EventStream stream, in Writer writer) =>
                (this.stream, outer, stream.Writer) = (stream, stream.Writer, writer);

            public void Dispose() => stream.Writer = outer;
        }
    }

    /// <summary>What changes facts: a step, a goal, or anything with a name. The default is the game.</summary>
    internal readonly struct Writer
    {
        private readonly object? source;
        private readonly string? target;

        private Writer(object source, string? target) => (this.source, this.target) = (source, target);

        public Detail Detail => source switch
        {
            ActionSpec action => new Detail("{0}").About(new PlanStep(action, target)),
            GoalSpec goal => new Detail("{0}").About(new GoalVariant(goal, target)),
            _ => Detail.Text((string?)source ?? "game"),
        };

        public static implicit operator Writer(string name) => new(name, null);

        public static implicit operator Writer(PlanStep step) => new(step.Action, step.Target);

        public static implicit operator Writer(GoalVariant goal) => new(goal.Goal, goal.Target);
    }
}
