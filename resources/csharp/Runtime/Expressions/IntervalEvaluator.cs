#nullable enable

using System;
using System.Collections.Generic;

namespace Goap.Internal
{
    /// <summary>Finds the range of values that a term has, given a range for each variable.</summary>
    internal sealed class IntervalEvaluator
    {
        private readonly List<(int Variable, Interval Before)> narrowed = new();
        private Interval[] stack = Array.Empty<Interval>(); // The arguments of the operators that are being evaluated.
        private int top;

        public IntervalEvaluator(int variables) => Ranges = new Interval[variables];

        /// <summary>The range of each variable.</summary>
        public Interval[] Ranges { get; }

        /// <summary>Narrows the ranges to where all the conditions may hold. Returns false if they never do.</summary>
        public bool Assume(Term[] conditions)
        {
            foreach (Term condition in conditions)
            {
                if (condition.Kind is < TermKind.Equal or TermKind.NotEqual or > TermKind.GreaterOrEqual) continue;
                bool leftIsLower = condition.Kind <= TermKind.LessOrEqual;
                bool leftIsHigher = !leftIsLower || condition.Kind == TermKind.Equal;
                bool isStrict = condition.Kind is TermKind.Less or TermKind.Greater;
                Narrow(condition.Args[0], condition.Args[1], leftIsLower, leftIsHigher, isStrict);
                Narrow(condition.Args[1], condition.Args[0], leftIsHigher, leftIsLower, isStrict);
            }
            foreach (Term condition in conditions)
                if (!Evaluate(condition).MayHold) return false;
            return true;
        }

        /// <summary>Gives the ranges back what <see cref="Assume"/> took from them.</summary>
        public void Retract()
        {
            for (int at = narrowed.Count - 1; at >= 0; at--) Ranges[narrowed[at].Variable] = narrowed[at].Before;
            narrowed.Clear();
        }

        public Interval Evaluate(Term term)
        {
            if (term.Kind == TermKind.Constant) return Interval.Exactly(term.Constant, term.Type);
            if (term.IsVariable) return Ranges[term.Variable];
            if (term.Kind == TermKind.Call) return Interval.Full(term.Type);
            if (term.Kind < TermKind.Not) return OfTargetRead(term);

            int first = top;
            bool mayBeUndefined = false;
            Buffers.Reserve(ref stack, top += term.Args.Length);
            for (int at = 0; at < term.Args.Length; at++)
            {
                Interval argument = Evaluate(term.Args[at]);
                stack[first + at] = argument;
                mayBeUndefined |= argument.MayBeUndefined;
            }
            Interval result = term.Kind switch
            {
                < TermKind.In => OfLogic(term, first),
                <= TermKind.GreaterOrEqual => OfComparison(term, first),
                _ => OfArithmetic(term, first),
            };
            top = first;
            return result.With((mayBeUndefined || result.MayBeUndefined) && term.Kind != TermKind.Holds);
        }

        private static Interval OfTargetRead(Term term)
        {
            Interval all = term.Type.Kind == FactKind.Float
                ? new Interval(term.Kind == TermKind.Attribute ? -Numbers.MaxFloat : 0, 4 * Numbers.MaxFloat)
                : Interval.Full(term.Type);
            return new Interval(all.Low, all.High, mayBeUndefined: term.Args.Length > 0);
        }

