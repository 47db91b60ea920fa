#nullable enable

using System.Collections.Generic;

namespace Goap
{
    /// <summary>
    /// What the studio needs to repeat one search, besides the state and the candidates of its goal selection.
    /// </summary>
    internal sealed class SearchRecord
    {
        private static readonly string[] HeuristicNames = { "blind", "hmax", "lmcut", "own" };

        public SearchRecord(GoalVariant goal, SearchOptions options, Heuristic? onlyHeuristic, Context context,
            List<RecordedAnswer> answers)
        {
            Goal = goal;
            Options = options;
            Heuristic = onlyHeuristic == null ? "auto" : HeuristicNames[(int)onlyHeuristic];
            (Start, Held, Answers) = (context.Start?.Clone(), context.Held.ToArray(), answers);
        }

        /// <summary>The goal. The result is the plan in its row of the decision.</summary>
        public GoalVariant Goal { get; }

        /// <summary>The limits, and every action that was switched off.</summary>
        public SearchOptions Options { get; }

        /// <summary>The name of the heuristic if the search was one run of A*, and otherwise <c>auto</c>.</summary>
        public string Heuristic { get; }

        /// <summary>The state in which the goal was chosen, if that was earlier.</summary>
        public State? Start { get; }

        /// <summary>The goals that the plan may not undo.</summary>
        public GoalVariant[] Held { get; }

        public List<RecordedAnswer> Answers { get; }
    }

    /// <summary>What a callable returned for some values.</summary>
    internal readonly struct RecordedAnswer
    {
        public RecordedAnswer(string name, List<Value> values, Value result) =>
            (Name, Values, Result) = (name, values, result);

        /// <summary>The callable's name, or <c>name[target]</c>.</summary>
        public string Name { get; }

        /// <summary>
        /// The facts that it reads, and then a word such as <c>logs=1</c> for each changed attribute of its target.
        /// </summary>
        public List<Value> Values { get; }

        /// <summary>A float may be infinite or NaN.</summary>
        public Value Result { get; }
    }
}
