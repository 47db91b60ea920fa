#nullable enable

namespace Goap
{
    using Goap.Internal;

    /// <summary>One kind of target, such as Tree.</summary>
    public sealed class KindSpec
    {
        internal KindSpec(JsonNode json, int index)
        {
            (Name, Index, IsListed) = (json["name"].ToName(), index, json["is_listed"].Bool);
            Reserve = json["reserve"].IsNull ? null : new ReserveRule(json["reserve"]);
            foreach (JsonNode entry in json["targets"].Items)
            {
                Target target = Listed.Add(entry["name"].ToName(), Position.Read(entry["position"]));
                JsonNode attributes = entry["attributes"];
                foreach (string name in attributes.Keys) target[string.Intern(name)] = attributes[name].ToValue();
            }
        }

        /// <summary>Its name.</summary>
        public string Name { get; }

        /// <summary>Its position in <see cref="Domain.Kinds"/>.</summary>
        public int Index { get; }

        /// <summary>Whether the domain lists targets of this kind, for use where a game provides none.</summary>
        public bool IsListed { get; }

        /// <summary>How agents reserve its targets, or null if they do not.</summary>
        internal ReserveRule? Reserve { get; }

        /// <summary>The targets that the domain lists. All agents share them, so never change them.</summary>
        internal TargetList Listed { get; } = new();

        /// <inheritdoc/>
        public override string ToString() => Name;
    }

    /// <summary>The rule for how agents reserve the targets of one kind.</summary>
    internal sealed class ReserveRule
    {
        internal ReserveRule(JsonNode json) =>
            (Capacity, Penalty, Timeout) =
                (json["capacity"].Int, json["penalty"].Double, json["timeout"].OptionalDouble);

        /// <summary>How many agents can reserve one target before it counts as taken.</summary>
        public int Capacity { get; }

        /// <summary>The extra cost of each step on a taken target.</summary>
        public double Penalty { get; }

        /// <summary>Whether a taken target may not be used at all.</summary>
        public bool IsBarred => double.IsPositiveInfinity(Penalty);

        /// <summary>The seconds after which a reservation lapses.</summary>
        public double? Timeout { get; }
    }

    /// <summary>One kind of target that an action or a goal takes, and what it reads from such a target.</summary>
    internal sealed class TargetParameter
    {
        private readonly FactSpec[] attributes;

        internal TargetParameter(JsonNode json, int index, ExportReader reader)
        {
            Domain domain = reader.Domain;
            (Index, Kind, NeedsPosition) = (index, domain.Kinds[json["kind"].Int], json["needs_position"].Bool);
            Declaration = json["goal"].IsNull ? domain.Actions[json["action"].Int] : domain.Goals[json["goal"].Int];
            JsonNode types = json["attributes"];
            attributes = types.Map(
                (type, at) => new FactSpec(string.Intern(types.Keys[at]), reader.Type(type), isAttribute: true));
        }

        /// <summary>Its position in <see cref="Domain.Parameters"/>.</summary>
        public int Index { get; }

        /// <summary>The action or the goal.</summary>
        public Declaration Declaration { get; }

        /// <summary>The kind of target.</summary>
        public KindSpec Kind { get; }

        /// <summary>Whether the agent travels to the target, or an expression measures a distance to it.</summary>
        public bool NeedsPosition { get; }

        /// <summary>Returns why a target cannot be used for this parameter, or null if it can.</summary>
        public string? FaultOf(Target target)
        {
            if (NeedsPosition && target.Position == null) return "needs a 'position'";
            foreach (FactSpec attribute in attributes)
            {
                Value value = target[attribute.Name];
                if (value.IsNone)
                {
                    if (attribute.Name != Column.Distance || target.Position == null)
                        return $"needs a '{attribute.Name}'";
                }
                else if (attribute.Type.ConvertAttribute(value).IsNone)
                {
                    string rule = attribute.Type.Convert(value).IsNone ? attribute.Type.ToString() : "limited in size";
                    return $"has a wrong attribute: '{attribute.Name}' is {rule}, so it cannot be {value}";
                }
            }
            return null;
        }
    }
}
