#nullable enable

using System.Collections.Generic;

namespace Goap.Internal
{
    /// <summary>
    /// The results of finished searches, by the facts that matter to them. One thread uses it at a time.
    /// </summary>
    /// <remarks>When it is full, the least recently used entry makes room, and nothing more is allocated.</remarks>
    internal sealed class PlanCache
    {
        private readonly Dictionary<ulong, LinkedListNode<Entry>> byHash = new();
        private readonly LinkedList<Entry> byAge = new(); // The most recently used comes last.
        private readonly int capacity;

        public PlanCache(int capacity) => this.capacity = capacity;

        /// <summary>
        /// Returns the entry of a search from states that agree with these in all that matters, or null.
        /// </summary>
        public Entry? Find(Planner planner, State state, State start)
        {
            if (!byHash.TryGetValue(HashOf(planner, state, start), out LinkedListNode<Entry>? node)) return null;
            Entry entry = node.Value;
            if (!entry.Planner.Options.Equals(planner.Options) || entry.HasRoom != planner.CountersHaveRoom(state))
                return null;
            for (int at = 0; at < planner.KeyFields.Length; at++)
                if (entry.Values[at] != ValueOf(planner.KeyFields[at], state, start)) return null;
            byAge.Remove(node);
            byAge.AddLast(node);
            return entry;
        }

        public void Add(Planner planner, State state, State start, in Plan plan, Heuristic? onlyHeuristic)
        {
            if (capacity == 0) return;
            ulong hash = HashOf(planner, state, start);
            if (!byHash.TryGetValue(hash, out LinkedListNode<Entry>? node) && byAge.Count == capacity)
                node = byAge.First;
            if (node != null)
            {
                byHash.Remove(node.Value.Hash);
                byAge.Remove(node);
            }
            byAge.AddLast(byHash[hash] = node ??= new LinkedListNode<Entry>(new Entry()));

            Entry entry = node.Value;
            entry.Steps.Clear();
            entry.Values.Clear();
            foreach (Field field in planner.KeyFields) entry.Values.Add(ValueOf(field, state, start));
            (entry.Hash, entry.Planner, entry.HasRoom) = (hash, planner, planner.CountersHaveRoom(state));
            (entry.Plan, entry.OnlyHeuristic) = (plan.StoredIn(entry.Steps), onlyHeuristic);
        }

        private static Value ValueOf(Field field, State state, State start) =>
            (field.IsAtStart ? start : state)[field.Fact.Index];

        private static ulong HashOf(Planner planner, State state, State start)
        {
            ulong hash = Buffers.Mix(planner.Options.Hash(), planner.CountersHaveRoom(state) ? 1UL : 0);
            foreach (Field field in planner.KeyFields) hash = ValueOf(field, state, start).Hash(hash);
            return hash;
        }

        /// <summary>One search's key and result.</summary>
        public sealed class Entry
        {
            public readonly List<Value> Values = new();
            public readonly List<PlanStep> Steps = new();
            public ulong Hash;
            public Planner Planner = null!;
            public bool HasRoom;
            public Plan Plan;
            public Heuristic? OnlyHeuristic;
        }
    }
}
