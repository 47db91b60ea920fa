#nullable enable

using System;
using System.Globalization;
using Goap;

namespace GoapStudio
{
    /// <summary>A value that a game gives a fact, held without boxing. The default is no valid value.</summary>
    internal readonly struct ReportedValue
    {
        private const double MostFloat = 1e9, MostNumber = 1e15;

        private readonly Kind kind;
        private readonly long whole;
        private readonly double real;
        private readonly string? word;

        private ReportedValue(Kind kind, long whole = 0, double real = 0, string? word = null) =>
            (this.kind, this.whole, this.real, this.word) = (kind, whole, real, word);

        private enum Kind { Invalid, Bool, Int, Float, Target, Enum }

        public bool IsValid => kind != Kind.Invalid;

        /// <summary>The name of its type in a domain file.</summary>
        public string TypeName => kind.ToString().ToLowerInvariant();

        /// <summary>The value as a bool, a double, a string or null.</summary>
        public object? Boxed =>
            kind switch { Kind.Bool => whole != 0, Kind.Int => (double)whole, Kind.Float => real, _ => word };

        /// <summary>Returns true if the studio can take a number as a time, a cost or a score.</summary>
        public static bool IsInRange(double number) => Math.Abs(number) < MostNumber;

        public static ReportedValue Of(bool value) => new(Kind.Bool, value ? 1 : 0);

        public static ReportedValue Of(long value) => value == long.MinValue ? default : new(Kind.Int, value);

        public static ReportedValue Of(double value) =>
            Math.Abs(value) <= MostFloat ? new(Kind.Float, real: Math.Round(value, 6)) : default;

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
            string name => new ReportedValue(Kind.Target, word: name),
            bool truth => Of(truth),
            float number => Of(number),
            double or decimal => Of(Convert.ToDouble(value, CultureInfo.InvariantCulture)),
            int or long or short or sbyte or uint or ushort or byte =>
                Of(Convert.ToInt64(value, CultureInfo.InvariantCulture)),
            _ => default,
        };

        public static ReportedValue OfEnum(string name) => new(Kind.Enum, word: name);

        /// <summary>Returns a value as an expression spells it.</summary>
        public static string Literal(object? given)
        {
            ReportedValue value = given is Enum && Enum.IsDefined(given.GetType(), given)
                ? OfEnum($"{given}") : Of(given);
            return value.kind switch
            {
                Kind.Invalid => throw new ArgumentException($"an expression cannot hold {Describe(given)}"),
                Kind.Float => value.real.ToString("0.######", CultureInfo.InvariantCulture),
                Kind.Bool or Kind.Int => value.WriteTo(new JsonWriter()).ToString(),
                _ => value.word == null ? "none" : $"'{value.word.Replace("'", "''")}'",
            };
        }

        /// <summary>Returns a value and its type, for a message.</summary>
        public static string Describe(object? value) =>
            value == null ? "null"
                : $"{Convert.ToString(value, CultureInfo.InvariantCulture)} ({value.GetType().Name})";

        /// <summary>Returns this value in the type of another. It is invalid if it cannot have that type.</summary>
        public ReportedValue ConvertLike(in ReportedValue other) =>
            kind == other.kind ? this : kind == Kind.Int && other.kind == Kind.Float ? Of((double)whole) : default;

        public bool IsSame(in ReportedValue other) => whole == other.whole && real == other.real && word == other.word;

        public JsonWriter WriteTo(JsonWriter json) => kind switch
        {
            Kind.Bool => json.Value(whole != 0),
            Kind.Int => json.Value(whole),
            Kind.Float => json.Value(real),
            _ => json.Value(word),
        };
    }
}
