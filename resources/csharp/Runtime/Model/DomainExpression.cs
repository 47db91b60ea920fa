#nullable enable

using System;
using System.Linq;

namespace Goap
{
    /// <summary>One of a domain's expressions: a condition, a cost, a priority or an effect's value.</summary>
    internal sealed class DomainExpression
    {
        private const string Symbols = "≤≥≠−–×";

        private static readonly string[] Keywords = "and or not if else in is true false none null target".Split(' ');

        private readonly Evaluator<Frame> evaluator;
        private readonly string[] aroundTarget;

        public DomainExpression(JsonNode json, ExportReader reader)
        {
            (Term, Source, Reads) = (reader.Term(json["term"]), json["source"].String, json["reads"].Ints);
            aroundTarget = json["around_target"].Map(piece => piece.String);
            evaluator = Frame.Compile(Term);
        }

        public Term Term { get; }

        /// <summary>Its text, as in a domain file.</summary>
        public string Source { get; }

        /// <summary>The indices of the facts whose present values it depends on.</summary>
        public int[] Reads { get; }

        /// <summary>
        /// Returns its value, which may be undefined. <paramref name="target"/> is that of its action or goal.
        /// </summary>
        /// <exception cref="CallbackException">A callable failed.</exception>
        public Value Evaluate(State state, Context context, Target? target = null) =>
            evaluator.Evaluate(new Frame(state, context, target));

        /// <summary>Returns a condition's text with the name of a target in place of <c>target</c>.</summary>
        public string SourceFor(string? target)
        {
            if (target == null || aroundTarget.Length == 0) return Source;
            return string.Join(IsBareWord(target) ? target : $"'{target.Replace("'", "''")}'", aroundTarget);
        }

        /// <summary>
        /// Describes a failed condition with the values that it read: <c>needs Energy &lt; 45, is 75</c>.
        /// </summary>
        public string DescribeUnmet(State state)
        {
            ReadOnlyList<FactSpec> facts = state.Domain.Facts;
            if (Reads.Length > 3) return $"needs {Source}";
            if (Reads.Length != 1)
                return $"needs {Source}{string.Concat(Reads.Select(fact => $", {facts[fact]} is {state[fact]}"))}";
            string bare = Source.Replace("`", ""), name = facts[Reads[0]].Name;
            return bare == name || bare == $"not {name}" ? $"needs {Source}" : $"needs {Source}, is {state[Reads[0]]}";
        }

        private static bool IsBareWord(string word) =>
            word.Length > 0 && (char.IsLetter(word, 0) || word[0] == '_') && word.All(FitsInWord)
            && Array.IndexOf(Keywords, word.ToLowerInvariant()) < 0;

        private static bool FitsInWord(char letter) => letter < 128
            ? char.IsLetterOrDigit(letter) || letter == '_'
            : !char.IsWhiteSpace(letter) && Symbols.IndexOf(letter) < 0;
    }

    /// <summary>Conditions that must all be true. One that is none or undefined is not.</summary>
    internal sealed class Conditions
    {
        public Conditions(DomainExpression[] parts, string source) => (Parts, Source) = (parts, source);

        public DomainExpression[] Parts { get; }

        /// <summary>Their text, joined with <c>and</c>.</summary>
        public string Source { get; }

        /// <summary>Returns the first condition that is not true, or null if all are.</summary>
        public DomainExpression? FirstUnmet(State state, Context context, Target? target = null)
        {
            foreach (DomainExpression part in Parts)
                if (!part.Evaluate(state, context, target).IsTrue) return part;
            return null;
        }

        public bool Hold(State state, Context context, Target? target = null) =>
            FirstUnmet(state, context, target) == null;
    }
}
