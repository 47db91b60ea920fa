#nullable enable

using System;
using System.Collections.Generic;

namespace Goap.Internal
{
    /// <summary>
    /// The anytime search, which takes over when A* takes long. It finds a plan, and then improves it.
    /// </summary>
    /// <remarks>
    /// It gives turns to several runs. A* goes on for a while; greedy search finds a first plan; beams of growing width
    /// look for cheaper plans; and between them A* raises the lower bound. Every choice depends on counts alone, and
    /// falls at the end of a turn. Work is reckoned in expansions of a blind search.
    /// </remarks>
    internal sealed class Portfolio
    {
        // Work that is allowed for each expansion of the limit.
        private const double OpeningWork = 0.25, TrialWork = 0.25, ImprovingWork = 1.35, Overrun = 0.1;
        private const double MostImprovingWork = 300_000, StepWork = 0.1, ScansPerWork = 200;
        private const int ShorteningSteps = 3, LongLimit = 200_000;
        private const double AStarShare = 0.5, Optimism = 1.5, ProofShare = 0.75, CloseEnough = 0.95;
        private const int FirstWidth = 3, WidthGrowth = 8, Layers = 40, MostUnfoldedSteps = 6;
        private const double LayersPerMove = 0.75, LeastWeight = 1.25;
        private const double BlindTrialWork = 300_000, BlindHeadStart = 60_000, BlindShare = 2;
        private const int MostBlindExpansions = 2_000_000;

        private static readonly int[] FirstPlanWidths = { 24, 96 };

        private readonly StateSpace space;
        private readonly AStar astar, blind;
        private readonly CountingBound counting;
        private readonly PlanScript script;
        private readonly List<(int Expanded, long F)> history = new();
        // Of the beams that try every action, and of those that do not.
        private readonly double[] workPerWidth = new double[2];
        private Planner planner = null!;
        private Stage stage;
        private Run current = null!;
        private Run? foundBy;
        private Outcome outcome;
        private Outcome? failure;
        private long turnEnd, otherRunsExpanded, limit, blindLimit;
        private double scanWork, improvingWork;
        private bool astarEnded, blindBegun;

        // The phase of the first plan.
        private int firstPlanTurn, greedyRuns, endedGreedyRuns;

        // The phase of improvement.
        private GuidedSearch? beamRun;
        private Beam beam;
        private long mostWidth, rootEstimate, costBeforeBeam;
        private int beamsTriedInRound;
        private bool favouriteIsListed, roundBeganListed, roundHadBeam, beamsToCome;

        public Portfolio(StateSpace space, AStar astar, CountingBound counting)
        {
            (this.space, this.astar, this.counting) = (space, astar, counting);
            blind = new AStar(space);
            script = new PlanScript(space);
            GuidedRuns = new Pool<GuidedSearch>(() => new GuidedSearch(space));
        }

        private enum Stage { Opening, FirstPlan, NextBeam, Improve, Prove, Done }

        /// <summary>
        /// The run of A* that the search began with, unless the blind one found the answer and took its place.
        /// </summary>
        public AStar FirstRun => current == blind ? blind : astar;

        /// <summary>The other runs so far. The greedy ones come first.</summary>
        public Pool<GuidedSearch> GuidedRuns { get; }

        /// <summary>The variant of each step of the best plan so far.</summary>
        public List<int> Steps { get; } = new();

        public long Best { get; private set; }
        public long Bound { get; private set; }
        public bool HasPlan => foundBy != null;
        public bool IsProved => HasPlan && Bound >= Best;
        public long Expanded => otherRunsExpanded + current.Expanded;

        private bool IsFinished => IsProved || failure != null || Expanded >= limit;

