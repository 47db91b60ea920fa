#nullable enable

namespace Goap
{
    /// <summary>The code of an action, as a class. An exception in it fails the step, and nothing else.</summary>
    /// <typeparam name="TOwner">The game's object that an agent controls.</typeparam>
    public abstract class AgentAction<TOwner> : IAgentAction where TOwner : class
    {
        /// <summary>Runs before the first tick. In a step with <c>go</c>, that is on arrival.</summary>
        public virtual void Start(TOwner owner, Step step) { }

        /// <summary>Does the work of one tick. On Success, the agent applies the action's effects.</summary>
        public abstract StepStatus Tick(TOwner owner, Step step);

        /// <summary>
        /// Runs once after each start, when the work ends. <see cref="Step.Status"/> says how it ended.
        /// </summary>
        public virtual void Stop(TOwner owner, Step step) { }

        void IAgentAction.Start(object owner, Step step) => Start((TOwner)owner, step);

        StepStatus IAgentAction.Tick(object owner, Step step) => Tick((TOwner)owner, step);

        void IAgentAction.Stop(object owner, Step step) => Stop((TOwner)owner, step);
    }

    /// <summary>An <see cref="AgentAction{TOwner}"/> of any type of owner.</summary>
    internal interface IAgentAction
    {
        void Start(object owner, Step step);

        StepStatus Tick(object owner, Step step);

        void Stop(object owner, Step step);
    }
}
