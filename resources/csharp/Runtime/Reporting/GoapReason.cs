#nullable enable

namespace GoapStudio
{
    /// <summary>Why an agent gave up a plan.</summary>
    public enum GoapReason
    {
        /// <summary>The game asked for a new plan.</summary>
        Manual,

        /// <summary>The running step was aborted.</summary>
        Aborted,

        /// <summary>A step failed.</summary>
        ActionFailed,

        /// <summary>A cheaper plan came up.</summary>
        CheaperPlan,

        /// <summary>The goal stopped being relevant.</summary>
        GoalNoLongerValid,

        /// <summary>The plan ended without meeting its goal.</summary>
        GoalNotMet,

        /// <summary>A better goal came up.</summary>
        HigherPriorityGoal,

        /// <summary>The rest of the plan no longer works.</summary>
        PlanBroken,

        /// <summary>A fact that a step requires has changed.</summary>
        RequiredFactChanged,

        /// <summary>A sensor reported a change.</summary>
        SensorRefresh,

        /// <summary>A step's target was lost.</summary>
        TargetInvalidated,
    }

    internal static class GoapReasonNames
    {
        private static readonly string[] Names =
        {
            "manual", "aborted", "action_failed", "cheaper_plan", "goal_no_longer_valid", "goal_not_met",
            "higher_priority_goal", "plan_broken", "required_fact_changed", "sensor_refresh", "target_invalidated",
        };

        /// <summary>Returns a reason's name in the protocol. An undefined value counts as Manual.</summary>
        public static string Of(GoapReason reason) => Names[(uint)reason < Names.Length ? (int)reason : 0];
    }
}
