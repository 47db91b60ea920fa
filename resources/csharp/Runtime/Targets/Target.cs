#nullable enable

using System;
using System.Collections.Generic;

namespace Goap
{
    using Goap.Internal;

    /// <summary>A thing that an action or a goal can apply to. It has a name, a position and attributes.</summary>
    public sealed class Target
    {
        private KeyValuePair<string, Value>[] attributes = Array.Empty<KeyValuePair<string, Value>>();

        /// <summary>Creates a target with no attributes.</summary>
        public Target(string name, Position? position = null, object? thing = null) =>
            (Name, Position, Thing) = (name, position, thing);

        /// <summary>The name by which plans, facts and reservations know it.</summary>
        public string Name { get; private set; }

        /// <summary>Where it is, if it is anywhere.</summary>
        public Position? Position { get; set; }

        /// <summary>The game's own object for this target.</summary>
        public object? Thing { get; set; }

        /// <summary>How many attributes it has.</summary>
        public int AttributeCount { get; private set; }

        /// <summary>A number that changes whenever an attribute is set.</summary>
        internal int Version { get; private set; }

        /// <summary>The value of an attribute, or none.</summary>
        public Value this[string attribute]
        {
            get => IndexOf(attribute) is var at and >= 0 ? attributes[at].Value : Value.None;
            set
            {
                int at = IndexOf(attribute);
                if (at < 0) Buffers.Reserve(ref attributes, (at = AttributeCount++) + 1);
                attributes[at] = new KeyValuePair<string, Value>(attribute, value);
                Version++;
            }
        }

        /// <summary>
        /// Returns the name and the value of an attribute, in the order in which they were first set.
        /// </summary>
        public KeyValuePair<string, Value> AttributeAt(int index) => attributes[index];

        /// <summary>Returns the value of an attribute.</summary>
        public T Get<T>(AttributeName<T> attribute) => attribute.Converter.FromValue(this[attribute.Name]);

        /// <summary>Sets an attribute, and returns this target.</summary>
        public Target Set<T>(AttributeName<T> attribute, T value) =>
            Set(attribute.Name, attribute.Converter.ToValue(value));

        /// <summary>Sets an attribute, and returns this target.</summary>
        public Target Set(string attribute, Value value)
        {
            this[attribute] = value;
            return this;
        }

        /// <summary>Makes this target equal to another, and returns it.</summary>
        public Target CopyFrom(Target other) =>
            other == this ? this : Reset(other.Name, other.Position, other.Thing).SetAll(other);

        /// <inheritdoc/>
        public override string ToString() => Name;

        internal Target Reset(string name, Position? position, object? thing)
        {
            (Name, Position, Thing, AttributeCount, Version) = (name, position, thing, 0, Version + 1);
            return this;
        }

        /// <summary>Sets every attribute that another target has.</summary>
        internal Target SetAll(Target other)
        {
            for (int at = 0; at < other.AttributeCount; at++)
                this[other.attributes[at].Key] = other.attributes[at].Value;
            return this;
        }

        private int IndexOf(string attribute)
        {
            int at = AttributeCount - 1;
            while (at >= 0 && attributes[at].Key != attribute) at--;
            return at;
        }
    }
}
