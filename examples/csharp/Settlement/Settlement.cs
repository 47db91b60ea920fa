// Connects the settlement's world to its foresters and smiths. Their two domains share the names of one included file.

using System;
using System.Linq;
using Goap;
using static Forester;

static class Settlement
{
    const int Settlers = 12;
    const string Farming = "settlement/farming", Watch = "settlement/watch";

    static void Main(string[] arguments)
    {
        var (world, crowd) = (new World(), new Crowd());
        var trades = new[] { "forester", "smith" }.Select(name => (Name: name, Brain: BrainOf(name, world))).ToArray();
        for (int number = 0; number < Settlers; number++)
        {
            var (trade, brain) = trades[number % 2];
            var settler = new Settler { Name = $"{trade} {number / 2 + 1}", Trade = trade, Position = new(number - 6, 1) };
            world.Settlers.Add(settler);
            Agent agent = crowd.Add(brain, settler, new AgentOptions { Name = settler.Name });
            agent.Set(Facts.Hunger, 4 * number);
            agent.SetGroupEnabled(Watch, number == 0); // One drives the wolf off, and the others hide.
        }

        bool isWinter = false;
        using var link = new StudioLink(crowd, "settlement in C#", LinkControls.All) { Markers = world.Draw };
        link.Command("Start a storm", world.StartStorm);
        link.Command("Send the wolf", world.SendWolf);
        link.Command("Change the season", () =>
        {
            isWinter = !isWinter;
            foreach (Agent agent in crowd.Agents) agent.SetGroupEnabled(Farming, !isWinter);
        });
        Engine.Play(crowd, link, arguments, world.Update);
        var foresters = crowd.Agents.Where(agent => agent.Domain.Name == "forester");
        Console.WriteLine($"{foresters.Sum(agent => agent.Get(Facts.CartsSold))} carts sold");
    }

    static Brain<Settler> BrainOf(string trade, World world)
    {
        Domain domain = Engine.Load(trade);
        Brain<Settler> brain = new Brain<Settler>(domain)
            .Bind(Facts.Health, settler => settler.Health, (settler, value) => settler.Health = value)
            .Bind(Facts.Indoors, settler => settler.Indoors, (settler, value) => settler.Indoors = value)
            .Sense(Facts.Storm, _ => world.IsStormy, every: 1)
            .Sensor("sight", every: 0.5, (settler, agent) =>
            {
                if (world.Wolf.Get(Attributes.Prowling) && settler.Position.DistanceTo(world.Wolf.Position.Value) < 10)
                    agent.Memory.Notice(Stimuli.Wolf, world.Wolf.Name, world.Wolf.Position);
            })
            .Locate(settler => settler.Position)
            .Travel((settler, step) =>
                settler.WalkTo(step.Target.Position.Value, step.DeltaTime) ? StepStatus.Success : StepStatus.Running)
            .PerformOthers((settler, step) =>
                step.Wait(step.Action.Duration) == StepStatus.Running ? StepStatus.Running
                : world.Work(step.Action.Name, step.Target, step.Agent.Get(Facts.Carrying)) ? StepStatus.Success
                : step.Fail("somebody else was quicker"));
        foreach (KindSpec kind in domain.Kinds) brain.Targets(kind.Name, _ => world.Things[kind.Name]);
        return brain;
    }
}
