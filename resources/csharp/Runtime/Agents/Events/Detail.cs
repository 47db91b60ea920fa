#nullable enable

using System.Text;

namespace Goap.Internal
{
    /// <summary>A text that is put together only when it is read, so that making it allocates nothing.</summary>
    /// <remarks>
    /// In a format, {0} is the step or the goal, {1} its target, {2} the part, {3} and {4} the values, and {5} the
    /// part, which is a condition, with the target's name in it.
    /// </remarks>
    internal readonly struct Detail
    {
        private readonly string? format, target;
        private readonly Declaration? subject;
        private readonly object? part;
        private readonly Value first, second, third;

        public Detail(string format, object? part = null, Value first = default, Value second = default) : this() =>
            (this.format, this.part, this.first, this.second) = (format, part, first, second);

        private Detail(in Detail other, Declaration subject, string? target)
        {
            this = other;
            (this.subject, this.target) = (subject, target);
        }

        /// <summary>Describes what a false condition needs, with the values that it read.</summary>
        public Detail(DomainExpression unmet, State state) : this()
        {
            Value Read(int at) => at < unmet.Reads.Length ? state[unmet.Reads[at]] : default;
            (part, first, second, third) = (unmet, Read(0), Read(1), Read(2));
        }

        public bool IsEmpty => format == null && part == null;

        public static Detail Text(string text) => new("{2}", text);

        /// <summary>Describes a false condition: <c>HasAxe became false</c>, or <c>needs Ammo > 0, is 0</c>.</summary>
        public static Detail Unmet(DomainExpression condition, State state, bool wasTrue)
        {
            Term bare = condition.Term.Kind == TermKind.Not ? condition.Term.Args[0] : condition.Term;
            if (bare.Kind != TermKind.Fact) return new Detail(condition, state);
            string format = wasTrue ? "{2} became {3}" : "{2} is {3}";
            return new Detail(format, state.Domain.Facts[bare.Index], state[bare.Index]);
        }

        public Detail About(in PlanStep step) => new(this, step.Action, step.Target);

        public Detail About(in GoalVariant goal) => new(this, goal.Goal, goal.Target);

        /// <summary>Appends the name of the step or the goal that it is about.</summary>
        public StringBuilder AppendSubject(StringBuilder text) => text.AppendVariant(subject?.Name, target);

        public StringBuilder AppendTo(StringBuilder text)
        {
            var condition = part as DomainExpression;
            if (format == null) return condition?.AppendUnmet(text, first, second, third) ?? text;
            for (int at = 0; at < format.Length; at++)
            {
                _ = format[at] != '{' ? text.Append(format[at]) : format[(at += 2) - 1] switch
                {
                    '0' => AppendSubject(text),
                    '1' => text.Append(target),
                    '2' => text.Append(part),
                    '3' => text.AppendValue(first),
                    '4' => text.AppendValue(second),
                    _ => condition?.AppendSource(text, target),
                };
            }
            return text;
        }

        public override string ToString() => AppendTo(new StringBuilder()).ToString();
    }

    /// <summary>Why a plan ends. The default says that there was no plan.</summary>
    internal readonly struct PlanEnd
    {
        public PlanEnd(ReplanReason reason, in Detail detail = default) => (Reason, Detail) = (reason, detail);

        public PlanEnd(ReplanReason reason, string text) : this(reason, Detail.Text(text)) { }

        public ReplanReason Reason { get; }
        public Detail Detail { get; }

        /// <summary>Appends the detail as the plan's events give it.</summary>
        public StringBuilder AppendTo(StringBuilder text) =>
            Detail.AppendTo(Reason == ReplanReason.ActionFailed ? Detail.AppendSubject(text).Append(": ") : text);
    }
}
