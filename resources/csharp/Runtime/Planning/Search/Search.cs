#nullable enable

using System;
using System.Collections.Generic;
using System.Linq;

namespace Goap.Internal
{
    /// <summary>
    /// A search for a plan for one goal, which can be advanced in slices. It is used again for the next search.
    /// </summary>
    /// <remarks>It begins as one run of A*. If that takes long, it goes on as a <see cref="Portfolio"/>.</remarks>
    internal sealed class Search
    {
        /// <summary>
        /// The expansions after which a search with no plan tests whether its goal is provably out of reach.
        /// </summary>
        private const int ProofAfter = Planner.MostOpening + 250;

        private readonly StateSpace space;
        private readonly SearchData data;
        private readonly AStar astar;
        private readonly CountingBound counting;
        private readonly Portfolio portfolio;
        private readonly ulong[] hopefulRoot;
        private readonly List<int> variants = new();
        private readonly List<PlanStep> steps = new();
        private Reachability? reachability;
        private GoalVariant goal;
        private long pause;
        private bool isPortfolio;

        public Search(Domain domain)
        {
            space = new StateSpace(domain);
            (data, astar, counting) = (space.Data, new AStar(space), new CountingBound(space.Data));
            (portfolio, hopefulRoot) = (new Portfolio(space, astar, counting), data.NewState());
        }

        /// <summary>The result, once the search has ended. Its steps are valid until the next search begins.</summary>
        public Plan? Result { get; private set; }

        public int Expanded => isPortfolio ? (int)portfolio.Expanded : astar.Expanded;

        public CallableAnswers Answers => data.Answers;

        /// <summary>The heuristic of its A*, if that was its only run; or else null.</summary>
        public Heuristic? OnlyHeuristic =>
            !isPortfolio ? astar.Heuristic : portfolio.GuidedRuns.Count == 0 ? portfolio.FirstRun.Heuristic : null;

        /// <summary>Its runs so far, in the order in which they began.</summary>
        public IEnumerable<Run> Runs => isPortfolio
            ? Enumerable.Range(0, portfolio.GuidedRuns.Count).Select(run => (Run)portfolio.GuidedRuns[run])
                .Prepend(portfolio.FirstRun)
            : new[] { astar };

        private Planner Planner => data.Planner;

        /// <summary>Whether <c>nearest</c> left out a candidate of an action that could matter.</summary>
        private bool IsCapped
        {
            get
            {
                foreach (Operator each in data.Task.HasUses ? Planner.Enabled : Array.Empty<Operator>())
                    if (each.Use != null && data.Table.Candidates!.IsCapped(each.Action)) return true;
                return false;
            }
        }

        /// <summary>Whether the search's own bounds hold for all candidates.</summary>
        /// <remarks>
        /// A path that the game measures may be shorter than the straight line by which candidates wait in later
        /// batches.
        /// </remarks>
        private bool SeesAll
        {
            get
            {
                foreach (Operator each in data.Table.IsMeasured ? data.Task.Operators : Array.Empty<Operator>())
                    if (each.Use is { Rate: not 0 } && data.Table.Offered(each.Action).Count > VariantIndex.FirstBatch)
                        return false;
                return !IsCapped;
            }
        }

        /// <summary>
        /// Starts a search. The state, the context and its candidates must not change until it has ended.
        /// </summary>
        public void Begin(Planner planner, State state, Context context, Target? target)
        {
            if (!planner.CountersHaveRoom(state)) planner = planner.WithCounters;
            (goal, Result, isPortfolio) = (new GoalVariant(planner.Options.Goal, target?.Name), null, false);
            pause = Math.Min(Math.Min(planner.Opening, ProofAfter), planner.Options.MaxExpansions);
            space.Begin(planner, state, context, target);
            astar.Begin(planner.Heuristic);
        }

