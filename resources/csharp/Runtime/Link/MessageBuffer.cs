#if !GOAP_NO_LINK
#nullable enable

using System.Collections.Generic;

namespace Goap.Internal
{
    /// <summary>
    /// Messages as lines of JSON, in memory that is reused. A snapshot's domain is kept beside the bytes,
    /// because each client gets it in full only once, and after that as a number.
    /// </summary>
    internal sealed class MessageBuffer
    {
        private readonly List<(int At, ILinkedDomain Domain)> domains = new();

        public JsonWriter Json { get; } = new();
        public int Count { get; private set; }

        public void Clear()
        {
            Json.Clear();
            domains.Clear();
            Count = 0;
        }

        public JsonWriter Begin(string type) => Json.BeginObject().Key("type").Value(type);

        public JsonWriter BeginEvent(double time, ILinkedAgent agent, string kind) =>
            Json.BeginObject().Key("t").Value(time).Key("agent").Value(agent.Name).Key("event").Value(kind);

        public void End()
        {
            Json.EndObject().EndLine();
            Count++;
        }

        public void AddSnapshot(double time, ILinkedAgent agent)
        {
            agent.WriteSnapshot(BeginEvent(time, agent, "snapshot"));
            domains.Add((Json.Key("domain").Length, agent.Domain));
            End();
        }

        public void AddSnapshots(ILinkedGame game)
        {
            for (int at = 0; at < game.Agents.Count; at++) AddSnapshot(game.Time, game.Agents[at]);
        }

        public void AddRefusal(string why)
        {
            Begin("refused").Key("message").Value(why);
            End();
        }

        public void Add(MessageBuffer other)
        {
            foreach (var (at, domain) in other.domains) domains.Add((Json.Length + at, domain));
            Json.Copy(other.Json, 0, other.Json.Length);
            Count += other.Count;
        }

        /// <summary>Moves the messages to the bytes for a client, whose domains so far are in the list.</summary>
        public void MoveTo(JsonWriter output, List<ILinkedDomain> sent)
        {
            int start = 0;
            foreach (var (at, domain) in domains)
            {
                output.Copy(Json, start, at);
                start = at;
                if (sent.IndexOf(domain) is var number and >= 0)
                {
                    output.Value(number);
                    continue;
                }
                sent.Add(domain);
                domain.WriteDocument(output);
            }
            output.Copy(Json, start, Json.Length);
            Clear();
        }
    }
}
#endif
