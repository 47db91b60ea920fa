#nullable enable

using System;
using System.Collections.Generic;

namespace Goap.Internal
{
    /// <summary>Gives agents turns to plan, first come, first served, until the tick's budget is spent.</summary>
    /// <remarks>
    /// An agent that has not finished after a whole turn goes to the back. A turn that the budget cuts short goes on in
    /// the next tick. The agents that only watch a goal with no plan share at most half of the budget.
    /// </remarks>
    internal sealed class PlanningQueue
    {
        /// <summary>The expansions that a turn or a check is charged, besides those that it makes.</summary>
        public const int Overhead = 100;

        /// <summary>
        /// Most selections need fewer expansions, so a long queue does not leave them all half finished.
        /// </summary>
        private const int LongestTurn = 1024;

        // The default budget charges work with targets by its time, in expansions of a plain search.
        private const int CostOfReadingATarget = 5, CostOfExpandingWithTargets = 20, TargetsPerExtraCost = 10;

        // It is a rate for each second of game time, which rises once agents have waited for some seconds, and then
        // eases.
        private const double DefaultRate = 500_000, LeastDefaultBudget = 15_000, BurstSeconds = 3, EasingSeconds = 10;
        private const int SmallCrowd = 32;

        private readonly LinkedList<AgentController> waiting = new(), watching = new();
        private readonly List<AgentController> betweenSteps = new(), overdue = new();
        private readonly double? fixedBudget;
        private readonly int mostAgents;
        private double rate = DefaultRate, lastServed, backlogBegan;
        private bool chargesTargets;
        private long round;
        private (AgentController? Agent, long Left) cutShort;

        public PlanningQueue(double? expansions, int? agents)
        {
            if (expansions is not (null or >= 1) || agents < 1)
                throw new GoapException("a budget must allow 1 or more a tick");
            fixedBudget = expansions ?? (agents == null ? null : double.PositiveInfinity);
            mostAgents = agents ?? int.MaxValue;
        }

        public int WaitingCount => waiting.Count;
        public bool IsEmpty => waiting.Count + watching.Count == 0;

        /// <summary>Counts targets in the default budget from now on, and applies it to a small crowd too.</summary>
        public void ChargeForTargets() => chargesTargets = fixedBudget == null;

        /// <summary>Queues an agent for a turn, unless it is waiting already.</summary>
        /// <param name="agent">The agent.</param>
        /// <param name="delaysStep">Whether it has delayed its next step for the review in this tick.</param>
        public void Wait(AgentController agent, bool delaysStep = false)
        {
            if (!agent.Place.IsWaiting) waiting.AddLast(agent.Place.InWaiting);
            if (delaysStep) betweenSteps.Add(agent);
        }

        /// <summary>Queues an agent for a check of its goals that have no plan.</summary>
        public void Watch(AgentController agent)
        {
            if (agent.Place.InWatching.List == null) watching.AddLast(agent.Place.InWatching);
        }

        public void Leave(AgentController agent)
        {
            if (agent.Place.IsWaiting) waiting.Remove(agent.Place.InWaiting);
        }

        /// <summary>Runs the planning of one tick, and returns the expansions that were made.</summary>
        public long Serve(double t, double dt, int crowdSize)
        {
            double allowed = fixedBudget ?? DefaultBudget(t, dt, crowdSize);
            long budget = (long)Math.Min(allowed, long.MaxValue / 2), made = 0;
            long fullTurn = Math.Min(budget, double.IsInfinity(allowed) ? int.MaxValue : LongestTurn);
            long left = budget - CheckWatching(budget / 2);
            (AgentController? Agent, long Left) unfinished = cutShort;
            (cutShort, round) = (default, round + 1);
            for (int served = 0; left > 0 && waiting.First?.Value is AgentController agent;)
            {
                if (agent.Place.ServedIn != round && served++ == mostAgents) break;
                agent.Place.ServedIn = round;
                long turn = fullTurn;
                if (unfinished.Agent == agent) (turn, unfinished) = (unfinished.Left, default);
                int share = (int)Math.Min(turn, Math.Max(left / Costs(agent).OfExpansion, 1));
                bool isDone = agent.SelectGoal(share, out long used);
                made += used;
                left -= Costs(agent).OfTurn + Costs(agent).OfExpansion * (isDone ? used : share);
                if (!isDone && agent.Place.IsWaiting && share < turn)
                {
                    cutShort = (agent, turn - share);
                    break;
                }
                bool goesToBack = !isDone && agent.Place.IsWaiting;
                Leave(agent);
                if (goesToBack) Wait(agent);
            }
            foreach (AgentController agent in betweenSteps)
                if (agent.Place.IsWaiting && agent.ContinuePlan()) Leave(agent);
            betweenSteps.Clear();
            return made;
        }

        /// <summary>Records which agents still wait to plan at the end of a tick, and since when.</summary>
        public void UpdateOverdue(double t)
        {
            int kept = 0;
            for (int at = 0; at < overdue.Count; at++)
            {
                if (overdue[at].Place.IsWaiting) overdue[kept++] = overdue[at];
                else SetOverdue(overdue[at], null);
            }
            overdue.RemoveRange(kept, overdue.Count - kept);
            for (LinkedListNode<AgentController>? node = waiting.First; overdue.Count < waiting.Count; node = node.Next)
            {
                if (node!.Value.Place.OverdueSince != null) continue;
                overdue.Add(node.Value);
                SetOverdue(node.Value, t);
            }
        }

        private static void SetOverdue(AgentController agent, double? since)
        {
            agent.Place.OverdueSince = since;
            agent.Agent.RestrictionsChanged();
        }

        private double DefaultBudget(double t, double dt, int crowdSize)
        {
            if (overdue.Count == 0)
                (rate, backlogBegan) =
                    (Math.Max(rate - DefaultRate * (t - lastServed) / EasingSeconds, DefaultRate), t);
            else if (t - backlogBegan > BurstSeconds)
                rate += DefaultRate * dt;
            lastServed = t;
            if (crowdSize > SmallCrowd) return Math.Max(rate * dt, LeastDefaultBudget);
            return chargesTargets ? Math.Max(DefaultRate * dt, LeastDefaultBudget) : double.PositiveInfinity;
        }

        /// <summary>Queues the agents whose goal with no plan is worth a retry, and returns the budget used.</summary>
        private long CheckWatching(long budget)
        {
            long used = 0;
            while ((used == 0 || used + Overhead <= budget) && watching.First?.Value is AgentController agent)
            {
                watching.RemoveFirst();
                if (agent.ShouldRetry()) Wait(agent);
                used += Costs(agent).OfTurn;
            }
            return Math.Min(used, budget);
        }

        private (long OfTurn, long OfExpansion) Costs(AgentController agent) =>
            chargesTargets && agent.Selector.TargetsRead is int targets
                ? (Overhead + CostOfReadingATarget * targets,
                    CostOfExpandingWithTargets + targets / TargetsPerExtraCost)
                : (Overhead, 1);

        /// <summary>One agent's place in the queue.</summary>
        public sealed class Place
        {
            public readonly LinkedListNode<AgentController> InWaiting, InWatching;
            public long ServedIn;

            /// <summary>Set while it has waited past the end of a tick.</summary>
            public double? OverdueSince;

            public Place(AgentController agent) => (InWaiting, InWatching) = (new(agent), new(agent));

            public bool IsWaiting => InWaiting.List != null;
        }
    }
}
