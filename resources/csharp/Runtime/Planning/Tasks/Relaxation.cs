#nullable enable

using System;
using System.Linq;

namespace Goap.Internal
{
    /// <summary>
    /// A simplified task in which nothing becomes false. Its conditions are atoms, and its actions rules.
    /// </summary>
    /// <remarks>Atom 0 is always true. The first rules are the operators, and the rest cost nothing.</remarks>
    internal sealed class Relaxation
    {
        public readonly int AtomCount, RuleCount, Goal;

        /// <summary>By rule, the atoms that it needs, and those that it adds.</summary>
        public readonly int[][] Needs, Adds;

        /// <summary>By rule, where the atoms begin in <see cref="Adds"/> that it adds by increments.</summary>
        public readonly int[] FirstClimb;

        public readonly long[] Costs;

        /// <summary>By atom, the rules that need it, and those that add it.</summary>
        public readonly int[][] Waiting, Achievers;

        public readonly StepCounter[] Counters;

        private readonly (int Atom, RangeTest Range, Evaluator<PackedFrame>? Term)[] tests;

        public Relaxation(JsonNode json, TaskReader reader)
        {
            JsonNode rules = json["rules"];
            (AtomCount, RuleCount, Goal) = (json["atom_count"].Int, rules.Items.Length, json["goal"].Int);
            Needs = rules.Map(rule => rule["needs"].Ints);
            Adds = rules.Map(rule => rule["adds"].Ints.Concat(rule["climbs"].Ints).ToArray());
            (FirstClimb, Costs) = (rules.Map(rule => rule["adds"].Items.Length), rules.Map(rule => rule["cost"].Long));
            (Waiting, Achievers) = (ByAtom(Needs), ByAtom(Adds));
            (AddCount, TermCount) = (Adds.Sum(adds => adds.Length), json["terms"].Items.Length);
            Counters = json["counters"].Map(counter => new StepCounter(counter, reader));
            tests = json["ranges"].Map(pair => (pair[0].Int, new RangeTest(pair[1]), (Evaluator<PackedFrame>?)null))
                .Concat(json["terms"].Map(pair => (pair[0].Int, default(RangeTest), reader.OptionalTerm(pair[1]))))
                .OrderBy(test => test.Item1).ToArray();
        }

        /// <summary>The length of all the lists in <see cref="Adds"/> together.</summary>
        public int AddCount { get; }

        /// <summary>How many atoms need an expression to be evaluated.</summary>
        public int TermCount { get; }

        /// <summary>Lists the atoms that are true in a state, in order, and returns how many there are.</summary>
        public int FindTrueAtoms(ulong[] state, SearchData data, int[] atoms)
        {
            int count = 1;
            atoms[0] = 0;
            var all = tests;
            for (int at = 0; at < all.Length; at++)
            {
                ref var test = ref all[at];
                atoms[count] = test.Atom;
                bool holds = test.Term?.Evaluate(new PackedFrame(state, data)).IsTrue ?? test.Range.Holds(state);
                count += holds ? 1 : 0;
            }
            return count;
        }

        private int[][] ByAtom(int[][] byRule) =>
            Buffers.Group(AtomCount, byRule.SelectMany((atoms, rule) => atoms.Distinct().Select(atom => (atom, rule))));
    }

    /// <summary>The increments that move a variable toward one threshold.</summary>
    /// <remarks>Positions are codes. If the variable must fall, they are counted from the top.</remarks>
    internal sealed class StepCounter
    {
        private readonly Field field;
        private readonly Evaluator<PackedFrame>? computedThreshold;
        private readonly bool isRising, isStrict;
        private readonly ulong threshold, headStart, longestStep, leastCost, bestStep, bestStepCost;

        public StepCounter(JsonNode json, TaskReader reader)
        {
            Atom = json["atom"].Int;
            field = reader.Field(json["variable"]);
            isRising = json["rising"].Bool;
            isStrict = json["strict"].Bool;
            threshold = json["threshold"].Unsigned;
            computedThreshold = reader.OptionalTerm(json["computed"]);
            headStart = json["head_start"].Unsigned;
            (longestStep, leastCost) = (json["longest_step"].Unsigned, json["least_cost"].Unsigned);
            (bestStep, bestStepCost) = (json["best_step"].Unsigned, json["best_step_cost"].Unsigned);
        }

        public int Atom { get; }

        /// <summary>Returns the least that increments can cost to carry the variable to its threshold.</summary>
        public long Climb(ulong[] state, SearchData data)
        {
            ulong position = Math.Max(PositionOf(field.Code(state)), headStart), end = threshold;
            if (computedThreshold != null
                && field.CodeOf(computedThreshold.Evaluate(new PackedFrame(state, data))) is ulong code)
                end = PositionOf(code) + (isStrict && PositionOf(code) < field.Top ? 1UL : 0);
            if (end <= position) return 0;
            ulong gap = end - position;
            return Math.Max(
                CappedProduct((gap - 1) / longestStep + 1, leastCost), CappedProduct(gap / bestStep, bestStepCost));
        }

        private static long CappedProduct(ulong count, ulong cost)
        {
            bool isSmall = count < 1 << 20 && cost < 1UL << 40;
            return isSmall || cost == 0 || count <= Run.MaxTotal / cost ? (long)(count * cost) : Run.MaxTotal;
        }

        private ulong PositionOf(ulong code) => isRising ? code : field.Top - code;
    }
}
