#nullable enable

using System;
using System.Collections.Generic;

namespace Goap.Internal
{
    /// <summary>The functions that read a fact from the owner, and write it there.</summary>
    /// <remarks>
    /// The blackboard holds a view of the owner's value: clamped, stepped and rounded. A view is never written back.
    /// </remarks>
    internal sealed class Binding
    {
        public Binding(string fact, Func<object, Value> read, Action<object, Value>? write) =>
            (Fact, Read, Write) = (fact, read, write);

        public string Fact { get; }
        public Func<object, Value> Read { get; }

        /// <summary>Null if only the game changes the value.</summary>
        public Action<object, Value>? Write { get; }

        /// <summary>Returns a game's value as the blackboard holds it.</summary>
        /// <exception cref="GoapException">It does not fit the fact.</exception>
        public static Value ViewOf(FactSpec fact, Value given)
        {
            if (fact.Type.Kind == FactKind.Int && given.IsFloat)
                given = double.IsInfinity(given.AsFloat)
                    ? Math.Sign(given.AsFloat) * long.MaxValue
                    : (Value)Numbers.Round(given.AsFloat);
            return fact.Sense(given, strict: true);
        }

        public Value ReadFrom(object owner)
        {
            try
            {
                return Read(owner);
            }
            catch (Exception error)
            {
                throw CallbackException.From("reading a binding", error);
            }
        }

        public void WriteTo(object owner, Value value)
        {
            try
            {
                Write!(owner, value);
            }
            catch (Exception error)
            {
                throw CallbackException.From($"writing '{Fact}'", error);
            }
        }
    }

    /// <summary>Changes to owners' bound values, of which all are made or none.</summary>
    internal sealed class BindingWrites
    {
        private readonly List<(Binding Binding, object Owner, Value Old, Value New)> writes = new();

        public int Count => writes.Count;

        public void Clear() => writes.Clear();

        public void Add(Binding binding, object owner, Value old, Value now) => writes.Add((binding, owner, old, now));

        /// <exception cref="CallbackException">One failed, and the earlier ones were undone.</exception>
        public void Make()
        {
            int done = 0;
            try
            {
                for (; done < writes.Count; done++) writes[done].Binding.WriteTo(writes[done].Owner, writes[done].New);
            }
            catch (CallbackException)
            {
                while (--done >= 0) writes[done].Binding.WriteTo(writes[done].Owner, writes[done].Old);
                throw;
            }
        }
    }

    /// <summary>Works out the results of effects, from the owner's own values where facts are bound.</summary>
    internal sealed class EffectWriter
    {
        private readonly State exact;
        private readonly List<Value> results = new();
        private readonly BindingWrites writes = new();

        public EffectWriter(Domain domain) => exact = new State(domain);

        /// <summary>The value that the blackboard gets from an effect.</summary>
        public Value this[int effect] => results[effect];

        /// <summary>Changes nothing yet. Returns none, or the undefined value of an effect that fails.</summary>
        public Value Compute(Agent agent, FactEffect[] effects, Context context, Target? target)
        {
            results.Clear();
            writes.Clear();
            State state = agent.Brain.BoundFacts.Length == 0 ? agent.Facts.State : WithOwnersValues(agent, effects);
            foreach (FactEffect effect in effects)
            {
                Value result = effect.Result.Evaluate(state, context, target);
                Binding? binding = agent.Brain.Bindings[effect.Fact.Index];
                Value old = binding?.ReadFrom(agent.Owner) ?? Value.None;
                result = old.IsNumber && result.IsNumber
                    ? ChangedNumber(effect, old, result)
                    : effect.Fact.Store(result);
                if (result.IsUndefined) return result;
                if (binding != null) writes.Add(binding, agent.Owner, old, result);
                results.Add(binding == null ? result : Binding.ViewOf(effect.Fact, result));
            }
            return Value.None;
        }

        /// <summary>Writes the bound results, and returns false if there are none.</summary>
        public bool WriteToOwner()
        {
            writes.Make();
            return writes.Count > 0;
        }

        /// <summary>
        /// Returns the number to write to the owner. The fact's range applies only if the old number was within it, and
        /// an effect that reads an infinite number leaves it so.
        /// </summary>
        private static Value ChangedNumber(FactEffect effect, Value old, Value result)
        {
            FactSpec fact = effect.Fact;
            if (!Numbers.IsFinite(old.AsFloat))
                return Array.IndexOf(effect.Result.Reads, fact.Index) >= 0 ? old : fact.Store(result);
            if (!Numbers.IsFinite(result.AsFloat)) return Numbers.NotFinite;
            bool isLow = Arithmetic.IsLess(result, fact.Lowest), isHigh = Arithmetic.IsLess(fact.Highest, result);
            bool wasOutside = isLow ? Arithmetic.IsLess(old, fact.Lowest) : Arithmetic.IsLess(fact.Highest, old);
            if ((isLow || isHigh) && !wasOutside) return fact.Store(result);
            return result.IsFloat && Numbers.RoundToSix(old.AsFloat) == old.AsFloat
                ? Numbers.RoundToSix(result.AsFloat)
                : result;
        }

        private State WithOwnersValues(Agent agent, FactEffect[] effects)
        {
            exact.CopyFrom(agent.Facts.State);
            foreach (FactEffect effect in effects)
            {
                foreach (int index in effect.Result.Reads)
                {
                    if (agent.Brain.Bindings[index] is not Binding binding) continue;
                    Value own = binding.ReadFrom(agent.Owner), view = Binding.ViewOf(exact.Domain.Facts[index], own);
                    exact.Values[index] = own.IsNumber && Numbers.IsFinite(own.AsFloat) ? own : view;
                }
            }
            return exact;
        }
    }
}
