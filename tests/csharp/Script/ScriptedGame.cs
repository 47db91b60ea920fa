#nullable enable

using System;
using System.Collections.Generic;
using System.Linq;
using Goap.Internal;

namespace Goap.Tests
{
    /// <summary>
    /// A game for any domain: it binds and senses facts, provides targets, walks, and fails at times.
    /// </summary>
    internal sealed class ScriptedGame
    {
        private readonly Brain<Body> brain;
        private readonly Dictionary<string, TargetList> things = new();
        private readonly Dictionary<string, Value> initial = new();
        private readonly int failsEvery;

        public ScriptedGame(Domain domain, JsonNode json)
        {
            failsEvery = json["fails_every"].Int;
            brain = new Brain<Body>(domain).PerformOthers(Work).Locate(body => body.Position);
            brain.Travel(Walk, distance: json["measures"].Bool ? ByStreets : null, patience: 1);
            if (json["biases"].Bool) brain.Bias((body, goal) => goal.Name.Length % 3 * body.Works % 4);
            foreach (string name in json["facts"].Keys)
            {
                var fact = new Fact<Value>(name, Converters.Any);
                initial[name] = domain.Fact(name).Initial;
                if (json["facts"][name].String == "sensed") brain.Sense(fact, body => body.Read(name), every: 0.3);
                else if (json["facts"][name].String == "read") brain.Bind(fact, body => body.Values[name]);
                else brain.Bind(fact, body => body.Values[name], (body, value) => body.Values[name] = value);
            }
            foreach (CallableSpec callable in domain.Callables)
                brain.Callable(callable.Name, (body, _) =>
                    callable.Type!.Kind == FactKind.Bool ? body.Works % 3 > 0 : (Value)(1 + body.Works % 2));
            foreach (KindSpec kind in domain.Kinds)
            {
                TargetList list = things[kind.Name] = new TargetList().AddCopies(kind.Listed);
                if (json["refills"].Bool) brain.Targets(kind.Name, (_, targets) => targets.AddCopies(list));
                else brain.Targets(kind.Name, _ => list);
            }
        }

        public Agent Add(Crowd crowd, AgentOptions options) =>
            crowd.Add(brain, new Body { Values = new(initial) }, options);

        /// <summary>Sets a fact in the owner, and returns false if the owner does not have it.</summary>
        public bool Set(Agent agent, string fact, Value value)
        {
            if (initial.ContainsKey(fact)) ((Body)agent.Owner).Values[fact] = value;
            return initial.ContainsKey(fact);
        }

        public void Obey(Agent agent, string verb, JsonNode[] given)
        {
            var body = (Body)agent.Owner;
            if (verb == "stun") body.IsStunned = given[0].Bool;
            else if (verb == "vanish") things[given[0].String].Remove(given[1].String);
            else if (things[given[0].String].Find(given[1].String) is Target target)
                target.Position = Position.Read(given[2]);
        }

        private static double ByStreets(Body body, Position start, Position end) =>
            end.X == 7 ? double.PositiveInfinity : Math.Abs(start.X - end.X) + Math.Abs(start.Y - end.Y);

        private static StepStatus Walk(Body body, Step step)
        {
            static double Towards(double from, double to) => from + Math.Max(Math.Min(to - from, 0.75), -0.75);

            (Position from, Position to) = (body.Position, step.Target!.Position!.Value);
            if (!body.IsStunned) body.Position = new Position(Towards(from.X, to.X), Towards(from.Y, to.Y));
            return body.Position.X == to.X && body.Position.Y == to.Y ? StepStatus.Success : StepStatus.Running;
        }

        private StepStatus Work(Body body, Step step)
        {
            if (step.Elapsed == 0) body.Duration = step.Action.Duration;
            if (step.Wait(body.Duration) == StepStatus.Running) return StepStatus.Running;
            if (++body.Works % failsEvery == 0)
                return body.Works % 2 == 0 ? step.Fail("bad luck") : throw new Accident("ouch");
            Context context = step.Agent.ActivePlan.Context();
            Value[] values = step.Action.Changes
                .Select(change => change.Evaluate(step.Agent.Facts.State, context, step.Target!)).ToArray();
            foreach (Target? thing in things.Values.Select(list => list.Find(step.Target?.Name)))
                for (int at = 0; thing != null && at < values.Length; at++)
                    thing[step.Action.Changes[at].Column.Attribute] = values[at];
            return StepStatus.Success;
        }

        private sealed class Body
        {
            public Dictionary<string, Value> Values = null!;
            public Position Position = new(0, 0);
            public int Works;
            public double Duration;
            public bool IsStunned;

            public Value Read(string fact) => IsStunned ? throw new Accident("stunned") : Values[fact];
        }

        private sealed class Accident : Exception
        {
            public Accident(string message) : base(message) { }
        }
    }
}
