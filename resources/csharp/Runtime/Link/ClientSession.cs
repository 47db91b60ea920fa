#if !GOAP_NO_LINK
#nullable enable

using System.Linq;

namespace Goap.Internal
{
    /// <summary>The game's record of one client. Its pause, speed and breakpoints end when it leaves.</summary>
    internal sealed class ClientSession
    {
        private const double SecondsOfSilence = 10;

        private string? sentControls;

        public ClientSession(LinkChannel channel) => Channel = channel;

        public LinkChannel Channel { get; }
        public bool IsPausing { get; set; }
        public double? Speed { get; set; }
        public BreakpointHit? Hit { get; set; }

        /// <summary>Its breakpoints, or null if it has none.</summary>
        public BreakpointMonitor? Monitor { get; set; }

        /// <summary>True if it needs a new sample even though no game time may have passed.</summary>
        public bool WantsSample { get; set; } = true;

        public bool TakesSamples => !Channel.IsBehind || sentControls == null;

        /// <summary>True if it has sent nothing for so long that it is assumed to be hung or gone.</summary>
        public bool IsSilent => Channel.Silence > SecondsOfSilence;

        /// <summary>Replaces the waiting messages by a gap and new snapshots.</summary>
        public void SkipToPresent(ILinkedGame game)
        {
            MessageBuffer outbox = Channel.Outbox;
            outbox.Clear();
            outbox.Begin("gap").Key("t").Value(game.Time).Key("agents").Value(game.Agents.Select(a => a.Name).ToList());
            outbox.End();
            outbox.AddSnapshots(game);
            (sentControls, WantsSample) = (null, true);
        }

        /// <summary>
        /// Sends the waiting messages, the controls if they changed, and the sample unless it is behind.
        /// </summary>
        public void Send(MessageBuffer controls, MessageBuffer? sample, double now)
        {
            bool takesSample = TakesSamples;
            string text = controls.Json.ToString();
            if (text != sentControls) Channel.Outbox.Add(controls);
            sentControls = text;
            if (sample != null && takesSample)
            {
                Channel.Outbox.Add(sample);
                WantsSample = false;
            }
            Channel.Send(now);
        }
    }
}
#endif
