#nullable enable

using System;
using System.Collections.Generic;

namespace Goap.Internal
{
    /// <summary>The game's functions for the targets of one kind. It has either a list or a way to fill one.</summary>
    internal sealed class Provider
    {
        public readonly string Kind;

        /// <summary>The only action or goal that it serves, or null for all the others.</summary>
        public readonly string? User;

        public readonly Func<object, TargetList>? List;
        public readonly Action<object, TargetList>? Fill;
        public readonly Func<object, Target, bool>? IsValid;

        public Provider(
            string kind, string? user, Func<object, TargetList>? list, Action<object, TargetList>? fill,
            Func<object, Target, bool>? isValid) =>
            (Kind, User, List, Fill, IsValid) = (kind, user, list, fill, isValid);
    }

    /// <summary>
    /// Where one crowd gets the targets of one kind: from a provider, or else from the domain's list.
    /// </summary>
    internal sealed class TargetSource
    {
        private readonly TargetList own = new();
        private Agent? filledFor;
        private long filledIn;

        public TargetSource(KindSpec kind, Provider? provider, int index) =>
            (Kind, Provider, Index) = (kind, provider, index);

        public KindSpec Kind { get; }
        public Provider? Provider { get; }

        /// <summary>Its position in <see cref="Workspace.Sources"/>.</summary>
        public int Index { get; }

        /// <summary>Whether its targets last only until it is asked again.</summary>
        public bool IsRefilled => Provider?.Fill != null;

        /// <summary>Returns an agent's targets as they are now.</summary>
        public TargetList ListFor(Agent agent)
        {
            if (Provider == null) return own;
            try
            {
                if (Provider.List != null) return Provider.List(agent.Owner) ?? own;
                if (filledFor == agent && filledIn == agent.Crowd.TargetEpoch) return own;
                filledFor = null;
                Provider.Fill!(agent.Owner, own.Recycle());
                (filledFor, filledIn) = (agent, agent.Crowd.TargetEpoch);
                return own;
            }
            catch (Exception error)
            {
                throw CallbackException.From($"the provider of {Kind}", error);
            }
        }

        public bool Accepts(Agent agent, Target target) => Provider?.IsValid == null || AskValidator(agent, target);

        /// <summary>Gives the listed targets the domain's values, and then the stored ones.</summary>
        public void ResetListed(CompiledBrain brain, StoredAttributes stored)
        {
            if (Provider != null) return;
            foreach (Target listed in Kind.Listed) (own.Find(listed.Name) ?? own.Add(listed.Name)).CopyFrom(listed);
            foreach (KeyValuePair<(string Kind, string Target, string Name), Value> each in stored)
                Store(brain, each.Key, each.Value);
        }

        /// <summary>
        /// Changes an attribute, if it is one of this source's listed targets and the domain can read it.
        /// </summary>
        public void Store(CompiledBrain brain, (string Kind, string Target, string Name) attribute, Value value)
        {
            if (Provider != null || attribute.Kind != Kind.Name || own.Find(attribute.Target) is not Target target)
                return;
            if (brain.AttributeTypes.TryGetValue(attribute.Name, out FactType? type)
                && !type.ConvertAttribute(value).IsNone)
                target[attribute.Name] = value;
        }

        private bool AskValidator(Agent agent, Target target)
        {
            try
            {
                return Provider!.IsValid!(agent.Owner, target);
            }
            catch (Exception error)
            {
                throw CallbackException.From($"the validator of {Kind}", error);
            }
        }
    }

    /// <summary>The values that effects have given to listed targets. A whole crowd shares them.</summary>
    internal sealed class StoredAttributes : Dictionary<(string Kind, string Target, string Name), Value> { }
}
