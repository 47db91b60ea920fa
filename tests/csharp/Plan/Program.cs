#nullable enable

using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;

namespace Goap.Tests
{
    /// <summary>Answers each line of JSON with one. A line loads an export, or asks a question about the last one loaded.</summary>
    internal static class Program
    {
        private static void Main()
        {
            Questions? questions = null;
            while (Console.ReadLine() is string line)
            {
                JsonNode json = JsonParser.Parse(line);
                object? answer = null;
                try
                {
                    if (json["export"].IsNull) answer = questions!.Answer(json);
                    else questions = new Questions(Domain.Load(json["export"].String));
                }
                catch (GoapException error)
                {
                    answer = $"{error.GetType().Name}: {error.Message}";
                }
                Console.WriteLine(ToJson(answer));
            }
        }

        private static string ToJson(object? data) => data switch
        {
            null or Value { IsNone: true } => "null",
            Value value => ToJson(value.AsWord ?? (value.IsBool ? value.IsTrue : value.IsInt ? value.AsInt : (object)value.AsFloat)),
            bool truth => truth ? "true" : "false",
            int or long => data.ToString(),
            double number => number.ToString("E16", CultureInfo.InvariantCulture),
            Position position => ToJson(new[] { position.X, position.Y }),
            Enum member => ToJson(string.Concat(member.ToString().Select(letter => char.IsUpper(letter) ? $"_{letter}" : $"{letter}")).Substring(1).ToLowerInvariant()),
            Dictionary<string, object?> pairs => $"{{{string.Join(",", pairs.Select(pair => $"{ToJson(pair.Key)}:{ToJson(pair.Value)}"))}}}",
            System.Collections.IEnumerable items and not string => $"[{string.Join(",", Enumerable.Cast<object>(items).Select(ToJson))}]",
            _ => $"\"{string.Concat(data.ToString().Select(letter => letter is < ' ' or > '~' or '"' or '\\' ? $"\\u{(int)letter:x4}" : $"{letter}"))}\"",
        };
    }
}