        /// <summary>Takes over from the run of A*.</summary>
        public void Begin()
        {
            (planner, current, foundBy, failure, beamRun) = (space.Data.Planner, astar, null, null, null);
            stage = Stage.Opening;
            limit = planner.Options.MaxExpansions;
            otherRunsExpanded = 0;
            Best = Run.DeadEnd;
            Bound = 0;
            (astarEnded, blindBegun, firstPlanTurn, endedGreedyRuns) = (false, false, 0, 0);
            improvingWork = Math.Min(ImprovingWork * limit, MostImprovingWork);
            blindLimit = planner.RunsBlind ? Math.Min(limit, MostBlindExpansions) : 0;
            int scanned = 0;
            foreach (Operator each in planner.Enabled)
                if (each.Use is { Pin: null }) scanned += space.Data.Table.Offered(each.Action).Count;
            scanWork = scanned / ScansPerWork;
            GuidedRuns.Clear();
            history.Clear();
            NoteAStarBound();
            StartNextTurn();
        }

        public Outcome Advance(long until)
        {
            while (stage != Stage.Done)
            {
                outcome = current.Advance(Math.Min(turnEnd, until - otherRunsExpanded));
                if (outcome == Outcome.Running && current.Expanded < turnEnd) return outcome;
                EndTurn();
                StartNextTurn();
            }
            return HasPlan ? Outcome.AtGoal : failure ?? Outcome.Running;
        }

        private static int BitLength(long number) => number == 0 ? 0 : 1 + BitLength(number >> 1);

        /// <summary>Goes through the stages until one starts a turn, or all are done.</summary>
        private void StartNextTurn()
        {
            while (stage != Stage.Done)
            {
                bool hasStarted = stage switch
                {
                    Stage.Opening => ContinueOpening(),
                    Stage.FirstPlan => FindFirstPlan(),
                    Stage.NextBeam => ChooseBeam(),
                    Stage.Improve => Improve(),
                    _ => Prove(),
                };
                if (hasStarted) return;
            }
        }

        private bool GoTo(Stage next)
        {
            stage = next;
            return false;
        }

        private bool StartTurn(Run run, long expansions)
        {
            (otherRunsExpanded, current, run.Ceiling) = (Expanded - run.Expanded, run, Best);
            turnEnd = run.Expanded + Math.Min(expansions, limit - Expanded);
            return true;
        }

        private void EndTurn()
        {
            if (outcome == Outcome.AtGoal && current.Cost < Best) KeepPlanOf(current);
            if (current != astar) return;
            if (outcome == Outcome.Running)
            {
                NoteAStarBound();
                AdvanceBlind((long)(BlindShare * (WorkOf(astar) - BlindHeadStart)));
                return;
            }
            astarEnded = true;
            if (!HasPlan) failure = outcome;
            else if (planner.Proves) RaiseBound(Best);
        }

        private bool ContinueOpening()
        {
            int left = planner.LongestOpening - astar.Expanded;
            bool goesOn = left > 0 && !IsFinished && WorkOf(astar) < OpeningWork * limit;
            return goesOn ? StartTurn(astar, Math.Min(astar.Expanded / 4, left)) : GoTo(Stage.FirstPlan);
        }

        /// <summary>
        /// Greedy search is complete, but can lose itself where the estimate is flat. So beams and A* get turns too.
        /// </summary>
        private bool FindFirstPlan()
        {
            if (firstPlanTurn > 0 && current is GuidedSearch && outcome != Outcome.Running)
            {
                for (int at = 0; at < Math.Min(greedyRuns, firstPlanTurn); at++)
                    endedGreedyRuns |= GuidedRuns[at] == current ? 1 << at : 0;
                if (outcome == Outcome.Exhausted) failure = outcome;
            }
            if (HasPlan || IsFinished) return BeginImproving();

            long expansions = Math.Max(Planner.MostOpening, Math.Min(limit, LongLimit) / 32);
            int turn = firstPlanTurn++;
            if (turn == 0)
            {
                // Free actions make an estimate of the cost flat, so where there are any, steps are counted.
                bool alsoBySteps = !planner.HasFreeAction
                    && (planner.Options.MaxDepth != null || (limit > LongLimit && planner.CostsDiffer));
                greedyRuns = alsoBySteps ? 2 : 1;
            }
            if (turn < greedyRuns)
            {
                GuidedRuns.Add().Begin(countsSteps: planner.HasFreeAction || turn == 1);
                return StartTurn(GuidedRuns[turn], expansions);
            }
            if ((turn -= greedyRuns) < FirstPlanWidths.Length)
            {
                var settings =
                    new Beam(FirstPlanWidths[turn], 2 * LeastWeight, GuidedRuns[0][0].H / Layers, isListedOnly: false);
                return StartTurn(GuidedRuns.Add().Begin(planner.HasFreeAction, settings), 2 * expansions);
            }
            int greedy = (turn - FirstPlanWidths.Length) % (greedyRuns + 1) - 1;
            if (greedy >= 0) return (endedGreedyRuns >> greedy & 1) == 0 && StartTurn(GuidedRuns[greedy], expansions);
            return ShareOfAStar(expansions) is var share and > 0 && StartTurn(astar, share);
        }

