#nullable enable

using System;

namespace Goap
{
    using Goap.Internal;

    /// <summary>
    /// Connects a domain to a game: its actions, facts, targets and travel. Any number of agents share it.
    /// </summary>
    /// <typeparam name="TOwner">The game's object that an agent controls.</typeparam>
    /// <remarks>
    /// The first <c>Crowd.Add</c> reports all mistakes together. From then on the brain cannot change, and crowds on
    /// several threads may share it.
    /// </remarks>
    public sealed class Brain<TOwner> where TOwner : class
    {
        /// <summary>Creates a brain with nothing connected.</summary>
        public Brain(Domain domain) => Wiring = new Wiring(domain);

        internal Wiring Wiring { get; }

        /// <summary>Gives an action its code, or all the actions of a template.</summary>
        /// <param name="action">The action or the template.</param>
        /// <param name="tick">Does the work of one tick. If it is null, the step ends by its ticket.</param>
        /// <param name="start">Runs before the first tick.</param>
        /// <param name="stop">Runs once when the work ends, for any reason.</param>
        /// <param name="writesBindings">False if the code changes the owner's bound values itself.</param>
        public Brain<TOwner> Perform(
            ActionName action, Func<TOwner, Step, StepStatus>? tick = null, Action<TOwner, Step>? start = null,
            Action<TOwner, Step>? stop = null, bool writesBindings = true)
        {
            if (tick == null && start == null) Wiring.Mistake($"action '{action}' needs a tick or a start");
            Wiring.AddCode(action.Name, new ActionCode(new Delegates(tick, start, stop), null, writesBindings));
            return this;
        }

        /// <summary>Gives an action a class. Each agent gets its own object, when it first runs the action.</summary>
        public Brain<TOwner> Perform(ActionName action, Func<AgentAction<TOwner>> create, bool writesBindings = true)
        {
            Wiring.AddCode(action.Name, new ActionCode(null, create, writesBindings));
            return this;
        }

        /// <summary>Gives code to every action that has no other.</summary>
        public Brain<TOwner> PerformOthers(
            Func<TOwner, Step, StepStatus>? tick = null, Action<TOwner, Step>? start = null,
            Action<TOwner, Step>? stop = null, bool writesBindings = true) =>
            Perform(Wiring.OtherActions, tick, start, stop, writesBindings);

        /// <summary>
        /// Lets all that has no code run as in <c>goap run</c>: an action takes its <c>duration</c>, a callable gives
        /// its stand-in, a kind has only its listed targets, and travel takes the domain's <c>speed</c>.
        /// </summary>
        public Brain<TOwner> SimulateTheRest()
        {
            Wiring.Editable().Simulates = true;
            return this;
        }

        /// <summary>
        /// Reads a fact from the owner in every tick. A reading is rounded and clamped to fit the fact.
        /// </summary>
        /// <param name="fact">The fact.</param>
        /// <param name="read">Returns the owner's value.</param>
        /// <param name="write">Stores an effect in the owner. Without it, the game must cause the effect.</param>
        public Brain<TOwner> Bind<T>(Fact<T> fact, Func<TOwner, T> read, Action<TOwner, T>? write = null)
        {
            ValueConverter<T> converter = fact.Converter;
            Wiring.AddBinding(new Binding(
                fact.Name,
                owner => converter.ToValue(read((TOwner)owner)),
                write == null ? null : (owner, value) => write((TOwner)owner, converter.FromValue(value))));
            return this;
        }

        /// <summary>Adds a sensor for one fact, with that fact's name. It runs every so many seconds.</summary>
        public Brain<TOwner> Sense<T>(Fact<T> fact, Func<TOwner, T> read, double every = 0) =>
            Sensor(fact.Name, every, (owner, agent) => agent.Set(fact, read(owner)), fact);

        /// <summary>Adds a sensor, which sets facts or notices stimuli.</summary>
        /// <param name="name">Its name in events and in <see cref="Agent.Refresh"/>.</param>
        /// <param name="every">Seconds between runs. It also runs at once, and after an effect on its facts.</param>
        /// <param name="run">Its code.</param>
        /// <param name="facts">
        /// The facts that it sets. The planner assumes effects on them, but they are not stored.
        /// </param>
        public Brain<TOwner> Sensor(string name, double every, Action<TOwner, Agent> run, params FactName[] facts)
        {
            string[] names = Array.ConvertAll(facts, fact => fact.Name);
            Wiring.AddSensor(new Sensor(name, every, agent => run((TOwner)agent.Owner, agent), names));
            return this;
        }

        /// <summary>
        /// Provides the targets of a kind from a list that the game keeps up to date. This is the quick way.
        /// </summary>
        /// <param name="kind">The kind of target.</param>
        /// <param name="list">
        /// Returns the list for an owner. It is called in every tick of a plan with such a target.
        /// </param>
        /// <param name="isValid">Returns false for a target that this owner may not use.</param>
        /// <param name="onlyFor">The name of one action or goal. By default, it serves all the others.</param>
        public Brain<TOwner> Targets(
            KindName kind, Func<TOwner, TargetList> list, Func<TOwner, Target, bool>? isValid = null,
            string? onlyFor = null) =>
            Provide(new Provider(kind.Name, onlyFor, owner => list((TOwner)owner), null, Untyped(isValid)));

