#nullable enable

using System;
using System.Linq;

namespace Goap.Internal
{
    /// <summary>The estimate that a run is guided by.</summary>
    internal enum Heuristic { Blind, HMax, LMCut, Own, Demand }

    /// <summary>
    /// One goal with some actions switched off and with limits: all of a search that its start does not change.
    /// </summary>
    internal sealed class Planner
    {
        /// <summary>
        /// The most expansions that a search makes as plain A*, unless its goal has its own heuristic.
        /// </summary>
        public const int MostOpening = 1000;

        private const int LeastOpening = 32, OpeningWork = 600, LeastLimitForBlind = 100_000;
        private const int FewBits = 8, FewOperators = 20, FewWants = 3, FewConditions = 8;

        private readonly Domain domain;
        private readonly (int Variable, long Most)[] counters;
        private readonly Lazy<Planner> withCounters;
        private readonly double generatingTerms, estimatingTerms;

        public Planner(Domain domain, SearchOptions options, GoalTask task, GoalTask? taskWithCounters)
        {
            (this.domain, Options, Task) = (domain, options, task);
            withCounters = new(() => taskWithCounters == null ? this : new(domain, options, taskWithCounters, null));
            (Enabled, Fields, counters) = (task.Operators, task.Fields, task.Counters);
            if (task.Operators.Any(each => options.Disabled.Contains(each.Action)))
            {
                var relevance = new Relevance(domain, task, options.Disabled, keepsCounters: taskWithCounters == null);
                Enabled = Array.FindAll(task.Operators, each => relevance.Actions[each.Action.Index]);
                Fields = Array.FindAll(task.Fields, field => relevance.Variables[field.Variable]);
                counters = counters.Concat(relevance.Counters.Where(
                    own => task.Counters.All(other => other.Variable != own.Variable))).ToArray();
            }
            Frozen = new ulong[Fields.Length < task.Fields.Length ? task.Words : 0];
            foreach (Field field in task.Fields.Except(Fields)) Frozen[field.Word] |= field.Mask << field.Shift;
            KeyFields = Array.FindAll(Fields, field => field.Fact.Index < domain.Facts.Count);
            IsCacheable = !task.ReadsTargets && !options.Goal.TakesTarget && task.Hidden.All(fact => fact == null);

            UsesAction = new bool[domain.Actions.Count];
            foreach (Operator each in Enabled) UsesAction[each.Action.Index] = true;
            NeedCounts = task.Relaxation.Needs.Select((needs, rule) => needs.Length + (IsMasked(rule) ? 1 : 0))
                .ToArray();
            LeastCost = Enabled.Select(each => each.LeastCost).DefaultIfEmpty().Min();
            HasFreeAction = Enabled.Any(each => each.LeastCost == 0 && each.Cost == null);
            CostsDiffer = Enabled.Any(each => each.CostNumber != Enabled[0].CostNumber);

            int terms = Enabled.Sum(each => each.TermCount);
            generatingTerms = task.HasUses ? 8.0 * terms / Math.Max(Enabled.Length, 1) : terms;
            int computed = task.Resources.ComputedFlows.Length + task.Resources.Prices.Computed.Length;
            estimatingTerms = task.HasUses ? computed + task.Relaxation.TermCount : terms;
            Heuristic = ChooseHeuristic();
            Opening = ChooseOpening();
        }

        public SearchOptions Options { get; }
        public GoalTask Task { get; }

        /// <summary>The operators that a search may use.</summary>
        public Operator[] Enabled { get; }

        /// <summary>By index, whether each action of the domain has such an operator.</summary>
        public bool[] UsesAction { get; }

        /// <summary>The fields that matter to them.</summary>
        public Field[] Fields { get; }

        /// <summary>Those of them that are not hidden.</summary>
        public Field[] KeyFields { get; }

        /// <summary>
        /// A mask of the other fields, which a search leaves unchanged; or no words, if there are none.
        /// </summary>
        public ulong[] Frozen { get; }

