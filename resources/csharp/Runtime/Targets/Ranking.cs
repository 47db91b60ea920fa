#nullable enable

using System;
using System.Collections.Generic;

namespace Goap.Internal
{
    /// <summary>The targets of one list, best first. It sorts only as many as the parameters ask for.</summary>
    internal sealed class Ranking
    {
        private readonly MinHeap unsorted = new();
        private readonly List<int> sorted = new();
        private Validity[] validity = Array.Empty<Validity>();
        private Position position;
        private bool isUniform;

        private enum Validity : byte { Unknown, Valid, Invalid }

        public KindSpec Kind { get; private set; } = null!;
        public TargetList Targets { get; private set; } = null!;

        public void Reset(KindSpec kind, TargetList targets, Position from)
        {
            (Kind, Targets, position, isUniform) = (kind, targets, from, true);
            unsorted.Clear();
            sorted.Clear();
            Buffers.Clear(ref validity, targets.Count);
            foreach (Target target in targets)
                isUniform &= target.Position?.HasZ == from.HasZ && target[Column.Distance].IsNone;
        }

        /// <summary>
        /// Ranks one of the list's targets: free before taken, then nearest first, then in the list's order.
        /// </summary>
        public void Add(int index, bool isTaken) =>
            unsorted.Push(isTaken ? 1 : 0, HeapEntry.KeyOf(Remoteness(Targets[index])), index);

        /// <summary>Appends a parameter's candidates, and returns true if <c>nearest</c> left any out.</summary>
        public bool Offer(TargetParameter parameter, ITargetSource source, List<Target> offered)
        {
            int count = sorted.Count + unsorted.Count, room = parameter.Declaration.Nearest ?? int.MaxValue, rank = 0;
            for (; rank < count && room > 0; rank++)
            {
                if (rank == sorted.Count) sorted.Add(unsorted.Pop().Item);
                int index = sorted[rank];
                Target target = Targets[index];
                if (source.IsExcluded(parameter.Declaration, target)) continue;
                if (validity[index] == Validity.Unknown)
                    validity[index] = source.IsValid(parameter, target) ? Validity.Valid : Validity.Invalid;
                if (validity[index] == Validity.Invalid) continue;
                if (parameter.FaultOf(target) is string fault)
                    throw new GoapException($"{Kind} '{target}', as a target of '{parameter.Declaration}', {fault}");
                offered.Add(target);
                room--;
            }
            return rank < count;
        }

        /// <summary>
        /// Returns the <c>distance</c> attribute, or else the length of a straight line, rounded as in Python.
        /// </summary>
        private double Remoteness(Target target)
        {
            if (isUniform) return position.ExactDistanceTo(target.Position.GetValueOrDefault());
            Value given = target[Column.Distance];
            if (given.IsNone && target.Position is Position point) return position.DistanceTo(point);
            return given.IsNumber ? given.AsFloat : double.PositiveInfinity;
        }
    }
}
