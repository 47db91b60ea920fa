#nullable enable

namespace Goap
{
    /// <summary>Why a plan ended, and so why the agent planned again.</summary>
    public enum ReplanReason
    {
        /// <summary>The agent had no plan, and a goal to pursue.</summary>
        NoPlan,

        /// <summary>The goal is met, perhaps before the last step.</summary>
        GoalCompleted,

        /// <summary>Every step has succeeded, but the goal is not met.</summary>
        GoalNotMet,

        /// <summary>The goal's <c>keep_while</c> is false, or the game took the goal away.</summary>
        GoalNoLongerValid,

        /// <summary>A precondition is false, or the action is unavailable.</summary>
        RequiredFactChanged,

        /// <summary>A target is gone or invalid.</summary>
        TargetInvalidated,

        /// <summary>A step failed or timed out.</summary>
        ActionFailed,

        /// <summary><c>abort_when</c>, a cancelled step, an error or the agent's removal ended the plan.</summary>
        Aborted,

        /// <summary>A transition fired.</summary>
        ModeChanged,

        /// <summary>The game asked for it.</summary>
        Manual,

        /// <summary>Another goal won.</summary>
        HigherPriorityGoal,

        /// <summary>With <c>on_sensor_refresh</c>: something other than the plan changed a fact.</summary>
        SensorRefresh,

        /// <summary>With <c>check_ahead</c>: the remaining steps no longer reach the goal.</summary>
        PlanBroken,

        /// <summary>With <c>cheaper_every</c>: a new plan costs less than the remaining steps.</summary>
        CheaperPlan,

        /// <summary>The step would undo a more urgent goal that has <c>hold</c>.</summary>
        GoalHeld,
    }
}
