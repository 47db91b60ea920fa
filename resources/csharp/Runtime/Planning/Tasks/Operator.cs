#nullable enable

using System;
using System.Runtime.CompilerServices;

namespace Goap.Internal
{
    /// <summary>A test that some bits of a packed state lie in a range, which may wrap around.</summary>
    internal readonly struct RangeTest
    {
        private readonly int word;
        private readonly ulong mask, first, width;

        public RangeTest(JsonNode json) =>
            (word, mask, first, width) = (json[0].Int, json[1].Unsigned, json[2].Unsigned, json[3].Unsigned);

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public bool Holds(ulong[] state) => (unchecked(state[word] - first) & mask) <= width;
    }

    /// <summary>A condition on a packed state.</summary>
    internal readonly struct Guard
    {
        private readonly RangeTest[] ranges;
        private readonly Evaluator<PackedFrame>[] terms;

        public Guard(JsonNode json, TaskReader reader) =>
            (ranges, terms) = (json["ranges"].Map(range => new RangeTest(range)), json["terms"].Map(reader.Term));

        public int TermCount => terms.Length;

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public bool Holds(ulong[] state, SearchData data)
        {
            RangeTest[] tests = ranges;
            for (int at = 0; at < tests.Length; at++)
                if (!tests[at].Holds(state)) return false;
            foreach (Evaluator<PackedFrame> term in terms)
                if (!term.Evaluate(new PackedFrame(state, data)).IsTrue) return false;
            return true;
        }
    }

    /// <summary>An action on packed states.</summary>
    internal sealed class Operator
    {
        public readonly int Index;
        public readonly Guard Guard;

        /// <summary>In millionths. For a step with travel, it leaves out the travel.</summary>
        public readonly long LeastCost;

        /// <summary>Null if it always costs <see cref="LeastCost"/>.</summary>
        public readonly Evaluator<PackedFrame>? Cost;

        /// <summary>Null unless it takes a target.</summary>
        public readonly TargetUse? Use;

        private readonly ulong[] erased, constants;
        private readonly Increment[] steps;
        private readonly (Field Field, Evaluator<PackedFrame> Term)[] results;
        private readonly long minCost;

        public Operator(JsonNode json, int index, TaskReader reader)
        {
            (Index, Action, minCost) = (index, reader.Domain.Actions[json["action"].Int], reader.Domain.MinCostUnits);
            Guard = new Guard(json["guard"], reader);
            erased = json["erased"].Map(word => word.Unsigned);
            constants = json["constants"].Map(word => word.Unsigned);
            steps = json["steps"].Map(step => new Increment(step));
            results = json["results"].Map(result => (reader.Field(result[0]), reader.Term(result[1])));
            (LeastCost, Cost) = (json["least_cost"].Long, reader.OptionalTerm(json["cost"]));
            (CostBeforeFloor, CostNumber) = (json["cost_before_floor"].Double, json["cost_number"].Int);
            Use = json["use"].IsNull ? null : new TargetUse(json["use"], reader);
        }

        public ActionSpec Action { get; }

        /// <summary>The least that the cost computes to, before <c>min_cost</c> raises it.</summary>
        public double CostBeforeFloor { get; }

        /// <summary>A number that operators share if their costs are written alike.</summary>
        public int CostNumber { get; }

        public int TermCount => Guard.TermCount + results.Length + (Cost == null ? 0 : 1);

        /// <summary>
        /// Writes the next state, once the guard has held. Returns the cost, or -1 if an effect or the cost fails.
        /// </summary>
        public long Apply(ulong[] state, ulong[] after, SearchData data)
        {
            for (int word = 0; word < erased.Length; word++)
                after[word] = state[word] & ~erased[word] | constants[word];
            for (int at = 0; at < steps.Length; at++)
                if (!steps[at].TryApply(state, after)) return -1;
            var frame = new PackedFrame(state, data);
            long cost = Cost == null ? LeastCost : frame.CostOf(Cost, minCost);
            for (int at = 0; at < results.Length && cost >= 0; at++)
                if (!results[at].Field.TryWrite(results[at].Term.Evaluate(frame), after)) return -1;
            return cost;
        }

        /// <summary>An effect that adds a constant to one field.</summary>
        private readonly struct Increment
        {
            private readonly int word, shift;
            private readonly ulong mask, stride, lowest, top;
            private readonly bool rises, isClamped;

            public Increment(JsonNode json)
            {
                (word, shift, mask) = (json[0].Int / 64, json[0].Int % 64, json[1].Unsigned);
                (stride, rises) = ((ulong)Math.Abs(json[2].Long), json[2].Long > 0);
                (lowest, top, isClamped) = (json[3].Unsigned, json[4].Unsigned, json[5].Bool);
            }

            [MethodImpl(MethodImplOptions.AggressiveInlining)]
            public bool TryApply(ulong[] state, ulong[] after)
            {
                ulong code = state[word] >> shift & mask;
                if (code < lowest) return false;
                if (stride <= (rises ? top - code : code - lowest)) code = rises ? code + stride : code - stride;
                else if (isClamped) code = rises ? top : lowest;
                else return false;
                after[word] |= code << shift;
                return true;
            }
        }
    }

    /// <summary>The rules by which a search filters and ranks the candidates of one action.</summary>
    internal sealed class TargetUse
    {
        public TargetUse(JsonNode json, TaskReader reader)
        {
            (Precheck, Pin) = (new Guard(json["precheck"], reader), reader.OptionalField(json["pin"]));
            Filter = reader.Term(json["filter"]);
            ScanFilter = reader.Term(json["scan_filter"]);
            Selection = reader.Term(json["selection"]);
            FixedCost = reader.Term(json["fixed_cost"]);
            Origin = reader.Term(json["origin"]);
            Rate = json["rate"].Double;
            (IsSite, IsWalk, AssignsTarget) = (json["is_site"].Bool, json["is_walk"].Bool, json["assigns_target"].Bool);
            Until = json["until"].Map(word => word.Unsigned);
        }

        /// <summary>Its preconditions that do not depend on the target.</summary>
        public Guard Precheck { get; }

        /// <summary>
        /// The fact <c>F</c> of a precondition <c>F == target</c>. Only the candidate that it names is tried.
        /// </summary>
        public Field? Pin { get; }

        /// <summary>A condition that is tested once for a search. A candidate that fails it is never tried.</summary>
        public Evaluator<PackedFrame> Filter { get; }

        /// <summary>
        /// Like <see cref="Filter"/>, but a candidate that fails is still tried if a fact or a constant names it.
        /// </summary>
        public Evaluator<PackedFrame> ScanFilter { get; }

        /// <summary>A condition that is tested in each state. Only candidates that meet it are tried there.</summary>
        public Evaluator<PackedFrame> Selection { get; }

        /// <summary>
        /// A step costs at least this, plus <see cref="Rate"/> times the distance from <see cref="Origin"/>.
        /// </summary>
        public Evaluator<PackedFrame> FixedCost { get; }

        public Evaluator<PackedFrame> Origin { get; }
        public double Rate { get; }

        /// <summary>Whether the agent must have travelled to the target, before the step or as part of it.</summary>
        public bool IsSite { get; }

        /// <summary>Whether it only moves the agent.</summary>
        public bool IsWalk { get; }

        /// <summary>Whether it stores its target in a fact.</summary>
        public bool AssignsTarget { get; }

        /// <summary>
        /// A mask of hidden counts of candidates, or no words. A step is repeated until one of them changes.
        /// </summary>
        public ulong[] Until { get; }
    }
}
