#nullable enable

using System;
using System.Collections.Generic;
using System.Linq;

namespace Goap.Internal
{
    /// <summary>
    /// One decision's targets, with a row for each. A row's number also encodes the target's name in a state.
    /// </summary>
    /// <remarks>
    /// The names that the domain mentions come first. Words that name no target get codes after the last row.
    /// </remarks>
    internal sealed class CandidateTable
    {
        /// <summary>In place of a row: the agent's position at the start of the search.</summary>
        public const int Agent = -1;

        private readonly Domain domain;
        private readonly string[] constants;
        private readonly Dictionary<string, int> codes = new(); // Of the constants and the words.
        private readonly List<string> words = new();
        private readonly Value[][] columns;
        private readonly List<int>[] offers;
        private readonly bool[] hasColumn, hasOffer;
        private readonly int[] firstOfKind;
        private Row[] rows = Array.Empty<Row>(); // The agent's comes first.
        private int version, lastingWords;
        private bool separatesKinds;

        /// <summary>Creates a table that has only the names that the domain mentions.</summary>
        public CandidateTable(Domain domain)
        {
            (this.domain, constants) = (domain, domain.Analysis.Names);
            foreach (string name in constants) codes[name] = codes.Count;
            columns = Array.ConvertAll(domain.Analysis.Columns, _ => Array.Empty<Value>());
            offers = domain.Actions.Select(_ => new List<int>()).ToArray();
            hasColumn = new bool[columns.Length];
            hasOffer = new bool[offers.Length];
            firstOfKind = new int[domain.Kinds.Count];
            Count = constants.Length;
        }

        public CandidateSet? Candidates { get; private set; }

        /// <summary>The number of rows.</summary>
        public int Count { get; private set; }

        /// <summary>Whether the game measures the distances.</summary>
        public bool IsMeasured => Candidates?.Measure != null;

        /// <summary>
        /// Prepares for a search. If the candidates are those of the last one, the rows and columns are kept.
        /// </summary>
        public void Begin(CandidateSet? candidates)
        {
            bool isSame = candidates == Candidates && (candidates?.Version ?? 0) == version;
            int kept = isSame ? lastingWords : 0;
            for (int at = kept; at < words.Count; at++) codes.Remove(words[at]);
            words.RemoveRange(kept, words.Count - kept);
            if (isSame) return;

            (Candidates, version) = (candidates, candidates!.Version);
            Array.Clear(hasColumn, 0, hasColumn.Length);
            Array.Clear(hasOffer, 0, hasOffer.Length);
            FillRows(candidates);
            foreach (Column column in domain.Analysis.WordColumns) ValuesOf(column);
            lastingWords = words.Count;
        }

        public Target? TargetAt(int row) => rows[row + 1].Target;

        /// <summary>Returns true if this is the row of a target that has a position.</summary>
        public bool IsPlaced(int row) => row >= 0 && rows[row + 1].IsPlaced;

        public double StraightLine(int start, int end) => rows[start + 1].Position.DistanceTo(rows[end + 1].Position);

        /// <summary>Returns the game's distance between two rows, which may be undefined.</summary>
        public Value Distance(int start, int end) =>
            Candidates!.Distance(rows[start + 1].Position, rows[end + 1].Position);

        /// <summary>Returns a value as a search sees it, with an int in place of a word.</summary>
        public Value Encode(Value value, FactType type) =>
            value.AsWord is not string word ? value : type.Kind == FactKind.Enum ? type.IndexOf(word) : CodeOf(word);

        public Value Decode(Value value, FactType type)
        {
            if (value.IsNone || type.Kind is not (FactKind.Enum or FactKind.Target)) return value;
            int code = (int)value.AsInt;
            if (type.Kind == FactKind.Enum) return type.Values[code];
            return code < constants.Length ? constants[code]
                : code < Count ? TargetAt(code)!.Name
                : words[code - Count];
        }

        /// <summary>Returns the code of a name or a word, and gives it one if it is new.</summary>
        public int CodeOf(string name)
        {
            if (codes.Count > 0 && codes.TryGetValue(name, out int code)) return code;
            if (Candidates != null && !separatesKinds && Candidates.Known.IndexOf(name) is var at and >= 0)
                return constants.Length + at;
            words.Add(name);
            return codes[name] = Count + words.Count - 1;
        }

        /// <summary>Returns the row of one of the candidates of an action or a goal.</summary>
        public int RowOf(Target target, Declaration user)
        {
            for (int at = 0; separatesKinds && at < user.Kinds.Count; at++)
                if (Candidates!.TargetsOf(user.Kinds[at]).IndexOf(target.Name) is var index and >= 0)
                    return firstOfKind[user.Kinds[at].Index] + index;
            return CodeOf(target.Name);
        }

        /// <summary>Returns the rows of an action's candidates, best first.</summary>
        public List<int> Offered(ActionSpec action)
        {
            List<int> offered = offers[action.Index];
            if (hasOffer[action.Index]) return offered;
            offered.Clear();
            foreach (Target target in Candidates!.Offered(action)) offered.Add(RowOf(target, action));
            hasOffer[action.Index] = true;
            return offered;
        }

