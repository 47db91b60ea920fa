#nullable enable

using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Security.Cryptography;
using System.Threading.Tasks;
using Goap.Internal;

namespace Goap.Tests
{
    /// <summary>
    /// Answers what tests/support/planner_twin.py asks. All questions about a domain share one search and one cache.
    /// </summary>
    internal sealed class Questions
    {
        private readonly Domain domain;
        private readonly Search search;
        private readonly GoalSelection selection;
        private readonly PlanCache cache = new(capacity: 5);
        private readonly List<ulong> retryKeys = new();

        public Questions(Domain domain) =>
            (this.domain, search, selection) = (domain, new Search(domain), new GoalSelection(domain));

        public object Answer(JsonNode json) => json["ask"].String switch
        {
            "search" => SearchFor(json),
            "decide" => Decide(json),
            "steps" => TrySteps(json),
            "threads" => DecideOnThreads(json),
            _ => Measure(json),
        };

        private static object?[] Describe(Plan plan) => new object?[]
        {
            plan.Status,
            plan.Status == PlanStatus.NoGoal ? null : plan.Goal,
            Enumerable.Range(0, plan.Count).Select(at => plan[at]).ToArray(),
            plan.Cost, plan.Bound, plan.IsOptimal, plan.Expanded,
        };

        /// <summary>
        /// Each node's parent was being expanded when the node was made, so the nodes give the order of expansion.
        /// </summary>
        private static object[] Describe(Run run)
        {
            Func<SearchNode, long>[] columns = { n => n.Parent, n => n.Variant, n => n.G, n => n.H };
            var bytes = new MemoryStream();
            var writer = new BinaryWriter(bytes);
            foreach (Func<SearchNode, long> column in columns)
                for (int node = 0; node < run.Size; node++) writer.Write(column(run[node]));
            byte[] hash = SHA256.Create().ComputeHash(bytes.ToArray());
            return new object[] { run.Expanded, run.Size, Convert.ToBase64String(hash, 0, 6) };
        }

        private object?[] Describe(SearchRecord record) => new object?[]
        {
            record.Heuristic, record.Options.MaxExpansions, record.Options.MaxDepth,
            domain.Actions.Where(record.Options.Disabled.Contains).ToArray(),
            record.Start?.Values, record.Held,
            new JsonWriter().BeginArray().Value(record.Answers).EndArray(),
        };

        private static object?[] Describe(GoalRow row, string detail) => new object?[]
        {
            row.Goal, row.Verdict, row.Priority, row.Bias, row.Score, detail, row.IsCached,
            row.Plan is Plan plan ? Describe(plan) : null,
        };

        private Action BeginningOfSearch(JsonNode json, Situation now, out Planner planner)
        {
            GoalVariant goal = now.VariantOf(json["goal"]);
            Planner own = planner =
                domain.Planners.For(new SearchOptions(domain).Set(goal.Goal, now.Disabled, null, now.Limits));
            Target? target = now.TargetOf(goal.Goal, goal.Target);
            return () => search.Begin(own, now.State, now.Context, target);
        }

        private object SearchFor(JsonNode json)
        {
            var now = new Situation(domain, json);
            var progress = new List<int>();
            BeginningOfSearch(json, now, out Planner planner)();
            while (!search.Advance(json["slice"].Int)) progress.Add(search.Expanded);
            Plan plan = search.Result!.Value;
            return new Dictionary<string, object?>
            {
                ["plan"] = Describe(plan),
                ["runs"] = search.Runs.Select(Describe).ToArray(),
                ["progress"] = progress,
                ["record"] = Describe(new SearchRecord().Fill(
                    plan.Goal, planner.Options, search.OnlyHeuristic, now.Context, search.Answers)),
                ["distances"] = now.Candidates.Distances.Count,
            };
        }

        private void Pose(PlanningProblem problem, JsonNode json, Situation now)
        {
            problem.Clear();
            problem.Candidates = now.Candidates;
            problem.Callables = now.Context.Callables;
            problem.Limits = now.Limits;
            problem.Disabled.UnionWith(now.Disabled);
            problem.Margin = json["margin"].OptionalDouble ?? 0;
            if (!json["mode"].IsNull) problem.Mode = domain.Mode(json["mode"].String);
            if (!json["running"].IsNull) problem.SetRunning(now.VariantOf(json["running"]), now.Start);
            foreach (GoalSpec goal in domain.Goals)
            {
                JsonNode own = json["goals"][goal.Name];
                problem.Goals[goal.Index] = new GoalSettings
                {
                    IsSkipped = own["skipped"].Bool,
                    IsAbsent = own["absent"].Bool,
                    Excuse = own["excuse"].ToValue().AsWord,
                    Bias = own["bias"].OptionalDouble ?? 0,
                    Priority = own["priority"].OptionalDouble,
                    Weight = own["weight"].OptionalDouble,
                };
            }
        }

