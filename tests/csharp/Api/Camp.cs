#nullable enable

using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;
using Goap;
using static CampNames;

/// <summary>
/// A game that sees only the public API. Each case prints what it observes, for test_api.py to judge.
/// </summary>
internal static class Camp
{
    private static Domain domain = null!;
    private static string[] files = null!;

    private static void Main(string[] exports)
    {
        (files, domain) = (exports, Load(exports[0]));
        var cases = new Func<IEnumerable<object?>>[]
        {
            Wiring, Classes, Tickets, Bindings, Errors, Logging, Changes, Reloads, Saves, Misuse,
        };
        foreach (Func<IEnumerable<object?>> each in cases)
            foreach (object? line in each()) Console.WriteLine($"{each.Method.Name}: {line}".Replace("\n", " "));
    }

    private static Domain Load(string file) => Domain.Load(System.IO.File.ReadAllText(file));

    private static Brain<Camper> NewBrain() => new Brain<Camper>(domain).SimulateTheRest();

    private static Crowd Run(Crowd crowd, int seconds)
    {
        for (int tick = 0; tick < 10 * seconds; tick++) crowd.Tick(0.1);
        return crowd;
    }

    private static List<string> Record(Crowd crowd, params AgentEventKind[] kinds)
    {
        var lines = new List<string>();
        crowd.EventReported += e =>
        {
            if (kinds.Contains(e.Kind)) lines.Add($"{e.Time:0.0} {e.Agent.Name} {e.Kind} {e.Detail}".Trim());
        };
        return lines;
    }

    private static string Refusal(Action attempt)
    {
        try
        {
            attempt();
            return "accepted";
        }
        catch (GoapException error)
        {
            return error.Message;
        }
    }

    private static IEnumerable<object?> Wiring()
    {
        Brain<Camper> brain = new Brain<Camper>(domain)
            .Perform("Chopp", (_, step) => step.Wait(1))
            .Perform(Actions.Sell, () => new Chop()).Perform(Actions.Sell, () => new Chop())
            .Bind(Facts.Gold, camper => camper.Gold).Sense(Facts.Gold, camper => camper.Gold, every: -1)
            .Bind(Facts.Rich, _ => true)
            .Targets("Bush", _ => new TargetList());
        try
        {
            return new[] { new Crowd().Add(brain, new Camper()) };
        }
        catch (WiringException error)
        {
            return error.Mistakes;
        }
    }

    private static IEnumerable<object?> Classes()
    {
        var trees = new TargetList();
        trees.Add("near", new Position(2, 0)).Set(Attributes.Logs, 1);
        trees.Add(new Target("far", new Position(5, 0))).Set(Attributes.Logs, 1);
        Brain<Camper> brain = NewBrain().Perform(Actions.Chop, () => new Chop()).Targets(Kinds.Tree, _ => trees)
            .Locate(camper => new Position(camper.X, 0))
            .Travel((camper, step) => camper.Walk(step), stop: camper => camper.Diary.Add("halts"))
            .AfterGoal(Goals.Earn, (camper, agent) => camper.Diary.Add($"earns, and is {agent.Get(Facts.Mood)}"));
        var crowd = new Crowd(new CrowdOptions { KeepDecisions = true });
        Agent<Camper> ada = crowd.Add(brain, new Camper(), new AgentOptions { Name = "Ada" });
        crowd.Tick(0);
        yield return $"{ada.Goal} by {ada.Plan}; {ada}, {ada.IsTravelling}; {ada.Decision![0].Verdict}";
        while (ada.Owner.Diary.Count < 6) crowd.Tick(0.1);
        trees.Remove("far");
        Run(crowd, 1);
        yield return string.Join("; ", ada.Owner.Diary);
    }

    private static IEnumerable<object?> Tickets()
    {
        var tickets = new List<StepTicket>();
        var crowd = new Crowd();
        List<string> lines = Record(crowd, AgentEventKind.ActionSucceeded, AgentEventKind.ActionFailed);
        crowd.Add(NewBrain().Perform(Actions.Sell, start: (_, step) => tickets.Add(step.Ticket)), new Camper())
            .Set(Facts.Logs, 2);
        Run(crowd, 1);
        Task.Run(() => tickets[0].Fail("no buyer")).Wait();
        tickets[0].Succeed();
        Run(crowd, 1);
        tickets[0].Succeed();
        Run(crowd, 1);
        lines.Add($"{tickets[0].IsStale} {tickets[1].IsStale}");
        tickets[1].Succeed();
        crowd.Tick(0.1);
        return lines;
    }

