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
        private readonly Domain domain;

        public DomainExpression(JsonNode json, ExportReader reader)
        {
            (Term, Source, Reads) = (reader.Term(json["term"]), json["source"].String, json["reads"].Ints);
            aroundTarget = json["around_target"].Map(piece => piece.String);
            (domain, evaluator) = (reader.Domain, Frame.Compile(Term));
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
        /// <param name="valueAt">Returns the value of one of the first three facts in <see cref="Reads"/>.</param>
        public string DescribeUnmet(Func<int, Value> valueAt)
        {
            if (Reads.Length > 3) return $"needs {Source}";
            string[] names = Array.ConvertAll(Reads, fact => domain.Facts[fact].Name);
            if (names.Length != 1)
                return $"needs {Source}{string.Concat(names.Select((name, at) => $", {name} is {valueAt(at)}"))}";
            string bare = Source.Replace("`", "");
            return bare == names[0] || bare == $"not {names[0]}"
                ? $"needs {Source}"
                : $"needs {Source}, is {valueAt(0)}";
        }

        public override string ToString() => Source;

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
