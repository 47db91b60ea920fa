#nullable enable

using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Text;

namespace Goap.Internal
{
    /// <summary>
    /// Calls the game's callables for one search, once for each combination of the values that they read.
    /// </summary>
    internal sealed class CallableAnswers
    {
        private readonly SearchData data;
        private readonly State scratch;

        // By callable. A key is the code of the target's name, the facts that it reads, and the target's changed
        // attributes.
        private readonly KeyTable[] keys;
        private readonly List<Value>[] answers;
        private ulong[] key = Array.Empty<ulong>();

        public CallableAnswers(SearchData data)
        {
            (this.data, scratch) = (data, new State(data.Domain));
            keys = data.Domain.Callables.Select(_ => new KeyTable()).ToArray();
            answers = Array.ConvertAll(keys, _ => new List<Value>());
        }

        /// <summary>Whether any callable has answered in this search.</summary>
        public bool AreUsed { get; private set; }

        public void Reset()
        {
            foreach (List<Value> each in answers) each.Clear();
            AreUsed = false;
        }

        /// <summary>
        /// Returns a callable's encoded answer in a packed state. <paramref name="row"/> is its target's, or -1.
        /// </summary>
        public Value Ask(CallableSpec callable, ulong[] packed, int row)
        {
            CandidateTable table = data.Table;
            Target? target = row < 0 ? null : table.TargetAt(row);
            Unpack(packed);
            int size = 0;
            Buffers.Reserve(ref key, 1 + callable.Reads.Length + data.Task.Changes.Length);
            key[size++] = (target == null ? Value.None : table.CodeOf(target.Name)).Bits;
            foreach (int fact in callable.Reads)
                key[size++] = table.Encode(scratch[fact], data.Domain.Facts[fact].Type).Bits;
            foreach ((Column column, Field field) in data.Task.Changes)
            {
                Value changed = target == null ? Value.None : data.Changes.Find(field.Code(packed), row, column);
                if (!changed.IsNone)
                    scratch.SetAttribute(target!, column.Attribute, table.Decode(changed, column.Type));
                key[size++] = changed.Bits;
            }

            List<Value> known = answers[callable.Index];
            if (known.Count == 0) keys[callable.Index].Reset(size);
            int number = keys[callable.Index].Add(key, out bool isNew);
            if (isNew) known.Add(callable.Call(scratch, data.Context, target));
            AreUsed |= !known[number].IsUndefined;
            return table.Encode(known[number], callable.Type!);
        }

        /// <summary>Writes all answers so far, each as the protocol's <c>[callable, [values read], result]</c>.</summary>
        public void WriteTo(JsonWriter json)
        {
            foreach (CallableSpec callable in data.Domain.Callables)
                for (int number = 0; number < answers[callable.Index].Count; number++)
                    if (!answers[callable.Index][number].IsUndefined) Write(json, callable, number);
        }

        /// <summary>After the facts that it read comes a word such as <c>logs=1</c> for each changed attribute.</summary>
        private void Write(JsonWriter json, CallableSpec callable, int number)
        {
            int word = 0;
            Value Next(FactType type) =>
                data.Table.Decode(Value.FromBits(keys[callable.Index].WordOf(number, word++), type.Kind), type);

            StringBuilder name = json.NewText().Append(callable.Name);
            if (Next(FactType.Target).AsWord is string target) name.Append('[').Append(target).Append(']');
            json.BeginArray().Value(name).BeginArray();
            foreach (int fact in callable.Reads) json.Scalar(Next(data.Domain.Facts[fact].Type));
            foreach ((Column column, _) in data.Task.Changes)
                if (Next(column.Type) is { IsNone: false } changed)
                    json.Value(AppendAsPython(json.NewText().Append(column.Attribute).Append('='), changed));
            json.EndArray();
            Value answer = answers[callable.Index][number];
            if (Numbers.IsFinite(answer.AsFloat)) json.Scalar(answer).EndArray();
            else json.BeginObject().Key("finite").Value(false).EndObject().EndArray();
        }

        /// <summary>Formats a stored value as it stands in a record's key, which the studio matches as text.</summary>
        private static StringBuilder AppendAsPython(StringBuilder text, Value value)
        {
            if (value.IsBool) return text.Append(value.IsTrue ? "True" : "False");
            double size = Math.Abs(value.AsFloat);
            if (size > 0 && size < 1e-4) return text.Append(value.AsFloat.ToString("0.#e-00", CultureInfo.InvariantCulture));
            return text.AppendValue(value).Append(value.IsFloat && size % 1 == 0 ? ".0" : "");
        }

        private void Unpack(ulong[] packed)
        {
            scratch.CopyFrom(data.State);
            foreach (Field field in data.Planner.KeyFields)
                if (!field.IsAtStart)
                    scratch.Values[field.Fact.Index] = data.Table.Decode(field.Read(packed), field.Fact.Type);
            scratch.PredictBeliefs(data.State);
        }
    }
}
