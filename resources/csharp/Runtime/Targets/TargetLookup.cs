#nullable enable

using System;
using System.Collections.Generic;

namespace Goap.Internal
{
    /// <summary>
    /// What an expression can read of the world: targets by name, distances and the agent's position.
    /// </summary>
    internal abstract class TargetLookup
    {
        private static readonly Value NoWay = Value.Undefined("there is no way to the target");

        /// <summary>The agent's position.</summary>
        public Position Position { get; set; }

        /// <summary>
        /// The game's own distance between two points, or null for straight lines. Infinity means that there is no way.
        /// </summary>
        public Func<Position, Position, double>? Measure { get; set; }

        /// <summary>The answers of <see cref="Measure"/> so far. Each question is asked once.</summary>
        public Dictionary<(Position Start, Position End), double> Distances { get; } = new();

        /// <summary>The extra cost of a step on each target that other agents have reserved.</summary>
        public Dictionary<string, double> Penalties { get; } = new();

        /// <summary>Returns the target with this name, whether or not it is offered; or null.</summary>
        public abstract Target? Find(string? name);

        /// <summary>Returns a target's position. For null, or a target without one, returns the agent's.</summary>
        public Position Locate(string? name) => Find(name)?.Position ?? Position;

        public double PenaltyOf(string name) =>
            Penalties.Count > 0 && Penalties.TryGetValue(name, out double penalty) ? penalty : 0;

        /// <summary>Returns the distance between two points. It is undefined if the game knows no way.</summary>
        public Value Distance(in Position start, in Position end)
        {
            if (Measure == null || start.Equals(end)) return start.DistanceTo(end);
            if (!Distances.TryGetValue((start, end), out double length))
                Distances[(start, end)] = length = Measure(start, end);
            return length is >= 0 and <= Numbers.MaxFloat ? length : NoWay;
        }
    }
}
