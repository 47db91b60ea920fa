#nullable enable

using System;
using System.Collections.Generic;
using System.Linq;

namespace Goap
{
    using Goap.Internal;

    /// <summary>What actions and goals have in common.</summary>
    public abstract class Declaration
    {
        private protected Declaration(JsonNode json, int index, ExportReader reader)
        {
            (Name, Index, Group) = (json["name"].ToName(), index, json["group"].String);
            Kinds = json["kinds"].List(kind => reader.Domain.Kinds[kind.Int]);
            Nearest = json["nearest"].OptionalInt;
            Cooldown = json["cooldown"].Double;
            Then = reader.Effects(json["then"]);
        }

        /// <summary>Its name.</summary>
        public string Name { get; }

        /// <summary>Its position among the domain's actions, or among its goals.</summary>
        public int Index { get; }

        /// <summary>The path of its group, such as <c>combat/melee</c>, or an empty string.</summary>
        public string Group { get; }

        /// <summary>The kinds of target that it takes.</summary>
        public ReadOnlyList<KindSpec> Kinds { get; }

        /// <summary>Whether it takes a target, and so has one variant for each candidate.</summary>
        public bool TakesTarget => Kinds.Count > 0;

        /// <summary>The most candidates of each kind.</summary>
        public int? Nearest { get; }

        /// <summary>The seconds for which it is unavailable after it ends.</summary>
        public double Cooldown { get; }

        /// <summary>Effects that are applied after it succeeds. The planner does not see them.</summary>
        internal FactEffect[] Then { get; }

        /// <summary>All its expressions, with the values of its effects.</summary>
        internal abstract IEnumerable<DomainExpression> Expressions { get; }

        /// <summary>Returns the name of a variant, such as <c>Chop(oak)</c>; with no target, its own name.</summary>
        public string VariantName(string? target) => target == null ? Name : $"{Name}({target})";

        /// <inheritdoc/>
        public override string ToString() => Name;
    }

    /// <summary>Something that an agent can do, with its preconditions, effects and cost.</summary>
    public sealed class ActionSpec : Declaration
    {
        internal ActionSpec(JsonNode json, int index, ExportReader reader) : base(json, index, reader)
        {
            Requires = reader.Conditions(json["requires"]);
            Effects = reader.Effects(json["effects"]);
            Changes = json["changes"].Map(change => new AttributeEffect(change, reader));
            Cost = reader.Expression(json["cost"]);
            Duration = json["duration"].Double;
            Interruptible = json["interruptible"].Bool;
            Recheck = json["recheck"].Bool;
            AbortWhen = reader.Conditions(json["abort_when"]);
            Timeout = json["timeout"].OptionalDouble;
            Go = json["go"].Bool;
            Template = json["use"].String;
            Wiring = json["wiring"].Keys.ToDictionary(slot => slot, slot => json["wiring"][slot].String);
        }

        /// <summary>Its preconditions.</summary>
        internal Conditions Requires { get; }

        /// <summary>Its effects on facts. All of them read the state from before the action.</summary>
        internal FactEffect[] Effects { get; }

        /// <summary>Its effects on its target's attributes.</summary>
        internal AttributeEffect[] Changes { get; }

        /// <summary>Its own cost, without travel.</summary>
        internal DomainExpression Cost { get; }

        /// <summary>The seconds that it takes in a run without a game.</summary>
        public double Duration { get; }

        /// <summary>Whether a better plan may cancel it.</summary>
        public bool Interruptible { get; }

        /// <summary>If false, the preconditions are checked only when it starts.</summary>
        public bool Recheck { get; }

        /// <summary>It is cancelled when all of these hold. If there are none, it never is.</summary>
        internal Conditions AbortWhen { get; }

        /// <summary>The seconds after which it fails.</summary>
        public double? Timeout { get; }

        /// <summary>Whether it happens at its target, so that the agent first travels there.</summary>
        public bool Go { get; }

        /// <summary>The name of the template that it was made from, or an empty string.</summary>
        public string Template { get; }

        /// <summary>The fact that fills each slot of that template.</summary>
        public IReadOnlyDictionary<string, string> Wiring { get; }

        internal override IEnumerable<DomainExpression> Expressions =>
            Requires.Parts.Append(Cost).Concat(AbortWhen.Parts)
            .Concat(Effects.Concat(Then).Select(effect => effect.Value))
            .Concat(Changes.SelectMany(change => new[] { change.Subject, change.Value }));
    }

    /// <summary>Conditions that an agent wants to make true, with when they matter and how much.</summary>
    public sealed class GoalSpec : Declaration
    {
        internal GoalSpec(JsonNode json, int index, ExportReader reader) : base(json, index, reader)
        {
            Wants = reader.Conditions(json["wants"]);
            When = reader.Conditions(json["when"]);
            KeepWhile = reader.Conditions(json["keep_while"]);
            HasKeepWhile = json["has_keep_while"].Bool;
            Priority = reader.Expression(json["priority"]);
            Heuristic = reader.OptionalExpression(json["heuristic"]);
            Weight = json["weight"].Double;
            Hold = json["hold"].Bool;
            ExcludedActions = new ActionSet(reader.Domain, json["excluded_actions"].Ints);
        }

        /// <summary>The conditions that a plan must make true.</summary>
        internal Conditions Wants { get; }

        /// <summary>The conditions under which it is relevant.</summary>
        internal Conditions When { get; }

        /// <summary>
        /// The conditions under which it stays relevant while it runs. By default, those of <see cref="When"/>.
        /// </summary>
        internal Conditions KeepWhile { get; }

        /// <summary>Whether it declares conditions under <c>keep_while</c>.</summary>
        internal bool HasKeepWhile { get; }

        /// <summary>How much it matters.</summary>
        internal DomainExpression Priority { get; }

        /// <summary>The domain author's own estimate of the remaining cost.</summary>
        internal DomainExpression? Heuristic { get; }

        /// <summary>What its plan's cost is multiplied by, under weighted selection.</summary>
        public double Weight { get; }

        /// <summary>If true, no plan for a goal of lower priority may undo it while it is relevant and met.</summary>
        public bool Hold { get; }

        /// <summary>The actions outside the group that its <c>within</c> names.</summary>
        internal ActionSet ExcludedActions { get; }

        internal override IEnumerable<DomainExpression> Expressions =>
            Wants.Parts.Concat(When.Parts).Concat(KeepWhile.Parts)
            .Concat(Heuristic == null ? new[] { Priority } : new[] { Priority, Heuristic })
            .Concat(Then.Select(effect => effect.Value));
    }

    /// <summary>A goal, with the name of its target if it takes one.</summary>
    public readonly struct GoalVariant : IEquatable<GoalVariant>
    {
        /// <summary>Creates a variant.</summary>
        public GoalVariant(GoalSpec goal, string? target = null) => (Goal, Target) = (goal, target);

        /// <summary>The goal.</summary>
        public GoalSpec Goal { get; }

        /// <summary>The name of the target, or null.</summary>
        public string? Target { get; }

        /// <inheritdoc/>
        public bool Equals(GoalVariant other) => Goal == other.Goal && Target == other.Target;

        /// <inheritdoc/>
        public override bool Equals(object? other) => other is GoalVariant variant && Equals(variant);

        /// <inheritdoc/>
        public override int GetHashCode() => Goal.Index ^ (Target?.GetHashCode() ?? 0);

        /// <summary>Returns its name, such as <c>Guard(gate)</c>.</summary>
        public override string ToString() => Goal.VariantName(Target);
    }
}
