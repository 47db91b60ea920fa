#nullable enable

using System.Collections.Generic;

namespace Goap
{
    using Goap.Internal;

    /// <summary>
    /// Targets with distinct names, in order. A game may keep one, and change its targets in place.
    /// </summary>
    public sealed class TargetList
    {
        private readonly List<Target> targets = new();
        private readonly Dictionary<string, int> indices = new();
        private Pool<Target>? owned;

        /// <summary>How many targets it has.</summary>
        public int Count => targets.Count;

        /// <summary>A number that changes whenever a target is removed.</summary>
        internal int Version { get; private set; }

        /// <summary>The target at a position in the list.</summary>
        public Target this[int index] => targets[index];

        /// <summary>
        /// Adds a new target, and returns it. In a list that a provider is given to fill, that allocates nothing.
        /// </summary>
        /// <exception cref="GoapException">The list already has a target with this name.</exception>
        public Target Add(string name, Position? position = null, object? thing = null) =>
            Add(NewTarget().Reset(name, position, thing));

        /// <summary>
        /// Adds a target without copying it, and returns it. Adding the same object again does nothing.
        /// </summary>
        /// <exception cref="GoapException">The list already has another target with this name.</exception>
        public Target Add(Target target)
        {
            if (IndexOf(target.Name) is var at and >= 0)
                return targets[at] == target
                    ? target
                    : throw new GoapException($"two targets are named '{target.Name}'");
            Append(target);
            return target;
        }

        /// <summary>Returns the target with this name, or null.</summary>
        public Target? Find(string? name) => IndexOf(name) is var at and >= 0 ? targets[at] : null;

        /// <summary>Removes the target with this name, and returns false if there is none.</summary>
        public bool Remove(string name)
        {
            int at = IndexOf(name);
            if (at < 0) return false;
            targets.RemoveAt(at);
            indices.Remove(name);
            for (; at < targets.Count; at++) indices[targets[at].Name] = at;
            Version++;
            return true;
        }

        /// <summary>Removes all targets.</summary>
        public void Clear()
        {
            targets.Clear();
            indices.Clear();
            Version++;
        }

        /// <summary>Returns an enumerator for foreach.</summary>
        public List<Target>.Enumerator GetEnumerator() => targets.GetEnumerator();

        /// <summary>Removes all targets, and uses the objects of those that it made for the next ones.</summary>
        internal TargetList Recycle()
        {
            Clear();
            (owned ??= new Pool<Target>(() => new Target(""))).Clear();
            return this;
        }

        /// <summary>Adds a copy of each target in another list, and returns this list.</summary>
        internal TargetList AddCopies(TargetList other)
        {
            foreach (Target target in other) Append(NewTarget().CopyFrom(target));
            return this;
        }

        internal int IndexOf(string? name) => name != null && indices.TryGetValue(name, out int at) ? at : -1;

        /// <summary>
        /// Adds another list's targets. One whose name is taken adds only the attributes and the position that are
        /// missing.
        /// </summary>
        internal void Merge(TargetList other)
        {
            foreach (Target target in other)
            {
                int at = IndexOf(target.Name);
                if (at < 0)
                {
                    Append(target);
                }
                else if (targets[at] != target)
                {
                    Target old = targets[at], placed = old.Position != null || target.Position == null ? old : target;
                    targets[at] = NewTarget().Reset(old.Name, placed.Position, placed.Thing).SetAll(target).SetAll(old);
                }
            }
        }

        private Target NewTarget() => owned?.Add() ?? new Target("");

        private void Append(Target target)
        {
            indices.Add(target.Name, targets.Count);
            targets.Add(target);
        }
    }
}
