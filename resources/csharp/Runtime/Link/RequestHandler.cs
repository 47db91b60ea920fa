#if !GOAP_NO_LINK
#nullable enable

using System;
using System.Collections.Generic;
using System.Linq;
using static System.FormattableString;

namespace Goap.Internal
{
    /// <summary>Carries out the requests of clients, as far as the game allows them.</summary>
    internal sealed class RequestHandler
    {
        private const int RequestsPerTick = 16;
        private const double LeastSpeed = 0.01, MostSpeed = 100;

        private static readonly Dictionary<string, LinkControls> Controls = new()
        {
            ["pause"] = LinkControls.Pause,
            ["speed"] = LinkControls.Speed,
            ["set_fact"] = LinkControls.SetFact,
            ["replan"] = LinkControls.Replan,
            ["push_domain"] = LinkControls.PushDomain,
        };

        private readonly ILinkedGame game;
        private readonly GameLink link;
        private readonly List<ClientSession> sessions;
        private readonly MessageBuffer controls = new();
        private bool hasHitThisTick;
        private int steps;

        public RequestHandler(ILinkedGame game, GameLink link, List<ClientSession> sessions) =>
            (this.game, this.link, this.sessions) = (game, link, sessions);

        public Dictionary<string, Action<ILinkedAgent?>> Commands { get; } = new();
        public bool IsPaused => Allows(LinkControls.Pause) && sessions.Exists(each => each.IsPausing);
        public double Speed =>
            (Allows(LinkControls.Speed) ? sessions.Find(each => each.Speed != null)?.Speed : null) ?? 1;

        /// <summary>Returns true if the next tick may run. While paused, that uses up one requested step.</summary>
        public bool AllowTick()
        {
            bool isPaused = IsPaused, mayRun = steps > 0 || !isPaused;
            steps = isPaused ? Math.Max(steps - 1, 0) : 0;
            hasHitThisTick = false;
            return mayRun;
        }

        /// <summary>Pauses the game for a client's breakpoint. Of the hits in one tick, the first is shown.</summary>
        public void Break(ClientSession session, BreakpointHit hit)
        {
            if (!hasHitThisTick) sessions.ForEach(each => each.Hit = each == session ? hit : null);
            (session.IsPausing, hasHitThisTick, steps) = (true, true, 0);
        }

        /// <summary>Returns the controls message for a client. The next call overwrites it.</summary>
        public MessageBuffer ControlsFor(ClientSession session)
        {
            controls.Clear();
            JsonWriter json = controls.Begin("controls").Key("commands").Value(Commands.Keys.ToList())
                .Key("allowed").Value(Controls.Keys.Where(name => Allows(Controls[name])).ToList())
                .Key("paused").Value(IsPaused).Key("speed").Value(Speed);
            if (Allows(LinkControls.PushDomain)) json.Key("wants_export").Value(true);
            if (session.Monitor != null) json.Key("breakpoints").Value(session.Monitor.Breakpoints);
            sessions.Find(each => each.Hit != null)?.Hit!.Write(json.Key("hit"));
            controls.End();
            return controls;
        }

        /// <summary>Handles a client's requests for this tick. A malformed one throws.</summary>
        public void HandleRequests(ClientSession session, double now)
        {
            foreach (JsonNode request in session.Channel.Receive(now).Take(RequestsPerTick))
            {
                if (request["type"].Kind != JsonKind.String) continue;
                try
                {
                    hasHitThisTick = false;
                    Handle(request["type"].String, request, session);
                }
                catch (GoapException refusal)
                {
                    session.Channel.Outbox.AddRefusal(refusal.Message);
                }
                catch (Exception error) when (error is FormatException or OverflowException)
                {
                    throw new FormatException($"a message is malformed: {request["type"].String}: {error.Message}");
                }
            }
            if (session.IsSilent)
                (session.IsPausing, session.Hit, session.Speed, session.Monitor) = (false, null, null, null);
        }

        private bool Allows(LinkControls control) => (link.Allowed & control) != 0;

        private void Handle(string type, JsonNode request, ClientSession session)
        {
            string control = type is "step" or "breakpoints" ? "pause" : type;
            if (Controls.TryGetValue(control, out LinkControls needed) && !Allows(needed))
                throw new GoapException($"this game does not allow the control '{control}'");
            switch (type)
            {
                case "pause" when request["paused"].Kind is not (JsonKind.True or JsonKind.False):
                    throw new FormatException("'paused' must be true or false");
                case "pause" when request["paused"].Bool:
                    session.IsPausing = true;
                    break;
                case "pause":
                    foreach (ClientSession each in sessions) (each.IsPausing, each.Hit) = (false, null);
                    break;
                case "step":
                    foreach (ClientSession each in sessions) each.Hit = null;
                    session.IsPausing = true;
                    steps++;
                    break;
                case "speed":
                    SetSpeed(request["speed"].Double, session);
                    break;
                case "breakpoints":
                    JsonNode points = request["breakpoints"];
                    session.Monitor = points.Items.Length == 0 ? null : new BreakpointMonitor(points, game.Agents);
                    break;
                case "set_fact":
                    SetFact(request);
                    break;
                case "replan":
                    foreach (ILinkedAgent agent in Selected(request)) Call(type, () => Controlled.Replan(agent));
                    break;
                case "push_domain":
                    if (request["export"].IsNull) throw new GoapException("this game takes a domain only as an `export`");
                    string? replaces = request["replaces"].IsNull ? null : request["replaces"].String;
                    Call(type, () => Controlled.PushDomain(request["export"].String, replaces));
                    break;
                case "command":
                    RunCommand(request);
                    break;
            }
        }

        private IControlledGame Controlled => (IControlledGame)game;

        private void SetSpeed(double speed, ClientSession session)
        {
            if (speed is not (>= LeastSpeed and <= MostSpeed))
                throw new GoapException(Invariant($"a speed is from {LeastSpeed} to {MostSpeed}, not {speed}"));
            foreach (ClientSession each in sessions) each.Speed = each == session ? speed : null;
        }

        private void SetFact(JsonNode request)
        {
            string fact = request["fact"].String;
            List<ILinkedAgent> agents = Selected(request).FindAll(agent => agent.TryGetFact(fact, out _));
            if (agents.Count == 0) throw new GoapException($"unknown fact '{fact}'");
            Call("set_fact", () => Controlled.SetFact(agents, fact, request["value"]));
        }

        private void RunCommand(JsonNode request)
        {
            string name = request["name"].String;
            if (!Commands.TryGetValue(name, out var run)) throw new GoapException($"unknown command '{name}'");
            ILinkedAgent? agent = request["agent"].IsNull ? null : Selected(request)[0];
            foreach (ClientSession each in sessions) each.WantsSample = true;
            Call(name, () => run(agent));
        }

        /// <summary>Returns the agent that a request names, or all agents if it names none.</summary>
        private List<ILinkedAgent> Selected(JsonNode request)
        {
            string? name = request["agent"].IsNull ? null : request["agent"].String;
            List<ILinkedAgent> agents = game.Agents.Where(agent => name == null || agent.Name == name).ToList();
            return name == null || agents.Count > 0 ? agents : throw new GoapException($"unknown agent '{name}'");
        }

        /// <summary>Runs the game's code for a request. If it throws, the request is refused.</summary>
        private void Call(string what, Action run)
        {
            try
            {
                run();
            }
            catch (Exception error) when (error is not GoapException)
            {
                game.Warn($"the studio's request '{what}' threw {error}");
                throw new GoapException($"{what}: {error.GetType().Name}: {error.Message}", error);
            }
        }
    }
}
#endif
