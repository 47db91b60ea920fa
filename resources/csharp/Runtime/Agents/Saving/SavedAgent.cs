#nullable enable

using System;
using System.Collections.Generic;
using System.Linq;

namespace Goap.Internal
{
    /// <summary>One agent's saved data, checked against its present domain and ready to apply.</summary>
    /// <remarks>
    /// The format is the Python runtime's. If the domain was edited since the save, what it no longer has is dropped, a
    /// number is clamped, and any other value that does not fit is reset. If not, such a value means damage, and is
    /// refused.
    /// </remarks>
    internal sealed class SavedAgent
    {
        private const int Version = 2;

        private readonly Agent agent;
        private readonly bool isEdited, isStopped;
        private readonly List<string> dropped = new();
        private readonly List<(FactSpec Fact, Value View, Value Own)> facts = new();
        private readonly List<Stimulus> stimuli = new();
        private readonly ModeSpec? mode;
        private readonly Position? position;
        private readonly string[] removed, disabled, groups;
        private readonly HashSet<string>? listed;
        private readonly (string Goal, double? Priority, double? Weight)[] reweighed;
        private readonly (bool IsGoal, string Name, double Seconds)[] cooldowns;

        /// <exception cref="Exception">The data is damaged. <see cref="SavedCrowd"/> says so in one way.</exception>
        public SavedAgent(Agent agent, JsonNode json)
        {
            this.agent = agent;
            if (json["version"].Int != Version)
                throw new GoapException($"its version is {json["version"].Digits}; this release reads {Version}");
            isEdited = json["fingerprint"].String != agent.Domain.Fingerprint;
            JsonNode values = Required(json["facts"], JsonKind.Object);
            string[] wereBound = Names(json["bound"]);
            foreach (string name in values.Keys) ReadFact(name, ReadValue(values[name]), wereBound.Contains(name));
            mode = json["mode"].IsNull ? agent.Mode : ReadMode(json["mode"].String);
            foreach (JsonNode each in Required(json["memory"], JsonKind.Array).Items) ReadStimulus(each);
            (isStopped, position) = (json["stopped"].Bool, Position.Read(json["position"]));
            (removed, disabled, groups) =
                (Names(json["removed"]), Names(json["disabled"]), Names(json["disabled_groups"]));
            HashSet<string>? listedNow = agent.Availability.ListedGoals;
            if (listedNow != null || json["listed"].Bool)
                listed = new(Names(json["available"]).Union(listedNow ?? Enumerable.Empty<string>()).Except(removed));
            JsonNode own = Required(json["reweighed"], JsonKind.Object);
            reweighed = own.Map((pair, at) => (own.Keys[at], pair[0].OptionalDouble, pair[1].OptionalDouble));
            foreach ((_, double? priority, double? weight) in reweighed) Availability.CheckReweighing(priority, weight);
            cooldowns = json["cooldowns"].Map(each => (each[0].String == "goal", each[1].String, ReadSeconds(each[2])));
            dropped.AddRange(json["keys"].Keys.Select(key => $"key '{key}'"));
            dropped.AddRange(json["goals"].Keys.Select(goal => $"goal '{goal}'"));
        }

        public Agent Agent => agent;

        public static JsonWriter Write(JsonWriter json, Agent agent)
        {
            (Domain domain, Availability own, double t) = (agent.Domain, agent.Availability, agent.Crowd.Time);
            string[] Switched(RestrictionKind kind) => own.Restrictions
                .Where(each => each.Kind == kind && each.Group == null).Select(each => each.Name).ToArray();

            string[] bound =
                agent.Brain.Wiring.Bindings.Where(each => each.Write != null).Select(each => each.Fact).ToArray();
            State state = agent.Controller.PlanningState();
            json.BeginObject().Key("version").Value(Version).Key("fingerprint").Value(domain.Fingerprint);
            json.Key("facts").BeginObject();
            foreach (FactSpec fact in domain.Facts.Where(fact => fact.Belief == null))
                WriteValue(json.Key(fact.Name), bound.Contains(fact.Name) ? agent[fact.Name] : state[fact.Index]);
            json.EndObject().Key("bound").Value(bound).Key("mode").Value(agent.Mode?.Name).Key("memory").BeginArray();
            foreach (Stimulus each in agent.Memory.Stimuli)
            {
                json.BeginObject().Key("kind").Value(each.Kind).Key("source").Value(each.Source);
                json.Key("position").Point(each.Position).Key("confidence").Value(each.Confidence);
                json.Key("age").Value(Numbers.RoundToSix(t - each.Noticed)).EndObject();
            }
            json.EndArray().Key("stopped").Value(agent.IsStopped).Key("listed").Value(own.ListedGoals != null);
            string[] removed = Switched(RestrictionKind.GoalRemoved);
            json.Key("available").Value(domain.Goals.Select(goal => goal.Name).Except(removed).ToArray());
            json.Key("removed").Value(removed).Key("disabled").Value(Switched(RestrictionKind.ActionDisabled));
            json.Key("disabled_groups").Value(own.DisabledGroups).Key("position").Point(agent.SimulatedPosition);
            json.Key("keys").BeginObject().EndObject().Key("goals").BeginObject().EndObject(); // Only Python has these.
            json.Key("reweighed").BeginObject();
            foreach ((string goal, double? priority, double? weight) in own.Reweighings)
                json.Key(goal).BeginArray().Value(priority).Value(weight).EndArray();
            json.EndObject().Key("cooldowns").BeginArray();
            foreach (Restriction each in own.Restrictions)
                if (each.IsCooldown && t < each.Wait.Until)
                    json.BeginArray().Value(each.IsOfGoal ? "goal" : "action").Value(each.Name)
                        .Value(Numbers.RoundToSix(each.Wait.Until - t)).EndArray();
            return json.EndArray().EndObject();
        }

