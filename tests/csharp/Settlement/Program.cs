#nullable enable

using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;
using System.Threading;
using Goap.Internal;

namespace Goap.Tests
{
    /// <summary>
    /// Reads one line of JSON, runs a crowd on each of some threads, and prints what each measured in each period.
    /// </summary>
    internal static class Program
    {
        private const int ThreadClock = 3; // On Linux.

        // It is not in .NET Standard 2.0.
        private static readonly Func<long> Allocated = (Func<long>)Delegate.CreateDelegate(
            typeof(Func<long>), typeof(GC).GetMethod("GetAllocatedBytesForCurrentThread"));

        private static void Main()
        {
            JsonNode order = JsonParser.Parse(Console.ReadLine());
            Domain[] domains = order["exports"].Map(export => Domain.Load(export.String));
            Settlement.Trade[] trades = order["settlement"].Bool
                ? Array.ConvertAll(domains, domain => new Settlement.Trade(domain, domains[0]))
                : Array.Empty<Settlement.Trade>();
            JsonWriter[] results = Enumerable.Range(0, order["threads"].Int).Select(_ => new JsonWriter()).ToArray();
            Thread[] threads =
                Array.ConvertAll(results, json => new Thread(() => Measure(order, domains, trades, json)));
            foreach (Thread thread in threads) thread.Start();
            foreach (Thread thread in threads) thread.Join();
            Console.WriteLine($"[{string.Join(",", results.AsEnumerable())}]");
        }

        private static void Measure(JsonNode order, Domain[] domains, Settlement.Trade[] trades, JsonWriter json)
        {
            long before = GC.GetTotalMemory(true), events = 0;
            var options = new AgentOptions { Every = order["every"].OptionalDouble ?? 0 };
            Settlement? game = trades.Length > 0 ? new Settlement(trades, order["agents"].Int, options) : null;
            Crowd crowd = game?.Crowd ?? new Crowd();
            for (int at = 0; game == null && at < order["agents"].Int; at++) crowd.Add(domains[at % domains.Length]);
            if (order["listens"].Bool) crowd.EventReported += happened => events += 1 + (int)happened.Kind;
            json.BeginArray();
            foreach (JsonNode period in order["periods"].Items)
            {
                (int ticks, double dt, bool isTimed) = (period["ticks"].Int, period["dt"].Double, order["timed"].Bool);
                var times = new List<double>(ticks);
                (long bytes, long expansions) = (Allocated(), 0);
                for (int tick = 0; tick < ticks; tick++)
                {
                    double began = isTimed ? ThreadSeconds() : 0;
                    if (game == null) crowd.Tick(dt);
                    else game.Tick(dt);
                    times.Add(isTimed ? ThreadSeconds() - began : 0);
                    expansions += crowd.Load.Expansions;
                }
                bytes = Allocated() - bytes;
                json.BeginObject().Key("bytes").Value(bytes).Key("expansions").Value(expansions);
                json.Key("events").Value(events).Key("steps").Value(game?.StepsDone ?? 0);
                json.Key("busy").Value(crowd.Agents.Count(agent => agent.Step != null));
                json.Key("memory").Value(isTimed ? GC.GetTotalMemory(true) - before : 0).Key("seconds").BeginArray();
                foreach (double seconds in times) json.Value(seconds);
                json.EndArray().EndObject();
            }
            json.EndArray();
        }

        private static double ThreadSeconds() =>
            ReadClock(ThreadClock, out TimeSpec now) == 0 ? now.Seconds + now.Nanoseconds / 1e9 : double.NaN;

        [DllImport("libc", EntryPoint = "clock_gettime")]
        private static extern int ReadClock(int clock, out TimeSpec time);

        [StructLayout(LayoutKind.Sequential)]
        private struct TimeSpec
        {
            public long Seconds, Nanoseconds;
        }
    }
}
