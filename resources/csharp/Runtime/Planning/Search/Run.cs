#nullable enable

using System;
using System.Collections.Generic;

namespace Goap.Internal
{
    /// <summary>How a run stands.</summary>
    internal enum Outcome
    {
        Running,
        AtGoal,

        /// <summary>No plan costs less than the ceiling.</summary>
        Exhausted,

        /// <summary>
        /// Out of nodes, but only because the depth cap, the greatest total or a beam's width hid some state.
        /// </summary>
        CutShort,
    }

    /// <summary>One way of reaching a state. Its parent and its cost never change.</summary>
    internal struct SearchNode
    {
        /// <summary>In millionths.</summary>
        public long G, H;

        public int Parent, Variant, State;

        /// <summary>How often its action was taken, and the steps from the root.</summary>
        public int Repeats, Steps;

        /// <summary>The next node with the same state, or 0.</summary>
        public int Later;

        /// <summary>Its layer in a beam.</summary>
        public int Layer;

        /// <summary>Whether it was expanded, and whether a later node reached its state in a better way.</summary>
        public bool IsClosed, IsReplaced;
    }

    /// <summary>
    /// One run of one search algorithm, with its nodes. They are numbered in the order in which they are made.
    /// </summary>
    internal abstract class Run
    {
        /// <summary>The h of a node from which the goal cannot be reached.</summary>
        public const long DeadEnd = 1L << 62;

        /// <summary>No g or h is greater: a step that would pass it is left out.</summary>
        public const long MaxTotal = 1L << 61;

        protected readonly StateSpace space;
        protected readonly KeyTable states = new();
        protected readonly MinHeap open = new();
        protected readonly ulong[] current;
        protected SearchNode[] nodes = new SearchNode[16];

        /// <summary>The node at the goal, or -1.</summary>
        protected int goal;

        /// <summary>The most steps of a plan, or -1.</summary>
        protected int maxDepth;

        protected bool isCutShort;

        private int[] firstNodes = new int[16]; // By state.

        protected Run(StateSpace space) => (this.space, current) = (space, space.Data.NewState());

        public Heuristic Heuristic { get; private set; }
        public int Expanded { get; protected set; }

        /// <summary>The number of nodes.</summary>
        public int Size { get; private set; }

        /// <summary>The cost of a plan that is known. The run looks only for cheaper ones.</summary>
        public long Ceiling { get; set; }

        /// <summary>The cost of its plan, once it is at the goal.</summary>
        public long Cost => nodes[goal].G;

        public ref readonly SearchNode this[int node] => ref nodes[node];

        public static long Add(long first, long second) => Math.Min(first + second, MaxTotal);

        /// <summary>Searches until <see cref="Expanded"/> reaches <paramref name="until"/> or the run ends.</summary>
        public abstract Outcome Advance(long until);

        /// <summary>Lists the variant of each step of its plan, once it is at the goal.</summary>
        public void GetSteps(List<int> steps)
        {
            steps.Clear();
            for (int node = goal; node > 0; node = nodes[node].Parent)
                for (int repeat = 0; repeat < nodes[node].Repeats; repeat++) steps.Add(nodes[node].Variant);
            steps.Reverse();
        }

        protected void Begin(Heuristic heuristic, long h)
        {
            (Heuristic, Expanded, Size, Ceiling, goal, isCutShort) = (heuristic, 0, 1, DeadEnd, -1, false);
            maxDepth = space.Data.Planner.Options.MaxDepth ?? -1;
            states.Reset(space.Data.Task.Words);
            states.Add(space.Data.Root, out _);
            nodes[0] = new SearchNode { H = h, Parent = -1, Variant = -1, Repeats = 1 };
            open.Clear();
            if (h != DeadEnd) open.Push(h, h, 0);
        }

        /// <summary>
        /// Adds a node, unless its state is a known dead end or has a node that is no worse. Returns its number, or -1.
        /// </summary>
        protected int Admit(int parent, Successor step, ulong[] state, int repeats, long g)
        {
            int number = states.Add(state, out bool isNew), steps = nodes[parent].Steps + repeats;
            long h;
            if (isNew)
            {
                Buffers.Reserve(ref firstNodes, number + 1);
                firstNodes[number] = Size;
                h = Estimate(state, step);
            }
            else
            {
                h = nodes[firstNodes[number]].H;
                if (h == DeadEnd || !Displace(firstNodes[number], g, steps)) return -1;
            }
            Buffers.Reserve(ref nodes, Size + 1);
            nodes[Size] = new SearchNode
            {
                G = g, H = h, Parent = parent, Variant = step.Variant, State = number, Repeats = repeats, Steps = steps,
            };
            return Size++;
        }

        protected abstract long Estimate(ulong[] state, Successor step);

        /// <summary>Returns true if a better way to the state of this, its latest node, may be opened.</summary>
        protected virtual bool MayReopen(int node) => true;

        /// <summary>Links the next node after those of its state, and marks the ones that it replaces.</summary>
        /// <remarks>Depth counts only under a cap.</remarks>
        private bool Displace(int first, long g, int steps)
        {
            int last = first;
            for (; ; last = nodes[last].Later)
            {
                if (nodes[last].G <= g && (maxDepth < 0 || nodes[last].Steps <= steps)) return false;
                if (nodes[last].Later == 0) break;
            }
            if (!MayReopen(last)) return false;
            nodes[last].Later = Size;
            for (int other = first; other != Size; other = nodes[other].Later)
                nodes[other].IsReplaced |= g <= nodes[other].G && (maxDepth < 0 || steps <= nodes[other].Steps);
            return true;
        }
    }
}
