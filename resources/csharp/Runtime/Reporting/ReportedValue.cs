#nullable enable

using System;
using System.Globalization;

namespace GoapStudio
{
    using Goap;

    /// <summary>A value that a game gives a fact, held without boxing. The default is no valid value.</summary>
    internal readonly struct ReportedValue
    {
        private const double MostFloat = 1e9, MostNumber = 1e15;

        private readonly Kind kind;

        private ReportedValue(Kind kind, Value value = default) => (this.kind, Value) = (kind, value);

        private enum Kind { Invalid, Bool, Int, Float, Target, Enum }

        public bool IsValid => kind != Kind.Invalid;

        /// <summary>The name of its type in a domain file.</summary>
        public string TypeName => kind.ToString().ToLowerInvariant();

        public Value Value { get; }

        /// <summary>Returns true if the studio can take a number as a time, a cost or a score.</summary>
        public static bool IsInRange(double number) => Math.Abs(number) < MostNumber;

        public static ReportedValue Of(bool value) => new(Kind.Bool, value);

        public static ReportedValue Of(long value) => value == long.MinValue ? default : new(Kind.Int, value);

        public static ReportedValue Of(double value) =>
            Math.Abs(value) <= MostFloat ? new(Kind.Float, Math.Round(value, 6)) : default;

        /// <summary>A float goes by its shortest spelling, so 100.1f is 100.1 and not 100.099998.</summary>
        public static ReportedValue Of(float value)
        {
            for (double scale = 1; scale < 1e6; scale *= 10)
            {
                double shorter = Math.Round(value * scale) / scale;
                if ((float)shorter == value) return Of(shorter);
            }
            return Of((double)value);
        }

        /// <summary>Converts any value but an enum's. An empty string is none.</summary>
        public static ReportedValue Of(object? value) => value switch
        {
            null or "" => new ReportedValue(Kind.Target),
            string name => new ReportedValue(Kind.Target, name),
            bool truth => Of(truth),
            float number => Of(number),
            double or decimal => Of(Convert.ToDouble(value, CultureInfo.InvariantCulture)),
            int or long or short or sbyte or uint or ushort or byte =>
                Of(Convert.ToInt64(value, CultureInfo.InvariantCulture)),
            _ => default,
        };

        public static ReportedValue OfEnum(string name) => new(Kind.Enum, name);

        /// <summary>Returns a value as an expression spells it.</summary>
        public static string Literal(object? given)
        {
            ReportedValue value = given is Enum && Enum.IsDefined(given.GetType(), given)
                ? OfEnum($"{given}") : Of(given);
            return value.kind switch
            {
                Kind.Invalid => throw new ArgumentException($"an expression cannot hold {Describe(given)}"),
                Kind.Target or Kind.Enum when value.Value.AsWord is string word => $"'{word.Replace("'", "''")}'",
                _ => value.Value.ToString(),
            };
        }

        /// <summary>Returns a value and its type, for a message.</summary>
        public static string Describe(object? value) =>
            value == null ? "null"
                : $"{Convert.ToString(value, CultureInfo.InvariantCulture)} ({value.GetType().Name})";

        /// <summary>Returns this value in the type of another. It is invalid if it cannot have that type.</summary>
        public ReportedValue ConvertLike(in ReportedValue other) =>
            kind == other.kind ? this : kind == Kind.Int && other.kind == Kind.Float ? Of(Value.AsFloat) : default;
    }
}
