#nullable enable

using System.Collections.Generic;

namespace Goap.Internal
{
    /// <summary>
    /// What the studio needs to repeat one search, besides the state and the candidates of its goal selection.
    /// It is valid until that selection's problem is filled in again.
    /// </summary>
    internal sealed class SearchRecord
    {
        private static readonly string[] HeuristicNames = { "blind", "hmax", "lmcut", "own" };

        /// <summary>The goal. The result is the plan in its row of the decision.</summary>
        public GoalVariant Goal { get; private set; }

        /// <summary>The limits, and every action that was switched off.</summary>
        public SearchOptions Options { get; private set; } = null!;

        /// <summary>The name of the heuristic if the search was one run of A*, and otherwise <c>auto</c>.</summary>
        public string Heuristic { get; private set; } = "";

        /// <summary>The state in which the goal was chosen, if that was earlier.</summary>
        public State? Start { get; private set; }

        /// <summary>The goals that the plan may not undo.</summary>
        public List<GoalVariant> Held { get; } = new();

        /// <summary>The items of the protocol's <c>answers</c>: what each callable returned for some values.</summary>
        public JsonWriter Answers { get; } = new();

        /// <summary>Makes it the record of a finished search, and returns it.</summary>
        public SearchRecord Fill(
            GoalVariant goal, SearchOptions options, Heuristic? onlyHeuristic, Context context, CallableAnswers? answers)
        {
            (Goal, Options, Start) = (goal, options, context.Start);
            Heuristic = onlyHeuristic == null ? "auto" : HeuristicNames[(int)onlyHeuristic];
            Held.Clear();
            foreach (GoalVariant held in context.Held) Held.Add(held);
            Answers.Clear();
            answers?.WriteTo(Answers);
            return this;
        }
    }
}
