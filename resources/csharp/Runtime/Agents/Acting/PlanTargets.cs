#nullable enable

using System;
using System.Collections.Generic;

namespace Goap.Internal
{
    /// <summary>The targets of one plan: their present values, their validity and their reservations.</summary>
    /// <remarks>As the index of a step, the number of steps stands for the goal.</remarks>
    internal sealed class PlanTargets
    {
        private const int None = -1;

        private Agent agent = null!;
        private Tracked[] tracked; // What every tick reads. It is kept small, for the processor's cache.
        private Extra[] extras = Array.Empty<Extra>();
        private int[] byStep = Array.Empty<int>();
        private int count, firstNeeded; // The targets of the steps from firstNeeded on are needed.
        private int ofStep, ofGoal; // Where the targets of the running step and of the goal are tracked.
        private long? seenVersions;

        public PlanTargets(Domain domain) => tracked = domain.HasTargets ? new Tracked[8] : Array.Empty<Tracked>();

        /// <summary>The running step's target as it was last read, or null.</summary>
        public Target? OfRunningStep => ofStep == None ? null : tracked[ofStep].Target;

        /// <summary>How many targets it tracks.</summary>
        public int Count => count;

        /// <summary>Tracks the targets of a plan that a selection has found.</summary>
        public void Load(Agent owner, in Plan plan, PendingSelection selection)
        {
            (agent, count, firstNeeded) = (owner, 0, 0);
            Buffers.Reserve(ref byStep, plan.Count + 1);
            for (int at = 0; at < plan.Count; at++) TrackStep(at, plan[at].Action, plan[at].Target, selection);
            TrackStep(plan.Count, plan.Goal.Goal, plan.Goal.Target, selection);
            foreach (Term namer in agent.Brain.TargetNamers) IndexOf(NameIn(namer));
        }

        /// <summary>Makes a step the running one.</summary>
        public void Follow(int step, int goal) => (ofStep, ofGoal, seenVersions) = (byStep[step], byStep[goal], null);

        /// <summary>Returns true if the running step's target or the goal's has changed since the last call.</summary>
        public bool TakeChanges()
        {
            long? seen = seenVersions;
            seenVersions = (long)(OfRunningStep?.Version ?? 0) + (ofGoal == None ? 0 : tracked[ofGoal].Target.Version);
            return seen != seenVersions;
        }

        public TargetSource SourceOf(int step) => tracked[byStep[step]].Source;

        /// <summary>Reads a step's target again, and returns it. One that is gone keeps its last values.</summary>
        public Target? Refresh(int step) => byStep[step] == None ? null : Read(byStep[step]);

        /// <summary>Returns a finished step's target as its effects read it, unless a later step needs it.</summary>
        public Target? AsLastUsed(int step)
        {
            int at = byStep[step];
            if (at == None) return null;
            return tracked[at].LastStep < firstNeeded && extras[at].HasBefore ? extras[at].Before : tracked[at].Target;
        }

        /// <summary>Returns the target with a name, of whichever kind has one.</summary>
        public Target? Find(string? name, bool asBeforeWork)
        {
            int at = IndexOf(name);
            return at == None ? null : asBeforeWork && IsKept(at) ? extras[at].Before : Read(at);
        }

        /// <summary>Keeps the values that a step's effects will read, before the game's code changes them.</summary>
        public void BeginWork(int step)
        {
            Keep(byStep[step]);
            foreach (Term namer in agent.Brain.TargetNamers) Keep(IndexOf(NameIn(namer)));
        }

        /// <summary>
        /// Returns a step's target for its effects: the game's as before the work, and a listed one as it is.
        /// </summary>
        public Target? ForEffects(int step, bool willChange)
        {
            int at = byStep[step];
            if (at == None) return null;
            if (willChange && tracked[at].Source.Provider == null) Keep(at);
            return IsKept(at) ? extras[at].Before : tracked[at].Target;
        }

        /// <summary>Returns the first target that is still needed, but is gone or invalid; or null.</summary>
        public Target? FirstInvalid(bool exceptOfRunningStep = false)
        {
            int except = exceptOfRunningStep ? ofStep : None;
            for (int at = 0; at < count; at++)
            {
                ref Tracked each = ref tracked[at];
                if (each.LastStep < firstNeeded || at == except) continue;
                if (!IsListed(at) || !each.Source.Accepts(agent, each.Target)) return each.Target;
            }
            return null;
        }

        /// <summary>Returns false if another agent has reserved one of the targets since the search.</summary>
        public bool AreFree()
        {
            for (int at = 0; at < count; at++)
                if (IsReservable(at) && extras[at].Penalty == null
                    && agent.Crowd.Reservations.IsTaken(agent, tracked[at].Source.Kind, tracked[at].Target.Name))
                    return false;
            return true;
        }

        /// <summary>Adds the extra cost of each target that others had reserved when the plan was made.</summary>
        public void GetPenalties(Dictionary<string, double> penalties)
        {
            for (int at = 0; at < count; at++)
                if (extras[at].Penalty is double penalty) penalties[tracked[at].Target.Name] = penalty;
        }

        /// <summary>Returns one of its targets, with the time when the agent's reservation lapses; null if it has none.</summary>
        public (string Target, double Until)? ClaimAt(int at)
        {
            foreach ((Agent holder, double until) in agent.Crowd.Reservations.Of(tracked[at].Target.Name))
                if (holder == agent && IsReservable(at)) return (tracked[at].Target.Name, until);
            return null;
        }

