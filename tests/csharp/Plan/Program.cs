#nullable enable

using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Text.RegularExpressions;
using Goap.Internal;

namespace Goap.Tests
{
    /// <summary>
    /// Answers each line of JSON with one. A line loads an export, or asks a question about the last one loaded.
    /// </summary>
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
            Value { IsBool: true } or Value { IsInt: true } or bool or int or long => $"{data}".ToLowerInvariant(),
            JsonWriter written => written.ToString(),
            Value { IsFloat: true } value => ToJson(value.AsFloat),
            double number => number.ToString("E16", CultureInfo.InvariantCulture),
            Enum member => ToJson(Regex.Replace($"{member}", "(?<=.)[A-Z]", "_$0").ToLowerInvariant()),
            Dictionary<string, object?> pairs =>
                $"{{{string.Join(",", pairs.Select(pair => $"{ToJson(pair.Key)}:{ToJson(pair.Value)}"))}}}",
            IEnumerable items and not string => $"[{string.Join(",", items.Cast<object>().Select(ToJson))}]",
            _ => $"\"{Regex.Replace($"{data}", @"[^a-zA-Z0-9 ]", found => $"\\u{(int)found.Value[0]:x4}")}\"",
        };
    }
}
