#nullable enable

using System;
using System.Collections.Generic;
using System.Linq;

namespace Goap.Internal
{
    /// <summary>
    /// A domain joined to a game's code, with all that agents can work out in advance. It never changes.
    /// </summary>
    internal sealed class CompiledBrain
    {
        private readonly bool[] isSensed;
        private readonly int[] searchInputs, nonNumbers;
        private readonly DomainExpression[] goalTests;

        public CompiledBrain(Wiring wiring, Domain domain)
        {
            (Wiring, Domain) = (wiring, domain);
            Bindings = domain.Facts.Select(fact => wiring.Bindings.Find(each => each.Fact == fact.Name)).ToArray();
            BoundFacts = wiring.Bindings.Select(binding => domain.Fact(binding.Fact)).ToArray();
            (Sensors, MemoryRules) = (wiring.Sensors.ToArray(), wiring.MemoryRules(domain));
            HasSensing = BoundFacts.Length + Sensors.Length + MemoryRules.Length > 0;
            var sensed = new HashSet<string>(wiring.SensedFacts(domain));
            isSensed =
                domain.Facts.Select(f => sensed.Contains(f.Name) || Bindings[f.Index] is { Write: null }).ToArray();
            Callables =
                domain.Callables.Select(c => wiring.Callables.TryGetValue(c.Name, out var f) ? f : null).ToArray();
            Goals = domain.Goals.Select(goal => new BoundGoal(goal, this)).ToArray();
            Actions = domain.Actions.Select(action => new BoundAction(action, this)).ToArray();
            OnEnter = domain.Modes.Select(mode => WrittenEffects(mode.OnEnter)).ToArray();

            DomainExpression[] conditions = domain.Goals.SelectMany(g => g.When.Parts.Concat(g.Wants.Parts)).ToArray();
            GoalInputs = domain.Replan.OnNewGoal ? conditions.Inputs() : Array.Empty<int>();
            goalTests = conditions.Where(Reading.ReadsOnlyFacts).ToArray();
            AlwaysPolls = Goals.Any(goal => goal.Spec.TakesTarget || goal.Spec.Expressions.AreVolatile());
            IEnumerable<DomainExpression> ofActions = domain.Actions.SelectMany(action => action.Expressions);
            searchInputs = ofActions.Concat(domain.Goals.SelectMany(goal => goal.Wants.Parts)).Inputs();
            nonNumbers = domain.Facts.Where(fact => !fact.Type.IsNumeric).Select(fact => fact.Index).ToArray();

            Term[] leaves = ofActions.Concat(domain.Goals.SelectMany(goal => goal.Expressions)).Leaves().ToArray();
            HasCallables = leaves.Any(leaf => leaf.Kind == TermKind.Call);
            foreach (Column column in leaves.Select(leaf => leaf.Column).OfType<Column>())
                AttributeTypes[column.Attribute] = column.Type;
            TargetNamers = leaves.Where(leaf => leaf.Kind != TermKind.Call).SelectMany(leaf => leaf.Args)
                .Where(end => end.Kind is TermKind.Fact or TermKind.Constant).Distinct().ToArray();
            ChangesTargets = domain.Actions.Any(action => action.Changes.Length > 0);
            MovesOrChangesTargets = ChangesTargets || domain.Actions.Any(action => action.Go);
            NeedsUniqueNames = MovesOrChangesTargets || TargetNamers.Length > 0
                || domain.Kinds.Count(kind => kind.Reserve != null) > 1
                || domain.Parameters.Any(each => each.Declaration.Kinds.Count > 1)
                || domain.Facts.Any(fact => fact.Type.Kind == FactKind.Target);
            HasCostlyTargets = MovesOrChangesTargets || wiring.Providers.Any(each => domain.FindKind(each.Kind) != null)
                || domain.Kinds.Sum(kind => kind.Listed.Count) > Timers.FewTargets;
        }

        public Wiring Wiring { get; }
        public Domain Domain { get; }

