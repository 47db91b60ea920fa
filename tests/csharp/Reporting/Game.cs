// A game with its own planner. The tests play it through the studio's command buttons.

using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Threading;
using GoapStudio;

enum Mood { Calm, Cross }

static class Game
{
    const string Odd = "Zoë \"the\\axe\"\n<b>🪓</b>";
    static readonly string[] Best = { "GetAxe", "Chop", "Carry" };
    static volatile bool playing = true, ticking = true;

    static void Main(string[] arguments)
    {
        // Commas in numbers, and another minus sign.
        var culture = (CultureInfo)CultureInfo.InvariantCulture.Clone();
        (culture.NumberFormat.NumberDecimalSeparator, culture.NumberFormat.NegativeSign) = (",", "−");
        Thread.CurrentThread.CurrentCulture = culture;
        using var link = GoapLink.Listen("Camp", "Greedy planner", int.Parse(arguments[0]));
        link.Pausable = true;
        link.Warning = Console.Error.WriteLine;
        var domain = Woodcutter();
        var ada = link.AddAgent("Ada", domain);
        link.AddAgent(Odd, domain).Note(Odd);
        link.Markers = map =>
        {
            map.Add(1.5, -2.25, "Ada", "worker", ada, 3, 4);
            map.Add(float.MaxValue, float.NaN, "nowhere");
            map.Add(1e20, 0, "too far");
        };
        AddCommands(link, ada);
        ada.PlanFound("Deliver", Best, 7.5f);
        ada.StepStarted();
        ada.Progress = 0.5f;
        Console.WriteLine(link.Error ?? "listening");
        if (arguments.Contains("count")) Console.WriteLine(CountAllocatedBytes(link, domain));
        ticking = !arguments.Contains("halted");
        new Thread(() =>
        {
            while (Console.ReadLine() != null) ticking = !ticking;
            playing = false;
        }).Start();
        for (; playing; Thread.Sleep(2))
        {
            if (ticking) link.Tick(0.01);
        }
    }

    static GoapDomain Woodcutter()
    {
        var hasWood = new Dictionary<string, bool> { { "has wood", true } };
        var calm = new Dictionary<string, object> { { "Mood", Mood.Calm }, { "At", "Bob's hut" } };
        return new GoapDomain("woodcutter", rule: "highest weight / cost")
            .Fact("HasAxe", false).Fact("has wood", false).Fact("Delivered", 0)
            .Fact("Energy", 100.1f).Fact("Mood", Mood.Calm).Fact("At", null).Fact("Rich", false)
            .Action("GetAxe", 2.5f, null, new[] { "HasAxe" })
            .Action("Chop", 4, new[] { "HasAxe && Energy > 0.5" }, GoapDomain.Become(hasWood))
            .Action("Gather", "4 + 4", null, GoapDomain.Become(hasWood))
            .Action("Carry", 1, GoapDomain.Are(hasWood), new[] { "Delivered += 1", "!`has wood`" })
            .Action("Rest", 1, null, GoapDomain.Become(calm))
            .Goal("Deliver", new[] { "Delivered >= 1" }, 10)
            .Goal("Unwind", new[] { "Mood == Calm" }, 90)
            .Goal("Visit", GoapDomain.Are(calm), -1.5)
            .Goal("Retire", new[] { "Rich" });
    }

    static GoapDomain Hunter() => new GoapDomain("hunter")
        .Fact("Near", null).Fact("HasMeat", false).Fact("Fed", false)
        .Action("Stalk", 1, null, new[] { "Near = target" }, target: "Deer")
        .Action("Shoot", 1, new[] { "Near is not none" }, null, procedural: true)
        .Action("Eat", 1, new[] { "HasMeat" }, new[] { "Fed" })
        .Goal("Dine", new[] { "Fed" });

