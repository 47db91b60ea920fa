#nullable enable

using System;
using System.Collections.Generic;
using System.Linq;

namespace Goap.Internal
{
    /// <summary>One goal and the actions that matter to it, as the export holds them for a search.</summary>
    internal sealed class GoalTask
    {
        public GoalTask(JsonNode json, JsonNode hiddenFacts, ExportReader export)
        {
            var reader = new TaskReader(json["fields"], export);
            int declared = export.Domain.Facts.Count;
            (Words, Fields) = (json["words"].Int, reader.Fields);
            Hidden = hiddenFacts.Map((fact, at) => Array.Exists(Fields, field => field.Fact.Index == declared + at)
                ? new HiddenFact(fact, reader) : null);
            (Location, Pointers) = (reader.OptionalField(json["location"]), json["pointers"].Map(reader.Field));
            Changes = json["changed_columns"].Map(column => export.Columns[column.Int])
                .Select(column => (column, reader.ChangesOf(column)!)).ToArray();
            Counters = json["counters"].Map(pair => (pair[0].Int, pair[1].Long));
            (ReadsTargets, NeedsData) = (json["reads_targets"].Bool, json["needs_data"].Bool);
            (TiesAtFloor, HasArithmetic) = (json["ties_at_floor"].Bool, json["has_arithmetic"].Bool);
            Goal = new Guard(json["goal"], reader);
            WantCount = json["want_count"].Int;
            Estimate = reader.OptionalTerm(json["estimate"]);
            (Conditions, Needs) = (json["conditions"].Map(export.Term), json["needs"].Ints);
            WantedCodes = json["wanted_codes"].Map(test =>
                (reader.Field(test["variable"]), test["spans"].Map(span => (span[0].Unsigned, span[1].Unsigned))));
            (TravelOrigin, TravelRate) = (reader.Term(json["travel_origin"]), json["travel_rate"].Double);
            Operators = json["operators"].Map((each, index) => new Operator(each, index, reader));
            HasUses = Operators.Any(each => each.Use != null);
            Relaxation = new Relaxation(json["relaxation"], reader);
            Resources = new ResourceModel(json, Relaxation, reader);
        }

        /// <summary>The words of a packed state. If <see cref="HasUses"/>, the last one marks continuations.</summary>
        public int Words { get; }

        public Field[] Fields { get; }

        /// <summary>
        /// For each hidden fact of the domain that has a field here, where its first value comes from.
        /// </summary>
        public HiddenFact?[] Hidden { get; }

        /// <summary>The target to which <c>go</c> has moved the agent.</summary>
        public Field? Location { get; }

        /// <summary>The target facts. A candidate that one of them names is always tried.</summary>
        public Field[] Pointers { get; }

        /// <summary>
        /// Each attribute whose changes matter, in the order of their names, with the field that numbers them.
        /// </summary>
        public (Column Column, Field Field)[] Changes { get; }

        /// <summary>Each number whose overflow is ignored, with the most that one step adds to its code.</summary>
        public (int Variable, long Most)[] Counters { get; }

        /// <summary>Whether a search depends on the candidates.</summary>
        public bool ReadsTargets { get; }

        /// <summary>Whether it has callables, names, targets or hidden facts.</summary>
        public bool NeedsData { get; }

        /// <summary>Whether <c>min_cost</c> can make two steps equal whose computed costs differ.</summary>
        public bool TiesAtFloor { get; }

        /// <summary>Whether it computes values, rather than only testing and setting constants.</summary>
        public bool HasArithmetic { get; }

        public Guard Goal { get; }
        public int WantCount { get; }

        /// <summary>The goal's own heuristic.</summary>
        public Evaluator<PackedFrame>? Estimate { get; }

        /// <summary>The goal's conditions, with those that they imply for hidden facts.</summary>
        public Term[] Conditions { get; }

        /// <summary>What matters to the goal itself; see <see cref="Relevance"/>.</summary>
        public int[] Needs { get; }

        /// <summary>The ranges of codes in which the goal wants single fields to lie.</summary>
        public (Field Field, (ulong Low, ulong High)[] Spans)[] WantedCodes { get; }

        /// <summary>The agent's place, for the lower bound on travel.</summary>
        public Evaluator<PackedFrame> TravelOrigin { get; }

        /// <summary>The least cost of one unit of distance.</summary>
        public double TravelRate { get; }

        public Operator[] Operators { get; }

        /// <summary>Whether any operator takes a target.</summary>
        public bool HasUses { get; }

        public Relaxation Relaxation { get; }
        public ResourceModel Resources { get; }
    }

    /// <summary>Where a hidden fact's value at the start of a search comes from.</summary>
    internal enum HiddenSource { Initial, GoalTarget, Held, Count, Mirror, Least, Most, Typical }

    /// <summary>A fact that the compiler adds, so that heuristics can see travel, attributes and held goals.</summary>
    internal sealed class HiddenFact
    {
        private static readonly string[] SourceNames =
            { "initial", "goal_target", "held", "count", "mirror", "least", "most", "typical" };

        public HiddenFact(JsonNode json, TaskReader reader)
        {
            Source = (HiddenSource)Array.IndexOf(SourceNames, json["source"].String);
            (Subject, Kinds) = (json["subject"].OptionalInt ?? -1, json["kinds"].Ints);
            Column = json["column"].IsNull ? null : reader.Domain.Analysis.Columns[json["column"].Int];
            Condition = reader.OptionalTerm(json["condition"]);
        }

        public HiddenSource Source { get; }

        /// <summary>
        /// The index of the goal that is held, the action whose candidates are counted, or the fact that is mirrored.
        /// </summary>
        public int Subject { get; }

        /// <summary>The kinds of target that a statistic covers. With none, it covers all.</summary>
        public int[] Kinds { get; }

        /// <summary>
        /// The attribute of a statistic or a mirror. A mirror without one says whether its fact is set.
        /// </summary>
        public Column? Column { get; }

        /// <summary>What a counted candidate must meet.</summary>
        public Evaluator<PackedFrame>? Condition { get; }
    }

    /// <summary>Reads the fields of one task, and the terms that are evaluated on them.</summary>
    internal sealed class TaskReader
    {
        private readonly ExportReader export;
        private readonly Dictionary<int, Field> byVariable;

        public TaskReader(JsonNode fields, ExportReader export)
        {
            this.export = export;
            Fields = fields.Map(pair => new Field(pair[0].Int, pair[1].Int, Domain.Analysis));
            byVariable = Fields.ToDictionary(field => field.Variable);
        }

        public Domain Domain => export.Domain;
        public Field[] Fields { get; }

        public Field Field(int variable) => byVariable[variable];

        public Field Field(JsonNode variable) => byVariable[variable.Int];

        /// <summary>Returns null if there is no variable, or if the task leaves it out.</summary>
        public Field? OptionalField(JsonNode variable) => Find(variable.OptionalInt);

        /// <summary>Returns the field that numbers the changes to an attribute, if they matter.</summary>
        public Field? ChangesOf(Column column) => Find(2 * column.ChangesFact);

        public Evaluator<PackedFrame> Term(JsonNode json) => PackedFrame.Compile(export.Term(json), this);

        public Evaluator<PackedFrame>? OptionalTerm(JsonNode json) => json.IsNull ? null : Term(json);

        private Field? Find(int? variable) =>
            variable is int number && byVariable.TryGetValue(number, out Field? field) ? field : null;
    }
}