        /// <summary>
        /// Provides the targets of a kind by adding them to an empty list, as often as in every tick.
        /// </summary>
        public Brain<TOwner> Targets(
            KindName kind, Action<TOwner, TargetList> fill, Func<TOwner, Target, bool>? isValid = null,
            string? onlyFor = null) =>
            Provide(new Provider(
                kind.Name, onlyFor, null, (owner, list) => fill((TOwner)owner, list), Untyped(isValid)));

        /// <summary>Says where an owner is. Without this, every agent is at the domain's <c>position</c>.</summary>
        public Brain<TOwner> Locate(Func<TOwner, Position> position)
        {
            Wiring.Editable().Locate = owner => position((TOwner)owner);
            return this;
        }

        /// <summary>Says how an owner gets to the target of a step with <c>go</c>.</summary>
        /// <param name="move">
        /// Heads for the step's target for one tick. It may always return Running: the walk ends within <c>reach</c>.
        /// </param>
        /// <param name="stop">Runs when the walk is over, for any reason.</param>
        /// <param name="distance">
        /// Returns a path's length, or infinity if there is none. It replaces straight lines.
        /// </param>
        /// <param name="patience">
        /// A walk fails after this many seconds without moving, or six times as many without getting nearer.
        /// </param>
        public Brain<TOwner> Travel(
            Func<TOwner, Step, StepStatus> move, Action<TOwner>? stop = null,
            Func<TOwner, Position, Position, double>? distance = null, double patience = Wiring.DefaultPatience)
        {
            if (!(patience > 0)) Wiring.Mistake("patience must be above 0");
            Wiring.Editable().Patience = patience;
            Wiring.Move = (owner, step) => move((TOwner)owner, step);
            Wiring.StopMoving = stop == null ? null : owner => stop((TOwner)owner);
            Wiring.Measure = distance == null ? null : (owner, start, end) => distance((TOwner)owner, start, end);
            return this;
        }

        /// <summary>Gives the function for one of the domain's <c>callables</c>.</summary>
        public Brain<TOwner> Callable(string name, Func<TOwner, CallableArguments, Value> function)
        {
            Wiring.AddCallable(name, arguments => function((TOwner)arguments.Owner!, arguments));
            return this;
        }

        /// <summary>Runs code after an action has succeeded, and its effects have been applied.</summary>
        public Brain<TOwner> AfterAction(ActionName action, Action<TOwner, Agent> run) =>
            After(action.Name, false, run);

        /// <summary>Runs code after a goal has been completed.</summary>
        public Brain<TOwner> AfterGoal(GoalName goal, Action<TOwner, Agent> run) => After(goal.Name, true, run);

        /// <summary>Adds an amount in favour of each goal, in every decision.</summary>
        public Brain<TOwner> Bias(Func<TOwner, GoalSpec, double> bias)
        {
            Wiring.Editable().Bias = (owner, goal) => bias((TOwner)owner, goal);
            return this;
        }

        private static Func<object, Target, bool>? Untyped(Func<TOwner, Target, bool>? isValid) =>
            isValid == null ? null : (owner, target) => isValid((TOwner)owner, target);

        private Brain<TOwner> Provide(Provider provider)
        {
            Wiring.AddProvider(provider);
            return this;
        }

        private Brain<TOwner> After(string name, bool isGoal, Action<TOwner, Agent> run)
        {
            Wiring.Editable().Hooks.Add((name, isGoal, agent => run((TOwner)agent.Owner, agent)));
            return this;
        }

        private sealed class Delegates : AgentAction<TOwner>
        {
            private readonly Func<TOwner, Step, StepStatus>? tick;
            private readonly Action<TOwner, Step>? start, stop;

            public Delegates(
                Func<TOwner, Step, StepStatus>? tick, Action<TOwner, Step>? start, Action<TOwner, Step>? stop) =>
                (this.tick, this.start, this.stop) = (tick, start, stop);

            public override void Start(TOwner owner, Step step) => start?.Invoke(owner, step);

            public override StepStatus Tick(TOwner owner, Step step) => tick?.Invoke(owner, step) ?? StepStatus.Running;

            public override void Stop(TOwner owner, Step step) => stop?.Invoke(owner, step);
        }
    }

    /// <summary>Binds facts to the 32-bit numbers that games usually have.</summary>
    /// <remarks>As extensions, they apply only if the code does not fit a long or a double.</remarks>
    public static class BrainExtensions
    {
        /// <summary>Binds a fact to an int. An effect that overflows it fails.</summary>
        public static Brain<TOwner> Bind<TOwner>(
            this Brain<TOwner> brain, Fact<long> fact, Func<TOwner, int> read, Action<TOwner, int> write)
            where TOwner : class =>
            brain.Bind<long>(fact, owner => read(owner), (owner, value) => write(owner, checked((int)value)));

        /// <summary>Binds a fact to a float.</summary>
        public static Brain<TOwner> Bind<TOwner>(
            this Brain<TOwner> brain, Fact<double> fact, Func<TOwner, float> read, Action<TOwner, float> write)
            where TOwner : class =>
            brain.Bind<double>(fact, owner => read(owner), (owner, value) => write(owner, (float)value));
    }
}
