#nullable enable

namespace Goap.Internal
{
    /// <summary>A change to one fact.</summary>
    internal sealed class FactEffect
    {
        public FactEffect(JsonNode json, ExportReader reader)
        {
            (Fact, Operator) = (reader.Domain.Facts[json["fact"].Int], json["operator"].String);
            (Value, Result) = (reader.Expression(json["value"]), reader.Expression(json["result"]));
        }

        public FactSpec Fact { get; }

        /// <summary>One of <c>=</c>, <c>+=</c>, <c>-=</c> and <c>*=</c>.</summary>
        public string Operator { get; }

        /// <summary>The expression on the right of the operator.</summary>
        public DomainExpression Value { get; }

        /// <summary>The expression for the fact's new value, before it is clamped.</summary>
        public DomainExpression Result { get; }

        /// <summary>Returns the value that it leaves in its fact, which may be undefined.</summary>
        public Value Evaluate(State state, Context context, Target? target) =>
            Fact.Store(Result.Evaluate(state, context, target));
    }

    /// <summary>A change to one attribute of an action's target, such as <c>target.logs -= 1</c>.</summary>
    internal sealed class AttributeEffect
    {
        public AttributeEffect(JsonNode json, ExportReader reader)
        {
            Subject = reader.Expression(json["subject"]);
            (Value, Result) = (reader.Expression(json["value"]), reader.Expression(json["result"]));
        }

        /// <summary>The expression that reads the attribute.</summary>
        public DomainExpression Subject { get; }

        /// <summary>The expression on the right of the operator.</summary>
        public DomainExpression Value { get; }

        /// <summary>The expression for the attribute's new value.</summary>
        public DomainExpression Result { get; }

        public Column Column => Subject.Term.Column!;

        /// <summary>Returns the value that it leaves in the attribute, which may be undefined.</summary>
        public Value Evaluate(State state, Context context, Target target) =>
            Column.Rules.Store(Result.Evaluate(state, context, target));
    }
}
