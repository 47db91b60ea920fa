// A game that allows every control, on the link's own interfaces. Its arguments select other checks.

using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using Goap;
using Goap.Internal;

sealed class Cat : ILinkedAgent, ILinkedDomain
{
    public readonly Dictionary<string, JsonNode> Facts = new();
    public JsonNode Document;

    public Cat(string name, JsonNode facts)
    {
        Name = name;
        Document = JsonParser.Parse($"{{\"name\": \"{name}\", \"facts\": {new JsonWriter().Value(facts)}}}");
        foreach (string fact in facts.Keys) Facts[fact] = facts[fact];
    }

    public string Name { get; }
    public ILinkedDomain Domain => this;
    public double? Progress => null;

    public bool HasAction(string name) => false;
    public bool HasGoal(string name) => false;
    public void WriteDocument(JsonWriter json) => json.Value(Document);

    public void WriteSnapshot(JsonWriter json)
    {
        json.Key("facts").BeginObject();
        foreach (var fact in Facts) json.Key(fact.Key).Value(fact.Value);
        json.EndObject();
    }

    public bool TryGetFact(string name, out Value value)
    {
        bool isKnown = Facts.TryGetValue(name, out JsonNode node);
        value = node?.ToValue() ?? default;
        return isKnown;
    }
}

sealed class ControlledGame : IControlledGame
{
    static volatile bool playing = true;

    readonly List<Cat> cats = new() { new("Tom", JsonParser.Parse("{\"Lives\": 9}")), new("Kit", JsonParser.Parse("{\"Purring\": false}")) };
    GameLink link;
    double skipped;

    public double Time { get; private set; }
    public IReadOnlyList<ILinkedAgent> Agents => cats;

    static void Main(string[] arguments)
    {
        if (arguments.Length == 0) new ControlledGame().Play();
        else while (Console.ReadLine() is { } line) Console.WriteLine(Answer(arguments[0], JsonParser.Parse(line)));
    }

    static JsonWriter Answer(string check, JsonNode input) => check switch
    {
        "number" => new JsonWriter().Value(BitConverter.Int64BitsToDouble(input.Long)),
        "whole" => new JsonWriter().Value(input.Long),
        "copy" => new JsonWriter().Value(input),
        _ => new JsonWriter().Value(new BreakpointCondition(input[0]).Holds(new Cat("Tom", input[1]))),
    };

    public void DrawMarkers(IMarkerMap map)
    {
        map.Add(1, 2, "bowl");
        throw new InvalidOperationException("no more markers");
    }

    public void Warn(string warning) => Console.Error.WriteLine(warning.Split('\n')[0]);

    public void SetFact(IReadOnlyList<ILinkedAgent> agents, string fact, JsonNode value)
    {
        if (value.IsNull) throw new GoapException($"'{fact}' cannot be none");
        foreach (Cat cat in agents)
        {
            cat.Facts[fact] = value;
            link.BeginEvent(cat, "facts_changed").Key("writer").Value("studio")
                .Key("facts").BeginObject().Key(fact).Value(value).EndObject();
            link.EndEvent();
        }
    }

    public void Replan(ILinkedAgent agent) => Note(agent, "replanned");

    public void PushDomain(string export, string replaces)
    {
        cats[0] = new Cat("Tom", JsonParser.Parse("{}")) { Document = JsonParser.Parse(Domain.Load(export).Document) };
        link.PublishSnapshot(cats[0]);
    }

    void Note(ILinkedAgent agent, string text)
    {
        link.BeginEvent(agent, "note").Key("text").Value(text);
        link.EndEvent();
    }

    void Play()
    {
        new Thread(() =>
        {
            while (Console.ReadLine() != null) Volatile.Write(ref skipped, skipped + 11);
            playing = false;
        }).Start();
        var acceptor = new Acceptor("Cats", null, 0, null);
        using var server = link = new LinkServer(this, "Cats", acceptor, () => LinkServer.RealTime() + Volatile.Read(ref skipped));
        link.Allowed = LinkControls.All;
        link.AddCommand("forbid", _ => link.Allowed = LinkControls.None);
        link.AddCommand("throw", _ => throw new FormatException("oops"));
        link.AddCommand("quit", _ => link.Dispose());
        Console.WriteLine("listening");
        for (; playing; Thread.Sleep(2))
        {
            if (!link.Tick()) continue;
            Time += 0.01 * link.Speed;
            link.CountPlanning(0.001, 7, 1, 1, 0);
        }
    }
}
