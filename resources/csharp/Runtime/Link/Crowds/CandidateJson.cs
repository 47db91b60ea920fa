#if !GOAP_NO_LINK
#nullable enable

using System.Collections.Generic;

namespace Goap.Internal
{
    /// <summary>Writes the <c>candidates</c> of a search record: each kind as columns, and each offer as their rows.</summary>
    internal static class CandidateJson
    {
        public static void Candidates(this JsonWriter json, CandidateSet candidates, CompiledBrain brain)
        {
            Domain domain = candidates.Domain;
            json.BeginObject().Key("position").Point(candidates.Position).Key("targets").BeginObject();
            foreach (KindSpec kind in domain.Kinds) json.Key(kind.Name).Columns(candidates, kind, brain);
            json.EndObject().Key("offers").BeginArray();
            foreach (ActionSpec action in domain.Actions) json.Offer(candidates, "actions", action);
            foreach (GoalSpec goal in domain.Goals) json.Offer(candidates, "goals", goal);
            json.EndArray().Key("capped_actions").Capped(candidates, domain.Actions);
            json.Key("capped_goals").Capped(candidates, domain.Goals);
            if (candidates.Measure != null)
            {
                json.Key("distances").BeginArray();
                foreach (KeyValuePair<(Position Start, Position End), double> each in candidates.Distances)
                    json.BeginArray().Point(each.Key.Start).Point(each.Key.End).Storable(each.Value).EndArray();
                json.EndArray();
            }
            json.EndObject();
        }

        private static void Columns(this JsonWriter json, CandidateSet candidates, KindSpec kind, CompiledBrain brain)
        {
            TargetList targets = candidates.TargetsOf(kind);
            json.BeginObject().Key("names").BeginArray();
            foreach (Target target in targets) json.Value(target.Name);
            json.EndArray().Key("positions").BeginArray();
            foreach (Target target in targets) json.Point(target.Position);

            json.EndArray().Key("attributes").BeginObject();
            foreach (KeyValuePair<string, FactType> read in brain.AttributeTypes) json.Attribute(targets, read.Key);
            if (!brain.AttributeTypes.ContainsKey(Column.Distance)) json.Attribute(targets, Column.Distance); // It ranks.

            json.EndObject().Key("penalties").BeginObject();
            foreach (KeyValuePair<string, double> each in candidates.Penalties)
                if (targets.IndexOf(each.Key) >= 0) json.Key(each.Key).Value(each.Value);
            json.EndObject().Key("blocked").BeginArray();
            foreach (BlockedCandidate each in candidates.Blocked)
                if (each.Kind == kind) json.Value(each.Target);
            json.EndArray().EndObject();
        }

        /// <summary>Writes an attribute's column, if any of the targets has it.</summary>
        private static void Attribute(this JsonWriter json, TargetList targets, string name)
        {
            int first = 0;
            while (first < targets.Count && targets[first][name].IsNone) first++;
            if (first == targets.Count) return;
            json.Key(name).BeginArray();
            foreach (Target target in targets) json.Storable(target[name]);
            json.EndArray();
        }

        /// <summary>Writes a value, or null for a number that JSON cannot hold.</summary>
        private static JsonWriter Storable(this JsonWriter json, Value value) =>
            Numbers.IsFinite(value.AsFloat) ? json.Scalar(value) : json.Null();

        private static void Offer(this JsonWriter json, CandidateSet candidates, string section, Declaration user)
        {
            if (!user.TakesTarget) return;
            json.BeginObject().Key(section).BeginArray().Value(user.Name).EndArray().Key("rows").BeginArray();
            foreach (Target target in candidates.Offered(user))
            {
                int row = -1;
                foreach (KindSpec kind in user.Kinds)
                    if (row < 0 && candidates.TargetsOf(kind).IndexOf(target.Name) is var at and >= 0)
                        row = FirstRowOf(kind, candidates) + at;
                json.Value(row);
            }
            json.EndArray().EndObject();
        }

        private static int FirstRowOf(KindSpec kind, CandidateSet candidates)
        {
            int row = 0;
            for (int at = 0; at < kind.Index; at++) row += candidates.TargetsOf(candidates.Domain.Kinds[at]).Count;
            return row;
        }

        private static void Capped<T>(this JsonWriter json, CandidateSet candidates, ReadOnlyList<T> users) where T : Declaration
        {
            json.BeginArray();
            foreach (T user in users)
                if (candidates.IsCapped(user)) json.Value(user.Name);
            json.EndArray();
        }
    }
}
#endif
