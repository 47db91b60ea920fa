#nullable enable

using System.Collections.Concurrent;
using System.Linq;

namespace Goap.Internal
{
    /// <summary>
    /// What one search is for, and what it may use. Searches with equal options share a <see cref="Planner"/>.
    /// </summary>
    internal sealed class SearchOptions
    {
        private readonly Domain domain;

        public SearchOptions(Domain domain) => (this.domain, Disabled) = (domain, new ActionSet(domain));

        public GoalSpec Goal { get; private set; } = null!;

        /// <summary>Every action that a plan may not use.</summary>
        public ActionSet Disabled { get; }

        public int MaxExpansions { get; private set; }
        public int? MaxDepth { get; private set; }

        /// <summary>
        /// Sets all options. The mode and the goal's <c>within</c> disable more actions, and the domain fills in the
        /// limits.
        /// </summary>
        public SearchOptions Set(GoalSpec goal, ActionSet disabled, ModeSpec? mode, Limits limits)
        {
            limits = limits.WithDefaults(domain.Limits);
            Goal = goal;
            MaxExpansions = limits.MaxExpansions ?? Limits.DefaultMaxExpansions;
            MaxDepth = limits.MaxDepth;
            Disabled.Clear();
            Disabled.UnionWith(disabled);
            Disabled.UnionWith(goal.ExcludedActions);
            if (mode != null) Disabled.UnionWith(mode.ExcludedActions);
            return this;
        }

        public SearchOptions Clone() =>
            new SearchOptions(domain).Set(Goal, Disabled, null, new Limits(MaxExpansions, MaxDepth));

        public ulong Hash() =>
            Disabled.Hash(Buffers.Mix((ulong)Goal.Index << 32 | (uint)MaxExpansions, (ulong)(MaxDepth + 1L ?? 0)));

        public override int GetHashCode() => Hash().GetHashCode();

        public override bool Equals(object? obj) =>
            obj is SearchOptions other && Goal == other.Goal && Disabled.SetEquals(other.Disabled)
            && MaxExpansions == other.MaxExpansions && MaxDepth == other.MaxDepth;
    }

    /// <summary>
    /// The tasks of a domain's goals, and the planners that have been made from them. Any thread may use it.
    /// </summary>
    internal sealed class PlannerTable
    {
        private const int MostPlanners = 4096;

        private readonly Domain domain;
        private readonly (GoalTask Usual, GoalTask WithCounters)[] tasks;
        private readonly ConcurrentDictionary<SearchOptions, Planner> planners = new();

        public PlannerTable(JsonNode root, ExportReader reader)
        {
            GoalTask[] distinct = root["tasks"].Map(task => new GoalTask(task, root["hidden_facts"], reader));
            domain = reader.Domain;
            tasks = root["goal_tasks"].Map(pair => (distinct[pair[0].Int], distinct[pair[1].Int]));
            MostWords = distinct.Select(task => task.Words).DefaultIfEmpty().Max();
        }

        /// <summary>The words of the largest packed state.</summary>
        public int MostWords { get; }

        /// <summary>Returns the planner for some options. Only options that are new allocate.</summary>
        public Planner For(SearchOptions options)
        {
            if (planners.TryGetValue(options, out Planner? known)) return known;
            if (planners.Count >= MostPlanners) planners.Clear();
            (GoalTask usual, GoalTask withCounters) = tasks[options.Goal.Index];
            var planner = new Planner(domain, options.Clone(), usual, withCounters);
            return planners.GetOrAdd(planner.Options, planner);
        }
    }
}
