#nullable enable

using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;

namespace Goap.Internal
{
    /// <summary>
    /// Helpers for arrays and hashes. An array that is used again and again grows, and never shrinks.
    /// </summary>
    internal static class Buffers
    {
        /// <summary>Makes room for this many items, and keeps the present ones.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static void Reserve<T>(ref T[] array, int count)
        {
            if (array.Length < count) Array.Resize(ref array, Math.Max(count, 2 * array.Length));
        }

        /// <summary>Makes room for this many items, and sets them to zero.</summary>
        public static void Clear<T>(ref T[] array, int count)
        {
            Reserve(ref array, count);
            Array.Clear(array, 0, count);
        }

        /// <summary>
        /// Returns, for each number below <paramref name="count"/>, the items that are paired with it.
        /// </summary>
        public static T[][] Group<T>(int count, IEnumerable<(int Key, T Item)> pairs)
        {
            ILookup<int, T> groups = pairs.ToLookup(pair => pair.Key, pair => pair.Item);
            return Enumerable.Range(0, count).Select(key => groups[key].ToArray()).ToArray();
        }

        /// <summary>Mixes one more number into a hash.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static ulong Mix(ulong hash, ulong number)
        {
            hash = unchecked((hash ^ number) * 0x9E3779B97F4A7C15 + 1);
            return hash ^ hash >> 32;
        }
    }
}
