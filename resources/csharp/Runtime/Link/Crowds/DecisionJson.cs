#if !GOAP_NO_LINK
#nullable enable

using System.Collections.Generic;

namespace Goap.Internal
{
    /// <summary>Writes the keys of a <c>decided</c> event, with the records from which the studio repeats its searches.</summary>
    internal static class DecisionJson
    {
        private static readonly string[] Rules = { "utility", "priority", "weighted" };
        private static readonly string[] Verdicts = { "irrelevant", "satisfied", "pruned", "no_plan", "outscored", "chosen" };

        public static JsonWriter Facts(this JsonWriter json, State state)
        {
            json.BeginObject();
            foreach (FactSpec fact in state.Domain.Facts) json.Key(fact.Name).Scalar(state[fact.Index]);
            return json.EndObject();
        }

        /// <summary>Writes the cause, the facts and the rows. It omits those that use what a reload removed.</summary>
        /// <remarks>A brief decision has only the rows of the goals that were searched.</remarks>
        public static JsonWriter DecisionFields(
            this JsonWriter json, KeptDecision kept, State facts, HashSet<Declaration>? lost = null, bool isBrief = false)
        {
            Decision decision = kept.Decision;
            json.Key("reason").Value(EventJson.NameOf(kept.Cause.Reason));
            json.Key("detail").Value(kept.Cause.AppendTo(json.NewText()));
            if (kept.Held is GoalVariant held && lost?.Contains(held.Goal) != true) json.Key("held").Name(held);
            json.Key("facts").Facts(facts).Key("decision").BeginObject();
            json.Key("selection").Value(Rules[(int)decision.State.Domain.Selection]).Key("rows").BeginArray();
            for (int at = 0; at < decision.Count; at++)
            {
                ref readonly GoalRow row = ref decision[at];
                if (lost?.Contains(row.Goal.Goal) == true || (isBrief && row.Plan == null)) continue;
                json.BeginObject().Key("goal").Name(row.Goal).Key("verdict").Value(Verdicts[(int)row.Verdict]);
                if (row.Priority != null) json.Key("priority").Value(row.Priority);
                if (row.Bias != 0) json.Key("bias").Value(row.Bias);
                if (row.Score != null) json.Key("score").Value(row.Score);
                if (row.IsCached) json.Key("cached").Value(true);
                if (decision.AppendDetail(json.NewText(), at) is { Length: > 0 } detail) json.Key("detail").Value(detail);
                if (row.Plan is Plan plan && (lost == null || !UsesAny(plan, lost))) json.Key("plan").Result(plan);
                json.EndObject();
            }
            return json.EndArray().EndObject();
        }

        /// <summary>Writes the searches of a finished selection, and the candidates that were withheld from them.</summary>
        public static JsonWriter SearchFields(this JsonWriter json, Agent agent, PendingSelection selection)
        {
            (Pool<SearchRecord> records, CandidateSet? candidates) = (selection.Search.Records, selection.Problem.Candidates);
            json.Key("searches").BeginObject();
            for (int at = 0; at < records.Count; at++)
            {
                GoalVariant goal = records[at].Goal;
                json.Key(json.NewText().AppendVariant(goal.Goal.Name, goal.Target)).BeginObject();
                json.RecordFields(records[at], agent.Domain);
                if (candidates != null && at == 0) json.Key("candidates").Candidates(candidates, agent.Brain);
                else if (candidates != null) json.Key("like").Name(records[0].Goal);
                json.EndObject();
            }
            json.EndObject();
            bool mayExplain = candidates?.Blocked.Count > 0 && (selection.Search.Failed > 0 || LacksAny(candidates));
            return mayExplain ? json.Key("withheld").Withheld(candidates!, agent) : json;
        }

        private static bool UsesAny(in Plan plan, HashSet<Declaration> actions)
        {
            for (int at = 0; at < plan.Count; at++)
                if (actions.Contains(plan[at].Action)) return true;
            return false;
        }

        private static bool LacksAny(CandidateSet candidates)
        {
            foreach (TargetParameter each in candidates.Domain.Parameters)
                if (candidates.Offered(each.Declaration).Count == 0) return true;
            return false;
        }

        private static JsonWriter Result(this JsonWriter json, in Plan plan) =>
            json.BeginObject().Key("status").Value(EventJson.NameOf(plan.Status)).Key("goal").Name(plan.Goal)
                .Key("steps").Steps(plan).Key("cost").Value(plan.Cost).Key("bound").Value(plan.Bound)
                .Key("optimal").Value(plan.IsOptimal).Key("expanded").Value(plan.Expanded).EndObject();

        private static void RecordFields(this JsonWriter json, SearchRecord record, Domain domain)
        {
            json.Key("algorithm").Value(Domain.Algorithm).Key("heuristic").Value(record.Heuristic);
            json.Key("max_expansions").Value(record.Options.MaxExpansions);
            if (record.Options.MaxDepth is int depth) json.Key("max_depth").Value(depth);
            if (record.Start != null) json.Key("start").Facts(record.Start);
            json.Key("disabled").BeginArray();
            foreach (ActionSpec action in domain.Actions)
                if (record.Options.Disabled.Contains(action)) json.Value(action.Name);
            json.EndArray().Key("held").BeginArray();
            foreach (GoalVariant held in record.Held) json.Name(held);
            json.EndArray().Key("answers").BeginArray().Value(record.Answers).EndArray();
        }

        private static JsonWriter Withheld(this JsonWriter json, CandidateSet candidates, Agent agent)
        {
            json.BeginArray();
            foreach (BlockedCandidate each in candidates.Blocked)
            {
                json.BeginObject().Key("target").Value(each.Target).Key("kind").Value(each.Kind.Name).Key("holders").BeginArray();
                foreach ((Agent holder, double until) in agent.Crowd.Reservations.Of(each.Target))
                    if (holder != agent && agent.Crowd.Time < until) json.Value(holder.Name);
                json.EndArray().EndObject();
            }
            return json.EndArray();
        }
    }
}
#endif
