#if !GOAP_NO_LINK
#nullable enable

using System;
using System.Collections.Generic;
using System.Linq;

namespace Goap.Internal
{
    /// <summary>A crowd as the link sees it. It publishes the crowd's events, and carries out the studio's requests.</summary>
    internal sealed class LinkedCrowd : IControlledGame, ICrowdObserver
    {
        /// <summary>Candidates are large, so a bigger crowd with targets records whole decisions only for a studio.</summary>
        private const int MostAgentsAlwaysRecorded = 256;

        private readonly Crowd crowd;
        private readonly Action<IMarkerMap> draw;
        private readonly List<LinkedAgent> agents = new();
        private readonly Dictionary<Agent, LinkedAgent> linked = new();
        private GameLink link = null!;
        private bool hasTicked;

        public LinkedCrowd(Crowd crowd, Action<IMarkerMap> draw)
        {
            (this.crowd, this.draw) = (crowd, draw);
            foreach (Agent agent in crowd.Agents) Add(agent);
        }

        public double Time => crowd.Time;
        public IReadOnlyList<ILinkedAgent> Agents => agents;

        /// <summary>Starts to observe the crowd, for a link that was opened for this game.</summary>
        public void PublishTo(GameLink opened) => (link, crowd.Stream.Observer) = (opened, this);

        public void DrawMarkers(IMarkerMap map) => draw(map);

        public void Warn(string warning) => crowd.Warn(warning, null);

        public void SetFact(IReadOnlyList<ILinkedAgent> chosen, string fact, JsonNode value)
        {
            if (value.Kind >= JsonKind.Array) throw new GoapException($"'{fact}' cannot be a list or an object");
            Agent[] all = chosen.Select(each => ((LinkedAgent)each).Agent).ToArray();
            foreach (Agent agent in all) agent.Domain.Fact(fact).Accept(value.ToValue());
            using EventStream.WriterScope scope = crowd.Stream.Writing("studio");
            foreach (Agent agent in all) agent[fact] = value.ToValue();
        }

        public void Replan(ILinkedAgent agent) => ((LinkedAgent)agent).Agent.Replan();

        public void PushDomain(string export, string? replaces) => crowd.Reload(Domain.Load(export), replaces);

        public bool WantsSearches(Agent agent) =>
            link.IsAttached || agents.Count <= MostAgentsAlwaysRecorded || !agent.Domain.HasTargets;

        public bool BeforeTick()
        {
            PlanningLoad load = crowd.Load;
            if (hasTicked) link.CountPlanning(load.Seconds, load.Expansions, load.Waiting, load.Searches, load.CacheHits);
            return hasTicked = link.Tick();
        }

        public void Report(in AgentEvent happened)
        {
            link.BeginEvent(linked[happened.Agent], EventJson.NameOf(happened.Kind)).EventFields(happened);
            link.EndEvent();
        }

        public void Report(Agent agent, StateEvent kind)
        {
            LinkedAgent own = linked.TryGetValue(agent, out LinkedAgent? known) ? known : Add(agent);
            switch (kind)
            {
                case StateEvent.Snapshot: link.PublishSnapshot(own); return;
                case StateEvent.MemoryChanged: own.WriteMemory(link.BeginEvent(own, "memory_changed")); break;
                case StateEvent.ClaimsChanged: own.WriteClaims(link.BeginEvent(own, "claims_changed")); break;
                case StateEvent.RestrictionsChanged:
                    own.WriteRestrictions(link.BeginEvent(own, "restraints_changed"));
                    break;
                default:
                    link.BeginEvent(own, "agent_removed");
                    linked.Remove(agent);
                    agents.RemoveAt(agents.LastIndexOf(own));
                    break;
            }
            link.EndEvent();
        }

        public void Reloaded(Agent agent, DomainEdit edit)
        {
            linked[agent].ChangeDomain(edit);
            Report(agent, StateEvent.Snapshot);
        }

        public void Decided(Agent agent, PendingSelection selection)
        {
            LinkedAgent own = linked[agent];
            link.BeginEvent(own, "decided").Value(own.KeepDecision(selection));
            link.EndEvent();
        }

        public void StepChecked(Agent agent, PlanStep step, List<Prediction> predicted)
        {
            JsonWriter json = link.BeginEvent(linked[agent], "step_checked").Key("action").Name(step);
            json.Key("predicted").BeginObject();
            foreach (Prediction each in predicted) json.Key(each.Fact.Name).Scalar(each.Value);
            json.EndObject().Key("missed").BeginObject();
            foreach (Prediction each in predicted)
                if (!each.WasMet) json.Key(each.Fact.Name).Scalar(agent.Facts.State[each.Fact.Index]);
            json.EndObject();
            link.EndEvent();
        }

        public void SensorRan(Agent agent, Sensor sensor)
        {
            link.BeginEvent(linked[agent], "sensor_ran").Key("sensor").Value(sensor.Name);
            link.EndEvent();
        }

        private LinkedAgent Add(Agent agent)
        {
            agents.Add(linked[agent] = new LinkedAgent(agent));
            return linked[agent];
        }
    }
}
#endif
