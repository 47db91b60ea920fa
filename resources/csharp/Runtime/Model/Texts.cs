#nullable enable

using System;
using System.Text;

namespace Goap.Internal
{
    /// <summary>Appends names and values to a text without allocating, so that a link can report in every tick.</summary>
    internal static class Texts
    {
        /// <summary>Appends the name of an action or a goal with its target, such as <c>Chop(oak)</c>.</summary>
        public static StringBuilder AppendVariant(this StringBuilder text, string? name, string? target) =>
            target == null ? text.Append(name) : text.Append(name).Append('(').Append(target).Append(')');

        /// <summary>Appends what <see cref="Value.ToString"/> returns. Only a huge or tiny float allocates.</summary>
        public static StringBuilder AppendValue(this StringBuilder text, Value value)
        {
            double size = Math.Abs(value.AsFloat);
            if (!value.IsNumber || (value.IsFloat && size is not (0 or (>= 1e-6 and <= Numbers.MaxFloat))))
                return text.Append(value.ToString());
            if (value.AsFloat < 0) text.Append('-');
            if (value.IsInt) return text.AppendDigits(unchecked((ulong)(value.AsInt < 0 ? -value.AsInt : value.AsInt)));
            ulong millionths = (ulong)Numbers.ToMicro(Numbers.RoundToSix(size)), rest = millionths % 1_000_000;
            text.AppendDigits(millionths / 1_000_000).Append(rest == 0 ? "" : ".");
            for (; rest != 0; rest = rest % 100_000 * 10) text.AppendDigits(rest / 100_000);
            return text;
        }

        private static StringBuilder AppendDigits(this StringBuilder text, ulong number) =>
            (number < 10 ? text : text.AppendDigits(number / 10)).Append((char)('0' + number % 10));
    }
}
