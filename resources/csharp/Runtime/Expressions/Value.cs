#nullable enable

using System;
using System.Globalization;

namespace Goap
{
    using Goap.Internal;

    /// <summary>What a <see cref="Value"/> holds.</summary>
    public enum ValueKind
    {
        /// <summary>Nothing, which an optional fact may hold.</summary>
        None,
        /// <summary>True or false.</summary>
        Bool,
        /// <summary>A 64-bit integer.</summary>
        Int,
        /// <summary>A double.</summary>
        Float,
        /// <summary>An enum's value or a target's name.</summary>
        Word,
        /// <summary>The result of an expression that has no value, such as a division by zero.</summary>
        Undefined,
    }

    /// <summary>The value of a fact, an attribute or an expression. It converts implicitly from C# values.</summary>
    public readonly struct Value : IEquatable<Value>
    {
        // No int has these bits. As a float they are -0.0, which is never stored.
        private const ulong NoneBits = 1UL << 63;

        private static readonly object BoolTag = new(), IntTag = new(), FloatTag = new();

        // Null for none, a string for a word, a Fault if undefined, or else one of the tags.
        private readonly object? tag;
        private readonly long bits;

        private Value(object? tag, long bits)
        {
            this.tag = tag;
            this.bits = bits;
        }

        /// <summary>The value of an optional fact that holds nothing.</summary>
        public static Value None => default;

        /// <summary>What it holds.</summary>
        public ValueKind Kind =>
            IsBool ? ValueKind.Bool
            : IsInt ? ValueKind.Int
            : IsFloat ? ValueKind.Float
            : IsNone ? ValueKind.None
            : IsUndefined ? ValueKind.Undefined
            : ValueKind.Word;

        /// <summary>Whether it is none.</summary>
        public bool IsNone => tag == null;

        /// <summary>Whether the expression that gave it has no value.</summary>
        public bool IsUndefined => tag is Fault;

        /// <summary>Whether it is an int or a float.</summary>
        public bool IsNumber => IsInt || IsFloat;

        /// <summary>Whether it is the bool true. None and undefined are not.</summary>
        public bool IsTrue => bits != 0 && IsBool;

        /// <summary>The number as an int. A bool gives 0 or 1, and any other value 0.</summary>
        public long AsInt => IsFloat ? (long)BitConverter.Int64BitsToDouble(bits) : bits;

        /// <summary>The number as a float. A bool gives 0 or 1, and any other value 0.</summary>
        public double AsFloat => IsFloat ? BitConverter.Int64BitsToDouble(bits) : bits;

        /// <summary>The word, or null if it is not one.</summary>
        public string? AsWord => tag as string;

        /// <summary>Why it is undefined, or null if it is not.</summary>
        public string? Reason => (tag as Fault)?.Reason;

        internal bool IsBool => tag == BoolTag;
        internal bool IsInt => tag == IntTag;
        internal bool IsFloat => tag == FloatTag;

        /// <summary>None, a bool or a number as 64 bits, from which <see cref="FromBits"/> restores it.</summary>
        internal ulong Bits => IsNone ? NoneBits : unchecked((ulong)bits);

        /// <summary>Creates a bool.</summary>
        public static implicit operator Value(bool value) => new(BoolTag, value ? 1 : 0);

        /// <summary>Creates an int.</summary>
        public static implicit operator Value(long value) => new(IntTag, value);

        /// <summary>Creates a float.</summary>
        public static implicit operator Value(double value) => new(FloatTag, BitConverter.DoubleToInt64Bits(value));

        /// <summary>Creates a word, or none from null.</summary>
        public static implicit operator Value(string? value) => new(value, 0);

        /// <summary>Compares two values. An int equals a float of the same size.</summary>
        public static bool operator ==(Value left, Value right) => left.Equals(right);

        /// <summary>Compares two values. An int equals a float of the same size.</summary>
        public static bool operator !=(Value left, Value right) => !left.Equals(right);

        /// <summary>Creates an undefined value. This allocates, so keep the result.</summary>
        internal static Value Undefined(string reason) => new(new Fault(reason), 0);

        /// <summary>
        /// Restores a value from its <see cref="Bits"/>. A word comes back as the int that encoded it.
        /// </summary>
        internal static Value FromBits(ulong bits, FactKind kind) => bits == NoneBits
            ? None
            : new Value(
                kind == FactKind.Bool ? BoolTag : kind == FactKind.Float ? FloatTag : IntTag, unchecked((long)bits));

        /// <inheritdoc/>
        public bool Equals(Value other)
        {
            if (tag == other.tag) return IsFloat ? AsFloat == other.AsFloat : bits == other.bits;
            if (tag is string word) return word == other.AsWord;
            return IsNumber && other.IsNumber && AsFloat == other.AsFloat;
        }

        /// <inheritdoc/>
        public override bool Equals(object? other) => other is Value value && Equals(value);

        /// <inheritdoc/>
        public override int GetHashCode() => Hash(0).GetHashCode();

        /// <summary>Formats it for people: <c>true</c>, <c>none</c>, <c>12.5</c>, and <c>3</c> for 3.0.</summary>
        public override string ToString() => Kind switch
        {
            ValueKind.None => "none",
            ValueKind.Bool => IsTrue ? "true" : "false",
            ValueKind.Int => bits.ToString(CultureInfo.InvariantCulture),
            ValueKind.Float => Numbers.Format(AsFloat),
            _ => AsWord ?? $"no value ({Reason})",
        };

        /// <summary>Mixes the value into a 64-bit hash.</summary>
        internal ulong Hash(ulong hash) =>
            Buffers.Mix(hash, unchecked((ulong)(AsWord?.GetHashCode() ?? (IsNone ? 1 : HeapEntry.KeyOf(AsFloat)))));

        private sealed class Fault
        {
            public Fault(string reason) => Reason = reason;

            public string Reason { get; }
        }
    }
}
