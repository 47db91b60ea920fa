#nullable enable

namespace Goap.Internal
{
    /// <summary>Numbers each set of changes that plans make to an attribute, so that states stay comparable.</summary>
    /// <remarks>
    /// A set is a binary trie over the bits of a row, and equal subtrees are stored once. Set 0 is empty.
    /// </remarks>
    internal sealed class ChangeSets
    {
        private const ulong Leaf = ulong.MaxValue;

        // Tree n is key n - 1: the numbers of two subtrees, or a value and Leaf.
        private readonly KeyTable branches = new();
        private readonly ulong[] key = new ulong[2];
        private int depth;

        public void Reset(int rows)
        {
            branches.Reset(key.Length);
            for (depth = 1; rows > 1 << depth;) depth++;
        }

        /// <summary>Returns a row's encoded value in a set, or none if the row is unchanged.</summary>
        public Value Find(ulong set, int row, Column column)
        {
            for (int bit = depth - 1; bit >= 0 && set != 0; bit--) set = Child(set, row >> bit & 1);
            return set == 0 ? Value.None : Value.FromBits(Child(set, 0), column.Type.Kind);
        }

        /// <summary>Returns the set in which a row has this value, or with none is unchanged.</summary>
        public long With(ulong set, int row, Value value) =>
            (long)With(set, depth, row, value.IsNone ? 0 : NumberOf(value.Bits, Leaf));

        private ulong With(ulong tree, int bits, int row, ulong leaf)
        {
            if (bits == 0) return leaf;
            (ulong low, ulong high) = tree == 0 ? (0, 0) : (Child(tree, 0), Child(tree, 1));
            if ((row >> bits - 1 & 1) == 0) low = With(low, bits - 1, row, leaf);
            else high = With(high, bits - 1, row, leaf);
            return low == 0 && high == 0 ? 0 : NumberOf(low, high);
        }

        private ulong Child(ulong tree, int side) => branches.WordOf((int)tree - 1, side);

        private ulong NumberOf(ulong low, ulong high)
        {
            (key[0], key[1]) = (low, high);
            return (ulong)branches.Add(key, out _) + 1;
        }
    }
}
