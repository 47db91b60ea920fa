#nullable enable

using System;

namespace Goap.Internal
{
    /// <summary>The tables of an export. Its other parts refer to their entries by number.</summary>
    internal sealed class ExportReader
    {
        private readonly FactType[] types;
        private readonly Term[] terms;

        public ExportReader(Domain domain, JsonNode root)
        {
            Domain = domain;
            types = root["types"].Map(json => new FactType(json));
            Columns = root["columns"].Map((json, index) => new Column(json, index, Type(json["type"])));
            terms = new Term[root["terms"].Items.Length];
            for (int index = 0; index < terms.Length; index++)
            {
                JsonNode json = root["terms"][index];
                terms[index] = new Term(json, Type(json["type"]), json["args"].Map(Term), Columns);
            }
        }

        /// <summary>The domain that is being built. Only the parts that were read earlier are set.</summary>
        public Domain Domain { get; }

        public Column[] Columns { get; }

        public FactType Type(JsonNode json) => types[json.Int];

        public Term Term(JsonNode json) => terms[json.Int];

        public Term? OptionalTerm(JsonNode json) => json.IsNull ? null : Term(json);

        public DomainExpression Expression(JsonNode json) => new(json, this);

        public DomainExpression? OptionalExpression(JsonNode json) => json.IsNull ? null : Expression(json);

        public Conditions Conditions(JsonNode json) => new(json["parts"].Map(Expression), json["source"].String);

        public FactEffect[] Effects(JsonNode json) => json.Map(effect => new FactEffect(effect, this));
    }

    /// <summary>Reads JSON as the runtime's own types.</summary>
    internal static class JsonConversions
    {
        /// <summary>Reads a name. It is interned, so that it compares quickly with the game's constants.</summary>
        public static string ToName(this JsonNode json) => string.Intern(json.String);

        /// <summary>Reads a scalar. A number is an int unless it has a point or an exponent.</summary>
        public static Value ToValue(this JsonNode json) => json.Kind switch
        {
            JsonKind.Null => Value.None,
            JsonKind.False or JsonKind.True => json.Bool,
            JsonKind.String => json.ToName(),
            JsonKind.Number when json.Decimal is >= -long.MaxValue and <= long.MaxValue => json.Long,
            _ => (Value)json.Double,
        };

        public static ReadOnlyList<T> List<T>(this JsonNode json, Func<JsonNode, T> convert) => new(json.Map(convert));
    }
}
