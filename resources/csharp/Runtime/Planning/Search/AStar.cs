#nullable enable

namespace Goap.Internal
{
    /// <summary>A run of A*, which expands the open node with the least f, then h, then number.</summary>
    internal sealed class AStar : Run
    {
        public AStar(StateSpace space) : base(space) { }

        /// <summary>The f of the next node, while it is running.</summary>
        public long LowestF => open.Top.First;

        public void Begin(Heuristic heuristic)
        {
            Begin(heuristic, space.Estimate(heuristic, space.Data.Root));
            if (space.IsGoal(space.Data.Root)) goal = 0;
        }

        public override Outcome Advance(long until)
        {
            while (goal < 0)
            {
                while (open.Count > 0 && nodes[open.Top.Item].IsReplaced) open.Pop();
                if (open.Count == 0) return isCutShort ? Outcome.CutShort : Outcome.Exhausted;
                if (LowestF >= Ceiling && Ceiling != DeadEnd) return Outcome.Exhausted;
                if (Expanded >= until) return Outcome.Running;
                Expand(open.Pop().Item);
                Expanded++;
            }
            return Outcome.AtGoal;
        }

        protected override long Estimate(ulong[] state, Successor step) =>
            space.Estimate(Heuristic, state, step.Variant, step.Cost);

        private void Expand(int node)
        {
            states.CopyTo(nodes[node].State, current);
            if (space.IsGoal(current))
            {
                goal = node;
                return;
            }
            bool isAtCap = nodes[node].Steps == maxDepth;
            int count = isAtCap && isCutShort ? 0 : space.Generate(current, nodes[node].Variant);
            for (int index = 0; index < count; index++)
            {
                Successor step = space[index];
                int repeats = space.IsContinuation(step.Variant) ? 0 : 1;
                long g = nodes[node].G + repeats * step.Cost;
                if (isAtCap || g > MaxTotal)
                {
                    isCutShort |= !isAtCap || !states.Contains(step.State);
                    continue;
                }
                int added = Admit(node, step, step.State, repeats, g);
                if (added >= 0 && nodes[added].H is var h and not DeadEnd) open.Push(g + h, h, added);
            }
        }
    }
}
