#nullable enable

using System;
using System.Linq;

namespace Goap.Internal
{
    /// <summary>
    /// What all the tasks of a domain share: its hidden facts, its encodings and its analysed actions.
    /// </summary>
    /// <remarks>
    /// Each fact has two variables: number 2n is its present value, and 2n + 1 its value at the goal's start.
    /// </remarks>
    internal sealed class DomainAnalysis
    {
        public DomainAnalysis(JsonNode root, ExportReader reader)
        {
            JsonNode json = root["analysis"];
            int declared = reader.Domain.Facts.Count;
            Facts = reader.Domain.Facts.Concat(
                root["hidden_facts"].Map((fact, at) => new FactSpec(fact, declared + at, reader))).ToArray();
            DeclaredRanges = Array.ConvertAll(Facts, Interval.Declared);
            Encodings = root["encodings"].Map(pair => (pair[0].Long, pair[1].Unsigned));
            Names = json["names"].Map(name => name.ToName());
            Columns = reader.Columns;
            WordColumns = json["word_columns"].Map(column => Columns[column.Int]);
            RefersByName = json["refers_by_name"].Bool;
            DiscreteAttributes = json["discrete_attributes"].Map(name => name.ToName());
            Actions = root["analysed_actions"].Map((action, index) => new AnalysedAction(action, index, reader));
            Tests = root["tests"].Map(test => (test["variable"].Int, test["if_ordered"].Int, test["achievers"].Ints));

            AnalysedEffect[] writes = Actions.SelectMany(action => action.Writes).ToArray();
            Writers = Buffers.Group(VariableCount, writes.Select(write => (write.Variable, write)));
            Readers = Buffers.Group(
                VariableCount, Actions.SelectMany(action => action.Reads.Select(read => (read, action))));
        }

        /// <summary>The declared facts, and then the hidden ones.</summary>
        public FactSpec[] Facts { get; }

        public int VariableCount => 2 * Facts.Length;

        /// <summary>By fact, all the values that it can hold.</summary>
        public Interval[] DeclaredRanges { get; }

        /// <summary>By fact, the raw value of code 0, and the greatest code.</summary>
        public (long Base, ulong Top)[] Encodings { get; }

        /// <summary>The targets and words that the domain mentions. Their codes come first.</summary>
        public string[] Names { get; }

        public Column[] Columns { get; }

        /// <summary>The columns that hold words or names.</summary>
        public Column[] WordColumns { get; }

        /// <summary>Whether a state or an expression can name a target.</summary>
        public bool RefersByName { get; }

        /// <summary>The attributes that the domain reads, except floats that only the game changes.</summary>
        public string[] DiscreteAttributes { get; }

        public AnalysedAction[] Actions { get; }

        /// <summary>Each comparison of a variable with constants, for <see cref="Relevance"/>.</summary>
        public (int Variable, int NeedIfOrdered, int[] Achievers)[] Tests { get; }

        /// <summary>By variable, the effects on it.</summary>
        public AnalysedEffect[][] Writers { get; }

        /// <summary>By variable, the actions whose conditions or effects read it.</summary>
        public AnalysedAction[][] Readers { get; }
    }

    /// <summary>An action in terms of variables, with beliefs inlined and constants folded.</summary>
    internal sealed class AnalysedAction
    {
        public AnalysedAction(JsonNode json, int index, ExportReader reader)
        {
            Index = index;
            Conditions = json["conditions"].Map(reader.Term);
            Needs = json["needs"].Ints;
            Reads = json["reads"].Ints;
            Writes = json["writes"].Map(write => new AnalysedEffect(write, index, reader));
        }

        public int Index { get; }
        public Term[] Conditions { get; }

        /// <summary>What matters once the action does; see <see cref="Relevance"/>.</summary>
        public int[] Needs { get; }

        /// <summary>The variables that its conditions and effects read.</summary>
        public int[] Reads { get; }

        public AnalysedEffect[] Writes { get; }
    }

    /// <summary>One effect, with what it can do to its variable.</summary>
    internal sealed class AnalysedEffect
    {
        public AnalysedEffect(JsonNode json, int action, ExportReader reader)
        {
            Action = action;
            Variable = json["variable"].Int;
            Result = reader.Term(json["result"]);
            Needs = json["needs"].Ints;
            Step = json["step"].IsNull ? null : json["step"].Long;
            MostChange = json["most_change"].IsNull ? null : json["most_change"].Long;
            IsConstant = json["is_constant"].Bool;
            IsClamped = json["clamped"].Bool;
            IsFallible = json["fallible"].Bool;
            (CanRise, CanFall) = (json["rises"].Bool, json["falls"].Bool);
        }

        /// <summary>The index of its action.</summary>
        public int Action { get; }

        public int Variable { get; }
        public Term Result { get; }

        /// <summary>What matters once its exact result does; see <see cref="Relevance"/>.</summary>
        public int[] Needs { get; }

        /// <summary>What it always adds to the code, if that is a constant.</summary>
        public long? Step { get; }

        /// <summary>The most by which it moves the code, if it adds an amount that always has a value.</summary>
        public long? MostChange { get; }

        public bool IsConstant { get; }

        /// <summary>Whether a step past the end of the range stops there.</summary>
        public bool IsClamped { get; }

        /// <summary>Whether it can fail, as by an overflow, which makes its action unavailable.</summary>
        public bool IsFallible { get; }

        public bool CanRise { get; }
        public bool CanFall { get; }
    }
}
