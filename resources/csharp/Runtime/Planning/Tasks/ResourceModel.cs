#nullable enable

using System;
using System.Linq;

namespace Goap.Internal
{
    /// <summary>A task's numbers, modelled as resources that its rules produce and consume.</summary>
    /// <remarks>A resource is a weighted sum of fields that some condition wants to be high enough.</remarks>
    internal sealed class ResourceModel
    {
        /// <summary>By resource.</summary>
        public readonly (Field Field, double Weight)[][] Weights;

        /// <summary>By atom: the amount of a resource that it asks for, if that is what it means.</summary>
        public readonly Threshold?[] Thresholds;

        /// <summary>By rule.</summary>
        public readonly Flow[][] FlowsOfRule;

        /// <summary>By resource: all its flows, and those that may produce it.</summary>
        public readonly Flow[][] FlowsOfResource, Producers;

        /// <summary>All flows, by their numbers; and those whose change depends on the state.</summary>
        public readonly Flow[] Flows, ComputedFlows;

        /// <summary>By rule, whether it makes one of its own preconditions false for good.</summary>
        public readonly bool[] IsSingleUse;

        /// <summary>By atom, whether it needs a step of its own, as one walk reaches only one place.</summary>
        public readonly bool[] NeedsOwnStep;

        /// <summary>
        /// By rule, the values of several enums that it needs at once. Rules that need the same share a number.
        /// </summary>
        public readonly (int Number, int[] Atoms)[] Combinations;

        /// <summary>The actions' own costs, and costs of 1 that make an estimate count steps.</summary>
        public readonly RulePrices Prices, UnitPrices;

        public ResourceModel(JsonNode task, Relaxation relaxation, TaskReader reader)
        {
            JsonNode json = task["resources"];
            Weights = json["weights"].Map(sum => sum.Map(pair => (reader.Field(pair[0]), (double)pair[1].Long)));
            Thresholds = new Threshold?[relaxation.AtomCount];
            foreach (JsonNode each in json["thresholds"].Items) Thresholds[each["atom"].Int] = new Threshold(each);
            Flows = json["flows"].Map((flow, number) => new Flow(flow, number, reader));
            FlowsOfRule = Buffers.Group(relaxation.RuleCount, Flows.Select(flow => (flow.Rule, flow)));
            FlowsOfResource = Buffers.Group(Weights.Length, Flows.Select(flow => (flow.Resource, flow)));
            Producers = Array.ConvertAll(FlowsOfResource, flows => Array.FindAll(flows, flow => flow.MayProduce));
            ComputedFlows = Array.FindAll(Flows, flow => flow.Computed != null);
            IsSingleUse = json["single_use"].Map(each => each.Bool);
            NeedsOwnStep = json["needs_own_step"].Map(each => each.Bool);
            Combinations = json["combinations"].Map(pair => (pair[0].Int, pair[1].Ints));
            Prices = new RulePrices(task["prices"], reader);
            UnitPrices = new RulePrices(task["unit_prices"], reader);
        }
    }

    /// <summary>The meaning of an atom that holds when there is at least some amount of a resource.</summary>
    internal sealed class Threshold
    {
        public readonly int Resource;
        public readonly double Amount;

        /// <summary>Null where the rounding of floats may move the edge.</summary>
        public readonly decimal? ExactAmount;

        public Threshold(JsonNode json) =>
            (Resource, Amount, ExactAmount) =
                (json["resource"].Int, json["level"].Double, json["exact"].Bool ? json["amount"].Decimal : null);
    }

    /// <summary>The change that one use of a rule makes to one resource.</summary>
    internal sealed class Flow
    {
        public readonly int Number, Rule, Resource;

        /// <summary>The usual change.</summary>
        public readonly double Change;

        /// <summary>Gives the change from the state, in place of <see cref="Change"/>.</summary>
        public readonly Evaluator<PackedFrame>? Computed;

        /// <summary>
        /// The stock that the rule requires, and the stock that an assignment leaves. Each is infinite if there is
        /// none.
        /// </summary>
        public readonly double Needed, Level;

        /// <summary>A resource that the rule empties into this one, or -1.</summary>
        public readonly int Source;

        /// <summary>The gain for each unit of <see cref="Source"/>.</summary>
        public readonly double Rate;

        public readonly bool MayProduce;

        /// <summary>
        /// An upper bound on the change. If it is negative, it is exact, and at least <see cref="Leftover"/> remains.
        /// </summary>
        public readonly decimal Most, Leftover;

        public Flow(JsonNode json, int number, TaskReader reader)
        {
            (Number, Rule, Resource) = (number, json["rule"].Int, json["resource"].Int);
            (Change, Computed) = (json["change"].Double, reader.OptionalTerm(json["computed"]));
            Needed = json["needed"].OptionalDouble ?? double.PositiveInfinity;
            Level = json["level"].OptionalDouble ?? double.PositiveInfinity;
            (Source, Rate, MayProduce) = (json["source"].Int, json["rate"].Double, json["may_produce"].Bool);
            // That is still an upper bound for any amount that can be asked for.
            Most = json["most"].Decimal ?? decimal.MaxValue;
            Leftover = Most < 0 ? json["leftover"].Decimal ?? decimal.MinValue : 0;
        }
    }

    /// <summary>What the demand heuristic charges for each rule, in millionths.</summary>
    internal sealed class RulePrices
    {
        /// <summary>By rule: the least cost of one use, and the cost of reaching its combination of enums.</summary>
        public readonly long[] RuleCosts, SwitchCosts;

        /// <summary>By rule, a rough cost of producing what one use consumes.</summary>
        public readonly double[] InputCosts;

        /// <summary>The costs that depend on the state.</summary>
        public readonly (int Rule, Evaluator<PackedFrame> Cost)[] Computed;

        /// <summary>For each rule whose cost depends on where it starts, the least that arriving costs.</summary>
        public readonly (int Rule, long Cost)[] TravelCosts;

        /// <summary>The cost of a shortage that nothing can meet.</summary>
        public readonly double Penalty;

        public RulePrices(JsonNode json, TaskReader reader)
        {
            RuleCosts = json["rule_costs"].Map(cost => cost.Long);
            SwitchCosts = json["switch_costs"].Map(cost => cost.Long);
            (InputCosts, Penalty) = (json["input_costs"].Map(cost => cost.Double), json["penalty"].Double);
            Computed = json["computed"].Map(pair => (pair[0].Int, reader.Term(pair[1])));
            TravelCosts = json["travel_costs"].Map(pair => (pair[0].Int, pair[1].Long));
        }
    }
}
