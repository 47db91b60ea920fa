#nullable enable

using System;
using System.Collections.Generic;
using System.Linq;

namespace GoapStudio
{
    using Goap;
    using Goap.Internal;

    /// <summary>The declaration of a fact in a <see cref="GoapDomain"/>. Its initial value gives its type.</summary>
    internal sealed class ReportedFact
    {
        private readonly string[] memberNames = Array.Empty<string>();
        private readonly object[] members = Array.Empty<object>();

        public ReportedFact(string name, int index, object? initial)
        {
            (Name, Index) = (name, index);
            if (initial is Enum)
            {
                memberNames = Enum.GetNames(initial.GetType());
                members = Enum.GetValues(initial.GetType()).Cast<object>().ToArray();
            }
            Initial = Convert(initial);
            if (!Initial.IsValid)
                throw new ArgumentException($"the fact '{name}' cannot be {ReportedValue.Describe(initial)}");
        }

        public string Name { get; }
        public int Index { get; }
        public ReportedValue Initial { get; }

        public ReportedValue Convert(object? value)
        {
            int at = Array.IndexOf(members, value);
            return at < 0 ? ReportedValue.Of(value) : ReportedValue.OfEnum(memberNames[at]);
        }

        /// <summary>Converts an enum's value without boxing it.</summary>
        public ReportedValue ConvertEnum<T>(T value) where T : struct, Enum
        {
            for (int at = 0; at < members.Length; at++)
            {
                if (members[at] is T member && EqualityComparer<T>.Default.Equals(member, value))
                    return ReportedValue.OfEnum(memberNames[at]);
            }
            return default;
        }

        public void WriteDeclaration(JsonWriter json)
        {
            json.Key(Name).BeginObject().Key("type").Value(Initial.TypeName);
            if (members.Length > 0) json.Key("values").Value(memberNames);
            json.Key("initial").Scalar(Initial.Value).EndObject();
        }
    }
}