        private object Decide(JsonNode json)
        {
            var now = new Situation(domain, json);
            (var progress, var keys, var blocked) = (new List<long>(), new List<ulong>(), new List<int>());
            Pose(selection.Problem, json, now);
            selection.KeepsRecords = true;
            selection.Begin(now.State, cache);
            while (!selection.Advance(json["slice"].Int)) progress.Add(selection.Expanded);

            Decision decision = selection.Decision;
            decision.GetBlocked(blocked);
            selection.GetRetryKeys(keys);
            retryKeys.AddRange(keys.Except(retryKeys).ToArray());
            return new Dictionary<string, object?>
            {
                ["rows"] = Enumerable.Range(0, decision.Count)
                    .Select(at => Describe(decision[at], decision.DetailOf(at))),
                ["plan"] = Describe(decision.Plan),
                ["progress"] = progress,
                ["counts"] = new[] { selection.Expanded, selection.Searched, selection.CacheHits, selection.Failed },
                ["blocked"] = blocked,
                ["preempts"] = selection.Problem.Running is GoalVariant running && decision.Preempts(running),
                ["records"] = Enumerable.Range(0, selection.Records.Count).Select(at => selection.Records[at])
                    .ToDictionary(each => $"{each.Goal}", each => (object?)Describe(each)),
                ["retry_keys"] = keys.Select(key => retryKeys.IndexOf(key)),
            };
        }

        /// <summary>Tries each step in turn, and goes on from the state that it leaves if it can run.</summary>
        private object TrySteps(JsonNode json)
        {
            var now = new Situation(domain, json);
            (State state, State after) = (now.State, now.State.Clone());
            return json["steps"].Map(step =>
            {
                ActionSpec action = domain.Action(step[0].String);
                ActionResult result =
                    Replay.TryAction(action, now.TargetOf(action, step[1].ToValue().AsWord), state, after, now.Context);
                if (result.CanRun) state.CopyFrom(after);
                return result.Reason ?? (object)new object[] { result.Units, state.Values.Clone() };
            });
        }

        /// <summary>
        /// Returns the distinct plans that several threads choose, all on a domain that none has used before.
        /// </summary>
        private object DecideOnThreads(JsonNode json)
        {
            var plans = new ConcurrentDictionary<string, bool>();
            Parallel.For(0, 8, _ =>
            {
                (var now, var own) = (new Situation(domain, json), new GoalSelection(domain));
                for (int round = 0; round < 4; round++)
                {
                    Pose(own.Problem, json, now);
                    own.Begin(now.State);
                    own.Advance(int.MaxValue);
                    plans[own.Decision.Plan.ToString()] = true;
                }
            });
            return plans.Keys;
        }

        /// <summary>
        /// Returns the least CPU seconds for one search or one decision once it is warm, and the bytes that the last
        /// batch allocates.
        /// </summary>
        private object Measure(JsonNode json)
        {
            var now = new Situation(domain, json);
            Pose(selection.Problem, json, now);
            selection.KeepsRecords = false;
            Action? beginSearch = json["goal"].IsNull ? null : BeginningOfSearch(json, now, out _);
            void Once()
            {
                if (domain.HasTargets) now.Candidates.Select(domain.Position, now);
                beginSearch?.Invoke();
                if (beginSearch == null) selection.Begin(now.State);
                _ = beginSearch == null ? selection.Advance(int.MaxValue) : search.Advance(int.MaxValue);
            }

            var method = typeof(GC).GetMethod("GetAllocatedBytesForCurrentThread"); // Not in .NET Standard 2.0.
            var allocated = (Func<long>)Delegate.CreateDelegate(typeof(Func<long>), method);
            var process = Process.GetCurrentProcess();
            (double best, long bytes, int count) = (double.PositiveInfinity, 0, 1);
            Once();
            for (int batch = 0; batch < json["batches"].Int; batch++)
            {
                (TimeSpan began, long before) = (process.TotalProcessorTime, allocated());
                for (int round = 0; round < count; round++) Once();
                bytes = allocated() - before;
                double seconds = (process.TotalProcessorTime - began).TotalSeconds;
                if (seconds >= json["seconds"].Double) best = Math.Min(best, seconds / count);
                else (count, batch) = (2 * count, batch - 1);
            }
            return new object[] { best, bytes, beginSearch == null ? selection.Expanded : search.Expanded };
        }
    }
}
