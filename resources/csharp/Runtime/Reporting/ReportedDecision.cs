#nullable enable

using System.Collections.Generic;

namespace GoapStudio
{
    using Goap;
    using Goap.Internal;

    /// <summary>What became of a goal that the game weighed and did not choose.</summary>
    public enum GoapVerdict
    {
        /// <summary>Another goal was better.</summary>
        Outscored,

        /// <summary>The goal does not apply now.</summary>
        Irrelevant,

        /// <summary>The goal is already met.</summary>
        Satisfied,

        /// <summary>The planner found no plan for it.</summary>
        NoPlan,
    }

    /// <summary>A step of a plan, with a target or a cost of its own.</summary>
    public readonly struct GoapStep
    {
        /// <summary>Creates a step. It needs a target if its action was declared with one.</summary>
        public GoapStep(string action, string? target = null, double? cost = null) =>
            (Action, Target, Cost) = (action, target, cost);

        /// <summary>The name of its action.</summary>
        public string Action { get; }

        /// <summary>The name of the thing that it applies to, or null.</summary>
        public string? Target { get; }

        /// <summary>What the game's planner took it to cost, or null if the domain's cost applies.</summary>
        public double? Cost { get; }
    }

    /// <summary>An agent's latest plan, and the goals that it has weighed for its next decision.</summary>
    internal sealed class ReportedDecision
    {
        private readonly GoapDomain domain;
        private readonly Dictionary<string, (double? Score, GoapVerdict Verdict)> weighed = new();
        private readonly List<double?> costs = new();

        public ReportedDecision(GoapDomain domain) => this.domain = domain;

        /// <summary>The names of the plan's steps, such as Chop(oak).</summary>
        public List<string> Steps { get; } = new();

        public void Weigh(string goal, double? score, GoapVerdict verdict) => weighed[goal] = (score, verdict);

        public void ClearSteps()
        {
            Steps.Clear();
            costs.Clear();
        }

        /// <summary>Adds a step to the plan. It returns why that cannot be done, or null.</summary>
        public string? AddStep(GoapStep step)
        {
            bool? takesTarget = domain.TakesTarget(step.Action);
            bool hasTarget = !string.IsNullOrEmpty(step.Target);
            if (takesTarget == null)
                return $"its plan has the step '{step.Action}', which is not an action of its domain";
            if (takesTarget != hasTarget)
                return $"the step '{step.Action}' has {(hasTarget ? "a" : "no")} target, unlike its action";
            if (!ReportedValue.IsInRange(step.Cost ?? 0))
                return $"the step '{step.Action}' cannot cost {ReportedValue.Describe(step.Cost)}";
            Steps.Add(hasTarget ? $"{step.Action}({step.Target})" : step.Action);
            costs.Add(step.Cost);
            return null;
        }

        /// <summary>
        /// Writes the keys decision and costs, and forgets the weighed goals. The goal that was planned for
        /// comes first, and has no plan if the cost is null.
        /// </summary>
        public void Write(JsonWriter json, string goal, double? cost)
        {
            json.Key("decision").BeginObject().Key("selection").Value("priority").Key("rule").Value(domain.Rule);
            weighed.TryGetValue(goal, out var own);
            weighed.Remove(goal);
            WriteRow(json.Key("rows").BeginArray(), goal, own.Score, cost == null ? "no_plan" : "chosen", cost);
            foreach (var other in weighed)
                WriteRow(json, other.Key, other.Value.Score, NameOf(other.Value.Verdict), null);
            weighed.Clear();
            json.EndArray().EndObject();
            if (!costs.Exists(each => each != null)) return;
            json.Key("costs").BeginArray();
            foreach (double? each in costs) json.Value(each);
            json.EndArray();
        }

        private static string NameOf(GoapVerdict verdict) => verdict switch
        {
            GoapVerdict.Irrelevant => "irrelevant",
            GoapVerdict.Satisfied => "satisfied",
            GoapVerdict.NoPlan => "no_plan",
            _ => "outscored",
        };

        private void WriteRow(JsonWriter json, string goal, double? score, string verdict, double? cost)
        {
            json.BeginObject().Key("goal").Value(goal).Key("verdict").Value(verdict).Key("score").Value(score);
            if (verdict is "chosen" or "no_plan")
            {
                json.Key("plan").BeginObject().Key("status").Value(cost == null ? "unreachable" : "found")
                    .Key("goal").Value(goal);
                if (cost != null) json.Key("steps").Value(Steps).Key("cost").Value(cost);
                json.EndObject();
            }
            json.EndObject();
        }
    }
}
