#nullable enable

using System;
using System.Collections.Generic;

namespace Goap.Internal
{
    /// <summary>A list that keeps its objects when it is cleared, and hands them out again.</summary>
    internal sealed class Pool<T>
    {
        private readonly List<T> items = new();
        private readonly Func<T> create;

        public Pool(Func<T> create) => this.create = create;

        public int Count { get; private set; }

        public T this[int index] => items[index];

        /// <summary>Appends an object, which may still hold the data of its last use.</summary>
        public T Add()
        {
            if (Count == items.Count) items.Add(create());
            return items[Count++];
        }

        public void Clear() => Count = 0;
    }
}
