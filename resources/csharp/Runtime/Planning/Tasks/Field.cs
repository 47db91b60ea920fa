#nullable enable

using System;

namespace Goap.Internal
{
    /// <summary>The bits of a packed state that hold one variable, as a code that counts from 0.</summary>
    /// <remarks>
    /// In an optional fact, code 0 is none. A search sees an enum's value or a target's name as an int.
    /// </remarks>
    internal sealed class Field
    {
        public readonly int Variable, Word, Shift;
        public readonly ulong Mask, Lowest, Top;
        public readonly FactSpec Fact;

        private readonly long rawBase;
        private readonly FactKind kind;

        public Field(int variable, int position, DomainAnalysis analysis)
        {
            (Variable, Word, Shift, Fact) = (variable, position / 64, position % 64, analysis.Facts[variable / 2]);
            (rawBase, Top) = analysis.Encodings[Fact.Index];
            (kind, Lowest) = (Fact.Type.Kind, Fact.Type.IsOptional ? 1UL : 0);
            for (Mask = 1, Bits = 1; Mask < Top; Mask = Mask << 1 | 1) Bits++;
        }

        public int Bits { get; }

        /// <summary>Whether it stands for <c>start(fact)</c>.</summary>
        public bool IsAtStart => Variable % 2 == 1;

        public ulong Code(ulong[] state) => state[Word] >> Shift & Mask;

        /// <summary>Returns an int itself, or a float's millionths.</summary>
        public long Raw(ulong[] state) => unchecked((long)Code(state) + rawBase);

        /// <summary>Returns the row of the target that it names, or -1.</summary>
        public int Row(ulong[] state) => (int)Code(state) - 1;

        public Value Read(ulong[] state)
        {
            if (Code(state) < Lowest) return Value.None;
            long raw = Raw(state);
            return kind == FactKind.Bool ? raw != 0 : kind == FactKind.Float ? raw / Numbers.Micro : (Value)raw;
        }

        /// <summary>
        /// Clamps and rounds a value, and writes it to bits that are 0. Returns false if it cannot be stored.
        /// </summary>
        public bool TryWrite(Value value, ulong[] state)
        {
            if (value.IsNone || value.IsUndefined) return value.IsNone && Lowest == 1;
            long raw = value.AsInt;
            if (kind == FactKind.Float)
            {
                double number = value.AsFloat;
                if (!Numbers.IsFinite(number)) return false;
                raw = Math.Abs(number) <= 2 * Numbers.MaxFloat
                    ? (long)Numbers.ToMicro(number)
                    : Math.Sign(number) * long.MaxValue;
            }
            ulong code = CodeOf(raw);
            if (raw < rawBase + (long)Lowest)
            {
                if (Fact.Min.IsNone) return false;
                code = Lowest;
            }
            else if (code > Top)
            {
                if (Fact.Max.IsNone) return false;
                code = Top;
            }
            state[Word] |= code << Shift;
            return true;
        }

        /// <summary>Returns the code of a number, without clamping it; or null if it is out of range.</summary>
        public ulong? CodeOf(Value number)
        {
            if (!number.IsNumber || (kind == FactKind.Float && !(Math.Abs(number.AsFloat) <= Numbers.MaxFloat)))
                return null;
            long raw = kind == FactKind.Float ? (long)Numbers.ToMicro(number.AsFloat) : number.AsInt;
            return raw >= rawBase && CodeOf(raw) <= Top ? CodeOf(raw) : null;
        }

        private ulong CodeOf(long raw) => unchecked((ulong)(raw - rawBase));
    }
}