        public static JsonNode Required(JsonNode json, JsonKind kind) =>
            json.Kind == kind ? json : throw new FormatException($"expected {kind}, found {json.Kind}");

        /// <summary>Adds the writes that give the owner its saved values, where its present ones differ.</summary>
        public void GetWrites(BindingWrites writes)
        {
            foreach ((FactSpec fact, _, Value own) in facts)
                if (agent.Brain.Bindings[fact.Index] is Binding binding && binding.ReadFrom(agent.Owner) is var old
                    && old != own)
                    writes.Add(binding, agent.Owner, old, own);
        }

        /// <summary>Restores everything except the owner's values. This cannot fail.</summary>
        public void Apply(in Writer writer)
        {
            if (dropped.Count > 0) agent.Warn($"the domain has changed; not restored: {string.Join(", ", dropped)}");
            ApplySettings(agent.Availability);
            agent.SimulatedPosition = agent.Brain.Wiring.Move == null ? position : null;
            if (isStopped) agent.Controller.Suspend();
            else if (agent.IsStopped) agent.Controller.Resume();
            agent.Controller.Selector.Reset();
            foreach ((FactSpec fact, Value view, _) in facts) agent.Facts.Put(fact, view);
            agent.Facts.ForgetReadings();
            agent.Facts.Commit(writer);
            agent.Memory.Stimuli.Clear();
            agent.Memory.Stimuli.AddRange(stimuli);
            agent.Memory.Reset();
            agent.Sensors.MakeAllDue();
            agent.Controller.EnterMode(mode);
            agent.Observer?.Report(agent, StateEvent.Snapshot);
        }

        private static void WriteValue(JsonWriter json, Value value)
        {
            if (Numbers.IsFinite(value.AsFloat)) json.Scalar(value);
            else json.BeginObject().Key("float").Value(value.ToString()).EndObject();
        }

        private static Value ReadValue(JsonNode json) =>
            json.Kind != JsonKind.Object ? json.ToValue()
            : json["float"].String == "inf" ? double.PositiveInfinity
            : json["float"].String == "-inf" ? double.NegativeInfinity
            : (Value)double.NaN;

        private static string[] Names(JsonNode json) => Required(json, JsonKind.Array).Map(name => name.ToName());

        private static double ReadSeconds(JsonNode json) =>
            Timers.IsDuration(json.Double) ? json.Double : throw new FormatException($"a time of {json.Digits}");

        private void ApplySettings(Availability own)
        {
            own.Restrictions.Clear();
            own.Reweighings.Clear();
            own.Reweighings.AddRange(reweighed);
            foreach (string goal in removed) own.SwitchOff(RestrictionKind.GoalRemoved, goal);
            foreach (string action in disabled) own.SwitchOff(RestrictionKind.ActionDisabled, action);
            own.ListedGoals = listed;
            own.SetDisabledGroups(groups);
            own.AdaptToDomain(_ => false);
            foreach ((bool isGoal, string name, double seconds) in cooldowns)
            {
                Declaration? subject = isGoal ? agent.Domain.FindGoal(name) : agent.Domain.FindAction(name);
                if (subject != null) own.StartCooldown(subject, seconds);
            }
        }

        private void ReadFact(string name, Value value, bool wasBound)
        {
            if (agent.Domain.FindFact(name) is not { Belief: null } fact)
            {
                dropped.Add($"fact '{name}'");
                return;
            }
            Binding? binding = agent.Brain.Bindings[fact.Index];
            try
            {
                if (binding is { Write: null }) return;
                Value view = binding != null || wasBound ? Binding.ViewOf(fact, value)
                    : isEdited ? fact.Sense(value, strict: true, isStepped: false)
                    : fact.Accept(value);
                facts.Add((fact, view, fact.Type.IsNumeric ? value : view));
            }
            catch (GoapException) when (isEdited)
            {
                dropped.Add($"fact '{name}'");
                if (binding == null) facts.Add((fact, fact.Initial, fact.Initial));
            }
        }

        private ModeSpec? ReadMode(string name)
        {
            if (!isEdited || agent.Domain.FindMode(name) != null) return agent.Domain.Mode(name);
            dropped.Add($"mode '{name}'");
            return agent.Domain.InitialMode;
        }

        private void ReadStimulus(JsonNode json)
        {
            (string kind, double confidence) = (json["kind"].ToName(), json["confidence"].Double);
            if (confidence is not (> 0 and <= 1))
                throw new FormatException($"a confidence of {json["confidence"].Digits}");
            double noticed = agent.Crowd.Time - ReadSeconds(json["age"]);
            string source = json["source"].ToValue().ToString();
            if (agent.Memory.RuleOf(kind) == null) dropped.Add($"a memory of '{kind}'");
            else stimuli.Add(new Stimulus(kind, source, Position.Read(json["position"]), confidence, noticed));
        }
    }
}
