#nullable enable

using System;

namespace Goap
{
    using Goap.Internal;

    /// <summary>The declaration of one fact, and the rules for the values that it can hold.</summary>
    public sealed class FactSpec
    {
        private readonly Value cannotBeNone, overflows;
        private readonly bool isOptional;

        internal FactSpec(JsonNode json, int index, ExportReader reader)
            : this(json["name"].ToName(), reader.Type(json["type"]), isAttribute: false)
        {
            Index = index;
            Initial = Type.Convert(json["initial"].ToValue());
            Min = Type.Convert(json["min"].ToValue());
            Max = Type.Convert(json["max"].ToValue());
            Step = json["step"].OptionalDouble;
            Belief = reader.OptionalExpression(json["belief"]);
            IsWrittenBelief = json["is_written"].Bool;
            IsLocation = json["is_location"].Bool;
        }

        /// <summary>Creates the rules for a value with no range, such as an attribute.</summary>
        internal FactSpec(string name, FactType type, bool isAttribute)
        {
            (Name, Type, isOptional) = (name, type, type.IsOptional && !isAttribute);
            cannotBeNone = Value.Undefined($"{name} cannot be none");
            overflows = Value.Undefined($"{name} overflows");
        }

        /// <summary>Its name.</summary>
        public string Name { get; }

        /// <summary>Its position in <see cref="Domain.Facts"/> and in a state.</summary>
        public int Index { get; }

        /// <summary>Its type.</summary>
        public FactType Type { get; }

        /// <summary>The value with which an agent starts.</summary>
        public Value Initial { get; }

        /// <summary>The least value, or none.</summary>
        public Value Min { get; }

        /// <summary>The greatest value, or none.</summary>
        public Value Max { get; }

        /// <summary>A float that is read from the game is rounded to a multiple of this.</summary>
        public double? Step { get; }

        /// <summary>If the fact is a belief, the condition from which its value is computed.</summary>
        internal DomainExpression? Belief { get; }

        /// <summary>Whether it is a belief that some action sets. A plan treats it as an ordinary fact.</summary>
        internal bool IsWrittenBelief { get; }

        /// <summary>Whether it is a target fact that says where the agent is.</summary>
        internal bool IsLocation { get; }

        /// <summary>The least number that it can hold.</summary>
        internal Value Lowest =>
            !Min.IsNone ? Min : Type.Kind == FactKind.Int ? -long.MaxValue : (Value)(-Numbers.MaxFloat);

        /// <summary>The greatest number that it can hold.</summary>
        internal Value Highest =>
            !Max.IsNone ? Max : Type.Kind == FactKind.Int ? long.MaxValue : (Value)Numbers.MaxFloat;

        /// <summary>Converts a user's value for this fact.</summary>
        /// <exception cref="GoapException">It has the wrong type, or is out of range.</exception>
        internal Value Accept(Value given)
        {
            Value value = Convert(given);
            if (!value.IsNumber) return value;
            bool isHuge = value.IsFloat && Type.Kind == FactKind.Int;
            bool isLow = isHuge ? value.AsFloat < 0 : Arithmetic.IsLess(value, Lowest);
            if (!isHuge && !isLow && !Arithmetic.IsLess(Highest, value)) return Store(value);
            string rule = !Min.IsNone && !Max.IsNone ? $"from {Min} to {Max}"
                : isLow ? $"at least {Lowest}"
                : $"at most {Highest}";
            throw Refusal($"must be {rule}", given);
        }

        /// <summary>
        /// Converts a value that was read from the game: rounds it to the step, and clamps it to the range.
        /// </summary>
        /// <param name="given">The game's value.</param>
        /// <param name="strict">
        /// Refuse a finite number that is too large, unless the fact's own range clamps it.
        /// </param>
        /// <param name="isStepped">False to keep a number that is between two steps.</param>
        /// <exception cref="GoapException">It has the wrong type, or is refused.</exception>
        internal Value Sense(Value given, bool strict = false, bool isStepped = true)
        {
            Value value = Convert(given);
            if (!value.IsFloat) return Store(value);
            double number = value.AsFloat;
            if (Type.Kind == FactKind.Float)
            {
                if (isStepped && Step is double step && step != 0) number = Numbers.Round(number / step) * step;
                if (Math.Abs(number) <= Numbers.MaxFloat) return Store(number);
            }
            if (!strict || double.IsInfinity(number) || !(number < 0 ? Min : Max).IsNone)
                return number < 0 ? Lowest : Highest;
            string limit = Type.Kind == FactKind.Int ? "9.22337e+18" : "1e+09";
            throw new GoapException(
                $"{Refusal($"is limited to ±{limit}", given).Message}; a `min` and a `max` would clamp it");
        }

        /// <summary>Clamps and rounds an effect's result. The value is undefined if it cannot be stored.</summary>
        internal Value Store(Value result)
        {
            if (!result.IsNumber) return result.IsNone && !isOptional ? cannotBeNone : result;
            if (!Numbers.IsFinite(result.AsFloat)) return Numbers.NotFinite;
            if (!Min.IsNone && Arithmetic.IsLess(result, Min)) result = Min;
            if (!Max.IsNone && Arithmetic.IsLess(Max, result)) result = Max;
            if (Type.Kind == FactKind.Int) return result.AsInt;
            double rounded = Numbers.ToMicro(result.AsFloat) / Numbers.Micro;
            return Math.Abs(rounded) <= Numbers.MaxFloat ? rounded
                : Numbers.IsFinite(rounded) ? overflows
                : Numbers.NotFinite;
        }

        /// <inheritdoc/>
        public override string ToString() => Name;

        private Value Convert(Value given)
        {
            if (Belief != null) throw new GoapException($"'{Name}' is a belief; set the facts that it is derived from");
            Value value = Type.Convert(given);
            return !value.IsNone || (given.IsNone && isOptional) ? value : throw Refusal($"is {Type}", given);
        }

        private GoapException Refusal(string rule, Value given) =>
            new($"'{Name}' {rule}, so it cannot be {(given.AsWord is string word ? $"'{word}'" : given.ToString())}");
    }
}
