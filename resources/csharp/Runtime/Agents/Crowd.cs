#nullable enable

using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;

namespace Goap
{
    using Goap.Internal;

    /// <summary>Runs agents, of one domain or of several, in the order in which they were added.</summary>
    /// <remarks>
    /// In a tick, every agent senses and acts. Then those that need a plan search in turn, until the budget is spent.
    /// Use a crowd from one thread at a time. Crowds on different threads may share domains and brains.
    /// </remarks>
    public sealed class Crowd
    {
        private const int DefaultCacheSize = 1024;

        private readonly List<Agent> agents = new();
        private readonly List<AgentController> controllers = new(); // In the same order.
        private readonly Dictionary<string, Agent> byName = new();
        private readonly Dictionary<Wiring, Workspace> workspaces = new(); // Each with its brain's latest domain.
        private readonly Queue<Action> deferred = new();
        private readonly CrowdOptions options;
        private PlanningLoad load;
        private double seconds;
        private long added, named;

        /// <summary>Creates a crowd with no agents, at time 0.</summary>
        public Crowd(CrowdOptions options = default) =>
            (this.options, Queue, Stream) =
                (options, new PlanningQueue(options.ExpansionsPerTick, options.AgentsPerTick), new EventStream(this));

        /// <summary>
        /// Gets every event, in order, once all agents have run. A handler may do anything to an agent.
        /// </summary>
        public event Action<AgentEvent> EventReported
        {
            add => Stream.Subscribe(value);
            remove => Stream.Unsubscribe(value);
        }

        /// <summary>
        /// Gets a message, and any exception, when the game's code has failed. By default it prints them.
        /// </summary>
        public Action<string, Exception?>? Log { get; set; } = (text, error) =>
            Console.Error.WriteLine($"{text}\n{error}".Trim());

        /// <summary>The game time in seconds: the sum of all ticks, to the microsecond.</summary>
        public double Time { get; private set; }

        /// <summary>Its agents, in the order in which they were added.</summary>
        public IReadOnlyList<Agent> Agents => agents;

        /// <summary>How much planning the latest tick did.</summary>
        public PlanningLoad Load => load;

        internal PlanningQueue Queue { get; }
        internal EventStream Stream { get; }
        internal Reservations Reservations { get; } = new();
        internal StoredAttributes StoredAttributes { get; } = new();

        /// <summary>The agents whose restrictions have changed in this tick, if there is an observer.</summary>
        internal List<Agent> Restrained { get; } = new();

        /// <summary>A number that grows whenever the game may have changed its targets.</summary>
        internal long TargetEpoch { get; set; }

        /// <summary>Whether agents are running, so that the game's code may be in the middle of a call.</summary>
        internal bool IsBusy { get; private set; }

        internal bool KeepsDecisions => options.KeepDecisions || Stream.Observer != null;

        /// <summary>Creates an agent that controls one of the game's objects.</summary>
        /// <exception cref="WiringException">The brain has mistakes. It lists them all.</exception>
        public Agent<TOwner> Add<TOwner>(Brain<TOwner> brain, TOwner owner, AgentOptions options = default)
            where TOwner : class =>
            Add(brain.Wiring, owner ?? throw new ArgumentNullException(nameof(owner)), options);

        /// <summary>Creates an agent that runs with no game, as in <c>goap run</c>.</summary>
        public Agent Add(Domain domain, AgentOptions options = default)
        {
            Wiring wiring = workspaces.Keys.FirstOrDefault(each => each.HasNoGame && each.Domain == domain)
                ?? new Wiring(domain) { Simulates = true, HasNoGame = true };
            return Add<object>(wiring, domain, options);
        }

        /// <summary>Returns the agent with this name, or null.</summary>
        public Agent? Find(string name) => byName.TryGetValue(name, out Agent? agent) ? agent : null;

        /// <summary>
        /// Ends an agent's plan, and removes it. During a tick, it stops at once and goes at the end.
        /// </summary>
        /// <returns>False if it is not in this crowd.</returns>
        public bool Remove(Agent agent)
        {
            if (Find(agent.Name) != agent) return false;
            agent.Controller.Suspend();
            Defer(() =>
            {
                if (Find(agent.Name) != agent) return;
                int at = agents.LastIndexOf(agent);
                byName.Remove(agent.Name);
                agents.RemoveAt(at);
                controllers.RemoveAt(at);
                agent.Controller.Suspend();
                agent.Controller.Interrupt(new PlanEnd(ReplanReason.Aborted, "the agent was removed"));
                agent.Observer?.Report(agent, StateEvent.AgentRemoved);
                agent.IsRemoved = true;
            });
            return true;
        }

        /// <summary>Runs every agent for some seconds of game time.</summary>
        public void Tick(double deltaTime)
        {
            if (!Timers.IsDuration(deltaTime))
                throw new GoapException($"a tick takes a finite number of seconds, 0 or more, not {(Value)deltaTime}");
            if (IsBusy) throw new GoapException("a crowd cannot be ticked from within its own tick");
            if (Stream.Observer?.BeforeTick() == false) return;
            seconds += deltaTime;
            (Time, load, IsBusy) = (Numbers.ToMicro(seconds) / Numbers.Micro, default, true);
            TargetEpoch++;
            Stream.Hold();
            try
            {
                for (int at = 0, count = controllers.Count; at < count; at++) controllers[at].Tick(deltaTime, Time);
                if (!Queue.IsEmpty) Plan(deltaTime);
                RunDeferred();
                Queue.UpdateOverdue(Time);
                load.Waiting = Queue.WaitingCount;
                ReportRestrictions();
            }
            finally
            {
                IsBusy = false;
                Stream.Release();
            }
        }