        /// <summary>Expands at most this many more nodes, and returns true once the search has ended.</summary>
        /// <exception cref="CallbackException">A callable failed. The search cannot go on.</exception>
        public bool Advance(long expansions)
        {
            int limit = Planner.Options.MaxExpansions;
            long until = Math.Min(Expanded + Math.Max(expansions, 0), limit);
            while (Result == null)
            {
                Outcome outcome = isPortfolio
                    ? portfolio.Advance(Math.Min(until, pause))
                    : astar.Advance(Math.Min(until, pause));
                bool isAtLimit = outcome == Outcome.CutShort || Expanded >= limit;
                bool isProofDue = pause <= ProofAfter && (isAtLimit || Expanded >= ProofAfter)
                    && !(isPortfolio && portfolio.HasPlan);
                if (outcome == Outcome.AtGoal) Succeed();
                else if (outcome == Outcome.Exhausted) Fail(StatusWhenExhausted());
                else if (isProofDue && IsUnreachable(byNumbers: true)) Fail(PlanStatus.Unreachable);
                else if (outcome == Outcome.CutShort && Planner.Options.MaxDepth != null) Fail(PlanStatus.DepthLimit);
                else if (isAtLimit) Fail(PlanStatus.ExpansionLimit);
                else if (Expanded < pause) return false;
                else PassPause();
            }
            return true;
        }

        private void PassPause()
        {
            int expanded = Expanded, opening = Planner.Opening;
            pause = Math.Min(
                opening > expanded ? opening : Run.DeadEnd, ProofAfter > expanded ? ProofAfter : Run.DeadEnd);
            if (isPortfolio || expanded != opening) return;
            isPortfolio = true;
            portfolio.Begin();
        }

        private void Succeed()
        {
            if (!isPortfolio) astar.GetSteps(variants);
            steps.Clear();
            foreach (int variant in isPortfolio ? portfolio.Steps : variants)
            {
                int row = space.Variants.RowOf(variant);
                steps.Add(new PlanStep(
                    space.Variants.OperatorOf(variant).Action, row < 0 ? null : data.Table.TargetAt(row)!.Name));
            }
            long cost = isPortfolio ? portfolio.Best : astar.Cost;
            (bool isOptimal, long bound) = steps.Count == 0 ? (true, cost) : WhatIsProved(cost);
            Result = new Plan(goal, steps, cost / Numbers.Micro, bound / Numbers.Micro, isOptimal, Expanded);
        }

        private (bool IsOptimal, long Bound) WhatIsProved(long cost)
        {
            if (!SeesAll)
            {
                long least = Math.Min(Math.Max(RootHMax(), data.Domain.MinCostUnits), cost);
                return (cost == least, least);
            }
            return isPortfolio ? (portfolio.IsProved, portfolio.Bound)
                : Planner.Proves ? (true, cost)
                : (false, RootHMax());
        }

        private void Fail(PlanStatus status) => Result = new Plan(status, goal, Expanded);

        /// <summary>
        /// An agent does the same with either status, so under its usual limit the slow proofs are skipped.
        /// </summary>
        private PlanStatus StatusWhenExhausted() =>
            !IsCapped || IsUnreachable(byNumbers: Planner.Options.MaxExpansions > Limits.DefaultMaxExpansions)
                ? PlanStatus.Unreachable
                : PlanStatus.NearestLimit;

        /// <summary>Returns a lower bound on the cost of a plan that holds for all candidates.</summary>
        private long RootHMax()
        {
            data.Pack(hopefulRoot, IsCapped);
            return SeesAll
                ? space.Estimate(Heuristic.HMax, hopefulRoot)
                : space.RelaxedEstimate(Heuristic.HMax, hopefulRoot);
        }

        /// <summary>Returns true if a test of the start proves that no plan exists, with any candidates.</summary>
        private bool IsUnreachable(bool byNumbers)
        {
            bool isInformed = Planner.Heuristic is Heuristic.HMax or Heuristic.LMCut && !IsCapped;
            if (!isInformed && RootHMax() == Run.DeadEnd) return true;
            if (!byNumbers || !data.Task.HasArithmetic) return false;
            data.Pack(hopefulRoot, IsCapped);
            return (reachability ??= new Reachability(data)).IsGoalUnreachable(hopefulRoot, IsCapped)
                || counting.Compute(hopefulRoot) == Run.DeadEnd;
        }
    }
}
