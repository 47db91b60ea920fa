#nullable enable

using System;
using System.Collections.Generic;

namespace Goap.Internal
{
    /// <summary>One agent's facts, kept in step with the owner's bound values.</summary>
    /// <remarks>To change several facts as one, <see cref="Put"/> each and then <see cref="Commit"/>.</remarks>
    internal sealed class Blackboard
    {
        private static readonly Value Unread = Value.Undefined("it has not been read");

        private readonly Agent agent;
        private long[] changedAt = null!; // By fact, the revision that last changed it.
        private Value[] readings = null!; // The owner's values when they were last read, as in BoundFacts.
        private Dictionary<string, Value>? removed; // The facts that a reload removed, for the game's code.
        private long taken;
        private bool isDirty;

        public Blackboard(Agent agent)
        {
            this.agent = agent;
            Start(new State(agent.Domain));
        }

        public State State { get; private set; } = null!;

        /// <summary>A number that grows whenever a fact changes.</summary>
        public long Revision { get; private set; }

        /// <summary>Like <see cref="Revision"/>, but the agent's own effects are not counted.</summary>
        public long ExternalRevision { get; private set; }

        /// <summary>While this is set, a value is rounded and clamped to fit, instead of being refused.</summary>
        public bool IsSensing { get; set; }

        /// <summary>Returns the revision at the last call.</summary>
        public long TakeChanges()
        {
            long since = taken;
            taken = Revision;
            return since;
        }

        public bool HaveChanged(int[] facts, long since)
        {
            if (since == Revision) return false;
            foreach (int fact in facts)
                if (changedAt[fact] > since) return true;
            return false;
        }

        /// <summary>Returns a fact's value. For a two-way binding, that is the owner's own.</summary>
        public Value Get(FactSpec? fact, string name) =>
            fact == null ? Removed(name)[name]
            : agent.Brain.Bindings[fact.Index] is { Write: not null } binding ? binding.ReadFrom(agent.Owner)
            : State[fact.Index];

        /// <summary>Sets a fact for the game's code.</summary>
        public void Set(FactSpec? fact, string name, Value value)
        {
            if (fact == null)
            {
                Removed(name)[name] = value;
                return;
            }
            Binding? binding = agent.Brain.Bindings[fact.Index];
            if (binding is { Write: null })
                throw new GoapException($"'{name}' is bound read-only; change it in the game");
            Value view = IsSensing || binding != null ? Binding.ViewOf(fact, value) : fact.Accept(value);
            if (binding != null)
            {
                binding.WriteTo(agent.Owner, fact.Type.IsNumeric ? value : view);
                ForgetReadings();
            }
            Put(fact, view);
            CommitExternal(agent.Crowd.Stream.Writer);
        }

        /// <summary>Updates the bound facts from the owner.</summary>
        public void ReadBindings(string writer = "binding")
        {
            CompiledBrain brain = agent.Brain;
            try
            {
                for (int at = 0; at < readings.Length; at++)
                {
                    FactSpec fact = brain.BoundFacts[at];
                    Value reading = brain.Bindings[fact.Index]!.Read(agent.Owner);
                    if (reading == readings[at]) continue;
                    Put(fact, Binding.ViewOf(fact, reading));
                    readings[at] = reading;
                }
            }
            catch (Exception error)
            {
                CommitExternal(writer);
                throw CallbackException.From("reading a binding", error);
            }
            if (isDirty) CommitExternal(writer);
        }

        /// <summary>
        /// Applies all effects or none. They read the facts from before, and bound ones as the owner has them.
        /// </summary>
        /// <returns>None, or the undefined value of an effect that fails.</returns>
        public Value Apply(FactEffect[] effects, Context context, Target? target, in Writer writer)
        {
            if (effects.Length == 0) return Value.None;
            EffectWriter results = agent.Workspace.Effects;
            Value fault = results.Compute(agent, effects, context, target);
            if (fault.IsUndefined) return fault;
            if (results.WriteToOwner()) ForgetReadings();
            for (int at = 0; at < effects.Length; at++) Put(effects[at].Fact, results[at]);
            Commit(writer, effects);
            return Value.None;
        }

        /// <summary>Changes a fact here, and not in the owner. Nothing checks the value.</summary>
        public void Put(FactSpec fact, Value value)
        {
            if (State[fact.Index] == value) return;
            (State.Values[fact.Index], changedAt[fact.Index], isDirty) = (value, Revision + 1, true);
        }

        /// <summary>Updates the beliefs that are not among the effects, and reports what has changed.</summary>
        public void Commit(in Writer writer, FactEffect[]? effects = null)
        {
            if (!isDirty) return;
            long before = Revision++;
            foreach (FactSpec fact in State.Domain.Beliefs)
            {
                if (!HaveChanged(fact.Belief!.Reads, before) || IsAmong(fact, effects)) continue;
                Value holds = fact.Belief.Evaluate(State, Context.Empty).IsTrue;
                if (holds != State[fact.Index]) (State.Values[fact.Index], changedAt[fact.Index]) = (holds, Revision);
            }
            isDirty = false;
            EventStream stream = agent.Crowd.Stream;
            if (!stream.IsActive) return;
            foreach (FactSpec fact in State.Domain.Facts)
                if (changedAt[fact.Index] == Revision) stream.AddChange(fact.Name, State[fact.Index]);
            stream.Publish(
                agent, AgentEventKind.FactsChanged, new AgentEvent { End = new PlanEnd(default, writer.Detail) });
        }

        /// <summary>Forgets the last readings, so that the next read converts every binding again.</summary>
        public void ForgetReadings()
        {
            for (int at = 0; at < readings.Length; at++) readings[at] = Unread;
        }

        /// <summary>Switches to the facts of the agent's reloaded domain.</summary>
        public void ChangeDomain()
        {
            foreach (FactSpec fact in State.Domain.Facts)
                if (agent.Domain.FindFact(fact.Name) == null) (removed ??= new())[fact.Name] = State[fact.Index];
            Start(DomainEdit.Carry(State, agent.Domain));
            Revision++;
        }

        private static bool IsAmong(FactSpec fact, FactEffect[]? effects)
        {
            for (int at = 0; at < effects?.Length; at++)
                if (effects[at].Fact == fact) return true;
            return false;
        }

        private void Start(State state)
        {
            int bound = agent.Brain.BoundFacts.Length;
            readings = bound == 0 ? Array.Empty<Value>() : new Value[bound];
            (State, changedAt) = (state, new long[state.Values.Length]);
            ForgetReadings();
        }

        /// <summary>Commits changes that something other than the plan made.</summary>
        public void CommitExternal(in Writer writer)
        {
            if (isDirty) ExternalRevision++;
            Commit(writer);
        }

        private Dictionary<string, Value> Removed(string name)
        {
            if (removed?.ContainsKey(name) != true)
                (removed ??= new())[name] = agent.Brain.Wiring.Domain.Fact(name).Initial;
            return removed;
        }
    }
}
