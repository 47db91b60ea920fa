#nullable enable

using System;
using System.Collections.Generic;

namespace Goap.Internal
{
    /// <summary>A choice among goals by the domain's selection rule, which can be advanced in slices.</summary>
    /// <remarks>
    /// Goals are searched in order of the best score that they could have, until none can beat the leader. The object
    /// holds the memory of its searches, and allocates nothing once that has grown. One thread uses it at a time.
    /// </remarks>
    internal sealed class GoalSelection
    {
        /// <summary>Once this many variants of one goal have plans, its others are not searched.</summary>
        private const int MostPlannedVariants = 32;

        /// <summary>With more open variants than this, an eighth as many are planned.</summary>
        private const int ManyVariants = 256;

        private readonly Domain domain;
        private readonly Search search;
        private readonly SearchOptions options;
        private readonly Context context = new();
        private readonly MinHeap open = new(); // The rows to search, by their rank.
        private readonly List<Target?> targets = new(); // By row.
        private readonly (int Count, long Expanded)[] planned; // By goal, its variants that have plans.
        private PlanCache? cache;
        private Planner planner = null!;
        private int searching, mostPlanned; // The row whose search is unfinished, or -1.
        private long spent;

        public GoalSelection(Domain domain)
        {
            (this.domain, Problem, Decision) = (domain, new PlanningProblem(domain), new Decision(domain));
            search = new Search(domain);
            options = new SearchOptions(domain);
            planned = new (int, long)[domain.Goals.Count];
        }

        /// <summary>Fill this in before <see cref="Begin"/>, and leave it unchanged afterwards.</summary>
        public PlanningProblem Problem { get; }

        /// <summary>
        /// What <see cref="Begin"/> and <see cref="Advance"/> fill in. To keep a decision, swap it for a spare one.
        /// </summary>
        public Decision Decision { get; set; }

        public HeldGoals Held { get; } = new();

        /// <summary>Set this before <see cref="Begin"/> to have <see cref="Records"/> filled.</summary>
        public bool KeepsRecords { get; set; }

        /// <summary>A record for each goal that has been planned for.</summary>
        public Pool<SearchRecord> Records { get; } = new(() => new SearchRecord());

        public long Expanded => spent + (searching < 0 ? 0 : search.Expanded);

        /// <summary>How many goals have been searched.</summary>
        public int Searched { get; private set; }

        /// <summary>How many goals have been answered from the cache.</summary>
        public int CacheHits { get; private set; }

        /// <summary>How many goals have been left with no plan.</summary>
        public int Failed { get; private set; }

        /// <summary>Starts a choice, and finds the goals that are relevant and unmet. The state is copied.</summary>
        /// <exception cref="CallbackException">A callable failed.</exception>
        public void Begin(State state, PlanCache? sharedCache = null)
        {
            (cache, searching, spent, Searched, CacheHits, Failed) = (sharedCache, -1, 0, 0, 0, 0);
            context.Owner = Problem.Owner;
            context.Callables = Problem.Callables;
            context.Targets = Problem.Candidates;
            context.Start = Problem.Start;
            Decision.Reset(state);
            Array.Clear(planned, 0, planned.Length);
            open.Clear();
            targets.Clear();
            Held.Clear();
            Records.Clear();
            foreach (GoalSpec goal in domain.Goals)
                if (goal.Hold && Problem.Mode?.Allows(goal) != false && !Problem.Goals[goal.Index].IsAbsent)
                    Held.Add(goal, state, context, Problem.Goals[goal.Index].Priority);

            foreach (GoalSpec goal in domain.Goals)
            {
                if (Problem.Goals[goal.Index].IsSkipped) continue;
                if (!goal.TakesTarget) AddRow(goal, null);
                else foreach (Target target in Problem.Candidates!.Offered(goal)) AddRow(goal, target);
            }
            foreach (GoalSpec goal in domain.Goals)
                if (goal.TakesTarget && !Problem.Goals[goal.Index].IsSkipped
                    && Problem.Candidates!.Offered(goal).Count == 0)
                    Decision.Add(new GoalVariant(goal));
            mostPlanned = open.Count > ManyVariants ? MostPlannedVariants / 8 : MostPlannedVariants;
        }

