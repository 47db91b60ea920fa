#nullable enable

using System;
using System.Collections.Generic;
using System.Linq;

namespace Goap.Internal
{
    /// <summary>
    /// Finds the variables and actions that still matter to a goal when some actions are switched off.
    /// </summary>
    /// <remarks>
    /// It follows needs back from the goal. Variable v has three: 3v for its exact value, 3v + 1 for being high enough,
    /// and 3v + 2 for being low enough. The domain's tests come after them.
    /// </remarks>
    internal sealed class Relevance
    {
        private readonly DomainAnalysis analysis;
        private readonly bool[] isAllowed;
        private readonly bool keepsCounters;
        private readonly HashSet<int> found = new();
        private readonly Stack<int> pending = new();

        public Relevance(Domain domain, GoalTask task, ActionSet disabled, bool keepsCounters)
        {
            (analysis, this.keepsCounters) = (domain.Analysis, keepsCounters);
            isAllowed = new bool[domain.Actions.Count];
            Actions = new bool[domain.Actions.Count];
            Variables = new bool[analysis.VariableCount];
            foreach (Operator each in task.Operators) isAllowed[each.Action.Index] = !disabled.Contains(each.Action);
            Need(task.Needs);
            while (pending.Count > 0) Follow(pending.Pop());
            if (task.Location != null && domain.Actions.Any(action => action.Go && Actions[action.Index]))
                Variables[task.Location.Variable] = true;
        }

        /// <summary>By index, whether each action matters.</summary>
        public bool[] Actions { get; }

        /// <summary>By number, whether each variable matters.</summary>
        public bool[] Variables { get; }

        /// <summary>Each number whose overflow is ignored, with the most that one step adds to its code.</summary>
        public IEnumerable<(int Variable, long Most)> Counters =>
            from action in analysis.Actions
            where Actions[action.Index]
            from write in action.Writes
            where write.IsFallible && write.MostChange != null
            where !Variables[write.Variable] || !WritersOf(write.Variable).All(other => Actions[other.Action])
            select (write.Variable, write.MostChange.GetValueOrDefault());

        private AnalysedEffect[] WritersOf(int variable) =>
            Array.FindAll(analysis.Writers[variable], write => isAllowed[write.Action]);

        private void Follow(int need)
        {
            if (need >= 3 * analysis.VariableCount)
            {
                FollowTest(need - 3 * analysis.VariableCount);
                return;
            }
            Variables[need / 3] = true;
            foreach (AnalysedEffect write in WritersOf(need / 3))
            {
                if (need % 3 == 0) Need(write.Needs);
                if (need % 3 == 0 || (need % 3 == 1 ? write.CanRise : write.CanFall)) Choose(write.Action);
            }
        }

        private void FollowTest(int test)
        {
            (int variable, int needIfOrdered, int[] achievers) = analysis.Tests[test];
            AnalysedEffect[] writers = WritersOf(variable);
            Variables[variable] = true;
            if (writers.All(write => write.IsConstant)) Array.ForEach(achievers, Choose);
            else Need(writers.All(write => write.IsConstant || write.Step != null) ? needIfOrdered : 3 * variable);
        }

        private void Choose(int action)
        {
            if (!isAllowed[action] || Actions[action]) return;
            Actions[action] = true;
            Need(analysis.Actions[action].Needs);
            foreach (AnalysedEffect write in analysis.Actions[action].Writes)
            {
                bool isCounter = write.MostChange != null && !analysis.Facts[write.Variable / 2].Type.IsOptional;
                if (write.IsFallible && (keepsCounters || !isCounter)) Need(3 * write.Variable);
            }
        }

        private void Need(params int[] needs)
        {
            foreach (int need in needs)
                if (found.Add(need)) pending.Push(need);
        }
    }
}
