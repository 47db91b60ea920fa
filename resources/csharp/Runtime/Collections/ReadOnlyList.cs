#nullable enable

using System.Collections;
using System.Collections.Generic;

namespace Goap
{
    /// <summary>A list that never changes. Unlike an interface, it allocates nothing in a foreach.</summary>
    public readonly struct ReadOnlyList<T> : IReadOnlyList<T>
    {
        private readonly T[] items;

        internal ReadOnlyList(T[] items) => this.items = items;

        /// <inheritdoc/>
        public int Count => items.Length;

        /// <inheritdoc/>
        public T this[int index] => items[index];

        /// <summary>Returns an enumerator for foreach.</summary>
        public Enumerator GetEnumerator() => new(items);

        IEnumerator<T> IEnumerable<T>.GetEnumerator() => ((IEnumerable<T>)items).GetEnumerator();

        IEnumerator IEnumerable.GetEnumerator() => items.GetEnumerator();

        /// <summary>Steps through the items in order.</summary>
        public struct Enumerator
        {
            private readonly T[] items;
            private int index;

            internal Enumerator(T[] items)
            {
                this.items = items;
                index = -1;
            }

            /// <summary>The item at the present position.</summary>
            public T Current => items[index];

            /// <summary>Moves to the next item, and returns false if there is none.</summary>
            public bool MoveNext() => ++index < items.Length;
        }
    }
}
