#nullable enable

using System;
using System.Collections.Generic;
using System.Linq;

namespace Goap
{
    using Goap.Internal;

    /// <summary>All the facts, actions and goals of one kind of agent, loaded from an export.</summary>
    /// <remarks>It never changes, and any number of threads may use it at once.</remarks>
    public sealed class Domain
    {
        /// <summary>The version of the search. The studio repeats a search node for node if it has the same.</summary>
        public const int Algorithm = 3;

        private readonly Dictionary<string, FactSpec> factsByName;
        private readonly Dictionary<string, ActionSpec> actionsByName;
        private readonly Dictionary<string, GoalSpec> goalsByName;

        private Domain(ExportFile file)
        {
            JsonNode root = JsonParser.Parse(file.Compiled), settings = root["settings"];
            var reader = new ExportReader(this, root);
            (Name, Checksum, Document) = (root["name"].String, file.Checksum, file.Document);

            Facts = new(root["facts"].Map((json, index) => new FactSpec(json, index, reader)));
            Beliefs = root["belief_order"].List(fact => Facts[fact.Int]);
            Callables = new(root["callables"].Map((json, index) => new CallableSpec(json, index, reader)));
            Kinds = new(root["kinds"].Map((json, index) => new KindSpec(json, index)));
            Actions = new(root["actions"].Map((json, index) => new ActionSpec(json, index, reader)));
            Goals = new(root["goals"].Map((json, index) => new GoalSpec(json, index, reader)));
            Parameters = new(root["parameters"].Map((json, index) => new TargetParameter(json, index, reader)));
            Modes = new(root["modes"].Map((json, index) => new ModeSpec(json, index, reader)));
            Transitions = root["transitions"].List(json => new ModeTransition(json, reader));
            Remember = root["remember"].List(json => new MemoryRule(json, this));

            InitialMode = settings["mode"].IsNull ? null : Modes[settings["mode"].Int];
            Selection = (SelectionRule)Array.IndexOf(
                new[] { "utility", "priority", "weighted" }, settings["selection"].String);
            Limits = new Limits(
                settings["limits"]["max_expansions"].OptionalInt, settings["limits"]["max_depth"].OptionalInt);
            MinCostUnits = settings["min_cost"].Long;
            Replan = new ReplanSettings(settings["replan"]);
            Travel = new TravelSettings(settings["travel"]);
            Position = Goap.Position.Read(settings["position"]) ?? default;
            Claims = settings["claims"].Keys.ToDictionary(target => target, target => settings["claims"][target].Int);
            Fingerprint = settings["fingerprint"].String;
            HasTargets = settings["has_targets"].Bool;

            factsByName = Facts.ToDictionary(fact => fact.Name);
            actionsByName = Actions.ToDictionary(action => action.Name);
            goalsByName = Goals.ToDictionary(goal => goal.Name);
            Analysis = new DomainAnalysis(root, reader);
            Planners = new PlannerTable(root, reader);
        }

        /// <summary>Its name.</summary>
        public string Name { get; }

        /// <summary>The checksum of its export. Equal domains have the same.</summary>
        public string Checksum { get; }

        /// <summary>The domain as one line of JSON, for the studio to show.</summary>
        internal string Document { get; }

        /// <summary>Its facts, in order of declaration.</summary>
        public ReadOnlyList<FactSpec> Facts { get; }

        /// <summary>The facts that are beliefs. Each comes after the beliefs that it reads.</summary>
        internal ReadOnlyList<FactSpec> Beliefs { get; }

        /// <summary>The functions that the game supplies.</summary>
        public ReadOnlyList<CallableSpec> Callables { get; }

        /// <summary>Its kinds of target.</summary>
        public ReadOnlyList<KindSpec> Kinds { get; }

        /// <summary>Its actions, in order of declaration.</summary>
        public ReadOnlyList<ActionSpec> Actions { get; }

        /// <summary>Its goals, in order of declaration.</summary>
        public ReadOnlyList<GoalSpec> Goals { get; }

        /// <summary>One parameter for each kind of target that each action and goal takes.</summary>
        internal ReadOnlyList<TargetParameter> Parameters { get; }

        /// <summary>Its modes.</summary>
        public ReadOnlyList<ModeSpec> Modes { get; }

        /// <summary>The mode in which an agent starts, or null if there are no modes.</summary>
        public ModeSpec? InitialMode { get; }

        /// <summary>Transitions that are tested in every mode, before the mode's own.</summary>
        internal ReadOnlyList<ModeTransition> Transitions { get; }

