#nullable enable

namespace Goap
{
    using Goap.Internal;

    /// <summary>A named set of actions and goals, such as combat, that an agent can be limited to.</summary>
    public sealed class ModeSpec
    {
        private readonly bool[] excludedGoals;

        internal ModeSpec(JsonNode json, int index, ExportReader reader)
        {
            (Name, Index, MinTime) = (json["name"].ToName(), index, json["min_time"].Double);
            Transitions = json["transitions"].List(transition => new ModeTransition(transition, reader));
            OnEnter = reader.Effects(json["on_enter"]);
            ExcludedActions = new ActionSet(reader.Domain, json["excluded_actions"].Ints);
            excludedGoals = new bool[reader.Domain.Goals.Count];
            foreach (int goal in json["excluded_goals"].Ints) excludedGoals[goal] = true;
            Excuse = $"not a goal of the mode {Name}";
        }

        /// <summary>Its name.</summary>
        public string Name { get; }

        /// <summary>Its position in <see cref="Domain.Modes"/>.</summary>
        public int Index { get; }

        /// <summary>Its own transitions, which are tested after the domain's.</summary>
        internal ReadOnlyList<ModeTransition> Transitions { get; }

        /// <summary>The least seconds that an agent stays in it.</summary>
        public double MinTime { get; }

        /// <summary>Effects that are applied when an agent enters it.</summary>
        internal FactEffect[] OnEnter { get; }

        internal ActionSet ExcludedActions { get; }

        /// <summary>Why a goal that it does not allow is irrelevant.</summary>
        internal string Excuse { get; }

        /// <summary>Returns true if the action is available in this mode.</summary>
        public bool Allows(ActionSpec action) => !ExcludedActions.Contains(action);

        /// <summary>Returns true if the goal is available in this mode.</summary>
        public bool Allows(GoalSpec goal) => !excludedGoals[goal.Index];

        /// <inheritdoc/>
        public override string ToString() => Name;
    }

    /// <summary>A rule that switches an agent to another mode.</summary>
    internal sealed class ModeTransition
    {
        private readonly Domain domain;
        private readonly int to;

        internal ModeTransition(JsonNode json, ExportReader reader) =>
            (domain, to, When) = (reader.Domain, json["to"].Int, reader.Conditions(json["when"]));

        /// <summary>The mode to switch to.</summary>
        public ModeSpec To => domain.Modes[to];

        /// <summary>The conditions that cause the switch.</summary>
        public Conditions When { get; }
    }
}
