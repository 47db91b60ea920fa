#nullable enable

using System;
using System.Collections.Generic;

namespace Goap.Internal
{
    /// <summary>Proves a goal unreachable, from the ranges of the values that its variables can take.</summary>
    /// <remarks>
    /// Each range grows by whatever an action that may run could store in it. An end that keeps moving is widened to
    /// the end of the fact's range. More passes then narrow the ends that preconditions bound.
    /// </remarks>
    internal sealed class Reachability
    {
        private const int MovesBeforeWidening = 5, NarrowingRounds = 3;

        private readonly SearchData data;
        private readonly DomainAnalysis analysis;
        private readonly IntervalEvaluator evaluator;
        private readonly List<(int Variable, Interval Values)> writes = new();
        private readonly Queue<AnalysedAction> pending = new();
        private readonly bool[] isPending; // By action.

        // By variable.
        private readonly Interval[] ranges, first, tighter;
        private readonly bool[] matters;
        private readonly int[] moves;

        public Reachability(SearchData data)
        {
            (this.data, analysis) = (data, data.Domain.Analysis);
            int count = analysis.VariableCount;
            (evaluator, isPending) = (new IntervalEvaluator(count), new bool[analysis.Actions.Length]);
            ranges = evaluator.Ranges;
            first = new Interval[count];
            tighter = new Interval[count];
            matters = new bool[count];
            moves = new int[count];
        }

        /// <summary>
        /// Returns true only if no sequence of actions, however long, reaches the goal from the start.
        /// </summary>
        public bool IsGoalUnreachable(ulong[] root, bool isHopeful)
        {
            foreach ((Field field, (ulong, ulong)[] spans) in data.Task.WantedCodes)
                if (SkipsOver(field, spans, field.Code(root))) return true;

            for (int variable = 0; variable < first.Length; variable++)
                (first[variable], matters[variable], moves[variable]) =
                    (analysis.DeclaredRanges[variable / 2], false, 0);
            foreach (Field field in data.Planner.Fields)
                (first[field.Variable], matters[field.Variable]) =
                    (Interval.Exactly(data.FirstValue(field, isHopeful), field.Fact.Type), true);
            first.CopyTo(ranges, 0);

            for (int rounds = Grow() ? NarrowingRounds : 0; MayHold(data.Task.Conditions); rounds--)
                if (rounds == 0 || !Tighten()) return false;
            return true;
        }

        /// <summary>
        /// Returns true if a number moves only by multiples of one amount, and so misses all the wanted codes.
        /// </summary>
        private bool SkipsOver(Field field, (ulong Low, ulong High)[] wanted, ulong here)
        {
            long divisor = 0;
            foreach (AnalysedEffect write in analysis.Writers[field.Variable])
            {
                if (!data.Planner.UsesAction[write.Action]) continue;
                if (write.Step is null or 0 || write.IsClamped) return false;
                divisor = Numbers.GreatestCommonDivisor(divisor, write.Step.Value);
            }
            ulong stride = (ulong)divisor;
            foreach ((ulong low, ulong high) in wanted)
                if (stride == 0 || (here % stride + (stride - low % stride)) % stride <= high - low) return false;
            return true;
        }

        /// <summary>Grows the ranges until they cover every reachable state. Returns true if any was widened.</summary>
        private bool Grow()
        {
            bool isWidened = false;
            foreach (Operator each in data.Planner.Enabled) Enqueue(analysis.Actions[each.Action.Index]);
            while (pending.Count > 0)
            {
                AnalysedAction action = pending.Dequeue();
                isPending[action.Index] = false;
                foreach ((int variable, Interval values) in PossibleWrites(action))
                {
                    Interval old = ranges[variable], grown = old.Join(values),
                        widest = analysis.DeclaredRanges[variable / 2];
                    if (grown.HasSameValues(old)) continue;
                    if (++moves[variable] > MovesBeforeWidening)
                    {
                        grown = new Interval(grown.Low == old.Low ? old.Low : widest.Low,
                            grown.High == old.High ? old.High : widest.High, grown.MayBeNone);
                        isWidened = true;
                    }
                    ranges[variable] = grown;
                    foreach (AnalysedAction reader in analysis.Readers[variable]) Enqueue(reader);
                }
            }
            return isWidened;
        }

        /// <summary>
        /// Replaces the ranges by what one more step can store, with the start. Returns true if that changed them.
        /// </summary>
        private bool Tighten()
        {
            first.CopyTo(tighter, 0);
            foreach (Operator each in data.Planner.Enabled)
                foreach ((int variable, Interval values) in PossibleWrites(analysis.Actions[each.Action.Index]))
                    tighter[variable] = tighter[variable].Join(values);
            bool isChanged = false;
            for (int variable = 0; variable < ranges.Length; variable++)
                isChanged |= !tighter[variable].HasSameValues(ranges[variable]);
            tighter.CopyTo(ranges, 0);
            return isChanged;
        }

        private void Enqueue(AnalysedAction action)
        {
            if (isPending[action.Index] || !data.Planner.UsesAction[action.Index]) return;
            isPending[action.Index] = true;
            pending.Enqueue(action);
        }

        /// <summary>Returns what each effect of an action can store, from a state within the ranges.</summary>
        private List<(int Variable, Interval Values)> PossibleWrites(AnalysedAction action)
        {
            writes.Clear();
            bool mayRun = evaluator.Assume(action.Conditions);
            foreach (AnalysedEffect write in action.Writes)
            {
                if (!mayRun || !matters[write.Variable]) continue;
                FactSpec fact = analysis.Facts[write.Variable / 2];
                writes.Add((write.Variable, evaluator.Evaluate(write.Result).StoredIn(fact)));
            }
            evaluator.Retract();
            return writes;
        }

        private bool MayHold(Term[] conditions)
        {
            bool mayHold = evaluator.Assume(conditions);
            evaluator.Retract();
            return mayHold;
        }
    }
}
