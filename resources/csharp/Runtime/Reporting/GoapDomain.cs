#nullable enable

using System;
using System.Collections.Generic;
using System.Linq;

namespace GoapStudio
{
    using Goap;
    using Goap.Internal;

    /// <summary>
    /// The facts, actions and goals of one kind of agent. Conditions, effects and costs are expressions, as
    /// in a domain file. A mistake in a call throws, and it cannot be changed once an agent has it.
    /// </summary>
    public sealed class GoapDomain : ILinkedDomain
    {
        private readonly Dictionary<string, ReportedFact> factsByName = new();
        private readonly Dictionary<string, bool> takesTarget = new();
        private readonly HashSet<string> goalNames = new();
        private readonly JsonWriter actions = new(), goals = new();
        private bool isFrozen;

        /// <param name="name">The domain's name.</param>
        /// <param name="rule">How the game chooses a goal, in a few words, such as "highest weight / cost".</param>
        public GoapDomain(string name, string? rule = null)
        {
            Name = Checked("domain", name, _ => false);
            Rule = string.IsNullOrEmpty(rule) ? "the game's own rule" : rule!;
        }

        /// <summary>The domain's name.</summary>
        public string Name { get; }

        internal string Rule { get; }
        internal List<ReportedFact> Facts { get; } = new();
        internal List<string> Procedural { get; } = new();

        /// <summary>Builds conditions from pairs of a fact and its value.</summary>
        public static string[] Are<T>(IEnumerable<KeyValuePair<string, T>> pairs) => Join(pairs, "==");

        /// <summary>Builds effects from pairs of a fact and its new value.</summary>
        public static string[] Become<T>(IEnumerable<KeyValuePair<string, T>> pairs) => Join(pairs, "=");

        /// <summary>Declares a bool, an integer, a float, an enum, or a string that may be null.</summary>
        public GoapDomain Fact(string name, object? initial)
        {
            var fact = new ReportedFact(Checked("fact", name, factsByName.ContainsKey), Facts.Count, initial);
            factsByName.Add(name, fact);
            Facts.Add(fact);
            return this;
        }

        /// <summary>Declares an action.</summary>
        /// <param name="name">The action's name.</param>
        /// <param name="cost">A number, or an expression such as "1 + Distance / 10".</param>
        /// <param name="requires">Its preconditions.</param>
        /// <param name="effects">Its effects.</param>
        /// <param name="target">The kind of thing that each of its steps applies to, such as "Tree".</param>
        /// <param name="procedural">
        /// True if code decides more than is declared. The studio then does not judge it.
        /// </param>
        public GoapDomain Action(
            string name, object cost, IEnumerable<string>? requires, IEnumerable<string>? effects,
            string? target = null, bool procedural = false)
        {
            var json = new JsonWriter().Key(Checked("action", name, takesTarget.ContainsKey)).BeginObject();
            json.Key("cost").Value(cost as string ?? ReportedValue.Literal(cost));
            json.Key("requires").Value(ToArray(requires)).Key("effects").Value(ToArray(effects));
            if (target != null) json.Key("target").Value(target);
            actions.Value(json.EndObject());
            takesTarget.Add(name, target != null);
            if (procedural) Procedural.Add(name);
            return this;
        }

        /// <summary>Declares a goal, with the conditions that meet it.</summary>
        public GoapDomain Goal(string name, IEnumerable<string>? wants, double priority = 0)
        {
            var json = new JsonWriter().Key(Checked("goal", name, goalNames.Contains)).BeginObject();
            json.Key("wants").Value(ToArray(wants)).Key("priority").Value(ReportedValue.Literal(priority));
            goals.Value(json.EndObject());
            goalNames.Add(name);
            return this;
        }

        bool ILinkedDomain.HasAction(string name) => TakesTarget(name) != null;

        bool ILinkedDomain.HasGoal(string name) => HasGoal(name);

        void ILinkedDomain.WriteDocument(JsonWriter json)
        {
            json.BeginObject().Key("goap").Value(1).Key("name").Value(Name);
            json.Key("selection").Value("priority").Key("min_cost").Value(0).Key("facts").BeginObject();
            foreach (ReportedFact fact in Facts) fact.WriteDeclaration(json);
            json.EndObject().Key("actions").BeginObject().Value(actions).EndObject();
            json.Key("goals").BeginObject().Value(goals).EndObject().EndObject();
        }

        internal void Freeze() => isFrozen = true;

        internal bool HasGoal(string? name) => name != null && goalNames.Contains(name);

        internal ReportedFact? FindFact(string? name) =>
            name != null && factsByName.TryGetValue(name, out var fact) ? fact : null;

        /// <summary>Returns whether an action takes a target, or null if there is no such action.</summary>
        internal bool? TakesTarget(string? action) =>
            action != null && takesTarget.TryGetValue(action, out bool takes) ? takes : null;

        private static string[] ToArray(IEnumerable<string>? texts) => texts?.ToArray() ?? Array.Empty<string>();

        private static string[] Join<T>(IEnumerable<KeyValuePair<string, T>> pairs, string sign) =>
            pairs.Select(pair => $"`{pair.Key.Replace("`", "``")}` {sign} {ReportedValue.Literal(pair.Value)}")
                .ToArray();

        private string Checked(string what, string name, Func<string, bool> isTaken)
        {
            if (isFrozen) throw new InvalidOperationException($"an agent has the domain '{Name}' already");
            if (string.IsNullOrWhiteSpace(name)) throw new ArgumentException($"every {what} needs a name");
            return isTaken(name) ? throw new ArgumentException($"the {what} '{name}' is declared twice") : name;
        }
    }
}