        /// <summary>
        /// Returns each row's encoded value of an attribute; none if it has none of the type that is read.
        /// </summary>
        public Value[] ValuesOf(Column column) => hasColumn[column.Index] ? columns[column.Index] : FillColumn(column);

        /// <summary>
        /// Returns the least, the greatest or the typical value of an attribute; or none if no target has it.
        /// </summary>
        public Value Statistic(HiddenFact fact)
        {
            Value[] values = ValuesOf(fact.Column!);
            var summary = default(Summary);
            bool coversAll = fact.Kinds.Length == 0 || fact.Kinds.Length >= domain.Kinds.Count;
            for (int row = 0; coversAll && row < Count; row++) summary.Add(values[row]);
            foreach (int kind in coversAll ? Array.Empty<int>() : fact.Kinds)
                for (int at = 0; at < CountOf(kind); at++) summary.Add(values[RowOf(kind, at)]);
            return summary.Result(fact.Source, fact.Column!.Type);
        }

        private int CountOf(int kind) => Candidates!.TargetsOf(domain.Kinds[kind]).Count;

        private int RowOf(int kind, int index) =>
            separatesKinds ? firstOfKind[kind] + index : CodeOf(Candidates!.TargetsOf(domain.Kinds[kind])[index].Name);

        private void FillRows(CandidateSet candidates)
        {
            int total = 0;
            for (int kind = 0; kind < firstOfKind.Length; total += CountOf(kind++)) firstOfKind[kind] = total;

            // A game's ids may be unique only within a kind. That is allowed if nothing can name a target.
            separatesKinds = !domain.Analysis.RefersByName && candidates.Known.Count < total;
            Buffers.Reserve(ref rows, 1 + constants.Length + total);
            rows[0] = new Row(null, candidates.Position);
            Count = 0;
            foreach (string name in constants) AddRow(candidates.Find(name));
            if (separatesKinds)
            {
                foreach (KindSpec kind in domain.Kinds)
                    foreach (Target target in candidates.TargetsOf(kind)) AddRow(target);
                return;
            }
            foreach (Target target in candidates.Known)
                AddRow(codes.Count > 0 && codes.ContainsKey(target.Name) ? null : target);
        }

        private void AddRow(Target? target) => rows[++Count] = new Row(target, target?.Position);

        private Value[] FillColumn(Column column)
        {
            Buffers.Reserve(ref columns[column.Index], Count);
            Value[] values = columns[column.Index];
            for (int row = 0; row < Count; row++)
            {
                Target? target = TargetAt(row);
                values[row] = column.Kinds != null || column.OfferedTo != null ? column.Type.Blank
                    : column.IsPenalty ? Candidates!.PenaltyOf(target?.Name ?? "")
                    : Encode(column.Type.ConvertAttribute(target?[column.Attribute] ?? Value.None), column.Type);
            }
            foreach (int kind in column.Kinds ?? Array.Empty<int>())
                for (int at = 0; at < CountOf(kind); at++) values[RowOf(kind, at)] = 1;
            if (column.OfferedTo is int action)
                foreach (int row in Offered(domain.Actions[action])) values[row] = true;
            hasColumn[column.Index] = true;
            return values;
        }

        private readonly struct Row
        {
            public readonly Target? Target;
            public readonly Position Position;
            public readonly bool IsPlaced;

            public Row(Target? target, Position? position) =>
                (Target, Position, IsPlaced) = (target, position ?? default, position != null);
        }

        /// <summary>Collects the values of one attribute.</summary>
        private struct Summary
        {
            private Value first, least, most;
            private double sum, error;
            private int nonzero;

            public void Add(Value value)
            {
                if (value.IsNone) return;
                if (first.IsNone) first = least = most = value;
                (least, most) = (Arithmetic.Min(least, value), Arithmetic.Max(most, value));
                Numbers.AddExactly(ref sum, ref error, value.AsFloat);
                if (value.AsFloat != 0) nonzero++;
            }

            public Value Result(HiddenSource which, FactType type)
            {
                if (first.IsNone || !type.IsNumeric) return first;
                double mean = (sum + error) / Math.Max(nonzero, 1);
                bool isLeast = which == HiddenSource.Least || (which == HiddenSource.Typical && mean <= least.AsFloat);
                bool isMost = which == HiddenSource.Most || (which == HiddenSource.Typical && mean >= most.AsFloat);
                if (type.Kind == FactKind.Int) return isLeast ? least : isMost ? most : (long)Numbers.Round(mean);
                double scaled = (isLeast ? least.AsFloat : isMost ? most.AsFloat : mean) * Numbers.Micro;
                if (which == HiddenSource.Typical) return Numbers.Round(scaled) / Numbers.Micro;
                return (isLeast ? Math.Floor(scaled) : Math.Ceiling(scaled)) / Numbers.Micro;
            }
        }
    }
}