        /// <summary>Expands at most this many more nodes, and returns true once the decision is made.</summary>
        /// <exception cref="CallbackException">A callable failed. The choice must begin again.</exception>
        public bool Advance(int expansions)
        {
            long until = Expanded + expansions;
            while (searching >= 0 || TakeNextRow())
            {
                if (searching < 0) continue;
                if (!search.Advance(until - Expanded)) return false;
                (int row, Plan plan) = (searching, search.Result.GetValueOrDefault());
                (spent, searching) = (Expanded, -1);
                if (planner.IsCacheable && !search.Answers.AreUsed)
                {
                    cache?.Add(planner, Decision.State, context.Start ?? Decision.State, plan, search.OnlyHeuristic);
                    context.Held.Clear(); // Such a search read none of them, so its record names none.
                }
                if (KeepsRecords) Records.Add().Fill(plan.Goal, planner.Options, search.OnlyHeuristic, context, search.Answers);
                Score(row, plan);
            }
            if (Decision.Chosen >= 0) Decision.RowAt(Decision.Chosen).Verdict = Verdict.Chosen;
            return true;
        }

        /// <summary>
        /// Lists a key for each relevant, unmet row, in order. To retry a failed search is pointless until its key
        /// changes.
        /// </summary>
        public void GetRetryKeys(List<ulong> keys)
        {
            (GoalSpec? goal, ulong key) = (null, 0);
            keys.Clear();
            for (int at = 0; at < Decision.Count; at++)
            {
                ref readonly GoalRow row = ref Decision[at];
                if (!row.IsOpen) continue;
                if (row.Goal.Goal != goal) key = RetryKey(goal = row.Goal.Goal, row.Priority.GetValueOrDefault());
                keys.Add(((Value)row.Goal.Target).Hash(key));
            }
        }

        private Planner PlannerFor(GoalSpec goal) =>
            domain.Planners.For(options.Set(goal, Problem.Disabled, Problem.Mode, Problem.Limits));

        /// <summary>Lets a goal read <c>start()</c> only if it is the running one, and returns true if it is.</summary>
        private bool UseContextOf(GoalVariant goal)
        {
            bool isRunning = Problem.Running is GoalVariant running && running.Equals(goal);
            context.Start = isRunning ? Problem.Start : null;
            return isRunning;
        }

        private void AddRow(GoalSpec goal, Target? target)
        {
            ref GoalRow row = ref Decision.Add(new GoalVariant(goal, target?.Name));
            ref GoalSettings own = ref Problem.Goals[goal.Index];
            targets.Add(target);
            row.Excuse = Problem.Mode?.Allows(goal) == false ? Problem.Mode.Excuse : own.Excuse;
            if (row.Excuse != null) return;

            bool isRunning = UseContextOf(row.Goal);
            Conditions relevance = isRunning ? goal.KeepWhile : goal.When;
            if (relevance.FirstUnmet(Decision.State, context, target) is DomainExpression unmet)
            {
                (row.FirstUnmet, row.UnmetCount) = (Decision.Unmet.Count, 1);
                Decision.Unmet.Add(unmet);
                return;
            }
            Value given = own.Priority ?? goal.Priority.Evaluate(Decision.State, context, target);
            double priority = Numbers.ToMicro(given.AsFloat) / Numbers.Micro;
            row.PriorityFault = given.IsNone
                ? "it is none"
                : given.Reason ?? (Numbers.IsFinite(priority) ? null : Numbers.NotFinite.Reason);
            if (row.PriorityFault != null) return;

            row.Verdict = Verdict.Satisfied;
            row.Priority = priority;
            row.Bias = isRunning ? own.Bias + Problem.Margin : own.Bias;
            if (goal.Wants.Hold(Decision.State, context, target)) return;
            (row.Verdict, row.Score) = (Verdict.Pruned, ScoreOf(row, cost: 0));
            open.Push(RankOf(Decision.Count - 1).First, 0, Decision.Count - 1);
        }