    private static IEnumerable<object?> Bindings()
    {
        var crowd = new Crowd { Log = null };
        Brain<Camper> brain = NewBrain().Bind(Facts.Logs, camper => camper.Logs, (camper, logs) => camper.Logs = logs)
            .Bind(Facts.Gold, camper => camper.Gold, (camper, gold) => camper.Gold = gold);
        Camper[] campers =
        {
            new() { Gold = 5000, Logs = 1 }, new() { Gold = 95, Logs = 1 },
                new() { Gold = 1, Logs = 1, IsBroken = true },
        };
        foreach (Camper camper in campers) crowd.Add(brain, camper);
        Run(crowd, 1).Tick(0.2);
        crowd.Agents[0].Set(Facts.Gold, crowd.Agents[0].Get(Facts.Gold) - 1);
        return campers.Select(camper => $"{camper.Gold} gold, {camper.Logs} logs");
    }

    private static IEnumerable<object?> Errors()
    {
        static T Risk<T>(Camper camper, string place, T result) =>
            camper.Diary.Contains(place) ? throw new FormatException(place) : result;

        var trees = new TargetList();
        trees.Add("oak", new Position(1, 0)).Set(Attributes.Logs, 9);
        Brain<Camper> brain = NewBrain().Locate(camper => Risk(camper, "position", new Position(0, 0)))
            .Targets(Kinds.Tree, camper => Risk(camper, "provider", trees), (camper, _) => Risk(camper, "valid", true))
            .Callable(Callables.Haggling, (camper, _) => Risk(camper, "callable", 1))
            .Perform(Actions.Chop, (c, _) => Risk(c, "tick", StepStatus.Success), stop: (c, _) => Risk(c, "stop", 0))
            .AfterAction(Actions.Chop, (camper, _) => Risk(camper, "hook", 0));
        var crowd = new Crowd { Log = (_, error) => throw error! };
        crowd.EventReported += _ => throw new FormatException("handler");
        List<string> lines = Record(crowd, AgentEventKind.CallableFailed, AgentEventKind.ActionFailed);
        foreach (string place in "position provider valid callable tick stop hook none".Split(' '))
            crowd.Add(brain, new Camper { Diary = { place } }, new AgentOptions { Name = place });
        string earners = string.Join(" ", Run(crowd, 3).Agents.Where(a => a.Get(Facts.Gold) > 0).Select(a => a.Name));
        return lines.GroupBy(line => line.Split(' ')[1], (_, own) => own.First().Split(',')[0]).Append(earners);
    }

    /// <summary>A target lacks an attribute, and a provider throws. Only the second has a useful stack trace.</summary>
    private static IEnumerable<object?> Logging()
    {
        var lines = new List<string>();
        var crowd = new Crowd { Log = (text, error) => lines.Add($"{text} [{error?.GetType().Name}]") };
        var trees = new TargetList();
        trees.Add("elm", new Position(1, 0));
        crowd.Add(NewBrain().Targets(Kinds.Tree, _ => trees), new Camper());
        crowd.Add(NewBrain().Targets(Kinds.Tree, (_, _) => throw new FormatException("no map")), new Camper());
        Run(crowd, 2);
        return lines.Distinct();
    }

    /// <summary>An action's code stops, removes and adds agents in the middle of a tick.</summary>
    private static IEnumerable<object?> Changes()
    {
        var crowd = new Crowd();
        List<string> lines = Record(crowd, AgentEventKind.PlanInvalidated, AgentEventKind.Note);
        Brain<Camper> brain = NewBrain();
        brain.Perform(Actions.Sell, (_, step) =>
        {
            step.Agent.Note(Refusal(() => crowd.Tick(1)));
            crowd.Find("Bob")!.Stop();
            crowd.Remove(step.Agent);
            crowd.Add(brain, new Camper(), new AgentOptions { Name = "Cy", Goals = new GoalName[0] });
            return StepStatus.Running;
        });
        crowd.Add(brain, new Camper(), new AgentOptions { Name = "Ada" }).Set(Facts.Logs, 1);
        crowd.Add(brain, new Camper(), new AgentOptions { Name = "Bob" });
        return lines.Concat(Run(crowd, 2).Agents.Select(agent => $"{agent} {agent.IsStopped}"));
    }