        /// <summary>By rule, how many atoms it waits for. One that is switched off waits for one too many.</summary>
        public int[] NeedCounts { get; }

        /// <summary>Whether a search is decided by facts alone, unless it calls a callable.</summary>
        public bool IsCacheable { get; }

        public long LeastCost { get; }
        public bool HasFreeAction { get; }
        public bool CostsDiffer { get; }

        /// <summary>The heuristic of the search's A*.</summary>
        public Heuristic Heuristic { get; }

        /// <summary>Whether a plan that its A* finds is the cheapest, among the candidates on offer.</summary>
        public bool Proves => Heuristic != Heuristic.Own;

        /// <summary>The expansions after which A* hands over to the portfolio.</summary>
        public int Opening { get; }

        /// <summary>The most expansions of the first A*. Under a low limit, it leaves a quarter unused.</summary>
        public int LongestOpening => (int)Math.Min(Math.Max(Options.MaxExpansions * 3L / 4, LeastOpening), MostOpening);

        /// <summary>Whether a blind A* runs beside the informed one.</summary>
        public bool RunsBlind =>
            Heuristic == Heuristic.LMCut && Options.MaxExpansions >= LeastLimitForBlind && !Task.NeedsData;

        public int LongestPlan =>
            Options.MaxDepth is int depth and > 0 ? Math.Min(depth, Options.MaxExpansions) : Options.MaxExpansions;

        /// <summary>A planner that also tracks the numbers which could overflow.</summary>
        public Planner WithCounters => withCounters.Value;

        public bool IsMasked(int rule) =>
            rule < Task.Operators.Length && !UsesAction[Task.Operators[rule].Action.Index];

        /// <summary>Returns true if no plan from this state can overflow a number that is not tracked.</summary>
        public bool CountersHaveRoom(State state)
        {
            foreach ((int variable, long most) in counters)
            {
                Value value = state[variable / 2];
                long room = value.IsFloat
                    ? (long)Numbers.ToMicro(Numbers.MaxFloat - Math.Abs(value.AsFloat))
                    : long.MaxValue - Math.Abs(value.AsInt);
                if (!value.IsNone && LongestPlan > 0 && most > room / LongestPlan) return false;
            }
            return true;
        }

        /// <summary>Estimates the time to make and estimate one node, in expansions with no heuristic.</summary>
        public double NodeWork(Heuristic heuristic)
        {
            double work = 0.25 + generatingTerms / 16;
            (long rules, long atoms) = (Task.Relaxation.RuleCount, Task.Relaxation.AtomCount);
            return heuristic switch
            {
                Heuristic.LMCut => work + 0.75 + rules * atoms / 400,
                Heuristic.HMax => work + (rules + atoms) / 64.0,
                Heuristic.Demand => work + (rules + atoms) / 32.0 + estimatingTerms / 4,
                _ => work,
            };
        }

        private Heuristic ChooseHeuristic()
        {
            if (Task.Estimate != null) return Heuristic.Own;
            if (Task.HasUses) return Heuristic.HMax;
            if (Fields.Sum(field => field.Bits) <= FewBits) return Heuristic.Blind;
            bool hasFewConditions =
                Enabled.All(each => domain.Analysis.Actions[each.Action.Index].Conditions.Length <= FewConditions);
            return Enabled.Length < FewOperators && Task.WantCount <= FewWants && hasFewConditions
                ? Heuristic.HMax
                : Heuristic.LMCut;
        }

        private int ChooseOpening()
        {
            if (Heuristic == Heuristic.Own) return Math.Max(Options.MaxExpansions / 2, LeastOpening);
            int steps = Enabled.Sum(each => each.Use is { Pin: null } ? VariantIndex.FirstBatch : 1);
            double work = NodeWork(Heuristic) * (1 + steps / 4);
            return Math.Min(Math.Max((int)(OpeningWork / work), LeastOpening), LongestOpening);
        }
    }
}
