#nullable enable

using System;

namespace Goap.Internal
{
    /// <summary>What the leaves of a term read during a search: a packed state, and the search's data.</summary>
    internal readonly struct PackedFrame
    {
        private static readonly Value NoAttribute = Value.Undefined("the target has no such attribute");

        private readonly ulong[] state;
        private readonly SearchData data;

        public PackedFrame(ulong[] state, SearchData data) => (this.state, this.data) = (state, data);

        public static Evaluator<PackedFrame> Compile(Term term, TaskReader reader) =>
            Evaluator<PackedFrame>.Of(term, leaf => leaf.Kind switch
            {
                TermKind.Constant => new Evaluator<PackedFrame>.Constant(Encode(leaf, reader.Domain.Analysis)),
                TermKind.Fact or TermKind.Start => new FieldLeaf(reader.Field(leaf.Variable)),
                TermKind.Call => new CallLeaf(reader.Domain.Callables[leaf.Index], Argument(leaf, 0, reader)),
                TermKind.Target => new TargetLeaf(),
                TermKind.Attribute => new AttributeLeaf(leaf.Column!, Argument(leaf, 0, reader), reader),
                TermKind.Write => new WriteLeaf(leaf.Args[0].Column!, Argument(leaf, 1, reader)!, reader),
                _ => new DistanceLeaf(Argument(leaf, 0, reader), Argument(leaf, 1, reader) ?? new TargetLeaf()),
            });

        /// <summary>
        /// Returns a cost in millionths, raised to <paramref name="minimum"/>; or -1 if it has no value.
        /// </summary>
        public long CostOf(Evaluator<PackedFrame> term, long minimum) =>
            Numbers.CostUnits(term.Evaluate(this), minimum) is { IsInt: true } units ? units.AsInt : -1;

        /// <summary>
        /// Returns the row at which a named target is. None, and a target with no position, is where the agent is.
        /// </summary>
        public int Locate(Value name) => data.Table.IsPlaced(RowOf(name)) ? (int)name.AsInt : AgentRow;

        private int AgentRow => data.Task.Location?.Row(state) ?? CandidateTable.Agent;

        private static Value Encode(Term constant, DomainAnalysis analysis)
        {
            if (constant.Constant.AsWord is not string word) return constant.Constant;
            return constant.Type.Kind == FactKind.Enum
                ? constant.Type.IndexOf(word)
                : Array.IndexOf(analysis.Names, word);
        }

        private static Evaluator<PackedFrame>? Argument(Term leaf, int index, TaskReader reader) =>
            index < leaf.Args.Length ? Compile(leaf.Args[index], reader) : null;

        private int RowOf(Value name) => name.IsInt && name.AsInt < data.Table.Count ? (int)name.AsInt : -1;

        private sealed class FieldLeaf : Evaluator<PackedFrame>
        {
            private readonly Field field;

            public FieldLeaf(Field field) => this.field = field;

            public override Value Evaluate(PackedFrame frame) => field.Read(frame.state);
        }

        private sealed class TargetLeaf : Evaluator<PackedFrame>
        {
            public override Value Evaluate(PackedFrame frame) => frame.data.Target;
        }

        private sealed class CallLeaf : Evaluator<PackedFrame>
        {
            private readonly CallableSpec callable;
            private readonly Evaluator<PackedFrame>? target;

            public CallLeaf(CallableSpec callable, Evaluator<PackedFrame>? target) =>
                (this.callable, this.target) = (callable, target);

            public override Value Evaluate(PackedFrame frame) =>
                frame.data.Answers.Ask(callable, frame.state, frame.RowOf(target?.Evaluate(frame) ?? Value.None));
        }

        private sealed class AttributeLeaf : Evaluator<PackedFrame>
        {
            private readonly Column column;
            private readonly Evaluator<PackedFrame>? holder;
            private readonly Field? changes;

            public AttributeLeaf(Column column, Evaluator<PackedFrame>? holder, TaskReader reader) =>
                (this.column, this.holder, changes) = (column, holder, reader.ChangesOf(column));

            public override Value Evaluate(PackedFrame frame)
            {
                CandidateTable table = frame.data.Table;
                int row = holder == null ? frame.data.Target : frame.RowOf(holder.Evaluate(frame));
                if (row < 0) return NoAttribute;
                Value value = changes == null
                    ? Value.None
                    : frame.data.Changes.Find(changes.Code(frame.state), row, column);
                if (value.IsNone) value = table.ValuesOf(column)[row];
                if (!value.IsNone) return value;
                return column.IsDistance && table.IsPlaced(row) ? table.StraightLine(frame.AgentRow, row) : NoAttribute;
            }
        }

        /// <summary>Gives the number of the set of changes in which the step's target has a new value.</summary>
        private sealed class WriteLeaf : Evaluator<PackedFrame>
        {
            private readonly Column column;
            private readonly Evaluator<PackedFrame> result;
            private readonly Field changes;

            public WriteLeaf(Column column, Evaluator<PackedFrame> result, TaskReader reader) =>
                (this.column, this.result, changes) = (column, result, reader.ChangesOf(column)!);

            public override Value Evaluate(PackedFrame frame)
            {
                Value value = result.Evaluate(frame);
                if (column.Type.IsNumeric || value.IsNone) value = column.Rules.Store(value);
                if (value.IsUndefined) return value;
                int row = frame.data.Target;
                bool isOriginal = value == frame.data.Table.ValuesOf(column)[row];
                return frame.data.Changes.With(changes.Code(frame.state), row, isOriginal ? Value.None : value);
            }
        }

        private sealed class DistanceLeaf : Evaluator<PackedFrame>
        {
            private readonly Evaluator<PackedFrame>? from;
            private readonly Evaluator<PackedFrame> to;

            public DistanceLeaf(Evaluator<PackedFrame>? from, Evaluator<PackedFrame> to) =>
                (this.from, this.to) = (from, to);

            public override Value Evaluate(PackedFrame frame)
            {
                Value start = from?.Evaluate(frame) ?? Value.None;
                if (start.IsUndefined) return start;
                Value end = to.Evaluate(frame);
                return end.IsUndefined ? end : frame.data.Table.Distance(frame.Locate(start), frame.Locate(end));
            }
        }
    }
}
