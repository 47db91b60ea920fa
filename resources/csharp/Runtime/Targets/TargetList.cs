#nullable enable

using System.Collections.Generic;

namespace Goap
{
    /// <summary>
    /// Targets with distinct names, in order. Filling it again after <see cref="Clear"/> allocates nothing.
    /// </summary>
    public sealed class TargetList
    {
        private readonly List<Target> targets = new();
        private readonly Dictionary<string, int> indices = new();
        private readonly Pool<Target> owned = new(() => new Target(""));

        /// <summary>How many targets it has.</summary>
        public int Count => targets.Count;

        /// <summary>The target at a position in the list.</summary>
        public Target this[int index] => targets[index];

        /// <summary>
        /// Adds a target that the list owns, and returns it. It is used again after <see cref="Clear"/>.
        /// </summary>
        /// <exception cref="GoapException">The list already has a target with this name.</exception>
        public Target Add(string name, Position? position = null, object? thing = null) =>
            Add(owned.Add().Reset(name, position, thing));

        /// <summary>
        /// Adds a target without copying it, and returns it. Adding the same object again does nothing.
        /// </summary>
        /// <exception cref="GoapException">The list already has another target with this name.</exception>
        internal Target Add(Target target)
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

        /// <summary>Removes all targets.</summary>
        public void Clear()
        {
            targets.Clear();
            indices.Clear();
            owned.Clear();
        }

        /// <summary>Returns an enumerator for foreach.</summary>
        public List<Target>.Enumerator GetEnumerator() => targets.GetEnumerator();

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
                    targets[at] = owned.Add().Reset(old.Name, placed.Position, placed.Thing).SetAll(target).SetAll(old);
                }
            }
        }

        private void Append(Target target)
        {
            indices.Add(target.Name, targets.Count);
            targets.Add(target);
        }
    }
}
