#nullable enable

namespace Goap.Internal
{
    /// <summary>
    /// Tells <see cref="CandidateSet.Select"/> which targets there are, and which of them may be used.
    /// </summary>
    internal interface ITargetSource
    {
        /// <summary>
        /// Returns the targets for a parameter. Return the same list for parameters that share their targets.
        /// </summary>
        /// <remarks>
        /// The list must not change while the candidates are in use. <see cref="CandidateSet.NewList"/> gives such a
        /// list.
        /// </remarks>
        TargetList Targets(TargetParameter parameter);

        /// <summary>
        /// Returns false if the game rejects a target. It is asked once, and only about one that would be offered.
        /// </summary>
        bool IsValid(TargetParameter parameter, Target target);

        /// <summary>Returns true if other agents have reserved a target to its capacity.</summary>
        bool IsTaken(KindSpec kind, Target target);

        /// <summary>Returns true if this one variant is unavailable, as after a failure.</summary>
        bool IsExcluded(Declaration declaration, Target target);
    }
}
