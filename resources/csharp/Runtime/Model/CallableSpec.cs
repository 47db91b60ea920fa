#nullable enable

using System;

namespace Goap
{
    using Goap.Internal;

    /// <summary>A game's function for a value that only the game knows, such as the length of a path.</summary>
    public delegate Value CallableFunction(CallableArguments arguments);

    /// <summary>What a <see cref="CallableFunction"/> may read. It is valid only during the call.</summary>
    public readonly struct CallableArguments
    {
        private readonly CallableSpec callable;
        private readonly State state;

        internal CallableArguments(CallableSpec callable, State state, object? owner, Target? target) =>
            (this.callable, this.state, Owner, Target) = (callable, state, owner, target);

        /// <summary>The game's object for the agent.</summary>
        public object? Owner { get; }

        /// <summary>The target of the action or goal, as it was before the plan.</summary>
        public Target? Target { get; }

        /// <summary>
        /// Returns a fact's value at this point of the plan. It must be one that the callable <c>reads</c>.
        /// </summary>
        public Value Get(string fact) => Read(state.Domain.Fact(fact));

        /// <inheritdoc cref="Get(string)"/>
        public T Get<T>(Fact<T> fact) => fact.Converter.FromValue(Read(state.Domain.Fact(fact)));

        /// <summary>Returns an attribute of the target at this point of the plan, or none.</summary>
        public Value Attribute(string name) => Target == null ? Value.None : state.Attribute(Target, name);

        /// <inheritdoc cref="Attribute(string)"/>
        public T Attribute<T>(AttributeName<T> attribute) => attribute.Converter.FromValue(Attribute(attribute.Name));

        private Value Read(FactSpec fact)
        {
            foreach (int index in callable.Reads)
                if (index == fact.Index) return state[index];
            throw new GoapException($"'{fact.Name}' is not among the facts that it `reads`");
        }
    }

    /// <summary>The declaration of a callable.</summary>
    public sealed class CallableSpec
    {
        private readonly FactSpec? answers;
        private readonly DomainExpression? standIn;

        internal CallableSpec(JsonNode json, int index, ExportReader reader)
        {
            (Name, Index) = (json["name"].ToName(), index);
            Reads = json["reads"].Ints;
            standIn = reader.OptionalExpression(json["stand_in"]);
            answers = json["type"].IsNull
                ? null
                : new FactSpec("its answer", reader.Type(json["type"]), isAttribute: false);
        }

        /// <summary>Its name.</summary>
        public string Name { get; }

        /// <summary>Its position in <see cref="Domain.Callables"/>.</summary>
        public int Index { get; }

        /// <summary>The indices of the facts that it may read.</summary>
        internal int[] Reads { get; }

        /// <summary>Whether any expression calls it.</summary>
        public bool IsUsed => answers != null;

        /// <summary>The type of its answers, or null if nothing calls it.</summary>
        internal FactType? Type => answers?.Type;

        /// <summary>
        /// Runs the game's function, or else the stand-in, and converts the answer to the expected type.
        /// </summary>
        internal Value Call(State state, Context context, Target? target)
        {
            CallableFunction? function = context.Callables?[Index];
            try
            {
                Value answer = function?.Invoke(new CallableArguments(this, state, context.Owner, target))
                    ?? standIn!.Evaluate(state, Context.Empty);
                if (answer.IsUndefined) return answer;

                // A float is not checked for its range, as NaN and infinity mean "unavailable".
                return answers!.Type.Kind == FactKind.Float && answer.IsNumber
                    ? answer.AsFloat
                    : answers.Accept(answer);
            }
            catch (Exception error)
            {
                string cause = CallbackException.Describe(error);
                string name = target == null ? Name : $"{Name}[{target.Name}]";
                throw new CallbackException($"{name}() failed with {cause}, in {state}", error);
            }
        }
    }
}
