#nullable enable

using System;

namespace Goap
{
    using Goap.Internal;

    /// <summary>The basic type of a fact, an attribute or an expression.</summary>
    public enum FactKind
    {
        /// <summary>True or false.</summary>
        Bool,
        /// <summary>A 64-bit integer.</summary>
        Int,
        /// <summary>A number that is stored to six decimals.</summary>
        Float,
        /// <summary>One of some words.</summary>
        Enum,
        /// <summary>The name of a target.</summary>
        Target,
        /// <summary>The type of the constant none.</summary>
        None,
    }

    /// <summary>The type of a fact, an attribute or an expression.</summary>
    public sealed class FactType
    {
        private static readonly string[] KindNames = { "bool", "int", "float", "enum", "target", "none" };

        private readonly string[] values;

        private FactType(FactKind kind) => (Kind, values, IsOptional) = (kind, Array.Empty<string>(), true);

        internal FactType(JsonNode json)
        {
            Kind = (FactKind)Array.IndexOf(KindNames, json["kind"].String);
            values = json["values"].Map(value => value.ToName());
            IsOptional = json["optional"].Bool;
        }

        /// <summary>The basic type.</summary>
        public FactKind Kind { get; }

        /// <summary>The values of an enum, in order.</summary>
        public ReadOnlyList<string> Values => new(values);

        /// <summary>Whether the value may be none.</summary>
        public bool IsOptional { get; }

        /// <summary>Whether it is an int or a float.</summary>
        public bool IsNumeric => Kind is FactKind.Int or FactKind.Float;

        /// <summary>The type of a target's name.</summary>
        internal static FactType Target { get; } = new(FactKind.Target);

        /// <summary>The value that stands in where there is nothing to read.</summary>
        internal Value Blank => Kind switch
        {
            FactKind.Bool => false,
            FactKind.Int => 0,
            FactKind.Float => 0.0,
            FactKind.Enum => values[0],
            _ => Value.None,
        };

        /// <summary>Returns the position of an enum's value, or -1.</summary>
        public int IndexOf(string? word)
        {
            for (int at = 0; at < values.Length; at++)
                if (values[at] == word) return at;
            return -1;
        }

        /// <summary>Describes the type, as in <c>an int</c> or <c>one of Calm, Angry</c>.</summary>
        public override string ToString() => Kind switch
        {
            FactKind.Enum => $"one of {string.Join(", ", values)}",
            FactKind.Int => "an int",
            FactKind.None => "none",
            _ => $"a {KindNames[(int)Kind]}",
        };

        /// <summary>Converts a value to this type, or to none. An int that is too large stays a float.</summary>
        internal Value Convert(Value given)
        {
            switch (Kind)
            {
                case FactKind.Bool when given.IsBool:
                case FactKind.Target when given.AsWord != null:
                    return given;
                case FactKind.Target when given.IsInt:
                    return given.ToString();
                case FactKind.Enum when IndexOf(given.AsWord) is var at and >= 0:
                    return values[at];
                case FactKind.Float when given.IsNumber && !double.IsNaN(given.AsFloat):
                    return given.AsFloat;
                case FactKind.Int when given.IsInt && given.AsInt != long.MinValue:
                    return given;
                case FactKind.Int when given.IsNumber && given.AsFloat % 1 == 0:
                    return Math.Abs(given.AsFloat) < long.MaxValue ? given.AsInt : (Value)given.AsFloat;
                default:
                    return Value.None;
            }
        }

        /// <summary>Converts an attribute to this type, with all its digits; or to none, if it does not fit.</summary>
        internal Value ConvertAttribute(Value given)
        {
            Value value = Convert(given);
            if (!value.IsFloat || (Kind == FactKind.Float && Math.Abs(value.AsFloat) <= Numbers.MaxFloat)) return value;
            return double.IsInfinity(value.AsFloat) ? Math.Sign(value.AsFloat) * Numbers.MaxFloat : Value.None;
        }
    }
}
