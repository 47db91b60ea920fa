#nullable enable

using System;
using System.Collections.Generic;
using System.Linq;

namespace Goap.Internal
{
    /// <summary>
    /// All that a game has given to a brain, by name, so that it can be joined to an edited domain too.
    /// </summary>
    internal sealed class Wiring
    {
        public const string OtherActions = "*";
        public const double DefaultPatience = 5;

        private readonly List<string> mistakes = new();
        private CompiledBrain? compiled;

        public Wiring(Domain domain) => Domain = domain;

        /// <summary>The domain that the game was written for. After a reload, it still uses these names.</summary>
        public Domain Domain { get; }

        /// <summary>Whether all that has no code runs as it does with no game.</summary>
        public bool Simulates { get; set; }

        /// <summary>Whether there is no game at all, so that nothing is noticed.</summary>
        public bool HasNoGame { get; set; }

        public List<Binding> Bindings { get; } = new();
        public List<Sensor> Sensors { get; } = new();
        public List<Provider> Providers { get; } = new();

        /// <summary>By the name of an action or a template, or <see cref="OtherActions"/>.</summary>
        public Dictionary<string, ActionCode> Code { get; } = new();

        public Dictionary<string, CallableFunction> Callables { get; } = new();
        public List<(string Name, bool IsGoal, Action<Agent> Run)> Hooks { get; } = new();
        public Func<object, Position>? Locate { get; set; }
        public Func<object, Step, StepStatus>? Move { get; set; }
        public Action<object>? StopMoving { get; set; }
        public Func<object, Position, Position, double>? Measure { get; set; }
        public double Patience { get; set; } = DefaultPatience;
        public Func<object, GoalSpec, double>? Bias { get; set; }

        /// <summary>Returns this wiring, or throws if agents already use it.</summary>
        public Wiring Editable() =>
            compiled == null ? this : throw new GoapException("a brain cannot change once it has an agent");

        public void Mistake(string text) => Editable().mistakes.Add(text);

        public void AddCode(string action, ActionCode code)
        {
            if (Editable().Code.ContainsKey(action)) Mistake($"action '{action}' has code twice");
            else (code.Slot, Code[action]) = (Code.Count, code);
        }

        public void AddBinding(Binding binding)
        {
            if (Bindings.Any(each => each.Fact == binding.Fact)) Mistake($"fact '{binding.Fact}' is bound twice");
            Editable().Bindings.Add(binding);
        }

        public void AddSensor(Sensor sensor)
        {
            if (Sensors.Any(each => each.Name == sensor.Name)) Mistake($"two sensors are named '{sensor.Name}'");
            if (!Timers.IsDuration(sensor.Every)) Mistake($"sensor '{sensor.Name}' needs an interval of 0 or more");
            Editable().Sensors.Add(sensor);
        }

        public void AddProvider(Provider provider)
        {
            if (Providers.Any(each => each.Kind == provider.Kind && each.User == provider.User))
                Mistake($"targets of the kind '{provider.Kind}' have two providers");
            Editable().Providers.Add(provider);
        }

        public void AddCallable(string name, CallableFunction function)
        {
            if (Callables.ContainsKey(name)) Mistake($"callable '{name}' has two functions");
            Editable().Callables[name] = function;
        }

        public ActionCode? CodeOf(ActionSpec action) =>
            Code.TryGetValue(action.Name, out ActionCode? code) || Code.TryGetValue(action.Template, out code)
            || Code.TryGetValue(OtherActions, out code) ? code : null;

        public Provider? ProviderOf(string kind, string? user) =>
            Providers.Find(each => each.Kind == kind && each.User == user)
            ?? Providers.Find(each => each.Kind == kind && each.User == null);

        public Action<Agent>[] HooksOf(Declaration subject) => Hooks
            .Where(hook => hook.Name == subject.Name && hook.IsGoal == subject is GoalSpec)
            .Select(hook => hook.Run).ToArray();

        /// <summary>Returns the facts that a sensor or the memory sets.</summary>
        public IEnumerable<string> SensedFacts(Domain domain) => Sensors.SelectMany(sensor => sensor.Facts).Concat(
            MemoryRules(domain).SelectMany(rule => new[] { rule.Known, rule.Confidence, rule.Distance, rule.Source })
                .OfType<FactSpec>().Select(fact => fact.Name));

        public MemoryRule[] MemoryRules(Domain domain) =>
            HasNoGame ? Array.Empty<MemoryRule>() : domain.Remember.ToArray();

        /// <summary>Joins the wiring to its own domain, once.</summary>
        /// <exception cref="WiringException">It has mistakes.</exception>
        public CompiledBrain Compile()
        {
            lock (mistakes) return compiled ??= Compile(Domain, mistakes.Concat(WiringChecks.UnknownNames(this)));
        }

        /// <summary>Joins the wiring to an edit of the domain that agents have now.</summary>
        /// <exception cref="WiringException">The game's code would stop working.</exception>
        public CompiledBrain Recompile(Domain old, Domain edited) =>
            Compile(edited, WiringChecks.IncompatibleFacts(this, old, edited));

        private CompiledBrain Compile(Domain domain, IEnumerable<string> found)
        {
            string[] all = found.Concat(WiringChecks.MissingCode(this, domain)).Distinct().ToArray();
            return all.Length == 0 ? new CompiledBrain(this, domain) : throw new WiringException(domain.Name, all);
        }
    }

    /// <summary>
    /// The game's code for an action: one object for all agents, or a function that makes one for each.
    /// </summary>
    internal sealed class ActionCode
    {
        public readonly IAgentAction? Shared;
        public readonly Func<IAgentAction>? Create;
        public readonly bool WritesBindings;

        /// <summary>Where an agent keeps its own object.</summary>
        public int Slot;

        public ActionCode(IAgentAction? shared, Func<IAgentAction>? create, bool writesBindings) =>
            (Shared, Create, WritesBindings) = (shared, create, writesBindings);
    }
}
