#nullable enable

using System;

namespace Goap.Internal
{
    /// <summary>The settings of one beam search.</summary>
    internal readonly struct Beam
    {
        /// <summary>
        /// The most nodes that it expands in one layer, and the fall in h from one layer to the next.
        /// </summary>
        public readonly long Width, LayerSize;

        /// <summary>Within a layer, nodes are ranked by g + weight * h.</summary>
        public readonly double Weight;

        /// <summary>Whether it tries only the actions on the shopping list.</summary>
        public readonly bool IsListedOnly;

        public Beam(long width, double weight, long layerSize, bool isListedOnly) =>
            (Width, Weight, LayerSize, IsListedOnly) = (width, weight, Math.Max(layerSize, 1), isListedOnly);
    }

    /// <summary>
    /// A run of greedy search or beam search, guided by the demand estimate; or one that follows a script.
    /// </summary>
    /// <remarks>
    /// Besides each single step, a node has a successor that repeats the step as often as its shopping list wants it.
    /// Three turns in four, greedy search expands a successor that followed the list. A beam sorts nodes into layers by
    /// how far h has fallen, and expands only the best few of each.
    /// </remarks>
    internal sealed class GuidedSearch : Run
    {
        private const int MostRepeats = 1024, MostRepeatsOnTarget = 100, Turns = 4, GoalLayer = int.MaxValue;

        private readonly MinHeap listed = new();
        private readonly ulong[] repeated, next;
        private readonly Successor scripted;
        private double[] wanted = Array.Empty<double>(); // By successor, its uses on the shopping list.
        // By operator with a target, its best successor that followed the list.
        private HeapEntry?[] best = Array.Empty<HeapEntry?>();
        private DemandHeuristic demand = null!;
        private Beam beam;
        private PlanScript? script;
        private int layer, takenFromLayer;

        public GuidedSearch(StateSpace space) : base(space) =>
            (repeated, next, scripted) =
                (space.Data.NewState(), space.Data.NewState(), new Successor(space.Data.NewState()));

        /// <summary>The number of actions that it has applied to make successors, counting every repeat.</summary>
        public long StepsTried { get; private set; }

        private bool IsBeam => beam.Width > 0;

        /// <summary>Starts a beam search, a run that follows a script, or else a greedy search.</summary>
        public GuidedSearch Begin(bool countsSteps, Beam settings = default, PlanScript? followed = null)
        {
            demand = space.Demand(countsSteps);
            Begin(Heuristic.Demand, demand.Estimate(space.Data.Root));
            (beam, script, layer, takenFromLayer, StepsTried) = (settings, followed, 0, 0, 0);
            isCutShort = IsBeam || script != null;
            listed.Clear();
            return this;
        }

        public override Outcome Advance(long until)
        {
            while (goal < 0)
            {
                while (open.Count > 0 && IsStale(nodes[open.Top.Item])) open.Pop();
                while (listed.Count > 0 && IsStale(nodes[listed.Top.Item])) listed.Pop();
                if (open.Count == 0) return isCutShort ? Outcome.CutShort : Outcome.Exhausted;
                if (Expanded >= until) return Outcome.Running;

                int node = (listed.Count > 0 && Expanded % Turns != Turns - 1 ? listed : open).Pop().Item;
                (takenFromLayer, layer) = (nodes[node].Layer == layer ? takenFromLayer + 1 : 1, nodes[node].Layer);
                nodes[node].IsClosed = true;
                Expand(node);
                Expanded++;
            }
            return Outcome.AtGoal;
        }

        protected override long Estimate(ulong[] state, Successor step) => demand.Estimate(state);

        protected override bool MayReopen(int node) => IsBeam || maxDepth >= 0 || !nodes[node].IsClosed;

        private bool IsStale(in SearchNode node)
        {
            if (node.IsClosed || node.IsReplaced) return true;
            if (!IsBeam || node.Layer == GoalLayer) return false;
            return (node.Layer == layer && takenFromLayer >= beam.Width) || node.G >= Ceiling;
        }

        private void Expand(int node)
        {
            states.CopyTo(nodes[node].State, current);
            int room = space.Data.Planner.LongestPlan - nodes[node].Steps;
            if (space.IsGoal(current)) goal = node;
            else if (room <= 0) isCutShort = true;
            else if (script != null) FollowScript(node, script);
            else OpenSuccessors(node, Math.Min(room, MostRepeats));
        }

