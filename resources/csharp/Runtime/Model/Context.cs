#nullable enable

using System.Collections.Generic;

namespace Goap.Internal
{
    /// <summary>Everything besides the state and the target that an expression or a search may need.</summary>
    internal sealed class Context
    {
        public static readonly Context Empty = new();

        /// <summary>The game's object for the agent, which is passed to callables.</summary>
        public object? Owner { get; set; }

        /// <summary>
        /// The game's functions, by <see cref="CallableSpec.Index"/>. A missing one is answered by its stand-in.
        /// </summary>
        public CallableFunction?[]? Callables { get; set; }

        /// <summary>
        /// The state in which the goal was chosen, which <c>start()</c> reads. Null means the present state.
        /// </summary>
        public State? Start { get; set; }

        /// <summary>The targets and the agent's position. A search needs a <see cref="CandidateSet"/>.</summary>
        public TargetLookup? Targets { get; set; }

        /// <summary>The goals with <c>hold</c> that a plan may not undo.</summary>
        public List<GoalVariant> Held { get; } = new();
    }
}
