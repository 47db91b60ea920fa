#nullable enable

using System;

namespace Goap.Internal
{
    /// <summary>What one agent changes about one goal. The default changes nothing.</summary>
    internal struct GoalSettings
    {
        /// <summary>Whether the goal is left out of the decision, with no row.</summary>
        public bool IsSkipped;

        /// <summary>Whether the agent does not have the goal, so that its <c>hold</c> does not apply.</summary>
        public bool IsAbsent;

        /// <summary>Why the goal may not be chosen, if it may not.</summary>
        public string? Excuse;

        /// <summary>An amount in its favour.</summary>
        public double Bias;

        /// <summary>In place of the domain's numbers. A weight must be positive.</summary>
        public double? Priority, Weight;
    }

    /// <summary>
    /// Everything besides the state that is needed to choose a goal. It is filled again for the next choice.
    /// </summary>
    internal sealed class PlanningProblem
    {
        private readonly State start;

        public PlanningProblem(Domain domain)
        {
            Domain = domain;
            start = new State(domain);
            Disabled = new ActionSet(domain);
            Goals = new GoalSettings[domain.Goals.Count];
            Clear();
        }

        public Domain Domain { get; }

        /// <summary>The game's object and functions; see <see cref="Context"/>.</summary>
        public object? Owner { get; set; }

        public CallableFunction?[]? Callables { get; set; }

        /// <summary>
        /// It must be set if the domain has targets, and must not change while the problem is in use.
        /// </summary>
        public CandidateSet? Candidates { get; set; }

        public ModeSpec? Mode { get; set; }
        public Limits Limits { get; set; }
        public ActionSet Disabled { get; }

        /// <summary>By the goal's index.</summary>
        public GoalSettings[] Goals { get; }

        /// <summary>
        /// The goal that the agent pursues. It is judged by its <c>keep_while</c>, and it alone reads <c>start()</c>.
        /// </summary>
        public GoalVariant? Running { get; private set; }

        /// <summary>The state in which the running goal was chosen.</summary>
        public State? Start => Running == null ? null : start;

        /// <summary>A further bias in favour of the running goal.</summary>
        public double Margin { get; set; }

        public void SetRunning(GoalVariant goal, State chosenIn)
        {
            Running = goal;
            start.CopyFrom(chosenIn);
        }

        /// <summary>Makes it the problem of a default agent with no owner and no candidates.</summary>
        public void Clear()
        {
            Owner = null;
            Callables = null;
            Candidates = null;
            Mode = Domain.InitialMode;
            Limits = default;
            Running = null;
            Margin = 0;
            Disabled.Clear();
            Array.Clear(Goals, 0, Goals.Length);
        }
    }
}