        private double ScoreOf(in GoalRow row, double cost) => Numbers.RoundToSix(domain.Selection switch
        {
            SelectionRule.Utility => row.Urgency - cost,
            SelectionRule.Priority => row.Urgency,
            _ => cost * (Problem.Goals[row.Goal.Goal.Index].Weight ?? row.Goal.Goal.Weight) - row.Bias,
        });

        /// <summary>
        /// Returns a row's present score and its place, as an entry that comes first if the row wins.
        /// </summary>
        private HeapEntry RankOf(int row)
        {
            double score = Decision[row].Score.GetValueOrDefault();
            return new HeapEntry(HeapEntry.KeyOf(domain.Selection == SelectionRule.Weighted ? score : -score), 0, row);
        }

        /// <summary>
        /// Skips the next row, answers it from the cache or begins its search. Returns false if no row can still win.
        /// </summary>
        private bool TakeNextRow()
        {
            if (open.Count == 0 || (Decision.Chosen >= 0 && RankOf(Decision.Chosen).IsBefore(open.Top))) return false;
            int index = open.Pop().Item;
            ref GoalRow row = ref Decision.RowAt(index);
            planner = PlannerFor(row.Goal.Goal);
            (int count, long expanded) = planned[row.Goal.Goal.Index];
            if (count > 0 && (count >= mostPlanned || expanded * 8 >= planner.Options.MaxExpansions))
            {
                row.PlannedVariants = count;
                return true;
            }

            UseContextOf(row.Goal);
            context.Held.Clear();
            if (planner.IsCacheable
                && cache?.Find(planner, Decision.State, context.Start ?? Decision.State) is PlanCache.Entry hit)
            {
                row.IsCached = true;
                CacheHits++;
                if (KeepsRecords) Records.Add().Fill(row.Goal, planner.Options, hit.OnlyHeuristic, context, null);
                Score(index, hit.Plan);
                return true;
            }
            Searched++;
            Held.GetAbove(row.Priority.GetValueOrDefault(), context.Held);
            search.Begin(planner, Decision.State, context, targets[index]);
            searching = index;
            return true;
        }

        private void Score(int index, in Plan plan)
        {
            ref GoalRow row = ref Decision.RowAt(index);
            row.Plan = plan.StoredIn(Decision.Steps);
            if (plan.Cost is not double cost)
            {
                row.Verdict = Verdict.NoPlan;
                row.Score = null;
                row.FirstUnmet = Decision.Unmet.Count;
                Failed++;
                foreach (DomainExpression want in row.Goal.Goal.Wants.Parts)
                    if (!want.Evaluate(Decision.State, context, targets[index]).IsTrue) Decision.Unmet.Add(want);
                row.UnmetCount = Decision.Unmet.Count - row.FirstUnmet;
                return;
            }
            (row.Verdict, row.Score) = (Verdict.Outscored, ScoreOf(row, cost));
            ref (int Count, long Expanded) own = ref planned[row.Goal.Goal.Index];
            own = (own.Count + 1, own.Expanded + plan.Expanded);
            if (Decision.Chosen < 0 || RankOf(index).IsBefore(RankOf(Decision.Chosen))) Decision.Chosen = index;
        }

        /// <summary>
        /// Hashes what a goal's search reads. A collision only leaves the retry to the end of the back-off.
        /// </summary>
        private ulong RetryKey(GoalSpec goal, double priority)
        {
            Planner own = PlannerFor(goal);
            ulong key = Held.Hash(own.Options.Hash(), priority);
            foreach (Field field in own.KeyFields)
                if (!field.IsAtStart) key = Decision.State[field.Fact.Index].Hash(key);
            foreach (Operator each in own.Enabled)
                if (each.Use != null) key = Buffers.Mix(key, Problem.Candidates!.HashOf(each.Action));
            return key;
        }
    }
}
