#nullable enable

using System;
using System.Runtime.CompilerServices;

namespace Goap.Internal
{
    /// <summary>A term that is ready to run. <typeparamref name="TScope"/> is what its leaves read.</summary>
    internal abstract class Evaluator<TScope>
    {
        public abstract Value Evaluate(TScope scope);

        /// <summary>Builds the evaluator of a term. <paramref name="leaf"/> does so for its leaves.</summary>
        public static Evaluator<TScope> Of(Term term, Func<Term, Evaluator<TScope>> leaf)
        {
            if (term.Kind < TermKind.Not) return leaf(term);
            Evaluator<TScope>[] args = Array.ConvertAll(term.Args, arg => Of(arg, leaf));
            bool isInt = term.Type.Kind == FactKind.Int;
            return term.Kind switch
            {
                TermKind.Not => new Not(args[0]),
                TermKind.And or TermKind.Or => new ShortCircuit(args, term.Kind == TermKind.Or),
                TermKind.Holds => new Holds(args[0]),
                TermKind.If => new If(args, term.Type.Kind == FactKind.Float),
                <= TermKind.GreaterOrEqual => new Comparison(term, args),
                TermKind.Negate => new Calculation(TermKind.Subtract, isInt, new Constant(0), args[0]),
                TermKind.Abs => new Abs(args[0]),
                TermKind.Clamp => new Calculation(
                    TermKind.Min, isInt, new Calculation(TermKind.Max, isInt, args[0], args[1]), args[2]),
                TermKind.Curve => new Curve(args),
                _ => new Calculation(term.Kind, isInt, args),
            };
        }

        public sealed class Constant : Evaluator<TScope>
        {
            private readonly Value value;

            public Constant(Value value) => this.value = value;

            public override Value Evaluate(TScope scope) => value;
        }

        private sealed class Not : Evaluator<TScope>
        {
            private readonly Evaluator<TScope> inner;

            public Not(Evaluator<TScope> inner) => this.inner = inner;

            public override Value Evaluate(TScope scope)
            {
                Value value = inner.Evaluate(scope);
                return value.IsUndefined ? value : !value.IsTrue;
            }
        }

        private sealed class Holds : Evaluator<TScope>
        {
            private readonly Evaluator<TScope> inner;

            public Holds(Evaluator<TScope> inner) => this.inner = inner;

            public override Value Evaluate(TScope scope) => inner.Evaluate(scope).IsTrue;
        }

        /// <summary><c>and</c> or <c>or</c>, which stops at the first part that has the decisive value.</summary>
        private sealed class ShortCircuit : Evaluator<TScope>
        {
            private readonly Evaluator<TScope>[] parts;
            private readonly bool decisive;

            public ShortCircuit(Evaluator<TScope>[] parts, bool decisive) =>
                (this.parts, this.decisive) = (parts, decisive);

            public override Value Evaluate(TScope scope)
            {
                foreach (Evaluator<TScope> part in parts)
                {
                    Value value = part.Evaluate(scope);
                    if (value.IsUndefined) return value;
                    if (value.IsTrue == decisive) return decisive;
                }
                return !decisive;
            }
        }

        private sealed class If : Evaluator<TScope>
        {
            private readonly Evaluator<TScope>[] args;
            private readonly bool isFloat;

            public If(Evaluator<TScope>[] args, bool isFloat) => (this.args, this.isFloat) = (args, isFloat);

            public override Value Evaluate(TScope scope)
            {
                Value test = args[0].Evaluate(scope);
                if (test.IsUndefined) return test;
                Value chosen = args[test.IsTrue ? 1 : 2].Evaluate(scope);
                return isFloat && chosen.IsInt ? chosen.AsFloat : chosen;
            }
        }

        /// <summary>A comparison or an <c>in</c>. Floats compare as millionths, and enums by their order.</summary>
        private sealed class Comparison : Evaluator<TScope>
        {
            private readonly Evaluator<TScope>[] args;
            private readonly TermKind kind;
            private readonly bool inMillionths;
            private readonly FactType? order;

            public Comparison(Term term, Evaluator<TScope>[] args)
            {
                (this.args, kind, inMillionths) = (args, term.Kind, term.ComparesFloats);
                if (kind >= TermKind.Less) order = Array.Find(term.Args, arg => arg.Type.Kind == FactKind.Enum)?.Type;
            }

