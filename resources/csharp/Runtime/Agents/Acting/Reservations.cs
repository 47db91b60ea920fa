#nullable enable

using System.Collections.Generic;

namespace Goap.Internal
{
    /// <summary>Which agents of a crowd have reserved which targets, and until when.</summary>
    /// <remarks>A reservation that has timed out no longer counts, but stays until its plan releases it.</remarks>
    internal sealed class Reservations
    {
        private static readonly List<(Agent, double)> Nobody = new();

        private readonly Dictionary<string, List<(Agent Agent, double Until)>> byTarget = new();
        private readonly Stack<List<(Agent, double)>> spare = new();

        /// <summary>Returns all reservations of a target. Do not change the list.</summary>
        public List<(Agent Agent, double Until)> Of(string target) =>
            byTarget.TryGetValue(target, out var holders) ? holders : Nobody;

        /// <summary>Returns true if as many other agents have reserved a target as its kind allows.</summary>
        public bool IsTaken(Agent agent, KindSpec kind, string target)
        {
            agent.Domain.Claims.TryGetValue(target, out int count);
            foreach ((Agent holder, double until) in Of(target))
                if (holder != agent && agent.Crowd.Time < until && ++count >= kind.Reserve!.Capacity) break;
            return count >= kind.Reserve!.Capacity;
        }

        public void Add(Agent agent, string target, double? timeout)
        {
            Release(agent, target);
            if (!byTarget.TryGetValue(target, out var holders))
                byTarget[target] = holders = spare.Count > 0 ? spare.Pop() : new();
            holders.Add((agent, Timers.After(agent.Crowd.Time, timeout ?? Timers.Never)));
        }

        /// <summary>Deletes a reservation, and returns false if there was none.</summary>
        public bool Release(Agent agent, string target)
        {
            List<(Agent Agent, double)> holders = Of(target);
            int at = holders.Count - 1;
            while (at >= 0 && holders[at].Agent != agent) at--;
            if (at < 0) return false;
            holders.RemoveAt(at);
            if (holders.Count == 0 && byTarget.Remove(target)) spare.Push(holders);
            return true;
        }
    }
}
