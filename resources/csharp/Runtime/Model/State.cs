#nullable enable

using System;
using System.Collections.Generic;
using System.Linq;

namespace Goap.Internal
{
    /// <summary>A value for each fact of a domain. It is changed in place, so that it can be used again.</summary>
    /// <remarks>A state within a plan also has where the agent has gone, and the changed attributes.</remarks>
    internal sealed class State
    {
        private List<AttributeChange>? changes;

        /// <summary>Creates the state in which every fact has its initial value.</summary>
        public State(Domain domain)
        {
            Domain = domain;
            Values = new Value[domain.Facts.Count];
            foreach (FactSpec fact in domain.Facts) Values[fact.Index] = fact.Initial;
            UpdateBeliefs();
        }

        /// <summary>The domain that declares its facts.</summary>
        public Domain Domain { get; }

        /// <summary>
        /// The target of the plan's last step with <c>go</c>. Null means that the agent has not moved.
        /// </summary>
        public string? Location { get; set; }

        /// <summary>The values by index. Nothing checks what is written here, or updates the beliefs.</summary>
        public Value[] Values { get; }

        private int ChangeCount => changes?.Count ?? 0;

        /// <summary>The value of the fact with this index.</summary>
        public Value this[int index] => Values[index];

        /// <summary>The value of a fact. Setting it checks the value, and updates the beliefs.</summary>
        public Value this[string fact]
        {
            get => Values[Domain.Fact(fact).Index];
            set
            {
                Values[Domain.Fact(fact).Index] = Domain.Fact(fact).Accept(value);
                UpdateBeliefs();
            }
        }

        /// <summary>Returns an attribute of a target as the plan has left it, or none.</summary>
        public Value Attribute(Target target, string name) =>
            FindChange(target.Name, name) is var at and >= 0 ? changes![at].Value : target[name];

        /// <summary>Returns true if the plan has changed any attribute of a target.</summary>
        public bool HasChanged(Target target)
        {
            for (int at = 0; at < ChangeCount; at++)
                if (changes![at].Target == target.Name) return true;
            return false;
        }

        /// <summary>Makes this state equal to another of the same domain.</summary>
        public void CopyFrom(State other)
        {
            if (other == this) return;
            if (other.Domain != Domain) throw new GoapException($"this state is not of the domain '{Domain.Name}'");
            Array.Copy(other.Values, Values, Values.Length);
            Location = other.Location;
            changes?.Clear();
            for (int at = 0; at < other.ChangeCount; at++) (changes ??= new()).Add(other.changes![at]);
        }

        /// <summary>Returns a copy.</summary>
        public State Clone()
        {
            var copy = new State(Domain);
            copy.CopyFrom(this);
            return copy;
        }

        /// <inheritdoc/>
        public override string ToString() =>
            $"State({string.Join(", ", Domain.Facts.Select(fact => $"{fact.Name}={Values[fact.Index]}"))})";

        /// <summary>Computes every belief again.</summary>
        public void UpdateBeliefs()
        {
            foreach (FactSpec fact in Domain.Beliefs)
                Values[fact.Index] = fact.Belief!.Evaluate(this, Context.Empty).IsTrue;
        }

        /// <summary>
        /// Computes the beliefs whose inputs differ from an earlier state's, except those that actions set.
        /// </summary>
        public void PredictBeliefs(State before, bool evenWritten = false)
        {
            foreach (FactSpec fact in Domain.Beliefs)
            {
                if (fact.IsWrittenBelief && !evenWritten) continue;
                bool isStale = false;
                foreach (int input in fact.Belief!.Reads) isStale |= Values[input] != before.Values[input];
                if (isStale) Values[fact.Index] = fact.Belief.Evaluate(this, Context.Empty).IsTrue;
            }
        }

        /// <summary>Changes an attribute for the rest of the plan. The target itself keeps its value.</summary>
        public void SetAttribute(Target target, string name, Value value)
        {
            if (FindChange(target.Name, name) is var at and >= 0) changes!.RemoveAt(at);
            if (value != target[name]) (changes ??= new()).Add(new AttributeChange(target.Name, name, value));
        }

        private int FindChange(string target, string attribute)
        {
            int at = ChangeCount - 1;
            while (at >= 0 && (changes![at].Target != target || changes[at].Attribute != attribute)) at--;
            return at;
        }
    }

    /// <summary>The new value that a plan has given to one attribute of one target.</summary>
    internal readonly struct AttributeChange
    {
        public readonly string Target, Attribute;
        public readonly Value Value;

        public AttributeChange(string target, string attribute, Value value) =>
            (Target, Attribute, Value) = (target, attribute, value);
    }
}