        private void FollowScript(int node, PlanScript moves)
        {
            (int variant, int repeats) = moves[node];
            scripted.Variant = variant;
            long cost = 0;
            for (int repeat = 0; repeat < repeats; repeat++) moves.TryStep(variant, current, ref cost);
            Open(node, scripted, current, repeats, cost, followsList: false);
        }

        private void OpenSuccessors(int node, int mostRepeats)
        {
            GoalTask task = space.Data.Task;
            int targeted = task.HasUses ? task.Operators.Length : 0;
            demand.Estimate(current);
            int count = space.Generate(current, nodes[node].Variant);
            Buffers.Reserve(ref wanted, count);
            for (int index = 0; index < count; index++)
                wanted[index] = demand.UsesOf(space.Variants.OperatorOf(space[index].Variant).Index);

            Buffers.Clear(ref best, targeted);
            for (int index = 0; index < count; index++) Try(node, space[index], wanted[index], mostRepeats);
            for (int index = 0; index < targeted; index++)
                if (best[index] is HeapEntry entry) listed.Push(entry.First, entry.Second, entry.Item);
        }

        /// <summary>Opens a successor, after the one that repeats its step.</summary>
        private void Try(int parent, Successor step, double uses, int mostRepeats)
        {
            if (space.IsContinuation(step.Variant))
            {
                if (!IsBeam) Open(parent, step, step.State, 0, 0, followsList: false);
                return;
            }
            TargetUse? use = space.Variants.OperatorOf(step.Variant).Use;
            if (beam.IsListedOnly && uses == 0 && use?.AssignsTarget != true) return;

            ulong[] until = use != null && uses > 0 ? use.Until : Array.Empty<ulong>(), last = step.State;
            (int repeats, long total) = (1, step.Cost);
            for (; repeats < mostRepeats; repeats++)
            {
                bool waits = until.Length > 0 && repeats < MostRepeatsOnTarget && !Differ(last, current, until);
                if (repeats >= uses && !waits) break;
                ulong[] after = last == next ? repeated : next;
                long cost = space.Apply(step.Variant, last, after);
                if (cost < 0 || !Differ(last, after, null) || total + cost > MaxTotal) break;
                (last, total) = (after, total + cost);
            }
            StepsTried += repeats;
            if (repeats > 1) Open(parent, step, last, repeats, total, followsList: true);
            Open(parent, step, step.State, 1, step.Cost, followsList: repeats == 1 && uses > 0);
        }

        private bool Differ(ulong[] one, ulong[] other, ulong[]? mask)
        {
            for (int word = space.Data.Task.Words - 1; word >= 0; word--)
                if (((one[word] ^ other[word]) & (mask?[word] ?? ulong.MaxValue)) != 0) return true;
            return false;
        }

        private void Open(int parent, Successor step, ulong[] state, int repeats, long cost, bool followsList)
        {
            long g = nodes[parent].G + cost;
            isCutShort |= g > MaxTotal;
            int node = g > MaxTotal || g >= Ceiling ? -1 : Admit(parent, step, state, repeats, g);
            if (node < 0 || nodes[node].H == DeadEnd) return;
            long h = nodes[node].H;
            if (IsBeam)
            {
                OpenInBeam(node, state);
                return;
            }

            open.Push(h, g, node);
            if (space.Variants.RowOf(step.Variant) < 0)
            {
                if (followsList) listed.Push(h, g, node);
            }
            else if (script == null && (followsList || h < nodes[parent].H))
            {
                ref HeapEntry? rival = ref best[space.Variants.OperatorOf(step.Variant).Index];
                var entry = new HeapEntry(h, g, node);
                if (rival == null || entry.IsBefore(rival.Value)) rival = entry;
            }
        }

        /// <summary>
        /// Nodes at the goal come after every layer, so the last expansion is the cheapest plan that was met.
        /// </summary>
        private void OpenInBeam(int number, ulong[] state)
        {
            ref SearchNode node = ref nodes[number];
            long score = node.G;
            if (space.IsGoal(state))
            {
                (node.Layer, Ceiling) = (GoalLayer, node.G);
            }
            else
            {
                long progress = Math.Max(nodes[0].H - node.H, 0) / beam.LayerSize;
                node.Layer = (int)Math.Min(Math.Max(nodes[node.Parent].Layer + 1L, progress), GoalLayer - 1);
                score += (long)Math.Min(beam.Weight * node.H, MaxTotal) + Math.Min(space.Detour(state), MaxTotal);
            }
            open.Push(node.Layer, score, number);
        }
    }
}
