#nullable enable

using System;
using System.Collections.Generic;
using System.Linq;

namespace Goap.Internal
{
    /// <summary>Each operator's candidates in one search, and the order in which a state tries them.</summary>
    /// <remarks>
    /// An operator applied to a candidate is a variant. Variants are numbered after the operators. A variant's key is a
    /// lower bound on the cost of its step.
    /// </remarks>
    internal sealed class VariantIndex
    {
        public const int FirstBatch = 8;

        /// <summary>Each further batch brings the number of candidates tried to this many times as many.</summary>
        private const int BatchGrowth = 4;

        private readonly SearchData data;
        private readonly Offers[] offersByAction;
        private readonly MinHeap worstFirst = new();
        private readonly List<int> batch = new();
        private Variant[] variants = Array.Empty<Variant>();
        private Operator[] operators = Array.Empty<Operator>();
        private CandidateTable table = null!;

        public VariantIndex(SearchData data) =>
            (this.data, offersByAction) = (data, data.Domain.Actions.Select(_ => new Offers()).ToArray());

        /// <summary>Filters each operator's candidates in the start state.</summary>
        public void Begin()
        {
            (operators, table) = (data.Task.Operators, data.Table);
            if (!data.Task.HasUses) return;
            int next = operators.Length;
            foreach (Operator each in data.Planner.Enabled)
                if (each.Use != null) next += Bind(each, each.Use, next);
        }

        public Operator OperatorOf(int variant) =>
            operators[variant < operators.Length ? variant : variants[variant].Operator];

        /// <summary>Returns a variant's row. An operator's own number has none, and gives -1.</summary>
        public int RowOf(int variant) => variant < operators.Length ? -1 : variants[variant].Row;

        /// <summary>
        /// Returns one batch of an operator's variants, by their keys. The list is valid until the next call.
        /// </summary>
        /// <remarks>The first batch also has the candidates that a constant or a fact names.</remarks>
        public List<int> Batch(Operator user, ulong[] state, int level, out long? nextKey)
        {
            Offers offers = offersByAction[user.Action.Index];
            nextKey = null;
            batch.Clear();
            if (user.Use!.Pin is Field pin)
            {
                AddNamed(offers, pin.Row(state));
                return batch;
            }

            long end = FirstBatch;
            for (int at = 0; at < level; at++) end *= BatchGrowth;
            Rank(user.Use, offers, state, end + 1);
            if (worstFirst.Count > end) nextKey = -worstFirst.Pop().First;
            while (worstFirst.Count > (level == 0 ? 0 : end / BatchGrowth)) batch.Add(-worstFirst.Pop().Item);
            batch.Reverse();
            if (level > 0) return batch;

            for (int row = 0; row < data.Domain.Analysis.Names.Length; row++) AddNamed(offers, row);
            foreach (Field pointer in data.Task.Pointers) AddNamed(offers, pointer.Row(state));
            return batch;
        }

        /// <summary>Returns the row from which the agent travels in a state.</summary>
        public int TravelOrigin(ulong[] state) => Locate(data.Task.TravelOrigin, state);

        /// <summary>Returns the least that using a rule adds to its least cost, with the travel there.</summary>
        /// <remarks>It is a dead end for an operator with no candidate, and 0 for one that takes no target.</remarks>
        public long Detour(int rule, int origin)
        {
            if (rule >= operators.Length || operators[rule].Use is not TargetUse use) return 0;
            Offers offers = offersByAction[operators[rule].Action.Index];
            bool travels = use.IsSite && !table.IsMeasured;
            ref long known = ref offers.Detours[travels ? origin + 1 : 0];
            if (known == 0)
            {
                long least = LeastKey(offers, travels ? data.Task.TravelRate : 0, origin);
                known = 1 + (least == Run.DeadEnd ? least : Math.Max(least - operators[rule].LeastCost, 0));
            }
            return known - 1;
        }

        private static long ToKey(double cost) =>
            (long)((Math.Abs(cost) > Numbers.MaxFloat ? Math.Sign(cost) * Numbers.MaxFloat : cost) * Numbers.Micro);

        private int Bind(Operator user, TargetUse use, int first)
        {
            Offers offers = offersByAction[user.Action.Index];
            List<int> rows = table.Offered(user.Action);
            Buffers.Reserve(ref variants, first + rows.Count);
            Buffers.Clear(ref offers.VariantByRow, table.Count);
            Buffers.Clear(ref offers.Detours, table.Count + 1);
            (offers.First, offers.End, offers.LeastFixedCost) = (first, first, double.PositiveInfinity);
            Admit(user, rows, use.ScanFilter);
            offers.EndOfScanned = offers.End;
            if (use.IsWalk) Admit(user, rows, null); // Only a walk has rows that are not scanned.

            double least = double.PositiveInfinity;
            for (int variant = offers.End - 1; variant >= first; variant--)
            {
                int row = variants[variant].Row;
                least = Math.Min(least,
                    table.IsPlaced(row) ? table.StraightLine(CandidateTable.Agent, row) : double.NegativeInfinity);
                variants[variant].LeastDistance = least;
            }
            return offers.End - first;
        }