        /// <summary>The rule for each kind of stimulus that agents remember.</summary>
        internal ReadOnlyList<MemoryRule> Remember { get; }

        /// <summary>The rule by which an agent chooses among its goals.</summary>
        public SelectionRule Selection { get; }

        /// <summary>Its own limits on a search.</summary>
        public Limits Limits { get; }

        /// <summary>When an agent reconsiders its plan.</summary>
        internal ReplanSettings Replan { get; }

        /// <summary>How an agent travels.</summary>
        internal TravelSettings Travel { get; }

        /// <summary>The agent's position, for planning without a game.</summary>
        internal Position Position { get; }

        /// <summary>How many other agents have reserved each target, for planning without a game.</summary>
        internal IReadOnlyDictionary<string, int> Claims { get; }

        /// <summary>Whether a search needs candidates.</summary>
        internal bool HasTargets { get; }

        /// <summary>The least that a step costs, in millionths.</summary>
        internal long MinCostUnits { get; }

        /// <summary>
        /// A checksum of the facts' types and the modes' names, by which a saved game detects an edit.
        /// </summary>
        internal string Fingerprint { get; }

        internal DomainAnalysis Analysis { get; }
        internal PlannerTable Planners { get; }

        /// <summary>Loads the text of a file that <c>goap export</c> wrote.</summary>
        /// <exception cref="ExportException">It is not an export, is damaged, or needs a newer runtime.</exception>
        public static Domain Load(string export)
        {
            var file = new ExportFile(export);
            try
            {
                return new Domain(file);
            }
            catch (Exception error) when (error is not OutOfMemoryException)
            {
                throw ExportFile.Damaged(error);
            }
        }

        /// <summary>Returns the fact with this name, or null.</summary>
        public FactSpec? FindFact(string name) => factsByName.TryGetValue(name, out FactSpec? fact) ? fact : null;

        /// <inheritdoc cref="FindFact(string)"/>
        public FactSpec? FindFact<T>(Fact<T> fact) =>
            fact.Index >= 0 && fact.Index < Facts.Count && Facts[fact.Index].Name == fact.Name
                ? Facts[fact.Index]
                : FindFact(fact.Name);

        /// <summary>Returns the action with this name, or null.</summary>
        public ActionSpec? FindAction(ActionName name) =>
            actionsByName.TryGetValue(name.Name, out ActionSpec? action) ? action : null;

        /// <summary>Returns the goal with this name, or null.</summary>
        public GoalSpec? FindGoal(GoalName name) =>
            goalsByName.TryGetValue(name.Name, out GoalSpec? goal) ? goal : null;

        /// <summary>Returns the mode with this name, or null.</summary>
        public ModeSpec? FindMode(ModeName name)
        {
            foreach (ModeSpec mode in Modes)
                if (mode.Name == name.Name) return mode;
            return null;
        }

        /// <summary>Returns the kind of target with this name, or null.</summary>
        public KindSpec? FindKind(KindName name)
        {
            foreach (KindSpec kind in Kinds)
                if (kind.Name == name.Name) return kind;
            return null;
        }

        /// <summary>Returns the fact with this name, or throws a <see cref="GoapException"/>.</summary>
        public FactSpec Fact(string name) => FindFact(name) ?? throw Unknown("fact", name);

        /// <inheritdoc cref="Fact(string)"/>
        public FactSpec Fact<T>(Fact<T> fact) => FindFact(fact) ?? throw Unknown("fact", fact.Name);

        /// <summary>Returns the action with this name, or throws a <see cref="GoapException"/>.</summary>
        public ActionSpec Action(ActionName name) => FindAction(name) ?? throw Unknown("action", name.Name);

        /// <summary>Returns the goal with this name, or throws a <see cref="GoapException"/>.</summary>
        public GoalSpec Goal(GoalName name) => FindGoal(name) ?? throw Unknown("goal", name.Name);

        /// <summary>Returns the mode with this name, or throws a <see cref="GoapException"/>.</summary>
        public ModeSpec Mode(ModeName name) => FindMode(name) ?? throw Unknown("mode", name.Name);

        /// <summary>Returns the kind of target with this name, or throws a <see cref="GoapException"/>.</summary>
        public KindSpec Kind(KindName name) => FindKind(name) ?? throw Unknown("kind", name.Name);

        private GoapException Unknown(string what, string name) =>
            new($"unknown {what} '{name}' in the domain '{Name}'");
    }
}