    static void AddCommands(GoapLink link, GoapAgent ada)
    {
        link.Command("work", _ =>
        {
            ada.SetFact("HasAxe", true, "GetAxe");
            ada.SetFact("Energy", 99.9f);
            ada.SetFact("Mood", Mood.Cross);
            ada.SetFact("At", "rack");
            ada.StepSucceeded();
            ada.StepStarted();
            ada.PlanAbandoned(GoapReason.TargetInvalidated, "the tree fell");
            ada.PlanFound("Deliver", new[] { "Chop", "Carry" }, 5);
            ada.StepSucceeded();
            ada.StepSucceeded();
        });
        link.Command("weigh", _ =>
        {
            ada.GoalWeighed("Visit", 0.5);
            ada.GoalWeighed("Deliver", 1.25);
            ada.GoalWeighed("Unwind", null, GoapVerdict.Satisfied);
            ada.GoalWeighed("Retire", 0, GoapVerdict.NoPlan);
            ada.PlanFound("Deliver", Best, 7.5);
        });
        link.Command("hunt", _ =>
        {
            var steps = new[] { new GoapStep("Stalk", "doe", 12.5), new GoapStep("Shoot", cost: 2), new GoapStep("Eat", cost: 1) };
            var hunter = link.AddAgent("Hal", Hunter());
            hunter.PlanFound("Dine", steps);
            hunter.StepStarted();
        });
        link.Command("stumble", _ =>
        {
            ada.StepFailed("no axe", endsPlan: false);
            ada.StepFailed("no tree");
        });
        link.Command("go on", _ => ada.StepSucceeded());
        link.Command("typo", _ =>
        {
            var bad = new GoapDomain("bad").Fact("Fed", false).Action("Eat", 1, null, new[] { "Fedd" }).Goal("Dine", null);
            link.AddAgent("Bob", bad).PlanFound("Dine", new[] { "Eat" }, 1);
            link.AddAgent("Bob", bad).Remove();
        });
        link.Command("dear", agent => (agent ?? ada).PlanFound("Deliver", new[] { "Gather", "Carry" }, 9));
        link.Command("invalid", agent => (agent ?? ada).PlanFound("Deliver", new[] { "Chop", "Carry" }, 5));
        link.Command("blind", _ => ada.PlanNotFound("Deliver"));
        link.Command("hopeless", _ => ada.PlanNotFound("Retire"));
        link.Command("misuse", _ =>
        {
            ada.SetFact("Nope", 1);
            ada.SetFact("Energy", float.NaN);
            ada.SetFact("Delivered", 0.5);
            ada.SetFact("Mood", DayOfWeek.Sunday);
            ada.PlanFound("Deliver", new[] { "Fly" }, 1);
            ada.PlanFound("Deliver", new[] { new GoapStep("Chop", "oak") }, 1);
            ada.PlanFound(null, null, 1);
            ada.StepSucceeded();
        });
        link.Command("flood", _ =>
        {
            for (var count = 1; count <= 21000; count++) ada.SetFact("Delivered", count);
        });
        link.Command("leave", agent => agent.Remove());
    }

    // Returns the bytes that 100 busy agents allocate in 100 frames, once warm.
    static long CountAllocatedBytes(GoapLink link, GoapDomain domain)
    {
        var counter = typeof(GC).GetMethod("GetAllocatedBytesForCurrentThread");
        var allocated = (Func<long>)counter.CreateDelegate(typeof(Func<long>));
        var agents = Enumerable.Range(0, 100).Select(_ => link.AddAgent("Worker", domain)).ToArray();
        object boxedMood = Mood.Calm, boxedNumber = 3;
        long before = 0;
        for (int frame = 0; frame < 200; frame++)
        {
            if (frame == 100) before = allocated();
            link.Tick(1 / 60f);
            foreach (var agent in agents)
            {
                agent.SetFact("Energy", 100.1f);
                agent.SetFact("Energy", frame / 7f);
                agent.SetFact("HasAxe", frame % 2 == 0);
                agent.SetFact("Delivered", frame);
                agent.SetFact("Delivered", boxedNumber);
                agent.SetFact("Mood", Mood.Cross);
                agent.SetFact("Mood", boxedMood);
                agent.SetFact("At", "rack");
                agent.GoalWeighed("Visit", frame / 3.0);
                agent.PlanFound("Deliver", Best, frame / 3.0);
                agent.StepSucceeded();
            }
        }
        return allocated() - before;
    }
}