    private static IEnumerable<object?> Reloads()
    {
        var crowd = new Crowd();
        Agent agent = crowd.Add(NewBrain().Bind(Facts.Gold, camper => camper.Gold), new Camper());
        agent.Set(Facts.Mood, Enums.Mood.Glad);
        yield return Refusal(() => crowd.Reload(Load(files[1])));
        yield return Refusal(() => crowd.Reload(domain, replaces: "other"));
        yield return agent.Domain == domain;
        crowd.Reload(Load(files[2]));
        yield return $"{agent.Domain.FindFact("Mood")} {agent.Get(Facts.Mood)}".Trim();
    }

    private static IEnumerable<object?> Saves()
    {
        var crowd = new Crowd { Log = (text, _) => Console.WriteLine($"Saves: {text}") };
        Brain<Camper> brain = NewBrain().Bind(Facts.Gold, camper => camper.Gold, (camper, gold) => camper.Gold = gold);
        Agent<Camper> ada = crowd.Add(brain, new Camper { Gold = 700 }, new AgentOptions { Name = "Ada" });
        string saved = crowd.Save();
        (ada.Owner.Gold, ada["Logs"]) = (3, 2);
        string[] damaged =
        {
            saved.Substring(0, 50), "[]", saved.Replace("Ada", "Eve"), saved.Replace("\"Logs\":0", "\"Logs\":\"x\""),
            saved.Replace("\"version\":2", "\"version\":3"), saved.Replace("\"removed\":[]", "\"removed\":7"),
        };
        foreach (string each in damaged) yield return Refusal(() => crowd.Restore(each)).Split('(')[0].Trim();
        yield return $"{ada.Owner.Gold} {ada["Logs"]}";
        crowd.Reload(Load(files[2]));
        crowd.Restore(saved);
        yield return $"{ada.Owner.Gold} {ada["Logs"]}";
    }

    private static IEnumerable<object?> Misuse()
    {
        (Crowd crowd, Brain<Camper> brain) = (new Crowd(), NewBrain().Bind(Facts.Gold, camper => camper.Gold));
        Agent ada = crowd.Add(brain, new Camper());
        return new Action[]
        {
            () => brain.SimulateTheRest(),
            () => crowd.Add(brain, new Camper(), new AgentOptions { Name = ada.Name }),
            () => crowd.Tick(double.NaN),
            () => ada.Set(Facts.Gold, 1),
            () => ada.Set(Facts.Logs, -1),
            () => ada["Lgos"] = 1,
            () => ada.SetGroupEnabled("night", false),
            () => ada.Memory.Notice("smell", "fox"),
            () => new Crowd(new CrowdOptions { ExpansionsPerTick = 0 }),
            () => { ada.Set(Facts.Logs, 1); crowd.Tick(0.1); _ = ada.Step!.Destination; },
            () => ada.Step!.Thing<string>(),
        }.Select(Refusal);
    }

    private sealed class Camper
    {
        public readonly List<string> Diary = new();
        public double X;
        public long Logs;
        public bool IsBroken;
        private long gold;

        public long Gold
        {
            get => gold;
            set => gold = IsBroken ? throw new FormatException("broken") : value;
        }

        public StepStatus Walk(Step step)
        {
            X += Math.Sign(step.Target!.Position!.Value.X - X) * 5 * step.DeltaTime;
            return StepStatus.Running;
        }
    }

    private sealed class Chop : AgentAction<Camper>
    {
        private int runs;

        public override void Start(Camper camper, Step step) => camper.Diary.Add($"starts {step} as run {++runs}");

        public override StepStatus Tick(Camper camper, Step step) => step.Wait(0.5);

        public override void Stop(Camper camper, Step step)
        {
            camper.Diary.Add($"stops with {step.Status}");
            if (step.Status == StepStatus.Success) step.Target!.Set(Attributes.Logs, 0);
        }
    }
}
