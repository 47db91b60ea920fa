#nullable enable

using System;
using System.Collections.Generic;

namespace GoapStudio
{
    using Goap;
    using Goap.Internal;

    /// <summary>
    /// Lets GOAP Studio attach to a game that has its own planner. Call it from one thread. It never waits
    /// or throws: a report that makes no sense is dropped, and <see cref="Warning"/> is told why.
    /// </summary>
    public sealed class GoapLink : IDisposable, ILinkedGame
    {
        private const int MostWarnings = 1000;

        private readonly List<GoapAgent> agents = new();
        private readonly HashSet<string> names = new(), warnings = new();
        private double seconds;
        private bool isPausable;

        private GoapLink(string planner) => Planner = planner;

        /// <summary>Why it could not listen, or null. The game can go on calling it either way.</summary>
        public string? Error { get; private set; }

        /// <summary>Is told, once each, of dropped reports and of callbacks that threw.</summary>
        public Action<string>? Warning { get; set; }

        /// <summary>Draws the world. It is called only while a studio is attached.</summary>
        public Action<GoapMap>? Markers { get; set; }

        /// <summary>
        /// Lets the studio pause, step and set breakpoints. The game must then obey <see cref="Paused"/>.
        /// </summary>
        public bool Pausable
        {
            get => isPausable;
            set
            {
                isPausable = value;
                if (Link != null) Link.Allowed = value ? LinkControls.Pause : LinkControls.None;
            }
        }

        /// <summary>True if the studio held the latest tick. The game stands still, and goes on calling Tick.</summary>
        public bool Paused => Link?.IsPaused ?? false;

        /// <summary>The sum of the ticks that were not held, in seconds.</summary>
        public double Time { get; private set; }

        /// <summary>The link, or null if it is not listening.</summary>
        internal GameLink? Link { get; private set; }

        internal string Planner { get; }

        IReadOnlyList<ILinkedAgent> ILinkedGame.Agents => agents;

        /// <summary>Starts to listen on 127.0.0.1.</summary>
        /// <param name="name">The name under which the studio lists the game.</param>
        /// <param name="planner">The name of the game's planner.</param>
        /// <param name="port">The port, or 0 for any free one.</param>
        /// <param name="token">A secret of at least 16 characters, or null for a random one.</param>
        public static GoapLink Listen(string name, string? planner = null, int port = 0, string? token = null)
        {
            var game = new GoapLink(string.IsNullOrEmpty(planner) ? "its own planner" : planner!);
            name = string.IsNullOrEmpty(name) ? "game" : name;
            game.Link = GameLink.Open(game, name, host: null, port, token, out string? error);
            game.Error = error;
            return game;
        }

        /// <summary>Adds an agent. A name that is taken gets a number.</summary>
        public GoapAgent AddAgent(string name, GoapDomain domain)
        {
            if (domain == null)
            {
                Warn($"{name}: it has no domain");
                return new GoapAgent(this, name, new GoapDomain("none"), isRemoved: true);
            }
            string stem = string.IsNullOrEmpty(name) ? domain.Name : name, free = stem;
            for (int number = Math.Max(agents.Count, 1) + 1; !names.Add(free); number++) free = $"{stem} {number}";
            domain.Freeze();
            var agent = new GoapAgent(this, free, domain, isRemoved: false);
            agents.Add(agent);
            Link?.PublishSnapshot(agent);
            return agent;
        }

        /// <summary>Gives the studio a button. It runs with the selected agent, or with null.</summary>
        public void Command(string name, Action<GoapAgent?> run) =>
            Link?.AddCommand(name ?? "", agent => run((GoapAgent?)agent));

        /// <summary>Serves the studio, and advances time. Call it every frame, before the agents' updates.</summary>
        public void Tick(double deltaTime)
        {
            if (Link?.Tick() != false && deltaTime > 0 && ReportedValue.IsInRange(deltaTime))
                Time = Math.Round(seconds += deltaTime, 6);
        }

        /// <summary>Stops listening, and disconnects the studio.</summary>
        public void Dispose()
        {
            Link?.Dispose();
            Link = null;
        }

        void ILinkedGame.DrawMarkers(IMarkerMap map) => Markers?.Invoke(new GoapMap(map));

        void ILinkedGame.Warn(string warning) => Warn(warning);

        internal void Forget(GoapAgent agent)
        {
            agents.Remove(agent);
            names.Remove(agent.Name);
        }

        /// <summary>Passes a warning to the game, and returns true, unless it has been given before.</summary>
        internal bool Warn(string warning)
        {
            if (warnings.Count >= MostWarnings || !warnings.Add(warning)) return false;
            Warning?.Invoke(warning);
            return true;
        }
    }

    /// <summary>What the studio's World tab draws, in the game's own units. Its y grows upwards.</summary>
    public sealed class GoapMap
    {
        private readonly IMarkerMap map;

        internal GoapMap(IMarkerMap map) => this.map = map;

        /// <summary>Adds a marker. Markers of one kind are drawn alike, and a line is drawn to a target.</summary>
        public void Add(
            double x, double y, string? label = null, string? kind = null, GoapAgent? agent = null,
            double targetX = double.NaN, double targetY = double.NaN) =>
            map.Add(x, y, label, kind, agent?.Name, targetX, targetY);
    }
}
