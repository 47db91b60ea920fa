#nullable enable

using System;
using System.Collections.Generic;
using System.Globalization;
using System.Text;

namespace Goap.Internal
{
    /// <summary>Parses JSON text. Bad text throws a FormatException.</summary>
    internal sealed class JsonParser
    {
        private const int MostDepth = 220; // A request may hold 100 nested operators, of two levels each.

        private static readonly JsonNode True = new(JsonKind.True, ""), False = new(JsonKind.False, "");

        private readonly string text;
        private readonly StringBuilder builder = new();
        private int at;

        private JsonParser(string text) => this.text = text;

        public static JsonNode Parse(string text)
        {
            var parser = new JsonParser(text);
            JsonNode node = parser.ReadValue(0);
            parser.SkipSpace();
            return parser.at == text.Length ? node : throw parser.Error("the end");
        }

        private char Next => at < text.Length ? text[at] : '\0';

        private JsonNode ReadValue(int depth)
        {
            if (depth > MostDepth) throw Error("less nesting");
            if (Take("{")) return ReadItems("}", new List<string>(), depth);
            if (Take("[")) return ReadItems("]", null, depth);
            if (Next == '"') return new JsonNode(JsonKind.String, ReadString());
            if (Next == '-' || IsDigit(Next)) return ReadNumber();
            if (Take("true")) return True;
            if (Take("false")) return False;
            return Take("null") ? JsonNode.Null : throw Error("a value");
        }

        /// <summary>Reads the rest of an array or, if there is a list for keys, of an object.</summary>
        private JsonNode ReadItems(string closing, List<string>? keys, int depth)
        {
            var items = new List<JsonNode>();
            while (!Take(closing))
            {
                if (items.Count > 0) Expect(",");
                if (keys != null)
                {
                    keys.Add(ReadString());
                    Expect(":");
                }
                items.Add(ReadValue(depth + 1));
            }
            return new JsonNode(keys == null ? JsonKind.Array : JsonKind.Object, "", items.ToArray(), keys?.ToArray());
        }

        private JsonNode ReadNumber()
        {
            int start = at;
            if (Next == '-') at++;
            SkipDigits();
            if (Next == '.')
            {
                at++;
                SkipDigits();
            }
            if (Next is 'e' or 'E')
            {
                at++;
                if (Next is '+' or '-') at++;
                SkipDigits();
            }
            return new JsonNode(JsonKind.Number, text.Substring(start, at - start));
        }

        private string ReadString()
        {
            Expect("\"");
            builder.Clear();
            while (Next != '"')
            {
                if (Next < ' ') throw Error("the end of the string");
                char character = text[at++];
                builder.Append(character == '\\' ? ReadEscape() : character);
            }
            at++;
            return builder.ToString();
        }

        private char ReadEscape()
        {
            int simple = "\"\\/bfnrt".IndexOf(Next);
            if (simple < 0 && (Next != 'u' || at + 5 > text.Length)) throw Error("an escape");
            at += simple < 0 ? 5 : 1;
            return simple < 0
                ? (char)int.Parse(text.Substring(at - 4, 4), NumberStyles.AllowHexSpecifier, CultureInfo.InvariantCulture)
                : "\"\\/\b\f\n\r\t"[simple];
        }

        private void SkipDigits()
        {
            if (!IsDigit(Next)) throw Error("a digit");
            while (IsDigit(Next)) at++;
        }

        private void SkipSpace()
        {
            while (Next is ' ' or '\n' or '\r' or '\t') at++;
        }

        private bool Take(string token)
        {
            SkipSpace();
            if (Next != token[0] || string.CompareOrdinal(text, at, token, 0, token.Length) != 0) return false;
            at += token.Length;
            return true;
        }

        private void Expect(string token)
        {
            if (!Take(token)) throw Error(token);
        }

        private static bool IsDigit(char character) => character is >= '0' and <= '9';

        private FormatException Error(string expected) => new($"expected {expected} at character {at + 1}");
    }
}
