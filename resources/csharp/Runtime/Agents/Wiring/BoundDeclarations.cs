#nullable enable

using System;
using System.Collections.Generic;
using System.Linq;

namespace Goap.Internal
{
    /// <summary>What makes an agent check a running step again.</summary>
    internal sealed class Watch
    {
        public Watch(IEnumerable<DomainExpression> conditions)
        {
            (Facts, IsVolatile) = (conditions.Inputs(), conditions.AreVolatile());
            ReadsOnlyOwnTarget = conditions.Leaves().All(leaf => !leaf.IsVolatile || Reading.IsOwnAttribute(leaf));
        }

        /// <summary>The facts that the conditions read.</summary>
        public int[] Facts { get; }

        /// <summary>Whether they can change while no fact does.</summary>
        public bool IsVolatile { get; }

        /// <summary>Whether they read no more than facts, and the attributes of their own target.</summary>
        public bool ReadsOnlyOwnTarget { get; }
    }

    /// <summary>An action with the game's code for it.</summary>
    internal sealed class BoundAction
    {
        public BoundAction(ActionSpec spec, CompiledBrain brain)
        {
            (Spec, Code, Hooks) = (spec, brain.Wiring.CodeOf(spec), brain.Wiring.HooksOf(spec));
            MayUndo = Array.FindAll(brain.Goals, goal => goal.IsAtRiskFrom(spec));
            IEnumerable<DomainExpression> ending =
                spec.AbortWhen.Parts.Concat(MayUndo.SelectMany(g => g.Spec.Expressions));
            Travel = new Watch(ending.Concat(spec.Requires.Parts));
            Work = spec.Recheck ? Travel : new Watch(ending);
            EffectsReadTargets =
                spec.Effects.Select(e => e.Value).Concat(spec.Changes.Select(c => c.Value)).AreVolatile();
            ChecksReadTargets = spec.Requires.Parts.Concat(spec.AbortWhen.Parts).Concat(spec.Then.Select(e => e.Value))
                .AreVolatile();

            Effects = brain.WrittenEffects(spec.Effects, Code?.WritesBindings ?? true, isSimulated: Code == null);
            Then = brain.WrittenEffects(spec.Then);
            SensedEffects = spec.Effects.Except(Effects).Where(effect => !effect.Value.Term.CallsGame).ToArray();
            string[] changed = brain.WithBeliefInputs(spec.Effects.Select(effect => effect.Fact.Index))
                .Select(fact => brain.Domain.Facts[fact].Name).ToArray();
            Sensors = Enumerable.Range(0, brain.Sensors.Length)
                .Where(at => brain.Sensors[at].Facts.Intersect(changed).Any()).ToArray();
            LocationFacts = Effects.Select(effect => effect.Fact)
                .Where(fact => fact.IsLocation && brain.Bindings[fact.Index] == null).ToArray();
        }

        public ActionSpec Spec { get; }

        /// <summary>Null if it only takes its duration.</summary>
        public ActionCode? Code { get; }

        public Action<Agent>[] Hooks { get; }

        /// <summary>The goals with <c>hold</c> that it could undo.</summary>
        public BoundGoal[] MayUndo { get; }

        /// <summary>What can end it on the way to its target, and during the work.</summary>
        public Watch Travel { get; }
        public Watch Work { get; }

        public bool EffectsReadTargets { get; }

        /// <summary>Whether its conditions or its <c>then</c> may need a target's present values.</summary>
        public bool ChecksReadTargets { get; }

        /// <summary>The effects that the runtime stores.</summary>
        public FactEffect[] Effects { get; }
        public FactEffect[] Then { get; }

        /// <summary>
        /// The effects that the game must cause. Those with a callable are left out, so as not to call it.
        /// </summary>
        public FactEffect[] SensedEffects { get; }

        /// <summary>The indices of the sensors that run again when it succeeds.</summary>
        public int[] Sensors { get; }

        /// <summary>The facts it sets that say where the agent is. They are wrong while it runs.</summary>
        public FactSpec[] LocationFacts { get; }
    }

    /// <summary>A goal with the game's code for it.</summary>
    internal sealed class BoundGoal
    {
        private readonly int[] wantedFacts;

        public BoundGoal(GoalSpec spec, CompiledBrain brain)
        {
            (Spec, Hooks, Then) = (spec, brain.Wiring.HooksOf(spec), brain.WrittenEffects(spec.Then));
            (Wants, KeepWhile) = (new Watch(spec.Wants.Parts), new Watch(spec.KeepWhile.Parts));
            IsVolatile = Wants.IsVolatile || KeepWhile.IsVolatile;
            DomainExpression[] opening = spec.When.Parts.Concat(spec.Wants.Parts).ToArray();
            (Inputs, MustPoll) = (opening.Inputs(), spec.TakesTarget || opening.AreVolatile());
            WhenForAnyTarget = new Conditions(Array.FindAll(spec.When.Parts, Reading.ReadsOnlyFacts), "");
            Term[] others = opening.Leaves().Where(leaf => !leaf.IsVariable).ToArray();
            DecidingAttributes = others.All(Reading.IsOwnAttribute)
                ? Array.ConvertAll(others, leaf => leaf.Column!.Attribute)
                : null;
            Parameters = brain.Domain.Parameters.Where(each => each.Declaration == spec).ToArray();
            Term priority = spec.Priority.Term;
            MaxPriority = priority.Constant.IsNumber ? priority.Constant.AsFloat : double.PositiveInfinity;
            wantedFacts = brain.WithBeliefInputs(Wants.Facts).ToArray();
        }

        public GoalSpec Spec { get; }
        public Action<Agent>[] Hooks { get; }
        public FactEffect[] Then { get; }
        public TargetParameter[] Parameters { get; }
        public Watch Wants { get; }
        public Watch KeepWhile { get; }

        /// <summary>Whether a plan for it can end while no fact changes.</summary>
        public bool IsVolatile { get; }

        /// <summary>The facts whose change can make it relevant and unmet.</summary>
        public int[] Inputs { get; }

        /// <summary>Whether it can become relevant and unmet while no fact changes.</summary>
        public bool MustPoll { get; }

        /// <summary>The part of <c>when</c> that reads only facts. It is tested before any target is read.</summary>
        public Conditions WhenForAnyTarget { get; }

        /// <summary>
        /// The target's attributes in <c>when</c> and <c>wants</c>; null if they read more than these and facts.
        /// </summary>
        public string[]? DecidingAttributes { get; }

        /// <summary>Its priority if that is a constant, or else infinity.</summary>
        public double MaxPriority { get; }

        /// <summary>Returns true if it is relevant and unmet, for an agent that is not pursuing it.</summary>
        public bool IsOpen(State state, Context context, Target? target) =>
            Spec.When.Hold(state, context, target) && !Spec.Wants.Hold(state, context, target);

        /// <summary>Returns true if it has <c>hold</c>, and an action's effects or travel may undo it.</summary>
        public bool IsAtRiskFrom(ActionSpec action) => Spec.Hold
            && (action.Effects.Any(effect => wantedFacts.Contains(effect.Fact.Index))
                || (Wants.IsVolatile && (action.Go || action.Changes.Length > 0)));
    }
}
