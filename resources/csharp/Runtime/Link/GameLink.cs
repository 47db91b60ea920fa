#if UNITY_WEBGL && !UNITY_EDITOR
#define GOAP_NO_LINK // A browser has no sockets.
#endif
#nullable enable

using System;

namespace Goap.Internal
{
    /// <summary>
    /// The game's end of the link to the studio. Call it from one thread. It never waits, and allocates
    /// nothing once warm while no studio is attached. GOAP_NO_LINK leaves out all that implements it.
    /// </summary>
    internal abstract class GameLink : IDisposable
    {
        /// <summary>The last three controls need an <see cref="IControlledGame"/>.</summary>
        public LinkControls Allowed { get; set; }

        public abstract bool IsAttached { get; }

        /// <summary>Whether the latest <see cref="Tick"/> paused the game.</summary>
        public bool IsPaused { get; protected set; }

        /// <summary>How fast the studio wants time to pass. The game multiplies its frame time by this.</summary>
        public abstract double Speed { get; }

        /// <summary>
        /// Starts to listen, on 127.0.0.1 with a free port and a random token unless they are given. It
        /// returns null if that fails, with the reason, or if this build has no link, with no reason.
        /// </summary>
        public static GameLink? Open(
            ILinkedGame game, string name, string? host, int port, string? token, out string? error)
        {
            error = null;
#if !GOAP_NO_LINK
            try
            {
                return new LinkServer(game, name, new Acceptor(name, host, port, token), LinkServer.RealTime);
            }
            catch (Exception cause)
            {
                error = $"GOAP Studio cannot attach: {cause.Message}";
            }
#endif
            return null;
        }

        /// <summary>Serves the studio, and returns true if the game's tick may run. Call it before each.</summary>
        public abstract bool Tick();

        /// <summary>Starts an event. Write its other keys, and then call <see cref="EndEvent"/>.</summary>
        public abstract JsonWriter BeginEvent(ILinkedAgent agent, string kind);

        /// <summary>Publishes the event. Breakpoints read the agent's facts now, so change them first.</summary>
        public abstract void EndEvent();

        /// <summary>Publishes an agent's snapshot. It must be the first event of a new agent.</summary>
        public abstract void PublishSnapshot(ILinkedAgent agent);

        /// <summary>Gives the studio a button. It runs with the selected agent, or with null.</summary>
        public abstract void AddCommand(string name, Action<ILinkedAgent?> run);

        /// <summary>Adds one tick's planning to the telemetry of the next sample.</summary>
        public abstract void CountPlanning(double seconds, long expansions, int waiting, int searches, int cacheHits);

        public abstract void Dispose();
    }
}
