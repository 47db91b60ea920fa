#nullable enable

using System.Collections.Generic;
using System.Linq;

namespace Goap.Internal
{
    /// <summary>
    /// What the agents of one brain share in one crowd: sources of targets, a cache, and memory to work in.
    /// </summary>
    /// <remarks>Agents run one at a time, so each object here is valid only until the next agent uses it.</remarks>
    internal sealed class Workspace
    {
        private readonly Stack<PendingSelection> spare = new();
        private readonly Context context = new();
        private readonly LiveTargets live = new();

        public Workspace(CompiledBrain brain, StoredAttributes stored, int cacheSize)
        {
            (Brain, Cache, context.Callables) = (brain, new PlanCache(cacheSize), brain.Callables);
            Domain domain = brain.Domain;
            (Effects, NextPlan) = (new EffectWriter(domain), new ActivePlan(domain));
            (NextState, Predicted, Cancelled) = (new State(domain), new State(domain), new State(domain));
            ByParameter = domain.Parameters.Select(each => SourceOf(each.Kind, each.Declaration.Name)).ToArray();
            PassiveSources = domain.Kinds.Where(kind => kind.IsListed && !Sources.Exists(source => source.Kind == kind))
                .Select(kind => SourceOf(kind, null)).ToArray();
            ResetListed(stored);
        }

        public CompiledBrain Brain { get; }
        public PlanCache Cache { get; }
        public List<TargetSource> Sources { get; } = new();

        /// <summary>By the index of the parameter.</summary>
        public TargetSource[] ByParameter { get; }

        /// <summary>
        /// Those of the kinds that no action or goal takes. Expressions can still name their targets.
        /// </summary>
        public TargetSource[] PassiveSources { get; }

        /// <summary>A plan that has been chosen, while it is tested.</summary>
        public ActivePlan NextPlan { get; }

        public EffectWriter Effects { get; }
        public HeldGoals Held { get; } = new();
        public State NextState { get; }
        public State Predicted { get; }
        public State Cancelled { get; }
        public List<int> Rows { get; } = new();
        public List<Value> AttributeResults { get; } = new();
        public List<Prediction> Predictions { get; } = new();
        public GoalWatcher.Scratch Watching { get; } = new();

        /// <summary>Returns a selection that is not in use. Dispose it to give it back.</summary>
        public PendingSelection RentSelection() => spare.Count > 0 ? spare.Pop() : new PendingSelection(this);

        public void GiveBack(PendingSelection selection) => spare.Push(selection);

        /// <summary>Returns the context for an agent's expressions outside a search.</summary>
        public Context ContextFor(Agent agent, State? start, PlanTargets? targets)
        {
            PlainContextFor(agent).Start = start;
            if (Brain.Domain.HasTargets) context.Targets = live.For(agent, targets);
            return context;
        }

        /// <summary>Returns the context for expressions that have no goal and read no target.</summary>
        public Context PlainContextFor(Agent agent)
        {
            (context.Owner, context.Start, context.Targets) = (agent.Owner, null, null);
            context.Held.Clear();
            return context;
        }

        /// <summary>Returns an agent's target with a name, of whichever kind has one.</summary>
        public Target? FindTarget(Agent agent, string name, out TargetSource? source)
        {
            for (int at = 0; at < Sources.Count; at++)
                if ((source = Sources[at]).ListFor(agent).Find(name) is Target found) return found;
            source = null;
            return null;
        }

        public void ResetListed(StoredAttributes stored)
        {
            foreach (TargetSource source in Sources) source.ResetListed(Brain, stored);
        }

        private TargetSource SourceOf(KindSpec kind, string? user)
        {
            Provider? provider = Brain.Wiring.ProviderOf(kind.Name, user);
            TargetSource? source = Sources.Find(each => each.Kind == kind && each.Provider == provider);
            if (source == null) Sources.Add(source = new TargetSource(kind, provider, Sources.Count));
            return source;
        }
    }
}
