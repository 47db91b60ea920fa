#nullable enable

using System;
using System.Runtime.CompilerServices;

namespace Goap.Internal
{
    /// <summary>An entry of a <see cref="MinHeap"/>. Entries are ordered by all three fields in turn.</summary>
    internal readonly struct HeapEntry
    {
        public readonly long First, Second;
        public readonly int Item;

        public HeapEntry(long first, long second, int item)
        {
            First = first;
            Second = second;
            Item = item;
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public bool IsBefore(in HeapEntry other) =>
            First != other.First ? First < other.First
            : Second != other.Second ? Second < other.Second
            : Item < other.Item;

        /// <summary>Returns an integer that sorts as the number does.</summary>
        public static long KeyOf(double number)
        {
            long bits = BitConverter.DoubleToInt64Bits(number);
            return bits < 0 ? -(bits & long.MaxValue) : bits;
        }
    }

    /// <summary>A priority queue. It also serves as a stable sort that allocates nothing.</summary>
    internal sealed class MinHeap
    {
        private HeapEntry[] entries = new HeapEntry[16];

        public int Count { get; private set; }

        public ref readonly HeapEntry Top => ref entries[0];

        public void Clear() => Count = 0;

        public void Push(long first, long second, int item)
        {
            Buffers.Reserve(ref entries, Count + 1);
            SiftUp(Count++, new HeapEntry(first, second, item));
        }

        public HeapEntry Pop()
        {
            HeapEntry[] heap = entries;
            HeapEntry top = heap[0];
            int count = --Count, at = 0;
            for (int child = 1; child < count; child = 2 * at + 1)
            {
                if (child + 1 < count && heap[child + 1].IsBefore(heap[child])) child++;
                heap[at] = heap[child];
                at = child;
            }
            SiftUp(at, heap[count]);
            return top;
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private void SiftUp(int at, HeapEntry entry)
        {
            HeapEntry[] heap = entries;
            while (at > 0 && entry.IsBefore(heap[(at - 1) >> 1]))
            {
                heap[at] = heap[(at - 1) >> 1];
                at = (at - 1) >> 1;
            }
            heap[at] = entry;
        }
    }
}
