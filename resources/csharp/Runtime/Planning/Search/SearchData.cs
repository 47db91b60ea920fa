#nullable enable

namespace Goap.Internal
{
    /// <summary>What all the runs of one search share: its start, its candidates and its callables' answers.</summary>
    internal sealed class SearchData
    {
        /// <summary>The row that <c>target</c> stands for. It is set before each evaluation.</summary>
        public int Target;

        private readonly CandidateTable withCandidates, withoutCandidates;
        private readonly ulong[] noChanges;
        private Target? goalTarget;

        public SearchData(Domain domain)
        {
            Domain = domain;
            withCandidates = new CandidateTable(domain);
            withoutCandidates = new CandidateTable(domain);
            (Root, noChanges, Answers) = (NewState(), NewState(), new CallableAnswers(this));
        }

        public Domain Domain { get; }
        public Planner Planner { get; private set; } = null!;
        public GoalTask Task { get; private set; } = null!;
        public State State { get; private set; } = null!;
        public Context Context { get; private set; } = null!;
        public CandidateTable Table { get; private set; } = null!;
        public ChangeSets Changes { get; } = new();
        public CallableAnswers Answers { get; }

        /// <summary>The packed start state.</summary>
        public ulong[] Root { get; }

        /// <summary>Returns an array that holds a packed state of any task of the domain.</summary>
        public ulong[] NewState() => new ulong[Domain.Planners.MostWords];

        public void Begin(Planner planner, State state, Context context, Target? target)
        {
            (Planner, Task, State, Context, goalTarget) = (planner, planner.Task, state, context, target);
            Table = Task.ReadsTargets ? withCandidates : withoutCandidates;
            if (Task.NeedsData)
            {
                Table.Begin(Task.ReadsTargets ? (CandidateSet)context.Targets! : null);
                Changes.Reset(Table.Count);
            }
            Answers.Reset();
            Pack(Root, isHopeful: false);
        }

        /// <summary>
        /// Packs the start state. If it is hopeful, it allows for candidates that <c>nearest</c> left out.
        /// </summary>
        public void Pack(ulong[] packed, bool isHopeful)
        {
            for (int word = 0; word < Task.Words; word++) packed[word] = 0;
            foreach (Field field in Task.Fields) field.TryWrite(FirstValue(field, isHopeful), packed);
        }

        /// <summary>Returns the encoded value of a field in the start state.</summary>
        public Value FirstValue(Field field, bool isHopeful)
        {
            FactSpec fact = field.Fact;
            int hidden = fact.Index - State.Values.Length;
            if (hidden < 0)
                return Table.Encode((field.IsAtStart ? Context.Start ?? State : State)[fact.Index], fact.Type);
            Value value = HiddenValue(Task.Hidden[hidden]!, fact, isHopeful);
            return value.IsNone ? Table.Encode(fact.Initial, fact.Type) : value;
        }

        private Value GoalRow => goalTarget == null ? Value.None : Table.RowOf(goalTarget, Planner.Options.Goal);

        private Value HiddenValue(HiddenFact hidden, FactSpec fact, bool isHopeful)
        {
            switch (hidden.Source)
            {
                case HiddenSource.Initial:
                    return Value.None;
                case HiddenSource.GoalTarget:
                    return GoalRow;
                case HiddenSource.Held:
                    foreach (GoalVariant held in Context.Held)
                        if (held.Goal.Index == hidden.Subject)
                            return held.Target == null ? true : (Value)Table.CodeOf(held.Target);
                    return Value.None;
                case HiddenSource.Mirror:
                    // The only hidden fact that is mirrored is the goal's target.
                    Value row = hidden.Subject < State.Values.Length
                        ? Table.Encode(State[hidden.Subject], Domain.Facts[hidden.Subject].Type)
                        : GoalRow;
                    if (hidden.Column == null) return !row.IsNone;
                    return row.IsNone || row.AsInt >= Table.Count
                        ? Value.None
                        : Table.ValuesOf(hidden.Column)[row.AsInt];
                case HiddenSource.Count:
                    return isHopeful ? fact.Max : CountCandidates(hidden);
                default:
                    if (!isHopeful || hidden.Source == HiddenSource.Typical) return Table.Statistic(hidden);
                    return hidden.Source == HiddenSource.Most ? fact.Max : fact.Min;
            }
        }

        private int CountCandidates(HiddenFact hidden)
        {
            int count = 0;
            foreach (int row in Table.Offered(Domain.Actions[hidden.Subject]))
            {
                Target = row;
                if (hidden.Condition!.Evaluate(new PackedFrame(noChanges, this)).IsTrue) count++;
            }
            return count;
        }
    }
}
