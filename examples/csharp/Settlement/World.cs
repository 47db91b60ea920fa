// The settlement's world: its things, its weather and its wolf, and what work does to them. It knows nothing of plans.

using System;
using System.Collections.Generic;
using System.Linq;
using Goap;
using static Forester.Attributes;

sealed class Settler : Walker
{
    public string Trade;
    public long Health = 100;
    public bool Indoors;
}

sealed class World
{
    static readonly Position Den = new(-30, 26);

    static readonly (string Kind, double X, double Y)[] Places =
    {
        ("House", -4, -3), ("House", 5, 4), ("House", 15, -3), ("House", -3, 14), ("House", -17, -7), ("Well", -3, 2),
        ("Mill", -8, -6), ("Oven", -7, 0), ("Market", 3, -6), ("Meadow", -16, -2), ("Thicket", 30, 2), ("Sawmill", 9, 6),
        ("Kiln", 10, 0), ("Workshop", 4, -2), ("Bog", -4, -22), ("Hedge", -10, 8), ("Furnace", 12, -7), ("Anvil", 8, -9),
    };

    readonly Random random = new(1);
    readonly List<(double Time, Action Happen)> calendar = new();
    readonly Walker wolf = new() { Speed = 4.5 };
    double time, stormEnds, prowlEnds;

    public World()
    {
        foreach (var (kind, x, y) in Places) Add(kind, x, y).Thing = kind;
        Add("Store", 0, 0).Set(Bread, 8).Set(Planks, 12).Set(Charcoal, 24).Set(Nails, 12).Set(Axes, 2).Thing = "Store";
        Wolf = Add("Wolf", Den.X, Den.Y).Set(Prowling, false);
        Scatter("Tree", 150, 0, 10, 32, 20, tree => tree.Set(Stage, "Standing").Set(Logs, random.Next(1, 4)));
        Scatter("Rock", 40, 14, -26, 18, 14, rock => rock.Set(Smith.Attributes.Ore, 2 * random.Next(1, 4)));
        Scatter("Bush", 24, -28, 2, 16, 18, bush => bush.Set(Berries, random.Next(1, 3)));
        Scatter("Field", 24, -20, -18, 10, 7, field => field.Set(Crop, "Ripe"));
        Scatter("Fence", 8, -23, -20, 0, 16, fence => fence.Set(Broken, false));
        Scatter("Crate", 3, 2, -16, 4, 0, crate => crate.Set(Loaves, random.Next(2, 5)).Set(Lifted, false));
        Every(150, SendWolf);
        Every(260, StartStorm);
    }

    public List<Settler> Settlers { get; } = new();
    public Dictionary<string, TargetList> Things { get; } = new();
    public Target Wolf { get; }
    public bool IsStormy => time < stormEnds;

    /// <summary>Does an action to its target, which the domain's effects only predict. False means that it cannot.</summary>
    public bool Work(string action, Target thing, string carried) => action switch
    {
        "Fell" => Change(thing, Stage, "Standing", "Felled"),
        "LiftTrunk" => Change(thing, Stage, "Felled", "Stump"),
        "Plant" => Change(thing, Stage, "Stump", "Sapling") && After(120, () => thing.Set(Stage, "Standing")),
        "Sow" => Change(thing, Crop, "Bare", "Growing") && After(60, () => thing.Set(Crop, "Ripe")),
        "Reap" => Change(thing, Crop, "Ripe", "Bare"),
        "LiftCrate" => Change(thing, Lifted, false, true) && After(400, () => thing.Set(Lifted, false)),
        "StowCrate" => Gain(thing, Bread, Things["Crate"].Find(carried).Get(Loaves)),
        "Mend" => Change(thing, Broken, true, false),
        "DriveOff" => Change(thing, Prowling, true, false),
        "Mine" => Gain(thing, Smith.Attributes.Ore, -2) && After(240, () => Gain(thing, Smith.Attributes.Ore, 2)),
        "PickBerries" => Gain(thing, Berries, -1) && After(600, () => Gain(thing, Berries, 1)),
        "StoreBread" => Gain(thing, Bread, 3),
        "TakeBread" => Gain(thing, Bread, -1),
        "StorePlanks" => Gain(thing, Planks, 2),
        "CarveHandles" => Gain(thing, Planks, -1),
        "StoreCharcoal" => Gain(thing, Charcoal, 4),
        "TakeCharcoal" => Gain(thing, Charcoal, -2),
        "StoreNails" => Gain(thing, Nails, 4),
        "TakeNails" => Gain(thing, Nails, -2),
        "StoreAxe" => Gain(thing, Axes, 1),
        "TakeAxe" => Gain(thing, Axes, -1),
        _ => true,
    };

