#nullable enable

using System;
using System.Linq;
using Goap.Internal;

namespace Goap.Tests
{
    /// <summary>
    /// Plays each line of JSON as a script, and prints its transcript as one line. tests/support/agent_twin.py does the
    /// same in Python.
    /// </summary>
    internal sealed class Program
    {
        private readonly JsonWriter json = new();
        private readonly Crowd crowd;
        private readonly ScriptedGame? game;
        private readonly Agent[] agents;
        private readonly TranscriptLink? link;
        private string? saved;

        private Program(JsonNode script)
        {
            var domain = Domain.Load(script["export"].String);
            crowd = new Crowd(new CrowdOptions
            {
                ExpansionsPerTick = script["expansions_per_tick"].OptionalDouble,
                AgentsPerTick = script["agents_per_tick"].OptionalInt,
            }) { Log = null };
            game = script["game"].IsNull ? null : new ScriptedGame(domain, script["game"]);
            var options = new AgentOptions { Every = script["every"].OptionalDouble ?? 0 };
            agents = Enumerable.Range(0, script["agents"].Int)
                .Select(_ => game?.Add(crowd, options) ?? crowd.Add(domain, options)).ToArray();
            if (script["observed"].Bool) link = new TranscriptLink(crowd, json);
            else crowd.EventReported += happened => json.Value(JsonParser.Parse(happened.ToString()));
        }

        private static void Main()
        {
            while (Console.ReadLine() is string line)
            {
                JsonNode script = JsonParser.Parse(line);
                Console.WriteLine(new Program(script).Play(script));
            }
        }

        private JsonWriter Play(JsonNode script)
        {
            ILookup<int, JsonNode> commands = script["commands"].Items.ToLookup(command => command[0].Int);
            json.BeginArray();
            for (int tick = 0; tick <= script["ticks"].Int; tick++)
            {
                foreach (JsonNode command in commands[tick])
                {
                    try
                    {
                        Obey(agents[command[1].Int], command[2].String, command.Items.Skip(3).ToArray());
                    }
                    catch (GoapException)
                    {
                        json.Value("refused");
                    }
                }
                crowd.Tick(tick == 0 ? 0 : script["dt"].Double);
                PlanningLoad load = crowd.Load;
                if (load.Expansions + load.Searches + load.CacheHits + load.Waiting > 0)
                    json.BeginArray().Value(load.Expansions).Value(load.Searches).Value(load.CacheHits)
                        .Value(load.Waiting).EndArray();
            }
            link?.PublishSnapshots();
            return json.EndArray();
        }

        private void Obey(Agent agent, string verb, JsonNode[] given)
        {
            switch (verb)
            {
                case "set" when game?.Set(agent, given[0].String, given[1].ToValue()) == true: break;
                case "set": agent[given[0].String] = given[1].ToValue(); break;
                case "replan": agent.Replan(new Limits(given[0].OptionalInt)); break;
                case "action": agent.SetActionEnabled(given[0].String, given[1].Bool); break;
                case "goal": agent.SetGoalEnabled(given[0].String, given[1].Bool); break;
                case "group": agent.SetGroupEnabled(given[0].String, given[1].Bool); break;
                case "reweigh": agent.Reweigh(given[0].String, given[1].OptionalDouble, given[2].OptionalDouble); break;
                case "stop": agent.Stop(); break;
                case "resume": agent.Resume(); break;
                case "remove": crowd.Remove(agent); break;
                case "reload": crowd.Reload(Domain.Load(given[0].String)); break;
                case "save": json.Value(JsonParser.Parse(saved = crowd.Save())); break;
                case "restore": crowd.Restore(saved ?? "nothing"); break;
                case "notice":
                    agent.Memory.Notice(given[0].String, given[1].String, Position.Read(given[2]), given[3].Double);
                    break;
                default: game!.Obey(agent, verb, given); break;
            }
        }
    }
}