        /// <summary>
        /// Above the usual limit, time is what is scarce, and one expansion of A* can take very long.
        /// </summary>
        private long ShareOfAStar(long expansions)
        {
            if (limit <= LongLimit) return expansions;
            double allowed =
                AStarShare * (WorkOf(GuidedRuns[0]) + (greedyRuns > 1 ? WorkOf(GuidedRuns[1]) : 0)) - WorkOf(astar);
            long share = (long)(allowed * Math.Max(astar.Expanded, 1) / WorkOf(astar));
            return share <= 0 && endedGreedyRuns == (1 << greedyRuns) - 1 ? expansions : share;
        }

        private bool BeginImproving()
        {
            if (HasPlan && !IsProved)
            {
                long travel = astar[0].H - space.RelaxedEstimate(astar.Heuristic, space.Data.Root);
                RaiseBound(counting.Compute(space.Data.Root) + travel);
            }
            if (IsFinished) return GoTo(Stage.Done);
            (mostWidth, workPerWidth[0], workPerWidth[1]) = (FirstWidth, 1, 1);
            (favouriteIsListed, beamsTriedInRound, roundHadBeam) = (true, 0, false);
            rootEstimate = space.Demand(countsSteps: false).Estimate(space.Data.Root);
            stage = Stage.NextBeam;
            return DropNeedlessSteps();
        }

        /// <summary>Begins a beam that is as wide as the work left allows.</summary>
        /// <remarks>
        /// A round has two kinds. One keeps to the shopping list, and the other tries every action. The kind that last
        /// improved the plan goes first.
        /// </remarks>
        private bool ChooseBeam()
        {
            if (IsFinished) return GoTo(Stage.Done);
            if (beamRun != null) LearnFrom(beamRun);
            if (beamsTriedInRound == 2)
            {
                beamsToCome = roundHadBeam;
                if (!beamsToCome) return GoTo(Stage.Prove);
                (mostWidth, beamsTriedInRound, roundHadBeam) = (mostWidth * WidthGrowth, 0, false);
            }
            if (beamsTriedInRound == 0) roundBeganListed = favouriteIsListed;
            bool isListed = roundBeganListed == (beamsTriedInRound++ == 0);
            long width = Math.Min(mostWidth, (long)(improvingWork / workPerWidth[isListed ? 1 : 0]));
            if (width < Math.Max(mostWidth / WidthGrowth + 1, FirstWidth)) return false;

            double weight = Math.Max(isListed ? (double)Best / Math.Max(rootEstimate, 1) : 0, LeastWeight);
            beam = new Beam(width, weight, rootEstimate / (isListed ? Layers : 2 * Layers), isListed);
            beamRun = GuidedRuns.Add().Begin(countsSteps: false, beam);
            (costBeforeBeam, roundHadBeam, beamsToCome, outcome) = (Best, true, true, Outcome.Running);
            return GoTo(Stage.Improve);
        }

        /// <summary>
        /// Estimates a beam's work for each unit of width. A wider one may reach the goal where this ran out of nodes.
        /// </summary>
        private void LearnFrom(GuidedSearch run)
        {
            int moves = Steps.Count;
            for (int at = 1; at < Steps.Count && Steps.Count > MostUnfoldedSteps; at++)
                moves -= Steps[at] == Steps[at - 1] ? 1 : 0;
            double expanded = Math.Max(run.Expanded, 1);
            workPerWidth[beam.IsListedOnly ? 1 : 0] =
                WorkOf(run) / expanded * Math.Max(expanded / beam.Width, LayersPerMove * moves);
            if (Best < costBeforeBeam) favouriteIsListed = beam.IsListedOnly;
            beamRun = null;
        }

