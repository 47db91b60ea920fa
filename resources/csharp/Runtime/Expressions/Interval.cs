#nullable enable

using System;

namespace Goap.Internal
{
    /// <summary>A range that contains every value that an expression can have, and perhaps more.</summary>
    /// <remarks>
    /// Bools count as 0 and 1, and enum values as their positions. The ends of an int's range are exact.
    /// </remarks>
    internal readonly struct Interval
    {
        /// <summary>Larger floats cannot be compared in millionths, so this stands for all of them.</summary>
        public const double Huge = 1e300;

        public readonly Value Low, High;
        public readonly bool MayBeNone, MayBeUndefined;

        public Interval(Value low, Value high, bool mayBeNone = false, bool mayBeUndefined = false) =>
            (Low, High, MayBeNone, MayBeUndefined) = (low, high, mayBeNone, mayBeUndefined);

        public bool IsEmpty => Arithmetic.IsLess(High, Low);
        public bool MayHold => High.AsFloat >= 1;
        public bool MayFail => Low.AsFloat <= 0 || MayBeNone;

        public static Interval Empty(bool mayBeNone = false, bool mayBeUndefined = false) =>
            new(double.PositiveInfinity, double.NegativeInfinity, mayBeNone, mayBeUndefined);

        public static Interval OfBool(bool mayHold, bool mayFail) =>
            mayHold || mayFail ? new Interval(mayFail ? 0 : 1, mayHold ? 1 : 0) : Empty();

        /// <summary>
        /// Returns the smallest interval that contains a value. An enum's value may be given by its position.
        /// </summary>
        public static Interval Exactly(Value value, FactType type)
        {
            if (value.IsNone) return Empty(mayBeNone: true);
            if (type.Kind == FactKind.Target) return new Interval(0, 1);
            if (!value.IsFloat) value = value.AsWord is string word ? type.IndexOf(word) : value.AsInt;
            return Math.Abs(value.AsFloat) <= Huge ? new Interval(value, value) : Full(type);
        }

        /// <summary>Returns the interval that contains every value of a type, and may be undefined.</summary>
        public static Interval Full(FactType type) => type.Kind switch
        {
            FactKind.Int => new Interval(-long.MaxValue, long.MaxValue, type.IsOptional, true),
            FactKind.Float => new Interval(-Huge, Huge, type.IsOptional, true),
            _ => new Interval(0, type.Kind == FactKind.Enum ? type.Values.Count - 1 : 1, type.IsOptional, true),
        };

        /// <summary>Returns the interval of all values that a fact can hold.</summary>
        public static Interval Declared(FactSpec fact) =>
            fact.Type.IsNumeric
                ? new Interval(fact.Lowest, fact.Highest, fact.Type.IsOptional)
                : Full(fact.Type).With(false);

        public Interval With(bool mayBeUndefined) => new(Low, High, MayBeNone, mayBeUndefined);

        public Interval Join(in Interval other) => new(
            Arithmetic.Min(Low, other.Low),
            Arithmetic.Max(High, other.High),
            MayBeNone || other.MayBeNone,
            MayBeUndefined || other.MayBeUndefined);

        public bool HasSameValues(in Interval other) =>
            Low == other.Low && High == other.High && MayBeNone == other.MayBeNone;

        public Interval InFloats() => new(Low.AsFloat, High.AsFloat, MayBeNone, MayBeUndefined);

        public Interval InMillionths() => new(Numbers.ToMicro(Low.AsFloat), Numbers.ToMicro(High.AsFloat), MayBeNone);

        /// <summary>Returns the values that a fact can hold after an effect stores one of these in it.</summary>
        public Interval StoredIn(FactSpec fact)
        {
            bool mayBeNone = MayBeNone && fact.Type.IsOptional;
            if (!fact.Type.IsNumeric || IsEmpty) return new Interval(Low, High, mayBeNone);
            Value Stored(Value end) => fact.Store(Arithmetic.Min(Arithmetic.Max(end, fact.Lowest), fact.Highest));
            return new Interval(Stored(Low), Stored(High), mayBeNone);
        }
    }
}
