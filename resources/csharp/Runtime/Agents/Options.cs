#nullable enable

using System.Collections.Generic;

namespace Goap
{
    /// <summary>Settings for a <see cref="Crowd"/>. Every one may be left out.</summary>
    /// <remarks>
    /// With no budget, a crowd of up to 32 agents without costly targets plans at once. Any other gets 500,000
    /// expansions for each second of game time, and more while agents keep waiting.
    /// </remarks>
    public struct CrowdOptions
    {
        /// <summary>
        /// A fixed planning budget, in which each agent's turn counts as 100 more. Infinity means no limit.
        /// </summary>
        public double? ExpansionsPerTick { get; set; }

        /// <summary>The most agents that plan in one tick. It replaces the default budget.</summary>
        public int? AgentsPerTick { get; set; }

        /// <summary>How many search results are kept for each brain; by default 1,024.</summary>
        public int? CacheSize { get; set; }

        /// <summary>Whether each agent keeps its <see cref="Agent.Decision"/>, which takes memory.</summary>
        public bool KeepDecisions { get; set; }
    }

    /// <summary>Settings for one agent. Every one may be left out.</summary>
    public struct AgentOptions
    {
        /// <summary>Its name in events and saves; by default the domain's name and a number.</summary>
        public string? Name { get; set; }

        /// <summary>The mode in which it starts.</summary>
        public ModeName? Mode { get; set; }

        /// <summary>The only goals with which it starts. A reload then gives it no new ones.</summary>
        public IEnumerable<GoalName>? Goals { get; set; }

        /// <summary>Seconds between its ticks, each of which gets all the time since the last.</summary>
        public double Every { get; set; }

        /// <summary>Limits on its searches, in place of the domain's.</summary>
        public Limits Limits { get; set; }
    }

    /// <summary>How much planning a crowd's latest tick did.</summary>
    public struct PlanningLoad
    {
        /// <summary>The nodes that were expanded.</summary>
        public long Expansions { get; internal set; }

        /// <summary>How many agents are still waiting to plan.</summary>
        public int Waiting { get; internal set; }

        /// <summary>How many goals were searched.</summary>
        public int Searches { get; internal set; }

        /// <summary>How many goals were answered from the cache.</summary>
        public int CacheHits { get; internal set; }

        /// <summary>The real time that it took. No agent's behaviour depends on it.</summary>
        public double Seconds { get; internal set; }
    }
}
