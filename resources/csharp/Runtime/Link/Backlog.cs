#if !GOAP_NO_LINK
#nullable enable

using System;

namespace Goap.Internal
{
    /// <summary>
    /// The recent events, kept for a studio that attaches late. There are two blocks, and each starts with
    /// a snapshot of every agent. When the newer is full, the older is emptied and becomes the newer.
    /// </summary>
    internal sealed class Backlog
    {
        private const int LeastEvents = 4000, EventsPerAgent = 40, EventBytes = 16 << 20, BlocksBeforeAGap = 5;

        private readonly ILinkedGame game;
        private MessageBuffer older = new(), newer = new();
        private long snapshotBytes;

        public Backlog(ILinkedGame game)
        {
            this.game = game;
            StartBlock();
        }

        public void Add(MessageBuffer events) => newer.Add(events);

        public void CopyTo(MessageBuffer outbox)
        {
            outbox.Add(older);
            outbox.Add(newer);
        }

        /// <summary>Drops the older block if the newer is full. Call this only between ticks.</summary>
        public void Trim()
        {
            if (Exceeds(newer, 1)) StartBlock();
        }

        /// <summary>Returns true if so many messages wait for a client that they should be dropped.</summary>
        public bool IsTooMany(MessageBuffer outbox) => Exceeds(outbox, BlocksBeforeAGap);

        private bool Exceeds(MessageBuffer buffer, int blocks) =>
            buffer.Count > blocks * Math.Max(LeastEvents, EventsPerAgent * game.Agents.Count)
            || buffer.Json.Length > blocks * (snapshotBytes + EventBytes);

        private void StartBlock()
        {
            (older, newer) = (newer, older);
            newer.Clear();
            newer.AddSnapshots(game);
            snapshotBytes = newer.Json.Length;
        }
    }
}
#endif
