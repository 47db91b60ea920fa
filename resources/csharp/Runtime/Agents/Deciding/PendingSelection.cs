#nullable enable

using System;
using System.Collections.Generic;

namespace Goap.Internal
{
    /// <summary>
    /// One agent's goal selection, with copies of its targets, so that it can go on over several ticks.
    /// </summary>
    /// <remarks>It holds the memory of its searches. Dispose it once, to give it back to its workspace.</remarks>
    internal sealed class PendingSelection : ITargetSource, IDisposable
    {
        private readonly Workspace workspace;
        private readonly TargetList?[] copies; // By source.
        private readonly List<ulong> keys = new();
        private Agent agent = null!;
        private Decision? nextDecision; // Set if the last one was given away.
        private bool leavesOutFailures;

        public PendingSelection(Workspace workspace)
        {
            (this.workspace, copies) = (workspace, new TargetList?[workspace.Sources.Count]);
            (Search, Candidates) =
                (new GoalSelection(workspace.Brain.Domain), new CandidateSet(workspace.Brain.Domain));
        }

        public GoalSelection Search { get; }
        public PlanningProblem Problem => Search.Problem;
        public CandidateSet Candidates { get; }
        public Decision Decision => Search.Decision;

        /// <summary>How many targets it knows of.</summary>
        public int TargetCount { get; private set; }

        /// <summary>The time and the blackboard's revision when it began.</summary>
        public double Time { get; private set; }
        public long Revision { get; private set; }

        /// <summary>False if it leaves some goals out.</summary>
        public bool HasAllGoals { get; private set; }

        /// <summary>Asks each provider once, and finds the candidates of every action and goal.</summary>
        public void CollectCandidates(Agent owner, bool leavesOutFailures)
        {
            (agent, this.leavesOutFailures) = (owner, leavesOutFailures && owner.Availability.Restrictions.Count > 0);
            agent.Crowd.TargetEpoch++;
            Array.Clear(copies, 0, copies.Length);
            Candidates.Measure = agent.GameMeasure;
            Candidates.Select(agent.Position, this);
            foreach (TargetSource source in workspace.PassiveSources)
                Candidates.AddTargets(source.Kind, CopyOf(source));
            TargetCount = 0;
            foreach (KindSpec kind in Candidates.Domain.Kinds) TargetCount += Candidates.TargetsOf(kind).Count;
            if (workspace.Brain.NeedsUniqueNames && Candidates.Known.Count < TargetCount) CheckSharedNames();
        }

        /// <summary>Starts the selection, once its problem is filled in.</summary>
        public void Begin(Agent owner, State state, bool hasAllGoals = true)
        {
            (Time, Revision, HasAllGoals) = (owner.Crowd.Time, owner.Facts.Revision, hasAllGoals);
            (Search.Decision, nextDecision) = (nextDecision ?? Decision, null);
            Search.KeepsRecords = owner.Observer?.WantsSearches(owner) == true;
            Search.Begin(state, workspace.Cache);
        }

        /// <summary>Returns its decision, and takes a spare one to reuse for the next selection.</summary>
        public Decision ExchangeDecision(Decision? spare)
        {
            nextDecision = spare?.State.Domain == Problem.Domain ? spare : new Decision(Problem.Domain);
            return Decision;
        }

        /// <summary>
        /// Returns a hash of what its searches read, or 0 if no goal is open. Until that changes, they fail again.
        /// </summary>
        /// <param name="onlyGoalsOf">If given, only the goals of these variants count.</param>
        public ulong RetryKey(List<GoalVariant>? onlyGoalsOf = null)
        {
            Search.GetRetryKeys(keys);
            ulong hash = 0;
            for (int at = 0, next = 0; at < Decision.Count; at++)
            {
                if (!Decision[at].IsOpen) continue;
                if (onlyGoalsOf?.HasGoal(Decision[at].Goal.Goal) != false) hash = Buffers.Mix(hash, keys[next]);
                next++;
            }
            return hash;
        }

        /// <summary>Returns a candidate of an action or a goal, and where it came from.</summary>
        public Target Offered(Declaration user, string name, out TargetSource source)
        {
            foreach (TargetParameter parameter in Candidates.Domain.Parameters)
            {
                source = workspace.ByParameter[parameter.Index];
                if (parameter.Declaration == user && copies[source.Index]!.Find(name) is Target found) return found;
            }
            throw new InvalidOperationException($"{user.VariantName(name)} is not on offer");
        }

        public void Dispose() => workspace.GiveBack(this);

        TargetList ITargetSource.Targets(TargetParameter parameter) => CopyOf(workspace.ByParameter[parameter.Index]);

        bool ITargetSource.IsValid(TargetParameter parameter, Target target) =>
            workspace.ByParameter[parameter.Index].Accepts(agent, target);

        bool ITargetSource.IsTaken(KindSpec kind, Target target) =>
            agent.Crowd.Reservations.IsTaken(agent, kind, target.Name);

        bool ITargetSource.IsExcluded(Declaration declaration, Target target) =>
            leavesOutFailures && declaration is ActionSpec action
                && agent.Availability.IsBackingOff(action, target.Name);

        private TargetList CopyOf(TargetSource source) =>
            copies[source.Index] ??= Candidates.NewList().AddCopies(source.ListFor(agent));

        private void CheckSharedNames()
        {
            foreach (KindSpec kind in Candidates.Domain.Kinds)
                foreach (Target target in Candidates.TargetsOf(kind))
                    if (target.Position is Position own && !own.Equals(Candidates.Locate(target.Name)))
                        throw new CallbackException(
                            $"two targets in different places are named '{target}'; give each its own name");
        }
    }

    /// <summary>Looks for goals in lists of variants, without allocating.</summary>
    internal static class GoalVariants
    {
        public static bool HasGoal(this List<GoalVariant> variants, GoalSpec goal)
        {
            foreach (GoalVariant each in variants)
                if (each.Goal == goal) return true;
            return false;
        }
    }
}