    public void Update(double deltaTime)
    {
        time += deltaTime;
        foreach (var due in calendar.FindAll(each => each.Time <= time)) due.Happen();
        calendar.RemoveAll(each => each.Time <= time);
        if (Wolf.Get(Prowling)) Hunt(deltaTime);
    }

    public void StartStorm()
    {
        stormEnds = time + 20;
        Things["Fence"][random.Next(Things["Fence"].Count)].Set(Broken, true);
    }

    public void SendWolf()
    {
        (wolf.Position, prowlEnds) = (Den, time + 30);
        Wolf.Set(Prowling, true).Position = Den;
    }

    public void Draw(IMarkerMap map)
    {
        foreach (var kind in Things)
        {
            foreach (Target thing in kind.Value)
            {
                if (thing[Lifted.Name].IsTrue || (thing == Wolf && !Wolf.Get(Prowling))) continue;
                string look = thing.Thing != null ? "building" : thing.Get(Stage) switch
                {
                    null or "Standing" => kind.Key,
                    "Felled" => "trunk",
                    var stage => stage,
                };
                map.Add(thing.Position.Value.X, thing.Position.Value.Y, (string)thing.Thing, look.ToLowerInvariant());
            }
        }
        foreach (Settler each in Settlers) map.Add(each.Position.X, each.Position.Y, each.Name, each.Trade, each.Name);
    }

    static bool Change<T>(Target thing, AttributeName<T> attribute, T before, T after)
    {
        bool isPossible = Equals(thing.Get(attribute), before);
        if (isPossible) thing.Set(attribute, after);
        return isPossible;
    }

    static bool Gain(Target thing, AttributeName<long> attribute, long amount)
    {
        long total = thing.Get(attribute) + amount;
        if (total >= 0) thing.Set(attribute, total);
        return total >= 0;
    }

    /// <summary>Runs at the nearest settler who is outdoors, and leaves after one bite or when its time is up.</summary>
    void Hunt(double deltaTime)
    {
        Settler prey = Settlers.Where(each => !each.Indoors)
            .OrderBy(each => each.Position.DistanceTo(wolf.Position)).FirstOrDefault();
        bool bites = prey != null && wolf.WalkTo(prey.Position, deltaTime) && random.NextDouble() < deltaTime;
        if (bites) prey.Health = Math.Max(prey.Health - 30, 0);
        Wolf.Set(Prowling, !bites && time < prowlEnds).Position = wolf.Position;
    }

    bool After(double seconds, Action happen)
    {
        calendar.Add((time + seconds, happen));
        return true;
    }

    void Every(double seconds, Action happen) => After(seconds, happen + (() => Every(seconds, happen)));

    Target Add(string kind, double x, double y)
    {
        if (!Things.TryGetValue(kind, out TargetList things)) Things[kind] = things = new TargetList();
        return things.Add($"{kind.ToLowerInvariant()} {things.Count + 1}", new Position(x, y));
    }

    void Scatter(string kind, int count, double x, double y, double width, double height, Action<Target> describe)
    {
        while (count-- > 0) describe(Add(kind, x + width * random.NextDouble(), y + height * random.NextDouble()));
    }
}
