#nullable enable

using System;
using System.Runtime.CompilerServices;

namespace Goap.Internal
{
    /// <summary>Numbers distinct keys of a fixed count of words, from 0 in the order in which they are added.</summary>
    internal sealed class KeyTable
    {
        private const int LeastSlots = 64;

        private ulong[] keys = Array.Empty<ulong>();
        private int[] slots = Array.Empty<int>(); // A key's number plus one, or 0.
        private int words, mask;

        public int Count { get; private set; }

        /// <summary>Forgets all keys. The time that this takes does not depend on how many there were.</summary>
        public void Reset(int wordsPerKey)
        {
            (words, Count, mask) = (wordsPerKey, 0, LeastSlots - 1);
            Buffers.Clear(ref slots, LeastSlots);
        }

        /// <summary>Returns the number of a key, and adds it if it is new.</summary>
        public int Add(ulong[] key, out bool isNew)
        {
            ref int slot = ref SlotOf(key, 0);
            isNew = slot == 0;
            if (!isNew) return slot - 1;

            int first = Count * words;
            Buffers.Reserve(ref keys, first + words);
            for (int at = 0; at < words; at++) keys[first + at] = key[at];
            slot = ++Count;
            if (Count > mask / 2) Grow();
            return Count - 1;
        }

        public bool Contains(ulong[] key) => SlotOf(key, 0) != 0;

        public ulong WordOf(int number, int word) => keys[number * words + word];

        public void CopyTo(int number, ulong[] key)
        {
            for (int at = 0; at < words; at++) key[at] = keys[number * words + at];
        }

        /// <summary>Returns the slot that holds a key, or the empty one where it belongs.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private ref int SlotOf(ulong[] source, int first)
        {
            ulong hash = 0;
            for (int at = 0; at < words; at++) hash = Buffers.Mix(hash, source[first + at]);
            for (int place = unchecked((int)Buffers.Mix(hash, 0)); ; place++)
            {
                ref int slot = ref slots[place &= mask];
                if (slot == 0) return ref slot;
                int at = 0, stored = (slot - 1) * words;
                while (at < words && keys[stored + at] == source[first + at]) at++;
                if (at == words) return ref slot;
            }
        }

        private void Grow()
        {
            mask = mask < 1 << 16 ? 4 * mask + 3 : 2 * mask + 1;
            Buffers.Clear(ref slots, mask + 1);
            for (int number = 0; number < Count; number++) SlotOf(keys, number * words) = number + 1;
        }
    }
}
