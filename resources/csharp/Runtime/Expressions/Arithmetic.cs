#nullable enable

using System;
using System.Runtime.CompilerServices;

namespace Goap.Internal
{
    /// <summary>
    /// The arithmetic operators. They follow Python: division rounds down, and overflow has no value.
    /// </summary>
    internal static class Arithmetic
    {
        public static readonly Value OnNone = Value.Undefined("arithmetic on none");
        public static readonly Value Overflow = Value.Undefined("overflow");
        private static readonly Value DivisionByZero = Value.Undefined("division by zero");

        /// <summary>Applies a binary operator to two values that are defined.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static Value Calculate(TermKind kind, Value left, Value right, bool isInt)
        {
            if (left.IsNone || right.IsNone) return OnNone;
            return isInt ? OnInts(kind, left.AsInt, right.AsInt) : OnFloats(kind, left.AsFloat, right.AsFloat);
        }

        /// <summary>Compares two numbers. Two ints are compared exactly.</summary>
        public static bool IsLess(Value left, Value right) =>
            left.IsInt && right.IsInt ? left.AsInt < right.AsInt : left.AsFloat < right.AsFloat;

        public static Value Min(Value left, Value right) => IsLess(right, left) ? right : left;

        public static Value Max(Value left, Value right) => IsLess(left, right) ? right : left;

        private static Value OnInts(TermKind kind, long left, long right)
        {
            long result;
            switch (kind)
            {
                case TermKind.Add or TermKind.Subtract:
                    if (kind == TermKind.Subtract) right = -right;
                    result = unchecked(left + right);
                    if (((left ^ result) & (right ^ result)) < 0) return Overflow;
                    break;
                case TermKind.Multiply:
                    bool isSmall = left == (int)left && right == (int)right;
                    if (!isSmall && left != 0 && Math.Abs(right) > long.MaxValue / Math.Abs(left)) return Overflow;
                    return left * right;
                case TermKind.FloorDivide or TermKind.Remainder:
                    if (right == 0) return DivisionByZero;
                    long remainder = left % right;
                    bool wraps = remainder != 0 && (remainder < 0) != (right < 0);
                    return kind == TermKind.Remainder
                        ? remainder + (wraps ? right : 0)
                        : left / right - (wraps ? 1 : 0);
                default:
                    return kind == TermKind.Min ? Math.Min(left, right) : Math.Max(left, right);
            }
            return result == long.MinValue ? Overflow : result;
        }

        private static Value OnFloats(TermKind kind, double left, double right)
        {
            if (!Numbers.IsFinite(left) || !Numbers.IsFinite(right)) return Numbers.NotFinite;
            if (right == 0 && kind is TermKind.Divide or TermKind.FloorDivide or TermKind.Remainder)
                return DivisionByZero;
            double result = kind switch
            {
                TermKind.Add => left + right,
                TermKind.Subtract => left - right,
                TermKind.Multiply => left * right,
                TermKind.Divide => left / right,
                TermKind.Min => right < left ? right : left,
                TermKind.Max => right > left ? right : left,
                TermKind.Hypot => Math.Sqrt(left * left + right * right),
                _ => DivideDown(kind, left, right),
            };
            return Numbers.IsFinite(result) ? result : Overflow;
        }

        /// <summary>Returns the quotient or the remainder of a division that rounds down.</summary>
        private static double DivideDown(TermKind kind, double left, double right)
        {
            double remainder = left % right, quotient = (left - remainder) / right;
            if (remainder != 0 && (remainder < 0) != (right < 0))
            {
                remainder += right;
                quotient -= 1;
            }
            if (kind == TermKind.Remainder) return remainder;
            double floor = Math.Floor(quotient);
            return quotient - floor > 0.5 ? floor + 1 : floor;
        }
    }
}