        /// <summary>
        /// Gives an edited domain to the agents whose domain has its name, and to those that are added later.
        /// </summary>
        /// <remarks>
        /// They keep their facts by name, and their plans unless the edit breaks them or makes others win. During a
        /// tick, this happens at its end.
        /// </remarks>
        /// <param name="domain">The edited domain.</param>
        /// <param name="replaces">The old domain's name, if that has changed.</param>
        /// <exception cref="GoapException">
        /// No brain has such a domain, or its code would not fit. Nothing has changed.
        /// </exception>
        public void Reload(Domain domain, string? replaces = null)
        {
            Dictionary<Wiring, Workspace> edited = workspaces
                .Where(each => each.Value.Brain.Domain.Name == (replaces ?? domain.Name))
                .ToDictionary(each => each.Key, each =>
                    NewWorkspace(each.Key.Recompile(each.Value.Brain.Domain, domain)));
            if (edited.Count == 0) throw new GoapException($"unknown domain '{replaces ?? domain.Name}'");
            Defer(() =>
            {
                var edits =
                    edited.ToDictionary(each => each.Key, each => new DomainEdit(workspaces[each.Key], each.Value));
                foreach (Workspace workspace in edited.Values)
                    (workspaces[workspace.Brain.Wiring] = workspace).ResetListed(StoredAttributes);
                foreach (Agent agent in agents.ToArray())
                    if (edits.TryGetValue(agent.Brain.Wiring, out DomainEdit? edit)) agent.Controller.Reload(edit);
            });
        }

        /// <summary>
        /// Returns what <see cref="Agent.Save"/> gives for every agent, and the listed targets, as JSON.
        /// </summary>
        public string Save() => SavedCrowd.Write(this);

        /// <summary>Restores all the agents that a save names. Add agents with those names first.</summary>
        /// <exception cref="GoapException">
        /// The data is damaged, or names another agent. Nothing has changed.
        /// </exception>
        public void Restore(string saved) => SavedCrowd.Restore(this, saved);

        /// <summary>Makes a change now or, if agents are running, at the end of the tick.</summary>
        internal void Defer(Action change)
        {
            deferred.Enqueue(change);
            if (IsBusy) return;
            IsBusy = true;
            Stream.Hold();
            try
            {
                RunDeferred();
            }
            finally
            {
                IsBusy = false;
                Stream.Release();
            }
        }

        internal void CountSearches(GoalSelection finished) =>
            (load.Searches, load.CacheHits) = (load.Searches + finished.Searched, load.CacheHits + finished.CacheHits);

        /// <summary>Changes an attribute of a listed target, for all agents.</summary>
        internal void StoreAttribute((string Kind, string Target, string Name) attribute, Value value)
        {
            StoredAttributes[attribute] = value;
            foreach (KeyValuePair<Wiring, Workspace> each in workspaces)
                foreach (TargetSource source in each.Value.Sources) source.Store(each.Value.Brain, attribute, value);
        }

        /// <summary>
        /// Gives the listed targets their domains' values, and then those in <see cref="StoredAttributes"/>.
        /// </summary>
        internal void ResetListedTargets()
        {
            foreach (Workspace workspace in workspaces.Values) workspace.ResetListed(StoredAttributes);
        }

        internal void Warn(string text, Exception? error)
        {
            try
            {
                Log?.Invoke(text, error);
            }
            catch (Exception)
            {
                // There is nowhere else to report it, and it must not stop the other agents.
            }
        }

        private Agent<TOwner> Add<TOwner>(Wiring wiring, TOwner owner, in AgentOptions given) where TOwner : class
        {
            if (!workspaces.TryGetValue(wiring, out Workspace? workspace))
                workspaces[wiring] = workspace = NewWorkspace(wiring.Compile());
            string name = given.Name ?? NewName(workspace.Brain.Domain);
            if (byName.ContainsKey(name)) throw new GoapException($"there is already an agent named '{name}'");
            if (name == SavedCrowd.TargetsKey)
                throw new GoapException($"an agent cannot be named '{name}', which saves use");
            if (!Timers.IsDuration(given.Every))
                throw new GoapException(
                    $"an interval is a finite number of seconds, 0 or more, not {(Value)given.Every}");
            var agent = new Agent<TOwner>(this, workspace, owner, name, Timers.PhaseOf(added), given);
            added++;
            agents.Add(byName[name] = agent);
            controllers.Add(agent.Controller);
            Stream.Observer?.Report(agent, StateEvent.Snapshot);
            return agent;
        }

        private Workspace NewWorkspace(CompiledBrain brain) =>
            new(brain, StoredAttributes, Math.Max(options.CacheSize ?? DefaultCacheSize, 0));

        private string NewName(Domain domain)
        {
            string name;
            do name = $"{domain.Name} {++named}";
            while (byName.ContainsKey(name));
            return name;
        }

        private void Plan(double deltaTime)
        {
            long began = Stopwatch.GetTimestamp();
            load.Expansions = Queue.Serve(Time, deltaTime, agents.Count);
            load.Seconds = (Stopwatch.GetTimestamp() - began) / (double)Stopwatch.Frequency;
        }

        private void RunDeferred()
        {
            while (deferred.Count > 0) deferred.Dequeue()();
        }

        private void ReportRestrictions()
        {
            foreach (Agent agent in Restrained)
            {
                agent.HaveRestrictionsChanged = false;
                if (Find(agent.Name) == agent) agent.Observer?.Report(agent, StateEvent.RestrictionsChanged);
            }
            Restrained.Clear();
        }
    }
}
