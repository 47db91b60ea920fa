#nullable enable

using System;
using System.Linq;

namespace Goap
{
    using Goap.Internal;

    /// <summary>What a game allows the studio to do.</summary>
    [Flags]
    public enum LinkControls
    {
        /// <summary>It may only watch, and press the game's buttons.</summary>
        None = 0,
        /// <summary>Pause the game, run single ticks, and set breakpoints.</summary>
        Pause = 1,
        /// <summary>Change how fast time passes.</summary>
        Speed = 2,
        /// <summary>Set an agent's facts.</summary>
        SetFact = 4,
        /// <summary>Make an agent plan again.</summary>
        Replan = 8,
        /// <summary>Replace a domain with an edited one.</summary>
        PushDomain = 16,
        /// <summary>All of these.</summary>
        All = Pause | Speed | SetFact | Replan | PushDomain,
    }

    /// <summary>What the studio's World tab draws, in the game's own units. Its y grows upwards.</summary>
    public interface IMarkerMap
    {
        /// <summary>Adds a marker, with a line to its target. A point that is NaN, or beyond 1e15, is left out.</summary>
        /// <remarks>Markers of one kind are drawn alike. A click on one with an agent's name selects that agent.</remarks>
        void Add(
            double x, double y, string? label = null, string? kind = null, string? agent = null,
            double targetX = double.NaN, double targetY = double.NaN);
    }

    /// <summary>Lets GOAP Studio attach to a crowd, until it is disposed. It works inside the crowd's Tick.</summary>
    /// <remarks>With GOAP_NO_LINK, and on WebGL, it does nothing.</remarks>
    public sealed class StudioLink : IDisposable
    {
        private readonly Crowd crowd;
        private GameLink? link;

        /// <summary>Starts to listen. If that fails, the crowd logs why, and the game can go on.</summary>
        /// <param name="crowd">The crowd to show.</param>
        /// <param name="name">The name under which the studio lists the game.</param>
        /// <param name="allow">What the studio may do besides watching.</param>
        /// <param name="host">The numeric address to listen on; by default 127.0.0.1, for this machine only.</param>
        /// <param name="port">The port, or 0 for any free one.</param>
        /// <param name="token">A secret of at least 16 characters, or null for a random one.</param>
        /// <exception cref="GoapException">The crowd has a link already, or is in a tick.</exception>
        public StudioLink(
            Crowd crowd, string name, LinkControls allow = LinkControls.None, string? host = null, int port = 0,
            string? token = null)
        {
            if (crowd.Stream.Observer != null || crowd.IsBusy)
                throw new GoapException("a crowd can have one link at a time, which is opened between its ticks");
            this.crowd = crowd;
#if !GOAP_NO_LINK
            var game = new LinkedCrowd(crowd, map => Markers?.Invoke(map));
            link = GameLink.Open(game, name, host, port, token, out string? error);
            if ((Error = error) != null) crowd.Warn(error!, null);
            if (link != null) game.PublishTo(link);
#endif
            if (link != null) link.Allowed = allow;
        }

        /// <summary>Why it could not listen, or null.</summary>
        public string? Error { get; }

        /// <summary>Draws the studio's map of the world. It is called only while a studio is attached.</summary>
        public Action<IMarkerMap>? Markers { get; set; }

        /// <summary>Whether the studio paused the latest tick. The game must still call Tick.</summary>
        public bool IsPaused => link?.IsPaused ?? false;

        /// <summary>How fast the studio wants time to pass. The game multiplies its frame time by this.</summary>
        public double Speed => link?.Speed ?? 1;

        /// <summary>Gives the studio a button.</summary>
        public void Command(string name, Action run) => AddCommand(name, _ => run());

        /// <summary>Gives the studio a button for the selected agent's owner. With none selected, it is for all.</summary>
        public void Command<TOwner>(string name, Action<TOwner> run) where TOwner : class =>
            AddCommand(name, selected =>
            {
                foreach (Agent agent in selected)
                    if (agent.Owner is TOwner owner) run(owner);
            });

        /// <summary>Stops listening, and disconnects the studio.</summary>
        public void Dispose()
        {
            if (link == null) return;
            link.Dispose();
            (link, crowd.Stream.Observer) = (null, null);
        }

        /// <summary>Adds a command. Events name it as the writer of any fact that it changes.</summary>
        private void AddCommand(string name, Action<Agent[]> run) => link?.AddCommand(name, selected =>
        {
            string writer = $"studio: {name}";
            ReadBindings("binding");
            using (crowd.Stream.Writing(writer))
                run(crowd.Agents.Where(agent => selected == null || agent.Name == selected.Name).ToArray());
            ReadBindings(writer);
        });

        private void ReadBindings(string writer)
        {
            foreach (Agent agent in crowd.Agents.ToArray())
            {
                try
                {
                    if (!agent.IsStopped) agent.Facts.ReadBindings(writer);
                }
                catch (CallbackException)
                {
                    // The agent reports it in its next tick.
                }
            }
        }
    }
}
