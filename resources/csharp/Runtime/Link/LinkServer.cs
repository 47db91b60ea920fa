#if !GOAP_NO_LINK
#nullable enable

using System;
using System.Collections.Generic;
using System.Diagnostics;

namespace Goap.Internal
{
    /// <summary>The server that admits clients, and sends them the game's events. It works only in Tick.</summary>
    internal sealed class LinkServer : GameLink
    {
        private const int MostClients = 4;

        private readonly ILinkedGame game;
        private readonly string name;
        private readonly Acceptor acceptor;
        private readonly Func<double> clock;
        private readonly Backlog backlog;
        private readonly Sampler sampler;
        private readonly RequestHandler handler;
        private readonly List<ClientSession> sessions = new();
        private readonly MessageBuffer message = new();
        private ILinkedAgent? eventAgent;
        private string eventKind = "";
        private bool isClosed;

        /// <summary>Creates a server that owns the acceptor. The clock gives real time, in seconds.</summary>
        public LinkServer(ILinkedGame game, string name, Acceptor acceptor, Func<double> clock)
        {
            (this.game, this.name, this.acceptor, this.clock) = (game, name, acceptor, clock);
            backlog = new Backlog(game);
            sampler = new Sampler(game);
            handler = new RequestHandler(game, this, sessions);
        }

        public override bool IsAttached => sessions.Count > 0;
        public override double Speed => handler.Speed;

        public static double RealTime() => (double)Stopwatch.GetTimestamp() / Stopwatch.Frequency;

        public override bool Tick()
        {
            if (isClosed) return true;
            double now = clock();
            backlog.Trim();
            while (acceptor.Admit(now) is { } channel) Greet(channel);
            if (IsAttached) Serve(now);
            IsPaused = !handler.AllowTick();
            return !IsPaused;
        }

        public override JsonWriter BeginEvent(ILinkedAgent agent, string kind)
        {
            (eventAgent, eventKind) = (agent, kind);
            message.Clear();
            return message.BeginEvent(game.Time, agent, kind);
        }

        public override void EndEvent()
        {
            message.End();
            Publish(eventAgent!, eventKind);
        }

        public override void PublishSnapshot(ILinkedAgent agent)
        {
            message.Clear();
            message.AddSnapshot(game.Time, agent);
            Publish(agent, "snapshot");
        }

        public override void AddCommand(string command, Action<ILinkedAgent?> run) => handler.Commands[command] = run;

        public override void CountPlanning(double seconds, long expansions, int waiting, int searches, int cacheHits)
        {
            if (IsAttached) sampler.CountPlanning(seconds, expansions, waiting, searches, cacheHits);
        }

        public override void Dispose()
        {
            isClosed = true;
            acceptor.Dispose();
            foreach (ClientSession session in sessions) session.Channel.Close();
            sessions.Clear();
        }

        private void Publish(ILinkedAgent agent, string kind)
        {
            if (isClosed) return;
            backlog.Add(message);
            foreach (ClientSession session in sessions)
            {
                session.Channel.Outbox.Add(message);
                if (session.Monitor?.Check(agent, kind, message.Json) is { } hit) handler.Break(session, hit);
            }
        }

        private void Greet(LinkChannel channel)
        {
            if (sessions.Count >= MostClients && sessions.Find(each => each.IsSilent) is { } silent)
                Drop(silent, "this client was silent, and another has taken its place");
            if (sessions.Count >= MostClients)
            {
                channel.Refuse($"{MostClients} clients are attached already");
                return;
            }
            channel.Greet(name);
            backlog.CopyTo(channel.Outbox);
            sessions.Add(new ClientSession(channel));
        }

        private void Serve(double now)
        {
            ForEachSession(session => handler.HandleRequests(session, now));
            bool isWanted = sampler.IsDue(Speed, handler.IsPaused) || sessions.Exists(each => each.WantsSample);
            MessageBuffer? sample = isWanted && sessions.Exists(each => each.TakesSamples) ? sampler.Take() : null;
            ForEachSession(session =>
            {
                if (backlog.IsTooMany(session.Channel.Outbox)) session.SkipToPresent(game);
                session.Send(handler.ControlsFor(session), sample, now);
            });
        }

        /// <summary>Serves each client. An error disconnects that client, and affects no other.</summary>
        private void ForEachSession(Action<ClientSession> serve)
        {
            foreach (ClientSession session in sessions.ToArray())
            {
                try
                {
                    serve(session);
                }
                catch (Exception error)
                {
                    Drop(session, error.Message);
                }
            }
        }

        private void Drop(ClientSession session, string why)
        {
            if (sessions.Remove(session)) session.Channel.Refuse(why);
        }
    }
}
#endif
