#nullable enable

using System;
using System.Collections.Generic;
using System.Linq;

namespace Goap.Internal
{
    /// <summary>Saves a crowd, and restores agents: all of them completely, or none.</summary>
    internal static class SavedCrowd
    {
        /// <summary>Beside the agents' names: the values that effects have stored in listed targets.</summary>
        public const string TargetsKey = "(listed targets)";

        public static string Write(Crowd crowd)
        {
            JsonWriter json = new JsonWriter().BeginObject();
            foreach (Agent agent in crowd.Agents) SavedAgent.Write(json.Key(agent.Name), agent);
            json.Key(TargetsKey).BeginObject();
            foreach (var kind in crowd.StoredAttributes.GroupBy(each => each.Key.Kind))
            {
                json.Key(kind.Key).BeginObject();
                foreach (var target in kind.GroupBy(each => each.Key.Target))
                {
                    json.Key(target.Key).BeginObject();
                    foreach (var attribute in target) json.Key(attribute.Key.Name).Scalar(attribute.Value);
                    json.EndObject();
                }
                json.EndObject();
            }
            return json.EndObject().EndObject().ToString();
        }

        public static void Restore(Agent agent, string saved) =>
            Restore(agent.Crowd, new[] { (agent, Reading(agent.Name, () => Parse(saved))) }, null);

        public static void Restore(Crowd crowd, string saved)
        {
            JsonNode json = Reading("the crowd", () => Parse(saved));
            (Agent, JsonNode)[] agents = json.Keys.Zip(json.Items, (name, data) => (name, data))
                .Where(each => each.name != TargetsKey)
                .Select(each =>
                    (crowd.Find(each.name) ?? throw new GoapException($"unknown agent '{each.name}'"), each.data))
                .ToArray();
            JsonNode targets = json[TargetsKey];
            Restore(crowd, agents, targets.IsNull ? null : Reading(TargetsKey, () => ReadTargets(targets)));
        }

        private static JsonNode Parse(string saved) =>
            SavedAgent.Required(JsonParser.Parse(saved.TrimStart('\uFEFF')), JsonKind.Object);

        private static StoredAttributes ReadTargets(JsonNode json)
        {
            static IEnumerable<(string Key, JsonNode Item)> Entries(JsonNode each) =>
                SavedAgent.Required(each, JsonKind.Object).Keys.Zip(each.Items, (key, item) =>
                    (string.Intern(key), item));

            var stored = new StoredAttributes();
            foreach ((string kind, JsonNode targets) in Entries(json))
                foreach ((string target, JsonNode attributes) in Entries(targets))
                    foreach ((string name, JsonNode value) in Entries(attributes))
                        stored[(kind, target, name)] = value.ToValue();
            return stored;
        }

        private static T Reading<T>(string what, Func<T> read)
        {
            try
            {
                return read();
            }
            catch (Exception error) when (error is GoapException or FormatException or IndexOutOfRangeException)
            {
                string cause = error is GoapException ? error.Message : $"the data is damaged ({error.Message})";
                throw new GoapException($"cannot restore {what}: {cause}", error);
            }
        }

        /// <summary>Checks the data now, and applies it once no agent is running.</summary>
        private static void Restore(Crowd crowd, (Agent Agent, JsonNode Data)[] agents, StoredAttributes? targets)
        {
            SavedAgent[] Check() => agents.Where(each => !each.Agent.IsRemoved)
                .Select(each => Reading($"'{each.Agent.Name}'", () => new SavedAgent(each.Agent, each.Data))).ToArray();

            (SavedAgent[] saves, Writer writer, bool isLater) = (Check(), crowd.Stream.Writer, crowd.IsBusy);
            crowd.Defer(() =>
            {
                try
                {
                    // A reload or a removal may have come first.
                    Apply(crowd, isLater ? Check() : saves, targets, writer);
                }
                catch (GoapException error) when (isLater)
                {
                    string text = $"nothing was restored: {error.Message}";
                    crowd.Warn(text, error);
                    foreach ((Agent agent, _) in agents)
                        crowd.Stream.PublishText(agent, AgentEventKind.CallableFailed, text);
                }
            });
        }

        /// <summary>Only the writes to the owners can fail, so they come first.</summary>
        private static void Apply(Crowd crowd, SavedAgent[] saves, StoredAttributes? targets, Writer writer)
        {
            WriteToOwners(saves);
            if (targets != null)
            {
                crowd.StoredAttributes.Clear();
                foreach (var each in targets) crowd.StoredAttributes[each.Key] = each.Value;
                crowd.ResetListedTargets();
            }
            foreach (SavedAgent saved in saves)
                saved.Agent.Controller.Interrupt(new PlanEnd(ReplanReason.Manual, "the agent was restored"));
            foreach (SavedAgent saved in saves)
            {
                try
                {
                    WriteToOwners(saved); // The code of a cancelled step may have changed them again.
                }
                catch (CallbackException error)
                {
                    saved.Agent.Warn(error.Message, error.InnerException);
                }
                saved.Apply(writer);
            }
        }

        private static void WriteToOwners(params SavedAgent[] saves)
        {
            var writes = new BindingWrites();
            foreach (SavedAgent saved in saves) saved.GetWrites(writes);
            writes.Make();
        }
    }
}
