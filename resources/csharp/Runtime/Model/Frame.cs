#nullable enable

namespace Goap.Internal
{
    /// <summary>What the leaves of an <see cref="DomainExpression"/> read: a state, a context and a target.</summary>
    internal readonly struct Frame
    {
        private static readonly Value NeedsTarget = Value.Undefined("it depends on the target");

        private readonly State state;
        private readonly Context context;
        private readonly Target? own;

        public Frame(State state, Context context, Target? own) =>
            (this.state, this.context, this.own) = (state, context, own);

        public static Evaluator<Frame> Compile(Term term) => Evaluator<Frame>.Of(term, leaf => leaf.Kind switch
        {
            TermKind.Constant => new Evaluator<Frame>.Constant(leaf.Constant),
            TermKind.Fact => new FactLeaf(leaf.Index),
            TermKind.Start => new StartLeaf(leaf.Index),
            TermKind.Call => new CallLeaf(leaf.Index),
            TermKind.Target => new TargetLeaf(),
            TermKind.Attribute => new AttributeLeaf(leaf),
            _ => new DistanceLeaf(leaf),
        });

        private Target? Find(Value name, TargetLookup targets) =>
            own != null && own.Name == name.AsWord ? own : targets.Find(name.AsWord);

        /// <summary>Returns a target's position. For none, or one without a position, returns the agent's.</summary>
        private Position Locate(Value name, TargetLookup targets) =>
            Find(name, targets)?.Position ?? targets.Locate(state.Location);

        private sealed class FactLeaf : Evaluator<Frame>
        {
            private readonly int fact;

            public FactLeaf(int fact) => this.fact = fact;

            public override Value Evaluate(Frame frame) => frame.state[fact];
        }

        private sealed class StartLeaf : Evaluator<Frame>
        {
            private readonly int fact;

            public StartLeaf(int fact) => this.fact = fact;

            public override Value Evaluate(Frame frame) => (frame.context.Start ?? frame.state)[fact];
        }

        private sealed class CallLeaf : Evaluator<Frame>
        {
            private readonly int callable;

            public CallLeaf(int callable) => this.callable = callable;

            public override Value Evaluate(Frame frame) =>
                frame.state.Domain.Callables[callable].Call(frame.state, frame.context, frame.own);
        }

        private sealed class TargetLeaf : Evaluator<Frame>
        {
            public override Value Evaluate(Frame frame) => frame.own?.Name ?? NeedsTarget;
        }

        private sealed class AttributeLeaf : Evaluator<Frame>
        {
            private readonly Evaluator<Frame>? holder;
            private readonly Column column;

            public AttributeLeaf(Term term) =>
                (holder, column) = (term.Args.Length > 0 ? Compile(term.Args[0]) : null, term.Column!);

            public override Value Evaluate(Frame frame)
            {
                Value name = holder?.Evaluate(frame) ?? Value.None;
                if (name.IsUndefined) return name;
                TargetLookup? targets = frame.context.Targets;
                if (targets == null || (holder == null && frame.own == null)) return NeedsTarget;
                Target? target = holder == null ? frame.own : frame.Find(name, targets);
                if (target == null) return column.MissingTarget(name.AsWord);

                Value given = frame.state.Attribute(target, column.Attribute);
                if (given.IsNone && column.IsDistance && target.Position is Position position)
                    given = targets.Locate(frame.state.Location).DistanceTo(position);
                Value value = column.Type.ConvertAttribute(given);
                return value.IsNone ? column.MissingValue(target.Name) : value;
            }
        }

        private sealed class DistanceLeaf : Evaluator<Frame>
        {
            private readonly Evaluator<Frame> from, to;

            public DistanceLeaf(Term term) => (from, to) = (Compile(term.Args[0]), Compile(term.Args[1]));

            public override Value Evaluate(Frame frame)
            {
                Value start = from.Evaluate(frame);
                if (start.IsUndefined) return start;
                Value end = to.Evaluate(frame);
                if (end.IsUndefined) return end;
                TargetLookup? targets = frame.context.Targets;
                return targets?.Distance(frame.Locate(start, targets), frame.Locate(end, targets)) ?? NeedsTarget;
            }
        }
    }
}
