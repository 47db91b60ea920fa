#nullable enable

using System;
using System.Runtime.CompilerServices;

namespace Goap.Internal
{
    /// <summary>
    /// Computes h_max, LM-cut and the least travel, on a task's relaxation. None of them overestimates.
    /// </summary>
    internal sealed class RelaxedHeuristic
    {
        private readonly SearchData data;
        private readonly VariantIndex variants;
        private Relaxation task = null!;

        // By atom.
        private long[] reached = Array.Empty<long>(), climbs = Array.Empty<long>();
        private int[] zone = Array.Empty<int>();
        private bool[] isInZone = Array.Empty<bool>();

        // By rule.
        private long[] costs = Array.Empty<long>(), ready = Array.Empty<long>();
        private int[] unmet = Array.Empty<int>(), costliest = Array.Empty<int>(), cut = Array.Empty<int>();

        // A priority queue in two parts. Atoms that arrive in order of cost wait in a line, and only the others in a
        // heap.
        private readonly MinHeap heap = new();
        private int[] line = Array.Empty<int>();
        private long[] lineCosts = Array.Empty<long>();
        private int lineHead, lineEnd;

        public RelaxedHeuristic(SearchData data, VariantIndex variants) =>
            (this.data, this.variants) = (data, variants);

        public void Begin()
        {
            task = data.Task.Relaxation;
            Buffers.Reserve(ref reached, task.AtomCount);
            Buffers.Reserve(ref climbs, task.AtomCount);
            Buffers.Reserve(ref zone, task.AtomCount);
            Buffers.Reserve(ref isInZone, task.AtomCount);
            Buffers.Reserve(ref costs, task.RuleCount);
            Buffers.Reserve(ref ready, task.RuleCount);
            Buffers.Reserve(ref unmet, task.RuleCount);
            Buffers.Reserve(ref costliest, task.RuleCount);
            Buffers.Reserve(ref cut, task.RuleCount);
            Buffers.Reserve(ref line, task.AtomCount + task.AddCount + 1);
            Buffers.Reserve(ref lineCosts, line.Length);
        }

        /// <summary>Returns the cost of the most expensive chain of rules that the goal needs.</summary>
        public long HMax(ulong[] state)
        {
            foreach (StepCounter counter in task.Counters) climbs[counter.Atom] = counter.Climb(state, data);
            Seed(state);
            (Relaxation relaxation, int[] needs) = (task, unmet);
            for (int atom = NextAtom(); atom >= 0 && atom != relaxation.Goal; atom = NextAtom())
            {
                long soFar = reached[atom];
                foreach (int rule in relaxation.Waiting[atom])
                {
                    if (--needs[rule] != 0) continue;
                    int[] adds = relaxation.Adds[rule];
                    long cost = relaxation.Costs[rule];
                    int firstClimb = relaxation.FirstClimb[rule];
                    for (int at = 0; at < adds.Length; at++)
                        Arrive(adds[at], Run.Add(soFar, at < firstClimb ? cost : Math.Max(cost, climbs[adds[at]])));
                }
            }
            return reached[relaxation.Goal];
        }

        /// <summary>Returns the lowest limit on one step's detour under which the goal can still be reached.</summary>
        public long Detour(ulong[] state)
        {
            int origin = variants.TravelOrigin(state);
            Seed(state);
            for (int atom = NextAtom(); atom >= 0 && atom != task.Goal; atom = NextAtom())
                foreach (int rule in task.Waiting[atom])
                    if (--unmet[rule] == 0) Fire(rule, Math.Max(reached[atom], variants.Detour(rule, origin)));
            return reached[task.Goal];
        }

        /// <summary>Returns a sum over sets of rules, where every plan uses one rule of each set.</summary>
        public long LMCut(ulong[] state)
        {
            Explore(state);
            if (reached[task.Goal] == Run.DeadEnd) return Run.DeadEnd;
            long total = 0;
            while (reached[task.Goal] != 0)
            {
                (int size, long least) = (FindCut(), Run.DeadEnd);
                for (int at = 0; at < size; at++) least = Math.Min(least, costs[cut[at]]);
                for (int at = 0; at < size; at++) Fire(cut[at], Run.Add(ready[cut[at]], costs[cut[at]] -= least));
                Repair();
                total = Run.Add(total, least);
            }
            return task.Counters.Length > 0 ? Math.Max(total, HMax(state)) : total;
        }

