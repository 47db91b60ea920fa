#nullable enable

using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;

namespace Goap.Internal
{
    internal enum JsonKind { Null, False, True, Number, String, Array, Object }

    /// <summary>A parsed JSON value. Reading it as another kind throws a FormatException.</summary>
    internal sealed class JsonNode
    {
        public static readonly JsonNode Null = new(JsonKind.Null, "");

        private const int ExactDigits = 15;

        private readonly string text;

        /// <param name="kind">What kind of value it is.</param>
        /// <param name="text">The contents of a string, or the digits of a number.</param>
        /// <param name="items">The items of an array, or the values of an object.</param>
        /// <param name="keys">The keys of an object.</param>
        public JsonNode(JsonKind kind, string text, JsonNode[]? items = null, string[]? keys = null)
        {
            Kind = kind;
            this.text = text;
            Items = items ?? Array.Empty<JsonNode>();
            Keys = keys ?? Array.Empty<string>();
        }

        public JsonKind Kind { get; }
        public JsonNode[] Items { get; }
        public string[] Keys { get; }
        public bool IsNull => Kind == JsonKind.Null;

        public JsonNode this[int index] => Items[index];

        /// <summary>The value of a key. A missing key gives null, which is false and has no items.</summary>
        public JsonNode this[string key] => Array.IndexOf(Keys, key) is var at and >= 0 ? Items[at] : Null;

        public bool Bool => Kind == JsonKind.True;
        public string String => Text(JsonKind.String);
        public string Digits => Text(JsonKind.Number);
        public long Long => long.Parse(Text(JsonKind.Number), NumberStyles.AllowLeadingSign, CultureInfo.InvariantCulture);
        public ulong Unsigned => ulong.Parse(Text(JsonKind.Number), NumberStyles.None, CultureInfo.InvariantCulture);

        /// <summary>A whole number, clamped to the range of an int.</summary>
        public int Int => (int)Math.Max(Math.Min(Double, int.MaxValue), int.MinValue);

        public int? OptionalInt => IsNull ? null : Int;
        public double? OptionalDouble => IsNull ? null : Double;

        /// <summary>A whole number of up to 96 bits, or null if it is larger.</summary>
        public decimal? Decimal =>
            decimal.TryParse(Text(JsonKind.Number), NumberStyles.AllowLeadingSign, CultureInfo.InvariantCulture, out decimal number)
                ? number
                : null;

        /// <summary>A number. An export writes one of over 15 digits as an object that holds its bits.</summary>
        public double Double
        {
            get
            {
                if (Kind == JsonKind.Object) return BitConverter.Int64BitsToDouble(this["bits"].Long);
                string digits = Text(JsonKind.Number);
                if (digits.Length > ExactDigits + 2 || digits.IndexOf('e') >= 0 || digits.IndexOf('E') >= 0)
                    return double.Parse(digits, NumberStyles.Float, CultureInfo.InvariantCulture);

                // One division of exact numbers rounds correctly, which Mono's parser may not.
                double whole = 0, scale = 1;
                bool isFraction = false;
                foreach (char digit in digits)
                {
                    isFraction |= digit == '.';
                    if (digit is '-' or '.') continue;
                    whole = whole * 10 + (digit - '0');
                    if (isFraction) scale *= 10;
                }
                return (digits[0] == '-' ? -whole : whole) / scale;
            }
        }

        public int[] Ints => Map(item => item.Int);

        public T[] Map<T>(Func<JsonNode, T> convert) => Items.Select(convert).ToArray();

        public T[] Map<T>(Func<JsonNode, int, T> convert) => Items.Select(convert).ToArray();

        private string Text(JsonKind expected) =>
            Kind == expected ? text : throw new FormatException($"expected {expected}, found {Kind}");
    }
}
