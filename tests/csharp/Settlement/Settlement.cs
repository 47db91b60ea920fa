#nullable enable

using System;
using System.Collections.Generic;
using System.Linq;
using Goap.Internal;

namespace Goap.Tests
{
    /// <summary>
    /// Foresters and smiths in districts of twelve, each with a copy of the targets that the domains list. It allocates
    /// nothing once it is built.
    /// </summary>
    internal sealed class Settlement
    {
        private const int DistrictSize = 12;
        private const double RegrowthSeconds = 120, StormEvery = 100, StormSeconds = 20;
        private static readonly Fact<bool> Storm = new("Storm", Converters.Bool);
        private static readonly Fact<bool> Indoors = new("Indoors", Converters.Bool);
        private static readonly Fact<long> Health = new("Health", Converters.Int);

        private readonly Queue<(double Due, Target Thing, Target Original)> regrowing;
        private readonly List<Value> results = new(4);

        public Settlement(Trade[] trades, int settlers, AgentOptions options)
        {
            (Crowd, regrowing) = (new Crowd(), new(100 * settlers));
            var luck = new Random(0);
            TargetList[] things = null!;
            for (int number = 0; number < settlers; number++)
            {
                if (number % DistrictSize == 0) things = BuildDistrict(trades[0].Domain, number / DistrictSize);
                var settler = new Settler(this, things, luck.NextDouble() * 12 - 6, luck.NextDouble() * 12 - 6);
                Agent agent = Crowd.Add(trades[number % trades.Length].Brain, settler, options);
                agent["Hunger"] = luck.Next(50);
                agent.SetGroupEnabled("watch", number % DistrictSize == 0);
            }
        }

        public Crowd Crowd { get; }
        public long StepsDone { get; private set; }
        private bool IsStormy => Crowd.Time % StormEvery > StormEvery - StormSeconds;

        public void Tick(double seconds)
        {
            while (regrowing.Count > 0 && regrowing.Peek().Due <= Crowd.Time)
            {
                (_, Target thing, Target original) = regrowing.Dequeue();
                thing.SetAll(original);
            }
            Crowd.Tick(seconds);
        }

        private static TargetList[] BuildDistrict(Domain domain, int number) => domain.Kinds.Select(kind =>
        {
            var things = new TargetList();
            foreach (Target each in kind.Listed)
                things.Add($"{each.Name} in {number}", each.Position, each).SetAll(each);
            return things;
        }).ToArray();

        private StepStatus Work(Step step)
        {
            if (step.Wait(step.Action.Duration) == StepStatus.Running) return StepStatus.Running;
            StepsDone++;
            AttributeEffect[] changes = step.Action.Changes;
            results.Clear();
            foreach (AttributeEffect change in changes)
                results.Add(change.Evaluate(step.Agent.Facts.State, step.Agent.ActivePlan.Context(), step.Target!));
            for (int at = 0; at < changes.Length; at++) step.Target![changes[at].Column.Attribute] = results[at];
            if (changes.Length > 0)
                regrowing.Enqueue((Crowd.Time + RegrowthSeconds, step.Target!, (Target)step.Target!.Thing!));
            return StepStatus.Success;
        }

        /// <summary>The brain of one kind of settler. Any number of settlements share it.</summary>
        public sealed class Trade
        {
            /// <param name="domain">Its domain.</param>
            /// <param name="first">The domain by whose kinds a district's things are numbered.</param>
            public Trade(Domain domain, Domain first)
            {
                (Domain, Brain) = (domain, new Brain<Settler>(domain));
                Brain.PerformOthers((settler, step) => settler.Home.Work(step))
                    .Locate(settler => settler.Position)
                    .Travel((settler, step) => settler.Walk(step))
                    .Bind(Health, settler => settler.Health, (settler, health) => settler.Health = health)
                    .Bind(Indoors, settler => settler.IsIndoors, (settler, isIndoors) => settler.IsIndoors = isIndoors)
                    .Sense(Storm, settler => settler.Home.IsStormy, every: 1);
                foreach (KindSpec kind in domain.Kinds)
                {
                    int index = first.Kind(kind.Name).Index;
                    if (domain.Parameters.Any(each => each.Kind == kind))
                        Brain.Targets(kind.Name, settler => settler.Things[index]);
                }
            }

            public Domain Domain { get; }
            public Brain<Settler> Brain { get; }
        }

        public sealed class Settler
        {
            private const double Speed = 4;

            public readonly Settlement Home;
            public readonly TargetList[] Things;
            public Position Position;
            public long Health = 100;
            public bool IsIndoors;

            public Settler(Settlement home, TargetList[] things, double x, double y) =>
                (Home, Things, Position) = (home, things, new Position(x, y));

            public StepStatus Walk(Step step)
            {
                Position to = step.Target!.Position!.Value;
                double share = Math.Min(Speed * step.DeltaTime / Position.DistanceTo(to), 1);
                Position =
                    new Position(Position.X + (to.X - Position.X) * share, Position.Y + (to.Y - Position.Y) * share);
                return StepStatus.Running;
            }
        }
    }
}
