#nullable enable

namespace Goap.Internal
{
    /// <summary>
    /// An attribute, with the type in which it is read. A search holds one value of it for each target.
    /// </summary>
    internal sealed class Column
    {
        public const string Distance = "distance";

        // The latest messages. An agent may meet the same missing value in every tick.
        private volatile Message? missingTarget, missingValue;

        public Column(JsonNode json, int index, FactType type)
        {
            (Index, Type, Attribute) = (index, type, json["attribute"].ToName());
            Kinds = json["kinds"].IsNull ? null : json["kinds"].Ints;
            OfferedTo = json["action"].OptionalInt;
            IsPenalty = json["penalty"].Bool;
            IsDistance = Attribute == Distance;
            ChangesFact = json["changes"].OptionalInt;
            Rules = new FactSpec($"target.{Attribute}", type, isAttribute: true);
        }

        public int Index { get; }
        public string Attribute { get; }
        public FactType Type { get; }
        public bool IsDistance { get; }

        /// <summary>If set, the value is 1 for a target of one of these kinds, and otherwise 0.</summary>
        public int[]? Kinds { get; }

        /// <summary>If set, the value is true for the candidates of the action with this index.</summary>
        public int? OfferedTo { get; }

        /// <summary>If true, the value is the extra cost of a target that other agents have reserved.</summary>
        public bool IsPenalty { get; }

        /// <summary>The hidden fact that numbers a plan's changes to the attribute, if any action changes it.</summary>
        public int? ChangesFact { get; }

        /// <summary>How an effect's result is stored in the attribute.</summary>
        public FactSpec Rules { get; }

        public Value MissingTarget(string? name)
        {
            Message? last = missingTarget;
            if (last == null || last.Target != name)
                missingTarget = last = new Message(name, $"{name ?? "none"} has no '{Attribute}'");
            return last.Value;
        }

        public Value MissingValue(string name)
        {
            Message? last = missingValue;
            if (last == null || last.Target != name)
                missingValue = last = new Message(name, $"{name} has no '{Attribute}' that is {Type}");
            return last.Value;
        }

        private sealed class Message
        {
            public Message(string? target, string reason) => (Target, Value) = (target, Value.Undefined(reason));

            public string? Target { get; }
            public Value Value { get; }
        }
    }
}