        private bool Improve()
        {
            double work = WorkOf(beamRun!);
            if (outcome == Outcome.Running && work < improvingWork + Overrun * limit && !IsFinished)
                return StartTurn(beamRun!, 4 * beam.Width);
            improvingWork -= work;
            stage = Stage.Prove;
            return foundBy == beamRun && DropNeedlessSteps();
        }

        private bool DropNeedlessSteps()
        {
            if (IsFinished || foundBy is not GuidedSearch || !script.Shorten(foundBy, ShorteningSteps * limit))
                return false;
            return Expanded + script.Count < limit
                && StartTurn(GuidedRuns.Add().Begin(countsSteps: false, followed: script), script.Count + 1);
        }

        /// <summary>
        /// Runs A* while it may prove the best plan the cheapest, but saves expansions for later beams.
        /// </summary>
        private bool Prove()
        {
            if (!IsFinished && !astarEnded)
            {
                bool beamsCanGain = beamsToCome && Bound < Best * CloseEnough;
                if (!MayProve()) AdvanceBlind(blindLimit);
                else if (!beamsCanGain || Expanded <= limit * ProofShare)
                    return StartTurn(astar, Math.Max(astar.Expanded / 8, 16));
            }
            return GoTo(beamsToCome ? Stage.NextBeam : Stage.Done);
        }

        /// <summary>
        /// The effort of A* grows about exponentially with f, so each doubling adds about as much to it.
        /// </summary>
        private bool MayProve()
        {
            double work = WorkOf(astar);
            if (work < (planner.RunsBlind ? BlindTrialWork : TrialWork * limit)) return true;
            if (planner.Task.HasUses && work > limit * Math.Max(limit / (double)Limits.DefaultMaxExpansions, 1))
                return false;

            (int count, long f) = history[history.Count - 1];
            (int Expanded, long F) then = history[0];
            foreach ((int Expanded, long F) each in history)
                if (each.Expanded * 4L <= count && each.CompareTo(then) > 0) then = each;
            int doublings = Math.Max(BitLength(count / Math.Max(then.Expanded, 1)) - 1, 1);
            long gain = Math.Max((f - then.F) / doublings, Best / Steps.Count / 2);
            return (long)Math.Min(Math.Ceiling(Optimism * gain * BitLength(limit / count)), Run.DeadEnd) >= Best - f;
        }

        /// <summary>Estimates a run's time so far. A guided run estimates its nodes twice.</summary>
        private double WorkOf(Run run)
        {
            double nodeWork = planner.NodeWork(run.Heuristic),
                work = run.Size * nodeWork + run.Expanded * (1 + scanWork);
            return run is GuidedSearch guided ? work + (run.Expanded * nodeWork + guided.StepsTried * StepWork) : work;
        }

        /// <summary>
        /// Advances the A* that has no heuristic. If it finds the answer, it replaces all other runs.
        /// </summary>
        private void AdvanceBlind(long until)
        {
            if ((until = Math.Min(until, blindLimit)) <= 0) return;
            if (!blindBegun) blind.Begin(Heuristic.Blind);
            (blindBegun, blind.Ceiling) = (true, Best);
            Outcome result = blind.Advance(until);
            if (result != Outcome.Running || blind.Expanded >= blindLimit) blindLimit = 0;
            if (result == Outcome.Running || (result != Outcome.AtGoal && HasPlan))
            {
                RaiseBound(result == Outcome.Running ? blind.LowestF : Best);
                return;
            }

            (current, otherRunsExpanded) = (blind, 0);
            GuidedRuns.Clear();
            if (result == Outcome.AtGoal) KeepPlanOf(blind);
            else failure = result;
            Bound = Best;
        }

        private void KeepPlanOf(Run run)
        {
            (foundBy, Best) = (run, run.Cost);
            run.GetSteps(Steps);
        }

        private void NoteAStarBound()
        {
            history.Add((astar.Expanded, astar.LowestF));
            if (planner.Proves) RaiseBound(astar.LowestF);
        }

        private void RaiseBound(long bound) => Bound = Math.Max(Bound, Math.Min(bound, Best));
    }
}
