#nullable enable

using System;
using System.Collections.Generic;
using System.Linq;
using Goap.Internal;

namespace Goap.Tests
{
    /// <summary>The facts, targets, callables and limits that one question sets up.</summary>
    internal sealed class Situation : ITargetSource
    {
        private readonly HashSet<string> disabled;

        public Situation(Domain domain, JsonNode json)
        {
            (Domain, State, Start) = (domain, StateOf(domain, json["state"]), StateOf(domain, json["start"]));
            disabled = new HashSet<string>(json["disabled"].Map(name => name.String));
            Disabled = new ActionSet(domain);
            foreach (ActionSpec action in domain.Actions.Where(action => disabled.Contains(action.Name)))
                Disabled.Add(action);
            Limits = new Limits(json["max_expansions"].OptionalInt, json["max_depth"].OptionalInt);
            Candidates = new CandidateSet(domain) { Measure = json["measured"].Bool ? ByStreets : null };
            Candidates.Select(domain.Position, this);
            Context = new Context { Targets = Candidates, Start = Start,
                Callables = domain.Callables.Select(FunctionOf).ToArray() };
            Context.Held.AddRange(json["held"].Map(VariantOf));
        }

        public Domain Domain { get; }
        public State State { get; }
        public State Start { get; }
        public ActionSet Disabled { get; }
        public Limits Limits { get; }
        public CandidateSet Candidates { get; }
        public Context Context { get; }

        /// <summary>Reads a pair of a goal and a target.</summary>
        public GoalVariant VariantOf(JsonNode pair) => new(Domain.Goal(pair[0].String), pair[1].ToValue().AsWord);

        public Target? TargetOf(Declaration user, string? name) =>
            Candidates.Offered(user).Find(target => target.Name == name);

        public TargetList Targets(TargetParameter parameter) => parameter.Kind.Listed;

        public bool IsValid(TargetParameter parameter, Target target) => true;

        public bool IsTaken(KindSpec kind, Target target) =>
            Domain.Claims.TryGetValue(target.Name, out int count) && count >= kind.Reserve!.Capacity;

        public bool IsExcluded(Declaration declaration, Target target) =>
            disabled.Count > 0 && disabled.Contains(declaration.VariantName(target.Name));

        private static State StateOf(Domain domain, JsonNode values)
        {
            var state = new State(domain);
            foreach (string fact in values.Keys) state[fact] = values[fact].ToValue();
            return state;
        }

        private static double ByStreets(Position start, Position end) =>
            end.X == 7 ? double.PositiveInfinity : Math.Abs(start.X - end.X) + Math.Abs(start.Y - end.Y);

        private static CallableFunction? FunctionOf(CallableSpec callable) => callable.Name switch
        {
            "effort" => given => 1 + given.Attribute("logs").AsFloat / 2 - given.Get("Axe").AsFloat,
            "nosy" => given => given.Get("Secret"),
            "wordy" => _ => "many",
            _ => null,
        };
    }
}