        /// <summary>By the index of the fact, action, goal, callable or mode.</summary>
        public Binding?[] Bindings { get; }
        public BoundAction[] Actions { get; }
        public BoundGoal[] Goals { get; }
        public CallableFunction?[] Callables { get; }
        public FactEffect[][] OnEnter { get; }

        public FactSpec[] BoundFacts { get; }
        public Sensor[] Sensors { get; }
        public MemoryRule[] MemoryRules { get; }

        /// <summary>Whether any fact comes from a binding, a sensor or the memory.</summary>
        public bool HasSensing { get; }

        /// <summary>The facts whose change can make another goal take over.</summary>
        public int[] GoalInputs { get; }

        /// <summary>Whether a goal selection can give another result while no fact changes.</summary>
        public bool AlwaysPolls { get; }

        public bool HasCallables { get; }

        /// <summary>The type in which each attribute is read.</summary>
        public Dictionary<string, FactType> AttributeTypes { get; } = new();

        /// <summary>The facts and constants through which <c>F.x</c> and <c>distance</c> read targets.</summary>
        public Term[] TargetNamers { get; }

        public bool ChangesTargets { get; }
        public bool MovesOrChangesTargets { get; }

        /// <summary>Whether the domain could confuse targets of two kinds that have one name.</summary>
        public bool NeedsUniqueNames { get; }

        /// <summary>Whether targets may make a search slow, so that the default budget must count them.</summary>
        public bool HasCostlyTargets { get; }

        /// <summary>Returns a hash of the facts that a search can read.</summary>
        public ulong HashSearchInputs(State state) => Hash(state, searchInputs);

        /// <summary>Returns a hash of the facts that are not numbers, and of which goal conditions hold.</summary>
        public ulong HashOutline(State state)
        {
            ulong hash = Hash(state, nonNumbers);
            foreach (DomainExpression test in goalTests)
                hash = Buffers.Mix(hash, test.Evaluate(state, Context.Empty).IsTrue ? 1UL : 0);
            return hash;
        }

        /// <summary>Returns the effects that the runtime stores itself. The game must cause the others.</summary>
        public FactEffect[] WrittenEffects(
            FactEffect[] effects, bool writesBindings = true, bool isSimulated = false) =>
            Array.FindAll(effects, effect => effect.Fact.Belief != null
                ? isSimulated || Wiring.HasNoGame
                : !isSensed[effect.Fact.Index] && (writesBindings || Bindings[effect.Fact.Index] == null));

        /// <summary>Returns some facts, and all the facts from which the beliefs among them are derived.</summary>
        public IEnumerable<int> WithBeliefInputs(IEnumerable<int> facts) =>
            facts.SelectMany(at => WithBeliefInputs(Domain.Facts[at].Belief?.Reads ?? Array.Empty<int>()).Append(at))
                .Distinct();

        private static ulong Hash(State state, int[] facts)
        {
            ulong hash = 0;
            foreach (int fact in facts) hash = state[fact].Hash(hash);
            return hash;
        }
    }

    /// <summary>Helpers that find what expressions read.</summary>
    internal static class Reading
    {
        public static int[] Inputs(this IEnumerable<DomainExpression> all) =>
            all.SelectMany(each => each.Reads).Distinct().ToArray();

        public static IEnumerable<Term> Leaves(this IEnumerable<DomainExpression> all) =>
            all.SelectMany(each => each.Term.Leaves);

        /// <summary>Returns true if they can change while no fact does.</summary>
        public static bool AreVolatile(this IEnumerable<DomainExpression> all) => all.Any(each => each.Term.IsVolatile);

        public static bool IsOwnAttribute(Term leaf) => leaf.Column is { IsDistance: false } && leaf.Args.Length == 0;

        public static bool ReadsOnlyFacts(DomainExpression expression) =>
            expression.Term.Leaves.All(leaf => leaf.IsVariable);
    }
}
