#if !GOAP_NO_LINK
#nullable enable

using System;
using System.Collections.Generic;
using System.Linq;

namespace Goap
{
    /// <summary>
    /// A breakpoint's condition as the studio compiled it: a tree over the names of facts, so that it needs
    /// no domain. Every number is a double, so an int is exact only up to 2^53.
    /// </summary>
    internal sealed class BreakpointCondition
    {
        private static readonly object Undefined = new();

        private readonly HashSet<string> facts = new();
        private readonly Term term;

        public BreakpointCondition(JsonNode node) => term = Compile(node);

        /// <summary>Returns a bool, a double, a string, null for none, or Undefined.</summary>
        private delegate object? Term(ILinkedAgent agent);

        /// <summary>Returns true if the agent has every fact that the condition reads.</summary>
        public bool Fits(ILinkedAgent agent) => facts.All(fact => agent.TryGetFact(fact, out _));

        public bool Holds(ILinkedAgent agent) => Fits(agent) && term(agent) is true;

        private Term Compile(JsonNode node)
        {
            if (!node["fact"].IsNull)
            {
                string fact = node["fact"].String;
                facts.Add(fact);
                return agent => agent.TryGetFact(fact, out object? value) ? value : Undefined;
            }
            if (node.Kind != JsonKind.Object)
            {
                object? constant = node.Kind switch
                {
                    JsonKind.Null => null,
                    JsonKind.Number => node.Double,
                    JsonKind.String => node.String,
                    _ => node.Bool,
                };
                return _ => constant;
            }
            string symbol = node["op"].String;
            Term[] operands = node["args"].Map<Term>(arg => Compile(arg));
            if (operands.Length == 0) throw new FormatException($"'{symbol}' needs operands");
            return agent => Apply(symbol, operands, agent);
        }

        private static object? Apply(string symbol, Term[] operands, ILinkedAgent agent)
        {
            object? first = operands[0](agent);
            if (first == Undefined) return symbol == "holds" ? false : Undefined;
            switch (symbol)
            {
                case "holds": return first is true;
                case "not": return first is not true;
                case "if" when operands.Length == 3: return operands[first is true ? 1 : 2](agent);
                case "and" or "or":
                    for (int at = 1; at < operands.Length && first != Undefined; at++)
                    {
                        if ((first is true) == (symbol == "or")) break;
                        first = operands[at](agent);
                    }
                    return first == Undefined ? first : first is true;
                case "in" or "index":
                    for (int at = 1; at < operands.Length; at++)
                    {
                        object? option = operands[at](agent);
                        if (option == Undefined) return option;
                        if (Equals(Rounded(first), Rounded(option))) return symbol == "in" ? true : (double)at;
                    }
                    return symbol == "in" ? false : null;
            }
            object?[] values = operands.Skip(1).Select(operand => operand(agent)).Prepend(first).ToArray();
            if (values.Contains(Undefined)) return Undefined;
            if (symbol is "==" or "!=" or "<" or "<=" or ">" or ">=")
                return Compare(symbol, Rounded(first), Rounded(values.Last()));
            if (!values.All(value => value is double)) return Undefined;
            double result = Calculate(symbol, values.Cast<double>().ToArray());
            return double.IsNaN(result) || double.IsInfinity(result) ? Undefined : result;
        }

        /// <summary>Numbers are compared as whole millionths.</summary>
        private static object? Rounded(object? value) => value is double number ? Math.Round(number * 1e6) : value;

        private static bool Compare(string symbol, object? left, object? right) => (symbol, left, right) switch
        {
            ("==", _, _) => Equals(left, right),
            ("!=", _, _) => !Equals(left, right),
            ("<", double a, double b) => a < b,
            ("<=", double a, double b) => a <= b,
            (">", double a, double b) => a > b,
            (">=", double a, double b) => a >= b,
            _ => false,
        };

        private static double Calculate(string symbol, double[] x) => (symbol, x.Length) switch
        {
            ("+", 2) => x[0] + x[1],
            ("-", 2) => x[0] - x[1],
            ("*", 2) => x[0] * x[1],
            ("/", 2) => x[0] / x[1],
            ("//", 2) => Math.Round((x[0] - Modulo(x[0], x[1])) / x[1]),
            ("%", 2) => Modulo(x[0], x[1]),
            ("neg", 1) => -x[0],
            ("abs", 1) => Math.Abs(x[0]),
            ("min", _) => x.Min(),
            ("max", _) => x.Max(),
            ("clamp", 3) => Math.Min(Math.Max(x[0], x[1]), x[2]),
            ("hypot", _) => x.Aggregate((length, side) => Math.Sqrt(length * length + side * side)),
            ("curve", >= 3) when x.Length % 2 == 1 => Curve(x),
            _ => double.NaN,
        };

        private static double Modulo(double a, double b) =>
            a % b is var rest && rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;

        /// <summary>Interpolates at x[0] between the points that follow it. Past the ends it is flat.</summary>
        private static double Curve(double[] x)
        {
            int right = 1;
            while (right < x.Length && x[right] <= x[0]) right += 2;
            if (right == 1 || right == x.Length) return x[right == 1 ? 2 : right - 1];
            return x[right - 1] + (x[0] - x[right - 2]) / (x[right] - x[right - 2]) * (x[right + 1] - x[right - 1]);
        }
    }
}
#endif