        /// <summary>
        /// If a term is a numeric variable, removes the values with which it cannot be so far below or above another.
        /// </summary>
        private void Narrow(Term subject, Term other, bool isAtMost, bool isAtLeast, bool isStrict)
        {
            if (!subject.IsVariable || !subject.Type.IsNumeric) return;
            Interval values = Ranges[subject.Variable], limit = Evaluate(other);
            (Value low, Value high) = (values.Low, values.High);
            if (!limit.IsEmpty)
            {
                bool isWhole = subject.Type.Kind == FactKind.Int, isExact = isWhole && other.Type.Kind == FactKind.Int;
                // The slack covers the rounding in a comparison of floats.
                double slack = 1e-6 + 1e-15 * Math.Max(Math.Abs(limit.Low.AsFloat), Math.Abs(limit.High.AsFloat));
                Value Beyond(Value end, int side)
                {
                    if (isExact)
                        return isStrict ? Arithmetic.Calculate(TermKind.Subtract, end, side, isInt: true) : end;
                    double edge = end.AsFloat + side * slack;
                    if (!isWhole || Math.Abs(edge) >= long.MaxValue) return edge;
                    return (long)(side > 0 ? Math.Floor(edge) : Math.Ceiling(edge));
                }
                if (isAtMost)
                    high = Beyond(limit.High, 1) is { IsNumber: true } most
                        ? Arithmetic.Min(high, most)
                        : double.NegativeInfinity;
                if (isAtLeast)
                    low = Beyond(limit.Low, -1) is { IsNumber: true } least
                        ? Arithmetic.Max(low, least)
                        : double.PositiveInfinity;
            }
            bool mayBeNone = values.MayBeNone && limit.MayBeNone && isAtMost && isAtLeast;
            narrowed.Add((subject.Variable, values));
            Ranges[subject.Variable] = Arithmetic.IsLess(high, low)
                ? Interval.Empty(mayBeNone)
                : new Interval(low, high, mayBeNone);
        }

        private Interval OfLogic(Term term, int first)
        {
            Interval head = stack[first];
            if (term.Kind == TermKind.Not) return Interval.OfBool(head.MayFail, head.MayHold);
            if (term.Kind == TermKind.Holds) return Interval.OfBool(head.MayHold, head.MayFail || head.MayBeUndefined);
            if (term.Kind == TermKind.If)
            {
                Interval either = head.MayHold ? stack[first + 1] : Interval.Empty();
                if (head.MayFail) either = either.Join(stack[first + 2]);
                return term.Type.Kind == FactKind.Float ? either.InFloats() : either;
            }
            int holding = 0, failing = 0, count = top - first;
            for (int at = first; at < top; at++)
            {
                if (stack[at].MayHold) holding++;
                if (stack[at].MayFail) failing++;
            }
            return term.Kind == TermKind.And
                ? Interval.OfBool(holding == count, failing > 0)
                : Interval.OfBool(holding > 0, failing == count);
        }

        private Interval OfComparison(Term term, int first)
        {
            for (int at = first; at < top && term.ComparesFloats; at++) stack[at] = stack[at].InMillionths();
            bool mayHold = false, mayFail = true;
            for (int at = first + 1; at < top; at++)
            {
                (bool holds, bool fails) = Compare(term.Kind, stack[first], stack[at]);
                (mayHold, mayFail) = (mayHold || holds, mayFail && fails);
            }
            return Interval.OfBool(mayHold, mayFail);
        }

        private static (bool MayHold, bool MayFail) Compare(TermKind kind, in Interval left, in Interval right)
        {
            if (kind == TermKind.Greater) return Compare(TermKind.Less, right, left);
            if (kind == TermKind.GreaterOrEqual) return Compare(TermKind.LessOrEqual, right, left);
            bool anyNone = left.MayBeNone || right.MayBeNone;
            if (kind == TermKind.Less)
                return (Arithmetic.IsLess(left.Low, right.High), anyNone || !Arithmetic.IsLess(left.High, right.Low));
            if (kind == TermKind.LessOrEqual)
                return (!Arithmetic.IsLess(right.High, left.Low), anyNone || Arithmetic.IsLess(right.Low, left.High));
            bool overlap =
                !Arithmetic.IsLess(Arithmetic.Min(left.High, right.High), Arithmetic.Max(left.Low, right.Low));
            bool mayEqual = overlap || (left.MayBeNone && right.MayBeNone);
            bool mayDiffer = !left.HasSameValues(right) || Arithmetic.IsLess(left.Low, left.High)
                || (left.MayBeNone && !left.IsEmpty);
            return kind == TermKind.NotEqual ? (mayDiffer, mayEqual) : (mayEqual, mayDiffer);
        }

