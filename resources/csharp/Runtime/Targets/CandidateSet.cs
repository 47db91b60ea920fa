#nullable enable

using System;
using System.Collections.Generic;
using System.Linq;

namespace Goap.Internal
{
    /// <summary>The targets that one decision knows of, and those that each action and goal may use.</summary>
    /// <remarks>It can be filled again for each decision, and then allocates nothing.</remarks>
    internal sealed class CandidateSet : TargetLookup
    {
        /// <summary>The most targets, of all kinds together, in one decision.</summary>
        public const int MostTargets = 100_000;

        private static readonly List<Target> NoTargets = new();

        private readonly TargetList?[] byKind;
        private readonly Offer[] offers;
        private readonly Pool<TargetList> lists = new(() => new TargetList());
        private readonly Pool<Ranking> rankings = new(() => new Ranking());
        private TargetList? known;

        /// <summary>Creates a set that knows the listed targets, and offers none.</summary>
        public CandidateSet(Domain domain)
        {
            (Domain, Position) = (domain, domain.Position);
            byKind = new TargetList?[domain.Kinds.Count];
            offers = new Offer[domain.Actions.Count + domain.Goals.Count];
        }

        /// <summary>The domain whose actions and goals it serves.</summary>
        public Domain Domain { get; }

        /// <summary>A number that changes whenever its contents do.</summary>
        public int Version { get; private set; }

        /// <summary>The targets that reservations bar.</summary>
        public List<BlockedCandidate> Blocked { get; } = new();

        /// <summary>Every target by name. If several kinds have one name, their attributes are merged.</summary>
        public TargetList Known => known ??= MergeKinds();

        /// <summary>Forgets all offers, distances and lists. Only the listed targets stay known.</summary>
        public void Clear()
        {
            Array.Clear(byKind, 0, byKind.Length);
            for (int at = 0; at < offers.Length; at++) offers[at].Clear();
            lists.Clear();
            rankings.Clear();
            Penalties.Clear();
            Blocked.Clear();
            Distances.Clear();
            Version++;
            known = null;
        }

        /// <summary>Returns an empty list that belongs to this set until it is cleared.</summary>
        public TargetList NewList() => lists.Add().Recycle();

        /// <summary>Clears the set, and then ranks, checks and caps the candidates of every action and goal.</summary>
        /// <exception cref="GoapException">A target lacks an attribute, or there are too many targets.</exception>
        public void Select(Position position, ITargetSource source)
        {
            Clear();
            Position = position;
            foreach (TargetParameter parameter in Domain.Parameters)
            {
                ref Offer offer = ref offers[SlotOf(parameter.Declaration)];
                Ranking ranking = RankingOf(parameter.Kind, source.Targets(parameter), source);
                offer.IsCapped |= ranking.Offer(parameter, source, offer.Targets ??= new List<Target>());
            }

            int count = 0;
            foreach (TargetList? targets in byKind) count += targets?.Count ?? 0;
            if (count > MostTargets)
                throw new GoapException(FormattableString.Invariant(
                    $"a decision takes at most {MostTargets:N0} targets, but there are {count:N0}"));
        }

        /// <summary>
        /// Makes targets known to expressions without offering them. They take the place of the listed ones.
        /// </summary>
        public void AddTargets(KindSpec kind, TargetList targets)
        {
            if (byKind[kind.Index] is TargetList earlier && earlier != targets)
            {
                TargetList merged = NewList();
                merged.Merge(earlier);
                merged.Merge(targets);
                targets = merged;
            }
            (byKind[kind.Index], known) = (targets, null);
            Version++;
        }

        /// <summary>Returns the candidates of an action or a goal: free before taken, and then nearest first.</summary>
        public List<Target> Offered(Declaration declaration) => offers[SlotOf(declaration)].Targets ?? NoTargets;

        /// <summary>
        /// Returns a hash of the names and the discrete attributes of an action's candidates, in any order.
        /// </summary>
        public ulong HashOf(ActionSpec action)
        {
            ref ulong? sum = ref offers[SlotOf(action)].Hash;
            if (sum != null) return sum.Value;
            sum = 0;
            foreach (Target target in Offered(action))
            {
                ulong hash = ((Value)target.Name).Hash(0);
                foreach (string attribute in Domain.Analysis.DiscreteAttributes) hash = target[attribute].Hash(hash);
                sum = unchecked(sum + hash);
            }
            return sum.Value;
        }

        /// <summary>Returns true if <c>nearest</c> left out some candidates of an action or a goal.</summary>
        public bool IsCapped(Declaration declaration) => offers[SlotOf(declaration)].IsCapped;

        public override Target? Find(string? name) => name == null ? null : Known.Find(name);

        /// <summary>Returns every target of a kind, whether or not it is offered.</summary>
        public TargetList TargetsOf(KindSpec kind) => byKind[kind.Index] ?? kind.Listed;

        private int SlotOf(Declaration declaration) =>
            declaration.Index + (declaration is GoalSpec ? Domain.Actions.Count : 0);

        private Ranking RankingOf(KindSpec kind, TargetList targets, ITargetSource source)
        {
            for (int at = 0; at < rankings.Count; at++)
                if (rankings[at].Targets == targets && rankings[at].Kind == kind) return rankings[at];

            AddTargets(kind, targets);
            Ranking ranking = rankings.Add();
            ranking.Reset(kind, targets, Position);
            for (int at = 0; at < targets.Count; at++)
            {
                Target target = targets[at];
                bool isTaken = kind.Reserve != null && source.IsTaken(kind, target);
                if (isTaken && kind.Reserve!.IsBarred)
                {
                    if (!WasBlocked(kind, target, ranking)) Blocked.Add(new BlockedCandidate(target.Name, kind));
                    continue;
                }
                if (isTaken) Penalties[target.Name] = kind.Reserve!.Penalty;
                ranking.Add(at, isTaken);
            }
            return ranking;
        }

        /// <summary>
        /// Returns true if an earlier list of the same kind has the target, and so has blocked it already.
        /// </summary>
        private bool WasBlocked(KindSpec kind, Target target, Ranking latest)
        {
            for (int at = 0; rankings[at] != latest; at++)
                if (rankings[at].Kind == kind && rankings[at].Targets.Find(target.Name) != null) return true;
            return false;
        }

        private TargetList MergeKinds()
        {
            if (byKind.Length == 1) return TargetsOf(Domain.Kinds[0]);
            TargetList merged = NewList();
            foreach (KindSpec kind in Domain.Kinds) merged.Merge(TargetsOf(kind));
            return merged;
        }

        private struct Offer
        {
            public List<Target>? Targets;
            public bool IsCapped;
            public ulong? Hash;

            public void Clear()
            {
                Targets?.Clear();
                (IsCapped, Hash) = (false, null);
            }
        }
    }

    /// <summary>A target that the planner may not use, because other agents have reserved it.</summary>
    internal readonly struct BlockedCandidate
    {
        public BlockedCandidate(string target, KindSpec kind) => (Target, Kind) = (target, kind);

        /// <summary>The target's name.</summary>
        public string Target { get; }

        /// <summary>Its kind.</summary>
        public KindSpec Kind { get; }
    }
}
