// A woodcutters' camp. The workers' fields are bound to facts, and every action walks to a place and works there.

using System;
using System.Linq;
using Goap;
using static Woodcutter;

sealed class Worker : Walker
{
    public bool HasAxe, HasWood;
    public long Energy = 100, Deliveries;
}

sealed class WorkAt : AgentAction<Worker>
{
    readonly Position place;
    readonly double seconds;
    double worked;

    public WorkAt(Position place, double seconds) => (this.place, this.seconds) = (place, seconds);

    public override void Start(Worker worker, Step step) => worked = 0;

    public override StepStatus Tick(Worker worker, Step step)
    {
        if (worker.WalkTo(place, step.DeltaTime)) worked += step.DeltaTime;
        step.Progress = worked / seconds;
        return worked >= seconds ? StepStatus.Success : StepStatus.Running;
    }
}

static class Camp
{
    static readonly Position Hut = new(0, 0), Rack = new(2, 4), Tree = new(9, 5), Thicket = new(12, -3), Pile = new(5, -1);

    static void Main(string[] arguments)
    {
        Worker[] workers = { new() { Name = "Worker 1", Position = Hut } };
        int axesOnRack = workers.Length;
        Brain<Worker> brain = new Brain<Worker>(Engine.Load("woodcutter"))
            .Bind(Facts.HasAxe, worker => worker.HasAxe, (worker, value) => worker.HasAxe = value)
            .Bind(Facts.HasWood, worker => worker.HasWood, (worker, value) => worker.HasWood = value)
            .Bind(Facts.Energy, worker => worker.Energy, (worker, value) => worker.Energy = value)
            .Bind(Facts.Deliveries, worker => worker.Deliveries, (worker, value) => worker.Deliveries = value)
            .Bind(Facts.AxeOnRack, _ => axesOnRack > 0) // The rack is shared, so no worker's effects may write it.
            .AfterAction(Actions.GetAxe, (_, _) => axesOnRack--)
            .Perform(Actions.GetAxe, () => new WorkAt(Rack, 0.5))
            .Perform(Actions.ChopWood, () => new WorkAt(Tree, 2))
            .Perform(Actions.GatherBranches, () => new WorkAt(Thicket, 4))
            .Perform(Actions.DeliverWood, () => new WorkAt(Pile, 0.5))
            .Perform(Actions.Sleep, () => new WorkAt(Hut, 2));
        var crowd = new Crowd();
        foreach (Worker worker in workers) crowd.Add(brain, worker, new AgentOptions { Name = worker.Name });

        using var link = new StudioLink(crowd, "woodcutter in C#", LinkControls.All);
        link.Command<Worker>("Break axe", worker => worker.HasAxe = false);
        link.Command("Restock rack", () => axesOnRack = workers.Length);
        link.Markers = map =>
        {
            map.Add(Hut.X, Hut.Y, "Hut", "building");
            map.Add(Rack.X, Rack.Y, $"Rack: {axesOnRack}", "building");
            map.Add(Pile.X, Pile.Y, "Stockpile", "building");
            map.Add(Thicket.X, Thicket.Y, "Thicket", "tree");
            map.Add(Tree.X, Tree.Y, kind: "tree");
            foreach (Worker worker in workers) map.Add(worker.Position.X, worker.Position.Y, worker.Name, "worker", worker.Name);
        };
        Engine.Play(crowd, link, arguments);
        Console.WriteLine($"{workers.Sum(worker => worker.Deliveries)} deliveries");
    }
}