        private Interval OfArithmetic(Term term, int first)
        {
            bool isInt = term.Type.Kind == FactKind.Int, anyNone = false, anyHuge = false;
            for (int at = first; at < top; at++)
            {
                if (stack[at].IsEmpty) return Interval.Empty(mayBeUndefined: true);
                stack[at] = (isInt ? stack[at] : stack[at].InFloats()).With(mayBeUndefined: false);
                anyNone |= stack[at].MayBeNone;
                anyHuge |= IsHuge(stack[at]);
            }
            bool divides = term.Kind is TermKind.Divide or TermKind.FloorDivide or TermKind.Remainder;
            if (anyHuge || (divides && stack[first + 1].Low.AsFloat <= 0 && stack[first + 1].High.AsFloat >= 0))
                return Interval.Full(term.Type);

            // A square is never negative.
            if (term.Kind == TermKind.Hypot || (term.Kind == TermKind.Multiply && term.Args[0] == term.Args[1]))
                for (int at = first; at < top; at++) stack[at] = Magnitude(stack[at]);
            Interval ends = Extremes(term.Kind, first, isInt);
            bool overflows = !(Math.Max(-ends.Low.AsFloat, ends.High.AsFloat) <= Interval.Huge)
                || (!isInt && ends.MayBeUndefined);
            return overflows ? Interval.Full(term.Type) : ends.With(anyNone || ends.MayBeUndefined);
        }

        /// <summary>
        /// Returns the least and the greatest result of an operator. They may be undefined only by an overflow.
        /// </summary>
        private Interval Extremes(TermKind kind, int first, bool isInt)
        {
            Interval left = stack[first], right = stack[top - 1], ends = new(left.Low, left.High);
            switch (kind)
            {
                case TermKind.Negate:
                    return new Interval(Negated(left.High), Negated(left.Low));
                case TermKind.Abs:
                    return Magnitude(left);
                case TermKind.Remainder:
                    return new Interval(Arithmetic.Min(right.Low, 0), Arithmetic.Max(right.High, 0));
                case TermKind.Clamp:
                    return Apply(TermKind.Min, Apply(TermKind.Max, left, stack[first + 1], isInt), right, isInt);
                case TermKind.Curve:
                    ends = Interval.Empty();
                    for (int at = first + 2; at < top; at += 2) ends = ends.Join(stack[at]);
                    double slack = 1e-12 * Magnitude(ends).High.AsFloat;
                    return new Interval(ends.Low.AsFloat - slack, ends.High.AsFloat + slack);
                case TermKind.FloorDivide when !isInt:
                    ends = Apply(TermKind.Divide, left, right, isInt);
                    (double low, double high) = (ends.Low.AsFloat, ends.High.AsFloat);
                    return new Interval(low - (1 + Math.Abs(low) * 1e-12), high + (1 + Math.Abs(high) * 1e-12), false,
                        ends.MayBeUndefined);
                default:
                    for (int at = first + 1; at < top; at++) ends = Apply(kind, ends, stack[at], isInt);
                    return ends;
            }
        }

        /// <summary>Applies an operator whose extremes lie at the ends of its arguments.</summary>
        private static Interval Apply(TermKind kind, Interval left, Interval right, bool isInt)
        {
            Interval ends = Interval.Empty(mayBeUndefined: left.MayBeUndefined);
            for (int corner = 0; corner < 4; corner++)
            {
                Value one = corner < 2 ? left.Low : left.High, other = corner % 2 == 0 ? right.Low : right.High;
                Value end = Arithmetic.Calculate(kind, one, other, isInt);
                bool overflows = end.IsUndefined;
                if (overflows)
                    end = Arithmetic.Calculate(kind, one, other, isInt: false).AsFloat < 0
                        ? -long.MaxValue
                        : long.MaxValue;
                ends = ends.Join(new Interval(end, end, false, overflows));
            }
            return ends;
        }

        private static bool IsHuge(in Interval values) =>
            Math.Max(-values.Low.AsFloat, values.High.AsFloat) >= Interval.Huge;

        private static Value Negated(Value number) => number.IsFloat ? -number.AsFloat : (Value)(-number.AsInt);

        private static Interval Magnitude(in Interval values) => new(
            Arithmetic.Max(Arithmetic.Max(values.Low, Negated(values.High)), 0),
            Arithmetic.Max(Negated(values.Low), values.High));
    }
}