        private void Explore(ulong[] state)
        {
            Array.Copy(task.Costs, costs, task.RuleCount);
            for (int rule = 0; rule < task.RuleCount; rule++) costliest[rule] = -1;
            Seed(state);
            (int[][] waiting, int[] needs) = (task.Waiting, unmet);
            for (int atom = NextAtom(); atom >= 0; atom = NextAtom())
                foreach (int rule in waiting[atom])
                    if (--needs[rule] == 0) Fire(rule, Run.Add(ready[rule] = FindCostliest(rule), costs[rule]));
        }

        /// <summary>Brings h_max up to date, from the rules that became cheaper.</summary>
        private void Repair()
        {
            (int[][] waiting, int[] supporters) = (task.Waiting, costliest);
            for (int atom = NextAtom(); atom >= 0; atom = NextAtom())
                foreach (int rule in waiting[atom])
                    if (supporters[rule] == atom && FindCostliest(rule) is var cost && cost < ready[rule])
                        Fire(rule, Run.Add(ready[rule] = cost, costs[rule]));
        }

        /// <summary>Notes the first of a rule's needs that cost most, and returns that cost.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private long FindCostliest(int rule)
        {
            (long[] atomCosts, long most, int found) = (reached, -1, 0);
            foreach (int atom in task.Needs[rule])
                if (atomCosts[atom] > most) (most, found) = (atomCosts[atom], atom);
            costliest[rule] = found;
            return most;
        }

        /// <summary>
        /// Lists the rules that lead into the zone from which the goal is free, and returns how many there are.
        /// </summary>
        private int FindCut()
        {
            (int[] supporters, bool[] inZone, int zoneSize, int entries, int size) = (costliest, isInZone, 1, 0, 0);
            inZone[zone[0] = task.Goal] = true;
            for (int visited = 0; visited < zoneSize; visited++)
            {
                foreach (int rule in task.Achievers[zone[visited]])
                {
                    int need = supporters[rule];
                    if (need < 0 || inZone[need]) continue;
                    if (costs[rule] == 0) inZone[zone[zoneSize++] = need] = true;
                    else if (unmet[rule] == 0) unmet[cut[entries++] = rule] = 1; // Borrowed, to list each rule once.
                }
            }
            for (int at = 0; at < entries; at++)
            {
                unmet[cut[at]] = 0;
                if (!inZone[supporters[cut[at]]]) cut[size++] = cut[at];
            }
            for (int at = 0; at < zoneSize; at++) inZone[zone[at]] = false;
            return size;
        }

        /// <summary>Begins an exploration with the atoms that are true in a state.</summary>
        private void Seed(ulong[] state)
        {
            (long[] atomCosts, int count) = (reached, task.FindTrueAtoms(state, data, line));
            for (int atom = task.AtomCount - 1; atom >= 0; atom--) atomCosts[atom] = Run.DeadEnd;
            for (int at = 0; at < count; at++) atomCosts[line[at]] = lineCosts[at] = 0;
            Array.Copy(data.Planner.NeedCounts, unmet, task.RuleCount);
            (lineHead, lineEnd) = (0, count);
            heap.Clear();
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private void Fire(int rule, long cost)
        {
            foreach (int atom in task.Adds[rule]) Arrive(atom, cost);
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private void Arrive(int atom, long cost)
        {
            if (cost >= reached[atom]) return;
            reached[atom] = cost;
            if (lineHead < lineEnd && lineCosts[lineEnd - 1] > cost) heap.Push(cost, 0, atom);
            else (line[lineEnd], lineCosts[lineEnd++]) = (atom, cost);
        }

        /// <summary>
        /// Returns the cheapest atom in the queue, whose cost is now final; or -1 when there is none.
        /// </summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private int NextAtom()
        {
            while (true)
            {
                if (lineHead < lineEnd && (heap.Count == 0 || lineCosts[lineHead] <= heap.Top.First))
                {
                    int atom = line[lineHead];
                    if (lineCosts[lineHead++] == reached[atom]) return atom;
                }
                else if (heap.Count > 0)
                {
                    HeapEntry first = heap.Pop();
                    if (first.First == reached[first.Item]) return first.Item;
                }
                else
                {
                    lineHead = lineEnd = 0;
                    return -1;
                }
            }
        }
    }
}
