#nullable enable

using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using Goap.Internal;

namespace Goap.Tests
{
    /// <summary>Runs an export with no game, and prints the events that <c>goap run --json</c> prints.</summary>
    internal sealed class HeadlessRun
    {
        private const string Usage = "usage: Run EXPORT [--seconds S] [--at T:FACT=VALUE]... [--agents N]";
        private const double TickSeconds = 0.05;

        private readonly Queue<(double T, string Fact, Value Value)> changes;
        private readonly double seconds = 30;

        /// <exception cref="GoapException">An argument is wrong.</exception>
        public HeadlessRun(Domain domain, IReadOnlyList<string> options)
        {
            var given = new List<(double T, string Fact, Value Value)>();
            int agents = 1;
            for (int at = 0; at < options.Count; at += 2)
            {
                string text = at + 1 < options.Count ? options[at + 1] : throw new GoapException(Usage);
                if (options[at] == "--seconds") seconds = ParseSeconds(text);
                else if (options[at] == "--at") given.Add(ParseChange(domain, text));
                else if (options[at] != "--agents") throw new GoapException(Usage);
                else if (!int.TryParse(text, out agents) || agents < 1)
                    throw new GoapException($"--agents {text}: expected 1 or more");
            }
            changes = new(given.OrderBy(change => change.T));
            for (; agents > 0; agents--) Crowd.Add(domain);
        }

        public Crowd Crowd { get; } = new() { Log = null };

        public static int Main(string[] arguments)
        {
            try
            {
                var domain =
                    Domain.Load(File.ReadAllText(arguments.FirstOrDefault() ?? throw new GoapException(Usage)));
                var run = new HeadlessRun(domain, arguments.Skip(1).ToArray());
                using var output = new StreamWriter(Console.OpenStandardOutput()) { NewLine = "\n" };
                run.Crowd.EventReported += happened => output.WriteLine(happened);
                foreach (Crowd _ in run.Ticks()) { }
                return 0;
            }
            catch (Exception error) when (error is GoapException or IOException or UnauthorizedAccessException)
            {
                Console.Error.WriteLine($"error: {error.Message}");
                return 2;
            }
        }

        /// <summary>Runs to the end, and yields after each tick. The first takes no time.</summary>
        public IEnumerable<Crowd> Ticks()
        {
            ApplyDueChanges();
            Crowd.Tick(0);
            yield return Crowd;
            while (Math.Round(Crowd.Time + TickSeconds, 6) <= seconds)
            {
                Crowd.Tick(TickSeconds);
                ApplyDueChanges();
                yield return Crowd;
            }
        }

        private static bool TryParse(string text, out double number) =>
            double.TryParse(text, NumberStyles.Float, CultureInfo.InvariantCulture, out number);

        private static double ParseSeconds(string text) =>
            TryParse(text, out double number) && Timers.IsDuration(number)
            ? number
            : throw new GoapException($"'{text}' is not 0 or more seconds");

        private static (double, string, Value) ParseChange(Domain domain, string text)
        {
            int colon = text.IndexOf(':'), equals = text.IndexOf('=');
            if (colon < 0 || equals < colon) throw new GoapException($"--at {text}: expected T:FACT=VALUE");
            FactSpec fact = domain.Fact(text.Substring(colon + 1, equals - colon - 1).Trim());
            Value value = fact.Accept(ParseValue(fact.Type, text.Substring(equals + 1).Trim()));
            return (ParseSeconds(text.Substring(0, colon)), fact.Name, value);
        }

        private static Value ParseValue(FactType type, string text) => (type.Kind, text.ToLowerInvariant()) switch
        {
            _ when type.IndexOf(text) >= 0 => text,
            (_, "none" or "null" or "~" or "") => Value.None,
            (FactKind.Bool, "true" or "yes" or "on") => true,
            (FactKind.Bool, "false" or "no" or "off") => false,
            (FactKind.Int, _) when long.TryParse(text, out long whole) => whole,
            _ when type.IsNumeric && TryParse(text, out double number) => number,
            _ => text,
        };

        private void ApplyDueChanges()
        {
            while (changes.Count > 0 && changes.Peek().T <= Crowd.Time)
            {
                (_, string fact, Value value) = changes.Dequeue();
                foreach (Agent agent in Crowd.Agents) agent[fact] = value;
            }
        }
    }
}
