#nullable enable

using System;

namespace Goap.Internal
{
    /// <summary>A set of one domain's actions.</summary>
    internal sealed class ActionSet
    {
        private readonly ulong[] words;

        public ActionSet(Domain domain, params int[] indices)
        {
            words = new ulong[(domain.Actions.Count + 63) / 64];
            foreach (int index in indices) Add(domain.Actions[index]);
        }

        public bool Contains(ActionSpec action) => (words[action.Index >> 6] >> action.Index & 1) != 0;

        public void Add(ActionSpec action) => words[action.Index >> 6] |= 1UL << action.Index;

        public void Clear() => Array.Clear(words, 0, words.Length);

        public void UnionWith(ActionSet other)
        {
            for (int at = 0; at < words.Length; at++) words[at] |= other.words[at];
        }

        public bool SetEquals(ActionSet other)
        {
            for (int at = 0; at < words.Length; at++)
                if (words[at] != other.words[at]) return false;
            return true;
        }

        public ulong Hash(ulong hash)
        {
            foreach (ulong word in words) hash = Buffers.Mix(hash, word);
            return hash;
        }
    }
}
