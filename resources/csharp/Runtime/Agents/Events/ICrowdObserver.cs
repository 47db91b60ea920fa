#nullable enable

using System.Collections.Generic;

namespace Goap.Internal
{
    /// <summary>
    /// A debugger's view of a crowd. Each call comes at the moment of its event, so the agent's state can be read then.
    /// It must not change an agent, except in <see cref="BeforeTick"/>, and must not throw.
    /// </summary>
    internal interface ICrowdObserver
    {
        /// <summary>Returns true if an agent's selection that begins now should record its searches.</summary>
        bool WantsSearches(Agent agent);

        /// <summary>Returns false to skip the tick.</summary>
        bool BeforeTick();

        /// <summary>Receives each event that the game's handlers get.</summary>
        void Report(in AgentEvent happened);

        /// <summary>Receives an event whose fields are all in the agent's state.</summary>
        void Report(Agent agent, StateEvent kind);

        /// <summary>The agent has got an edited domain.</summary>
        void Reloaded(Agent agent, DomainEdit edit);

        /// <summary>The agent acts on a selection. Its selector's <c>Decided</c> has the cause.</summary>
        void Decided(Agent agent, PendingSelection selection);

        /// <summary>A step has succeeded, and the facts have been sensed again.</summary>
        void StepChecked(Agent agent, PlanStep step, List<Prediction> predicted);

        /// <summary>A sensor runs for the first time, or outside its schedule.</summary>
        void SensorRan(Agent agent, Sensor sensor);
    }

    /// <summary>The protocol's events that only repeat a part of an agent's state.</summary>
    internal enum StateEvent { Snapshot, MemoryChanged, ClaimsChanged, RestrictionsChanged, AgentRemoved }

    /// <summary>The value that a step's effect should have given to a fact.</summary>
    internal struct Prediction
    {
        public FactSpec Fact;
        public Value Value;

        /// <summary>
        /// Whether the fact had the value, before or after the step's <c>then</c>. If not, it was missed.
        /// </summary>
        public bool WasMet;
    }
}
