#nullable enable

using System;
using System.Collections.Generic;
using System.Linq;

namespace Goap.Internal
{
    /// <summary>What a <see cref="Term"/> does. The leaves come first.</summary>
    internal enum TermKind
    {
        Constant, Fact, Start, Call, Target, Attribute, Distance, Travel, Write,
        Not, And, Or, Holds, If, In,
        Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual,
        Add, Subtract, Multiply, Divide, FloorDivide, Remainder, Negate, Abs, Min, Max, Clamp, Hypot, Curve,
    }

    /// <summary>One node of a checked expression tree, as an export or a breakpoint holds it.</summary>
    internal sealed class Term
    {
        private static readonly string[] KindNames =
        {
            "constant", "fact", "start", "call", "target", "attribute", "distance", "travel", "write",
            "not", "and", "or", "holds", "if", "in",
            "==", "!=", "<", "<=", ">", ">=",
            "+", "-", "*", "/", "//", "%", "neg", "abs", "min", "max", "clamp", "hypot", "curve",
        };

        public Term(JsonNode json, FactType type, Term[] args, Column[]? columns = null)
        {
            int kind = Array.IndexOf(KindNames, json["op"].String);
            Kind = kind >= 0 ? (TermKind)kind : throw new FormatException($"unknown operator {json["op"].String}");
            (Type, Args) = (type, args);
            Index = json["index"].OptionalInt ?? -1;
            Constant = json["value"].ToValue();
            Column = Kind == TermKind.Attribute ? columns?[Index] : null;
            ComparesFloats = Args.Any(arg => arg.Type.Kind == FactKind.Float);
            CallsGame = Kind == TermKind.Call || Args.Any(arg => arg.CallsGame);
            IsVolatile = Kind is TermKind.Call or TermKind.Attribute or TermKind.Distance
                || Args.Any(arg => arg.IsVolatile);
        }

        public TermKind Kind { get; }
        public FactType Type { get; }

        /// <summary>
        /// An operator's arguments; a distance's ends; or the target of an attribute or a call, if one is named.
        /// </summary>
        public Term[] Args { get; }

        /// <summary>The number of its fact or its callable.</summary>
        public int Index { get; }

        /// <summary>A constant's value; or, in a breakpoint's condition, the name of its fact.</summary>
        public Value Constant { get; }

        /// <summary>The attribute that it reads.</summary>
        public Column? Column { get; }

        public bool CallsGame { get; }
        
        /// <summary>
        /// Whether it reads a callable, an attribute or a distance, and so can change while no fact does.
        /// </summary>
        public bool IsVolatile { get; }

        /// <summary>The facts, callables and reads of targets in it, from left to right.</summary>
        public IEnumerable<Term> Leaves =>
            Kind is > TermKind.Constant and < TermKind.Not ? new[] { this } : Args.SelectMany(arg => arg.Leaves);

        /// <summary>Whether it reads a fact, now or at the start.</summary>
        public bool IsVariable => Kind is TermKind.Fact or TermKind.Start;

        /// <summary>The number of the variable that it reads. Each fact has two: now, and at the start.</summary>
        public int Variable => 2 * Index + (Kind == TermKind.Start ? 1 : 0);

        /// <summary>Whether its arguments are compared in millionths.</summary>
        public bool ComparesFloats { get; }
    }
}