        private void Admit(Operator user, List<int> rows, Evaluator<PackedFrame>? scanFilter)
        {
            Offers offers = offersByAction[user.Action.Index];
            var root = new PackedFrame(data.Root, data);
            foreach (int row in rows)
            {
                data.Target = row;
                if (offers.VariantByRow[row] != 0 || !user.Use!.Filter.Evaluate(root).IsTrue) continue;
                if (scanFilter?.Evaluate(root).IsTrue == false
                    || user.Use.FixedCost.Evaluate(root) is not { IsNumber: true } cost) continue;
                offers.VariantByRow[row] = offers.End;
                offers.LeastFixedCost = Math.Min(offers.LeastFixedCost, cost.AsFloat);
                variants[offers.End++] = new Variant { Operator = user.Index, Row = row, FixedCost = cost.AsFloat };
            }
        }

        private void AddNamed(Offers offers, int row)
        {
            int variant = row >= 0 && row < table.Count ? offers.VariantByRow[row] : 0;
            if (variant != 0 && !batch.Contains(variant)) batch.Add(variant);
        }

        /// <summary>
        /// Leaves the best variants that the state selects in the heap, with their keys and numbers negated.
        /// </summary>
        private void Rank(TargetUse use, Offers offers, ulong[] state, long most)
        {
            int origin = Locate(use.Origin, state);
            (long worst, double tooFar) = (long.MaxValue, double.PositiveInfinity);
            worstFirst.Clear();
            for (int variant = offers.First; variant < offers.EndOfScanned; variant++)
            {
                if (variants[variant].LeastDistance >= tooFar) break;
                long key = KeyOf(variant, use.Rate, origin);
                data.Target = variants[variant].Row;
                if (key >= worst || !use.Selection.Evaluate(new PackedFrame(state, data)).IsTrue) continue;
                if (worstFirst.Count == most) worstFirst.Pop();
                worstFirst.Push(-key, 0, -variant);
                if (worstFirst.Count < most) continue;
                worst = -worstFirst.Top.First;
                tooFar = DistanceToBeat(offers, use.Rate, origin, worst);
            }
        }

        private long LeastKey(Offers offers, double rate, int origin)
        {
            int here = origin == CandidateTable.Agent ? 0 : offers.VariantByRow[origin];
            if (here != 0 && variants[here].FixedCost == offers.LeastFixedCost) return KeyOf(here, 0, origin);
            (long least, double tooFar) = (Run.DeadEnd, double.PositiveInfinity);
            for (int variant = offers.First; variant < offers.End; variant++)
            {
                if (variants[variant].LeastDistance >= tooFar) break;
                long key = KeyOf(variant, rate, origin);
                if (key < least) (least, tooFar) = (key, DistanceToBeat(offers, rate, origin, key));
            }
            return least;
        }

        private long KeyOf(int variant, double rate, int origin)
        {
            ref Variant own = ref variants[variant];
            bool travels = rate != 0 && table.IsPlaced(own.Row);
            return ToKey(travels ? own.FixedCost + rate * table.StraightLine(origin, own.Row) : own.FixedCost);
        }

        /// <summary>
        /// Returns a distance from the start beyond which, by the triangle inequality, no variant has a lower key.
        /// </summary>
        private double DistanceToBeat(Offers offers, double rate, int origin, long key)
        {
            if (key <= ToKey(offers.LeastFixedCost)) return double.NegativeInfinity;
            if (rate == 0) return double.PositiveInfinity;
            double room = key / Numbers.Micro - offers.LeastFixedCost + 1e-5;
            return (table.StraightLine(CandidateTable.Agent, origin) + room / rate) * (1 + 1e-9);
        }

        private int Locate(Evaluator<PackedFrame> name, ulong[] state)
        {
            var frame = new PackedFrame(state, data);
            return frame.Locate(name.Evaluate(frame));
        }

        private struct Variant
        {
            public int Operator, Row;
            public double FixedCost;

            /// <summary>The least distance from the start to this or any later variant of the same operator.</summary>
            public double LeastDistance;
        }

        /// <summary>One operator's variants. Those that also passed the scan filter come first.</summary>
        private sealed class Offers
        {
            public int First, EndOfScanned, End;
            public double LeastFixedCost;

            /// <summary>0 for a row that has none.</summary>
            public int[] VariantByRow = Array.Empty<int>();

            /// <summary>By the agent's row plus one: the detour plus one, or 0 until it is known.</summary>
            public long[] Detours = Array.Empty<long>();
        }
    }
}
