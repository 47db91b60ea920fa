#nullable enable

using System;
using System.Globalization;
using System.Runtime.CompilerServices;

namespace Goap.Internal
{
    /// <summary>Rounds and formats numbers exactly as the Python planner does.</summary>
    internal static class Numbers
    {
        public const double MaxFloat = 1e9;

        /// <summary>Floats and costs are stored and compared as whole numbers of millionths.</summary>
        public const double Micro = 1e6;

        public static readonly Value NotFinite = Value.Undefined("not a finite number");

        private static readonly Value NoCost = Value.Undefined("the cost is none");
        private static readonly Value CostOverflows = Value.Undefined("the cost overflows");

        public static bool IsFinite(double number) => Math.Abs(number) <= double.MaxValue;

        /// <summary>Converts a number to whole millionths, rounding halves to even.</summary>
        public static double ToMicro(double number) => Round(number * Micro);

        /// <summary>
        /// Rounds halves to even. Mono's own function is slow, and rounds some numbers just below a half up.
        /// </summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static double Round(double number)
        {
            const double NoFractionAbove = 1L << 52;
            if (!(Math.Abs(number) < NoFractionAbove)) return number;
            return number < 0 ? number - NoFractionAbove + NoFractionAbove : number + NoFractionAbove - NoFractionAbove;
        }

        /// <summary>
        /// Converts a step's cost to an int of millionths, at least <paramref name="minimum"/>; or to undefined.
        /// </summary>
        public static Value CostUnits(Value cost, long minimum)
        {
            if (!cost.IsNumber) return cost.IsNone ? NoCost : cost;
            double units = ToMicro(cost.AsFloat);
            if (!IsFinite(units)) return NotFinite;
            if (cost.AsFloat > MaxFloat) return CostOverflows;
            return units > minimum ? (long)units : minimum;
        }

        /// <summary>Rounds to six decimals by the number's exact value, as Python's <c>round</c> does.</summary>
        public static double RoundToSix(double number)
        {
            double scaled = number * Micro;
            if (!(Math.Abs(scaled) < 1L << 52)) return number;
            double floor = Math.Floor(scaled);
            double error = scaled - floor == 0.5 ? ProductError(number, Micro) : 0;
            return (error == 0 ? Round(scaled) : error > 0 ? floor + 1 : floor) / Micro;
        }

        /// <summary>Returns what rounding loses from a product, by Dekker's method.</summary>
        public static double ProductError(double left, double right)
        {
            double leftHigh = HighHalf(left), leftLow = left - leftHigh;
            double rightHigh = HighHalf(right), rightLow = right - rightHigh;
            return leftHigh * rightHigh - left * right + leftHigh * rightLow + leftLow * rightHigh + leftLow * rightLow;
        }

        /// <summary>Adds to a sum, and collects what rounding loses in <paramref name="error"/>.</summary>
        public static void AddExactly(ref double sum, ref double error, double addend)
        {
            double total = sum + addend;
            error += Math.Abs(sum) >= Math.Abs(addend) ? sum - total + addend : addend - total + sum;
            sum = total;
        }

        /// <summary>Formats a float with up to six decimals.</summary>
        public static string Format(double number)
        {
            if (!IsFinite(number)) return double.IsNaN(number) ? "nan" : number > 0 ? "inf" : "-inf";
            if (number == 0) return "0";
            return RoundToSix(number).ToString("F6", CultureInfo.InvariantCulture).TrimEnd('0').TrimEnd('.');
        }

        public static long GreatestCommonDivisor(long first, long second) =>
            second == 0 ? Math.Abs(first) : GreatestCommonDivisor(second, first % second);

        private static double HighHalf(double number)
        {
            double spread = number * 134217729; // 2^27 + 1
            return spread - (spread - number);
        }
    }
}
