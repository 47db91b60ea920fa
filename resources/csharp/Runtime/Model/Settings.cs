#nullable enable

namespace Goap
{
    using Goap.Internal;

    /// <summary>The rule by which an agent chooses among its goals.</summary>
    public enum SelectionRule
    {
        /// <summary>The highest priority + bias - cost wins.</summary>
        Utility,
        /// <summary>The highest priority + bias wins.</summary>
        Priority,
        /// <summary>The lowest cost * weight - bias wins.</summary>
        Weighted,
    }

    /// <summary>Limits on a search. Null means that the domain's limit, or else the default, applies.</summary>
    public readonly struct Limits
    {
        /// <summary>The expansions after which a search gives up, if nothing says otherwise.</summary>
        public const int DefaultMaxExpansions = 10_000;

        /// <summary>Creates limits.</summary>
        /// <exception cref="GoapException">One is negative.</exception>
        public Limits(int? maxExpansions = null, int? maxDepth = null)
        {
            if (maxExpansions < 0 || maxDepth < 0)
                throw new GoapException("max_expansions and max_depth cannot be negative");
            (MaxExpansions, MaxDepth) = (maxExpansions, maxDepth);
        }

        /// <summary>The most nodes that one search expands.</summary>
        public int? MaxExpansions { get; }

        /// <summary>The most steps that a plan has.</summary>
        public int? MaxDepth { get; }

        /// <summary>
        /// Returns these limits, with each null replaced by the value from <paramref name="fallback"/>.
        /// </summary>
        public Limits WithDefaults(Limits fallback) =>
            new(MaxExpansions ?? fallback.MaxExpansions, MaxDepth ?? fallback.MaxDepth);
    }

    /// <summary>Settings for when an agent reconsiders a plan that is still valid. Times are in seconds.</summary>
    internal sealed class ReplanSettings
    {
        internal ReplanSettings(JsonNode json)
        {
            PreemptEvery = json["preempt_every"].OptionalDouble;
            SwitchMargin = json["switch_margin"].Double;
            OnSensorRefresh = json["on_sensor_refresh"].Bool;
            CheckAhead = json["check_ahead"].Bool;
            CheaperEvery = json["cheaper_every"].OptionalDouble;
            TransitionsEvery = json["transitions_every"].Double;
            OnNewGoal = json["on_new_goal"].Bool;
        }

        /// <summary>How often to look for a better goal.</summary>
        public double? PreemptEvery { get; }

        /// <summary>The bias that favours the running goal.</summary>
        public double SwitchMargin { get; }

        /// <summary>Whether to plan again between steps, if a sensor has changed a fact.</summary>
        public bool OnSensorRefresh { get; }

        /// <summary>Whether to check the rest of the plan between steps.</summary>
        public bool CheckAhead { get; }

        /// <summary>How often to look for a cheaper plan for the same goal.</summary>
        public double? CheaperEvery { get; }

        /// <summary>How often to test the transitions between modes.</summary>
        public double TransitionsEvery { get; }

        /// <summary>Whether to select a goal again as soon as another goal becomes relevant.</summary>
        public bool OnNewGoal { get; }
    }

    /// <summary>Settings for how an agent gets to the target of an action with <c>go</c>.</summary>
    internal sealed class TravelSettings
    {
        internal TravelSettings(JsonNode json) =>
            (Cost, Speed, Reach) = (json["cost"].Double, json["speed"].Double, json["reach"].Double);

        /// <summary>The cost of one unit of distance.</summary>
        public double Cost { get; }

        /// <summary>The distance covered in a second, in a run without a game.</summary>
        public double Speed { get; }

        /// <summary>The distance from a target within which the agent has arrived.</summary>
        public double Reach { get; }
    }

    /// <summary>How long one kind of stimulus is remembered, and which facts the best one sets.</summary>
    internal sealed class MemoryRule
    {
        internal MemoryRule(JsonNode json, Domain domain)
        {
            FactSpec? Fact(string key) => json[key].IsNull ? null : domain.Facts[json[key].Int];
            (Stimulus, Seconds, Reach) = (json["stimulus"].ToName(), json["seconds"].Double, json["reach"].Double);
            Known = Fact("known");
            Confidence = Fact("confidence");
            Distance = Fact("distance");
            Source = Fact("source");
        }

        /// <summary>The kind of stimulus.</summary>
        public string Stimulus { get; }

        /// <summary>How long one is remembered.</summary>
        public double Seconds { get; }

        /// <summary>The distance at which a stimulus counts half, when the best one is picked.</summary>
        public double Reach { get; }

        /// <summary>The fact that says whether any is remembered.</summary>
        public FactSpec? Known { get; }

        /// <summary>The fact that receives the best one's confidence.</summary>
        public FactSpec? Confidence { get; }

        /// <summary>The fact that receives the distance to the best one.</summary>
        public FactSpec? Distance { get; }

        /// <summary>The fact that receives the best one's source.</summary>
        public FactSpec? Source { get; }
    }
}