        public void Reserve()
        {
            bool hasAny = false;
            for (int at = 0; at < count; at++)
            {
                if (!IsReservable(at)) continue;
                agent.Crowd.Reservations.Add(agent, tracked[at].Target.Name, tracked[at].Source.Kind.Reserve!.Timeout);
                hasAny = true;
            }
            if (hasAny) agent.Observer?.Report(agent, StateEvent.ClaimsChanged);
        }

        /// <summary>Releases the targets that are not needed from a step on; by default, all.</summary>
        public void Release(int fromStep = int.MaxValue)
        {
            (int before, bool hasAny) = (firstNeeded, false);
            firstNeeded = fromStep;
            for (int at = 0; at < count; at++)
            {
                ref Tracked each = ref tracked[at];
                extras[at].HasBefore &= each.Source.Provider == null;
                if (each.LastStep >= before && !IsNeeded(each.Target.Name))
                    hasAny |= agent.Crowd.Reservations.Release(agent, each.Target.Name);
            }
            if (hasAny) agent.Observer?.Report(agent, StateEvent.ClaimsChanged);
        }

        /// <summary>Switches to the sources of the agent's reloaded domain.</summary>
        public void ChangeDomain()
        {
            for (int at = 0; at < count; at++)
                foreach (TargetSource source in agent.Workspace.Sources)
                    if (source.Kind.Name == tracked[at].Source.Kind.Name
                        && source.Provider == tracked[at].Source.Provider)
                        tracked[at].Source = source;
        }

        private string? NameIn(Term namer) =>
            (namer.Kind == TermKind.Fact ? agent.Facts.State[namer.Index] : namer.Constant).AsWord;

        private bool IsReservable(int at) =>
            tracked[at].LastStep >= firstNeeded && tracked[at].Source.Kind.Reserve != null;

        private bool IsKept(int at) => extras[at].HasBefore && tracked[at].Source.Provider != null;

        private bool IsNeeded(string name)
        {
            for (int at = 0; at < count; at++)
                if (tracked[at].LastStep >= firstNeeded && tracked[at].Target.Name == name) return true;
            return false;
        }

        private void Keep(int at)
        {
            if (at == None) return;
            (extras[at].Before ??= new Target("")).CopyFrom(Read(at));
            extras[at].HasBefore = true;
        }

        private Target Read(int at)
        {
            IsListed(at);
            return tracked[at].Target;
        }

        /// <summary>Looks a target up again, unless its list has lost no target since the last time.</summary>
        private bool IsListed(int at)
        {
            ref Tracked each = ref tracked[at];
            TargetList list = each.Source.ListFor(agent);
            if (list == each.List && list.Version == each.Version) return true;
            if (list.Find(each.Target.Name) is not Target found) return false;
            (each.List, each.Version, seenVersions) = (list, list.Version, null);
            each.Target = each.Source.IsRefilled ? CopyOf(at, found) : found;
            return true;
        }

        private void TrackStep(int step, Declaration user, string? name, PendingSelection selection)
        {
            byStep[step] = None;
            if (name == null) return;
            Target target = selection.Offered(user, name, out TargetSource source);
            int at = 0;
            while (at < count && (tracked[at].Source != source || tracked[at].Target.Name != name)) at++;
            if (at == count) Track(source, target);
            (byStep[step], tracked[at].LastStep) = (at, step);
            if (selection.Candidates.Penalties.TryGetValue(name, out double penalty)) extras[at].Penalty = penalty;
        }

        /// <summary>Returns where a target is tracked, and begins to track it if need be.</summary>
        private int IndexOf(string? name)
        {
            if (name == null) return None;
            for (int at = 0; at < count; at++)
                if (tracked[at].Target.Name == name) return at;
            if (agent.Workspace.FindTarget(agent, name, out TargetSource? source) is not Target found) return None;
            Track(source!, found);
            return count - 1;
        }

        private void Track(TargetSource source, Target target)
        {
            int at = count++;
            Buffers.Reserve(ref tracked, count);
            Buffers.Reserve(ref extras, tracked.Length);
            tracked[at] = new Tracked { Source = source, Target = target, LastStep = None };
            (extras[at].Penalty, extras[at].HasBefore) = (null, false);
            if (!IsListed(at)) tracked[at].Target = CopyOf(at, target);
        }

        private Target CopyOf(int at, Target target) => (extras[at].Copy ??= new Target("")).CopyFrom(target);

        private struct Tracked
        {
            public TargetSource Source;
            public Target Target;

            /// <summary>The list that had it when it was last read, and that list's version.</summary>
            public TargetList? List;
            public int Version;

            /// <summary>The last step that needs it; none if only an expression names it.</summary>
            public int LastStep;
        }

        private struct Extra
        {
            /// <summary>
            /// Copies of the target: one if the game reuses its object, and one from before the work.
            /// </summary>
            public Target? Copy, Before;
            public double? Penalty;
            public bool HasBefore;
        }
    }

    /// <summary>
    /// The targets for expressions that are evaluated outside a search. Each is read when it is named.
    /// </summary>
    internal sealed class LiveTargets : TargetLookup
    {
        private Agent agent = null!;
        private PlanTargets? plan;

        /// <summary>Whether the game's targets are as they were before the running step's work.</summary>
        public bool IsBeforeWork { get; set; }

        public LiveTargets For(Agent reader, PlanTargets? ofPlan)
        {
            (agent, plan, IsBeforeWork) = (reader, ofPlan, false);
            (Position, Measure) = (reader.Position, reader.GameMeasure);
            Distances.Clear();
            Penalties.Clear();
            return this;
        }

        public override Target? Find(string? name) =>
            name == null ? null
            : plan != null ? plan.Find(name, IsBeforeWork)
            : agent.Workspace.FindTarget(agent, name, out _);
    }
}
