#nullable enable

using System;
using Goap.Internal;

namespace Goap.Tests
{
    /// <summary>A link that writes a crowd's events into a transcript, in place of a socket.</summary>
    internal sealed class TranscriptLink : GameLink
    {
        private readonly LinkedCrowd game;
        private readonly JsonWriter json;

        public TranscriptLink(Crowd crowd, JsonWriter json)
        {
            (game, this.json) = (new LinkedCrowd(crowd, _ => { }), json);
            game.PublishTo(this);
        }

        public override bool IsAttached => true;
        public override double Speed => 1;

        public override bool Tick() => true;

        public override JsonWriter BeginEvent(ILinkedAgent agent, string kind) =>
            json.BeginObject().Key("t").Value(game.Time).Key("agent").Value(agent.Name).Key("event").Value(kind);

        public override void EndEvent() => json.EndObject();

        public override void PublishSnapshot(ILinkedAgent agent)
        {
            agent.WriteSnapshot(BeginEvent(agent, "snapshot"));
            agent.Domain.WriteDocument(json.Key("domain"));
            EndEvent();
        }

        public void PublishSnapshots()
        {
            foreach (ILinkedAgent agent in game.Agents) PublishSnapshot(agent);
        }

        public override void AddCommand(string name, Action<ILinkedAgent?> run) { }

        public override void CountPlanning(double seconds, long expansions, int waiting, int searches, int cacheHits) { }

        public override void Dispose() { }
    }
}