            public override Value Evaluate(TScope scope)
            {
                Value left = Comparable(args[0].Evaluate(scope));
                if (left.IsUndefined) return left;
                for (int at = 1; at < args.Length; at++)
                {
                    Value right = Comparable(args[at].Evaluate(scope));
                    if (right.IsUndefined) return right;
                    if (Compare(left, right)) return true;
                }
                return false;
            }

            [MethodImpl(MethodImplOptions.AggressiveInlining)]
            private Value Comparable(Value value)
            {
                if (!inMillionths) return order != null && value.AsWord is string word ? order.IndexOf(word) : value;
                if (!value.IsNumber) return value;
                double millionths = Numbers.ToMicro(value.AsFloat);
                return Numbers.IsFinite(millionths) ? millionths : Numbers.NotFinite;
            }

            private bool Compare(Value left, Value right)
            {
                if (kind < TermKind.Less) return left.Equals(right) != (kind == TermKind.NotEqual);
                if (left.IsNone || right.IsNone) return false;
                int sign = inMillionths ? left.AsFloat.CompareTo(right.AsFloat) : left.AsInt.CompareTo(right.AsInt);
                return kind switch
                {
                    TermKind.Less => sign < 0,
                    TermKind.LessOrEqual => sign <= 0,
                    TermKind.Greater => sign > 0,
                    _ => sign >= 0,
                };
            }
        }

        /// <summary>
        /// Applies an operator from left to right. After a failure it still evaluates the rest, as Python does.
        /// </summary>
        private sealed class Calculation : Evaluator<TScope>
        {
            private readonly Evaluator<TScope>[] args;
            private readonly TermKind kind;
            private readonly bool isInt;

            public Calculation(TermKind kind, bool isInt, params Evaluator<TScope>[] args) =>
                (this.kind, this.isInt, this.args) = (kind, isInt, args);

            public override Value Evaluate(TScope scope)
            {
                Value result = args[0].Evaluate(scope);
                if (result.IsUndefined) return result;
                for (int at = 1; at < args.Length; at++)
                {
                    Value next = args[at].Evaluate(scope);
                    if (next.IsUndefined) return next;
                    if (!result.IsUndefined) result = Arithmetic.Calculate(kind, result, next, isInt);
                }
                return result;
            }
        }

        private sealed class Abs : Evaluator<TScope>
        {
            private readonly Evaluator<TScope> inner;

            public Abs(Evaluator<TScope> inner) => this.inner = inner;

            public override Value Evaluate(TScope scope)
            {
                Value value = inner.Evaluate(scope);
                if (value.IsInt) return Math.Abs(value.AsInt);
                if (!value.IsFloat) return value.IsNone ? Arithmetic.OnNone : value;
                return Numbers.IsFinite(value.AsFloat) ? Math.Abs(value.AsFloat) : Numbers.NotFinite;
            }
        }

        /// <summary>Interpolates linearly between points. The arguments are x, x0, y0, x1, y1 and so on.</summary>
        private sealed class Curve : Evaluator<TScope>
        {
            private readonly Evaluator<TScope>[] args;

            public Curve(Evaluator<TScope>[] args) => this.args = args;

            public override Value Evaluate(TScope scope)
            {
                Value input = args[0].Evaluate(scope);
                if (!input.IsNumber) return input.IsNone ? Arithmetic.OnNone : input;
                double x = input.AsFloat, leftX = 0, leftY = 0;
                if (!Numbers.IsFinite(x)) return Numbers.NotFinite;
                for (int at = 1; at < args.Length; at += 2)
                {
                    double rightX = args[at].Evaluate(scope).AsFloat, rightY = args[at + 1].Evaluate(scope).AsFloat;
                    if (x < rightX)
                    {
                        double y = at == 1 ? rightY : leftY + (x - leftX) / (rightX - leftX) * (rightY - leftY);
                        return Numbers.IsFinite(y) ? y : Arithmetic.Overflow;
                    }
                    (leftX, leftY) = (rightX, rightY);
                }
                return leftY;
            }
        }
    }
}
