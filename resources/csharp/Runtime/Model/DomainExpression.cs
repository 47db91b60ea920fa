#nullable enable

using System;
using System.Text;

namespace Goap.Internal
{
    /// <summary>One of a domain's expressions: a condition, a cost, a priority or an effect's value.</summary>
    internal sealed class DomainExpression
    {
        private const string Symbols = "≤≥≠−–×";

        private static readonly string[] Keywords = "and or not if else in is true false none null target".Split(' ');

        private readonly Evaluator<Frame> evaluator;
        private readonly string[] aroundTarget;
        private readonly string bareSource;
        private readonly Domain domain;

        public DomainExpression(JsonNode json, ExportReader reader)
        {
            (Term, Source, Reads) = (reader.Term(json["term"]), json["source"].String, json["reads"].Ints);
            aroundTarget = json["around_target"].Map(piece => piece.String);
            (domain, evaluator, bareSource) = (reader.Domain, Frame.Compile(Term), Source.Replace("`", ""));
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

        /// <summary>Appends a condition's text with the name of a target in place of <c>target</c>.</summary>
        public StringBuilder AppendSource(StringBuilder text, string? target)
        {
            if (target == null || aroundTarget.Length == 0) return text.Append(Source);
            string quote = IsBareWord(target) ? "" : "'";
            text.Append(aroundTarget[0]);
            for (int at = 1; at < aroundTarget.Length; at++)
                text.Append(quote).Append(target.Replace("'", "''")).Append(quote).Append(aroundTarget[at]);
            return text;
        }

        /// <summary>
        /// Describes a failed condition with the values of the facts that it read: <c>needs Energy &lt; 45, is 75</c>.
        /// </summary>
        public StringBuilder AppendUnmet(StringBuilder text, Value first, Value second, Value third)
        {
            text.Append("needs ").Append(Source);
            if (Reads.Length == 1)
                return IsJust(domain.Facts[Reads[0]].Name) ? text : text.Append(", is ").AppendValue(first);
            for (int at = 0; Reads.Length <= 3 && at < Reads.Length; at++)
                text.Append(", ").Append(domain.Facts[Reads[at]].Name).Append(" is ")
                    .AppendValue(at == 0 ? first : at == 1 ? second : third);
            return text;
        }

        public override string ToString() => Source;

        /// <summary>Returns true if its text is a name, or <c>not</c> and that name.</summary>
        private bool IsJust(string name) => bareSource == name || (bareSource.Length == name.Length + 4
            && bareSource.StartsWith("not ", StringComparison.Ordinal) && bareSource.EndsWith(name, StringComparison.Ordinal));

        private static bool IsBareWord(string word)
        {
            foreach (char letter in word)
                if (!FitsInWord(letter)) return false;
            foreach (string keyword in Keywords)
                if (keyword.Equals(word, StringComparison.OrdinalIgnoreCase)) return false;
            return word.Length > 0 && (char.IsLetter(word, 0) || word[0] == '_');
        }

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
