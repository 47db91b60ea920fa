#nullable enable

using System;
using System.Collections.Generic;
using System.Text;

namespace Goap
{
    using Goap.Internal;

    /// <summary>The outcome for one goal in a decision.</summary>
    public enum Verdict
    {
        /// <summary>Its conditions do not hold, or the agent may not choose it.</summary>
        Irrelevant,

        /// <summary>It is already met.</summary>
        Satisfied,

        /// <summary>It was not searched, as it could not have won.</summary>
        Pruned,

        /// <summary>Its search found no plan.</summary>
        NoPlan,

        /// <summary>It has a plan, but another goal scored better.</summary>
        Outscored,

        /// <summary>It won.</summary>
        Chosen,
    }

    /// <summary>One goal's line in a decision.</summary>
    public struct GoalRow
    {
        // What Decision.DetailOf puts into words.
        internal string? Excuse, PriorityFault;
        internal int FirstUnmet, UnmetCount, PlannedVariants;

        /// <summary>The goal, with its target.</summary>
        public GoalVariant Goal { get; internal set; }

        /// <summary>What became of it.</summary>
        public Verdict Verdict { get; internal set; }

        /// <summary>Its priority, unless it is irrelevant.</summary>
        public double? Priority { get; internal set; }

        /// <summary>The amount in its favour, from the game's policy and the switch margin.</summary>
        public double Bias { get; internal set; }

        /// <summary>Its score by the selection rule. A pruned goal has the best that it could have had.</summary>
        public double? Score { get; internal set; }

        /// <summary>The result of its search, or null if it was not searched.</summary>
        public Plan? Plan { get; internal set; }

        /// <summary>Whether its plan came from the cache.</summary>
        public bool IsCached { get; internal set; }

        /// <summary>Whether it is relevant and unmet.</summary>
        public readonly bool IsOpen => Verdict >= Verdict.Pruned;

        internal readonly double Urgency => Priority.GetValueOrDefault() + Bias;
    }

    /// <summary>A choice among goals, with a row for each. It is filled again by the next choice.</summary>
    public sealed class Decision
    {
        private GoalRow[] rows;

        internal Decision(Domain domain) => (State, rows) = (new State(domain), new GoalRow[domain.Goals.Count]);

        /// <summary>The number of rows.</summary>
        public int Count { get; private set; }

        /// <summary>The number of the chosen goal's row, or -1.</summary>
        public int Chosen { get; internal set; } = -1;

        /// <summary>
        /// The chosen goal's plan; or else the failed search of the most urgent goal; or else one with no goal.
        /// </summary>
        public Plan Plan
        {
            get
            {
                int best = Chosen;
                for (int at = 0; Chosen < 0 && at < Count; at++)
                    if (rows[at].Plan != null && (best < 0 || rows[at].Priority > rows[best].Priority)) best = at;
                return best < 0 ? default : rows[best].Plan.GetValueOrDefault();
            }
        }

        /// <summary>The facts on which it was made.</summary>
        internal State State { get; }

        /// <summary>The steps of all its plans.</summary>
        internal List<PlanStep> Steps { get; } = new(16);

        /// <summary>The conditions that its rows found to be unmet.</summary>
        internal List<DomainExpression> Unmet { get; } = new(4);

        /// <summary>
        /// A row. Goals and their variants are in order of declaration, and those with no candidate come last.
        /// </summary>
        public ref readonly GoalRow this[int index] => ref RowAt(index);

        /// <summary>
        /// Says why the goal of a row is irrelevant, or what it still wants. It is empty if there is nothing to say.
        /// </summary>
        public string DetailOf(int index) => AppendDetail(new StringBuilder(), index).ToString();

        internal StringBuilder AppendDetail(StringBuilder text, int index)
        {
            ref GoalRow row = ref RowAt(index);
            ReadOnlyList<KindSpec> kinds = row.Goal.Goal.Kinds;
            if (kinds.Count > 0 && row.Goal.Target == null)
            {
                foreach (KindSpec kind in kinds) text.Append(kind == kinds[0] ? "no " : " or ").Append(kind.Name);
                return text.Append(" is on offer");
            }
            if (row.PriorityFault != null) return text.Append("its priority has no value: ").Append(row.PriorityFault);
            if (row.PlannedVariants > 0)
                return text.Append("not searched, after ").AppendValue(row.PlannedVariants)
                    .Append(row.PlannedVariants == 1 ? " other target" : " other targets").Append(" with a plan");
            for (int at = 0; at < row.UnmetCount; at++)
                new Detail(Unmet[row.FirstUnmet + at], State).AppendTo(text.Append(at == 0 ? "" : "; "));
            return text.Append(row.Excuse);
        }

        internal ref GoalRow RowAt(int index) =>
            ref rows[index < Count ? index : throw new ArgumentOutOfRangeException(nameof(index))];

        internal void Reset(State state)
        {
            State.CopyFrom(state);
            Steps.Clear();
            Unmet.Clear();
            (Count, Chosen) = (0, -1);
        }

        /// <summary>Adds the row of an irrelevant goal.</summary>
        internal ref GoalRow Add(GoalVariant goal)
        {
            Buffers.Reserve(ref rows, Count + 1);
            rows[Count] = new GoalRow { Goal = goal };
            return ref rows[Count++];
        }

        /// <summary>
        /// Lists the rows of the goals that outrank the chosen one but have no plan, the most urgent first.
        /// </summary>
        internal void GetBlocked(List<int> blocked)
        {
            blocked.Clear();
            for (int at = 0; Chosen >= 0 && at < Count; at++)
            {
                (double own, double rival) = (rows[at].Urgency, rows[Chosen].Urgency);
                bool winsTie = State.Domain.Selection == SelectionRule.Priority && at < Chosen;
                if (rows[at].Verdict != Verdict.NoPlan || !(own > rival || (own == rival && winsTie))) continue;
                int place = blocked.Count;
                while (place > 0 && rows[blocked[place - 1]].Urgency < own) place--;
                blocked.Insert(place, at);
            }
        }

        /// <summary>
        /// Returns true if the chosen goal takes over from a running one, whose bias has the switch margin.
        /// </summary>
        internal bool Preempts(GoalVariant running)
        {
            int own = Count - 1;
            while (own >= 0 && !rows[own].Goal.Equals(running)) own--;
            if (Chosen < 0 || own == Chosen) return false;
            if (own < 0) return true;
            if (rows[own].Score != null) return rows[own].Score != rows[Chosen].Score;

            // The running goal may have no plan only because its running step has used something up.
            return rows[own].Priority == null || State.Domain.Selection == SelectionRule.Weighted
                || rows[Chosen].Urgency > rows[own].Urgency;
        }
    }
}
