#nullable enable

using System;
using System.Collections.Generic;

namespace Goap
{
    using Goap.Internal;

    /// <summary>Something that an agent has noticed.</summary>
    public readonly struct Stimulus
    {
        internal Stimulus(string kind, string source, Position? position, double confidence, double noticed) =>
            (Kind, Source, Position, Confidence, Noticed) = (kind, source, position, confidence, noticed);

        /// <summary>Its kind, as under <c>remember</c>.</summary>
        public string Kind { get; }

        /// <summary>The name of what caused it.</summary>
        public string Source { get; }

        /// <summary>Where it was.</summary>
        public Position? Position { get; }

        /// <summary>How sure the agent is, from 0 to 1. It falls steadily.</summary>
        public double Confidence { get; }

        /// <summary>The crowd's time when it was last noticed.</summary>
        public double Noticed { get; }
    }

    /// <summary>What one agent has noticed, fading with time. The best stimulus of each kind sets facts.</summary>
    public sealed class AgentMemory
    {
        private readonly Agent agent;
        private readonly List<MemoryRule> active = new(); // The kinds that have stimuli, or facts to reset.
        private bool hasChanged;

        internal AgentMemory(Agent agent)
        {
            this.agent = agent;
            Reset();
        }

        /// <summary>All stimuli, with the confidence at which they were noticed.</summary>
        internal List<Stimulus> Stimuli { get; } = new();

        /// <summary>Remembers a stimulus. It replaces an earlier one of the same kind and source.</summary>
        /// <exception cref="GoapException">The domain has no such kind, or the confidence is out of range.</exception>
        public void Notice(string kind, string source, Position? position = null, double confidence = 1)
        {
            if (confidence is not (> 0 and <= 1))
                throw new GoapException($"a confidence is above 0 and at most 1, not {(Value)confidence}");
            if (Activate(kind) == null) return;
            int at = 0;
            while (at < Stimuli.Count && (Stimuli[at].Kind != kind || Stimuli[at].Source != source)) at++;
            if (at == Stimuli.Count) Stimuli.Add(default);
            (Stimuli[at], hasChanged) = (new Stimulus(kind, source, position, confidence, agent.Crowd.Time), true);
        }

        /// <summary>Forgets every stimulus of a kind.</summary>
        public void Forget(string kind)
        {
            if (Activate(kind) is MemoryRule rule) hasChanged |= Remove(rule, onlyFaded: false);
        }

        /// <summary>Returns the best stimulus of a kind by confidence and nearness, or null.</summary>
        public Stimulus? Recall(string kind) => KnownRule(kind) is MemoryRule rule ? Best(rule, out _) : null;

        internal MemoryRule? RuleOf(string kind)
        {
            foreach (MemoryRule rule in agent.Brain.MemoryRules)
                if (rule.Stimulus == kind) return rule;
            return null;
        }

        /// <summary>Drops the kinds that the domain lacks, and has the facts of the others set again.</summary>
        internal void Reset()
        {
            for (int at = Stimuli.Count - 1; at >= 0; at--)
                if (RuleOf(Stimuli[at].Kind) == null) Stimuli.RemoveAt(at);
            active.Clear();
            active.AddRange(agent.Brain.MemoryRules);
            agent.HasMemoriesToUpdate = active.Count > 0;
        }

        /// <summary>Drops the stimuli that have faded, and sets facts from each kind's best one.</summary>
        internal void UpdateFacts()
        {
            foreach (MemoryRule rule in active) Remove(rule, onlyFaded: true);
            if (hasChanged) agent.Observer?.Report(agent, StateEvent.MemoryChanged);
            hasChanged = false;
            for (int at = 0; at < active.Count; at++)
            {
                MemoryRule rule = active[at];
                Stimulus? best = Best(rule, out double? distance);
                if (best == null) active.RemoveAt(at--);
                Set(rule.Known, best != null);
                Set(rule.Confidence, best?.Confidence ?? 0.0);
                Set(rule.Distance, distance ?? Value.None);
                Set(rule.Source, best?.Source);
            }
            agent.HasMemoriesToUpdate = active.Count > 0;
        }

        private void Set(FactSpec? fact, Value value)
        {
            if (fact == null) return;
            agent.Facts.Put(fact, Binding.ViewOf(fact, value));
            agent.Facts.CommitExternal("memory");
        }

        /// <summary>Returns a kind's rule; or null if a reload has removed it, or there is no game.</summary>
        private MemoryRule? KnownRule(string kind)
        {
            if (RuleOf(kind) is MemoryRule rule) return rule;
            foreach (MemoryRule original in agent.Brain.Wiring.Domain.Remember)
                if (original.Stimulus == kind) return null;
            throw new GoapException($"unknown kind of stimulus '{kind}' in the domain '{agent.Domain.Name}'");
        }

        private MemoryRule? Activate(string kind)
        {
            MemoryRule? rule = KnownRule(kind);
            if (rule != null && !active.Contains(rule)) active.Add(rule);
            agent.HasMemoriesToUpdate = active.Count > 0;
            return rule;
        }

        private double ShareLeft(in Stimulus stimulus, MemoryRule rule) =>
            Numbers.Round((1 - (agent.Crowd.Time - stimulus.Noticed) / rule.Seconds) * 1e9) / 1e9;

        private bool Remove(MemoryRule rule, bool onlyFaded)
        {
            int before = Stimuli.Count;
            for (int at = before - 1; at >= 0; at--)
                if (Stimuli[at].Kind == rule.Stimulus && !(onlyFaded && ShareLeft(Stimuli[at], rule) > 0))
                    Stimuli.RemoveAt(at);
            return Stimuli.Count < before;
        }

        private Stimulus? Best(MemoryRule rule, out double? distance)
        {
            (Stimulus? best, double bestScore) = (null, 0);
            distance = null;
            foreach (Stimulus each in Stimuli)
            {
                if (each.Kind != rule.Stimulus) continue;
                double confidence = each.Confidence * ShareLeft(each, rule);
                double? length = each.Position is Position point ? agent.Position.DistanceTo(point) : null;
                double score = confidence / (1 + length.GetValueOrDefault() / rule.Reach);
                if (score <= bestScore) continue;
                best = new Stimulus(each.Kind, each.Source, each.Position, confidence, each.Noticed);
                (bestScore, distance) = (score, length);
            }
            return best;
        }
    }
}
