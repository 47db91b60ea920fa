#nullable enable

using System;
using System.Collections.Generic;
using System.Globalization;
using System.Text;

namespace Goap.Internal
{
    /// <summary>
    /// Writes JSON as bytes into a buffer that it reuses, so it allocates nothing once that has grown.
    /// It adds the commas. All but ASCII is escaped, so the bytes are UTF-8 whatever a string holds.
    /// </summary>
    internal sealed class JsonWriter
    {
        private const double Micro = 1e6, LargestFloat = 1e299;
        private const int FractionBits = 60;
        private const ulong FractionMask = (1UL << FractionBits) - 1;

        private byte[] bytes = new byte[256];
        private StringBuilder? builder;

        /// <summary>The buffer. Only the first <see cref="Length"/> bytes have been written.</summary>
        public byte[] Bytes => bytes;

        public int Length { get; private set; }

        public void Clear() => Length = 0;

        public override string ToString() => Encoding.UTF8.GetString(bytes, 0, Length);

        /// <summary>Returns an empty text to fill and then write. The next call empties it again.</summary>
        public StringBuilder NewText() => (builder ??= new StringBuilder(256)).Clear();

        public JsonWriter BeginObject() => Separate().Put('{');
        public JsonWriter EndObject() => Put('}');
        public JsonWriter BeginArray() => Separate().Put('[');
        public JsonWriter EndArray() => Put(']');
        public JsonWriter EndLine() => Put('\n');
        public JsonWriter Key(string key) => Value(key).Put(':');
        public JsonWriter Key(StringBuilder key) => Value(key).Put(':');
        public JsonWriter Null() => Separate().Put("null");
        public JsonWriter Value(bool value) => Separate().Put(value ? "true" : "false");

        public JsonWriter Value(long value) =>
            value < 0 ? Separate().Put('-').PutDigits(~(ulong)value + 1) : Separate().PutDigits((ulong)value);

        /// <summary>
        /// Writes a number that reads back as the same double, and as a float in Python. JSON has no NaN
        /// or infinity: as in the Python runtime, they become 0 and 1e299.
        /// </summary>
        public JsonWriter Value(double value)
        {
            double size = double.IsNaN(value) ? 0 : Math.Min(Math.Abs(value), LargestFloat);
            Separate().Put(value < 0 ? "-" : "");
            double millionths = Math.Round(size * Micro);
            if (size < 1e9 && millionths / Micro == size) return PutMillionths((ulong)millionths);
            if (size is > 1e-20 and < 1e18) return PutExactly(size);
            return Put(size.ToString("E16", CultureInfo.InvariantCulture));
        }

        public JsonWriter Value(double? value) => value == null ? Null() : Value(value.Value);

        public JsonWriter Value(string? text)
        {
            if (text == null) return Null();
            Separate().Put('"');
            foreach (char character in text) PutEscaped(character);
            return Put('"');
        }

        public JsonWriter Value(StringBuilder text)
        {
            Separate().Put('"');
            for (int at = 0; at < text.Length; at++) PutEscaped(text[at]);
            return Put('"');
        }

        /// <summary>Writes the value of a fact or an attribute.</summary>
        public JsonWriter Scalar(Value value) =>
            value.IsBool ? Value(value.IsTrue)
            : value.IsInt ? Value(value.AsInt)
            : value.IsFloat ? Value(value.AsFloat)
            : Value(value.AsWord);

        public JsonWriter Point(Position? position)
        {
            if (position is not Position point) return Null();
            BeginArray().Value(point.X).Value(point.Y);
            return (point.HasZ ? Value(point.Z) : this).EndArray();
        }

        public JsonWriter Value(IReadOnlyList<string?> texts)
        {
            BeginArray();
            for (int at = 0; at < texts.Count; at++) Value(texts[at]);
            return EndArray();
        }

        public JsonWriter Value(JsonNode node)
        {
            switch (node.Kind)
            {
                case JsonKind.Null: return Null();
                case JsonKind.False or JsonKind.True: return Value(node.Bool);
                case JsonKind.Number: return Separate().Put(node.Digits);
                case JsonKind.String: return Value(node.String);
                case JsonKind.Array:
                    BeginArray();
                    foreach (JsonNode item in node.Items) Value(item);
                    return EndArray();
                default:
                    BeginObject();
                    for (int at = 0; at < node.Keys.Length; at++) Key(node.Keys[at]).Value(node[at]);
                    return EndObject();
            }
        }

        /// <summary>Writes what another writer holds: a value, or some keys with their values.</summary>
        public JsonWriter Value(JsonWriter other) => other.Length == 0 ? this : Separate().Copy(other, 0, other.Length);

        /// <summary>Adds a range of another writer's bytes, with no comma.</summary>
        public JsonWriter Copy(JsonWriter other, int start, int end)
        {
            Reserve(end - start);
            Buffer.BlockCopy(other.bytes, start, bytes, Length, end - start);
            Length += end - start;
            return this;
        }

        private JsonWriter Separate() =>
            Length == 0 || (char)bytes[Length - 1] is '{' or '[' or ':' or '\n' ? this : Put(',');

        private void PutEscaped(char character)
        {
            if (character is >= ' ' and <= '~' and not ('"' or '\\'))
            {
                Put(character);
                return;
            }
            Put("\\u");
            for (int shift = 12; shift >= 0; shift -= 4) Put("0123456789abcdef"[(character >> shift) & 15]);
        }

        private JsonWriter PutMillionths(ulong millionths)
        {
            PutDigits(millionths / 1_000_000).Put('.');
            ulong rest = millionths % 1_000_000;
            do
            {
                Put((char)('0' + rest / 100_000));
                rest = rest % 100_000 * 10;
            } while (rest != 0);
            return this;
        }

        /// <summary>
        /// Writes the first 18 digits of a number's exact value, which are enough to read it back. The
        /// fraction is held in two words of 60 bits. ToString would allocate, and on Mono may be inexact.
        /// </summary>
        private JsonWriter PutExactly(double size)
        {
            ulong digits = (ulong)(long)size;
            PutDigits(digits).Put('.');
            double scaled = (size - Math.Floor(size)) * (1L << FractionBits);
            ulong high = (ulong)(long)scaled, low = (ulong)(long)((scaled - Math.Floor(scaled)) * (1L << FractionBits));
            do
            {
                low *= 10;
                high = high * 10 + (low >> FractionBits);
                Put((char)('0' + (high >> FractionBits)));
                digits = digits * 10 + (high >> FractionBits);
                high &= FractionMask;
                low &= FractionMask;
            } while ((high | low) != 0 && digits < 100_000_000_000_000_000);
            return this;
        }

        private JsonWriter PutDigits(ulong number) =>
            (number < 10 ? this : PutDigits(number / 10)).Put((char)('0' + number % 10));

        private JsonWriter Put(string ascii)
        {
            foreach (char character in ascii) Put(character);
            return this;
        }

        private JsonWriter Put(char ascii)
        {
            Reserve(1);
            bytes[Length++] = (byte)ascii;
            return this;
        }

        private void Reserve(int more)
        {
            if (more > bytes.Length - Length) Array.Resize(ref bytes, Math.Max(2 * bytes.Length, Length + more));
        }
    }
}
