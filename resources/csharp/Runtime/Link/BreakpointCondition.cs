#if !GOAP_NO_LINK
#nullable enable

using System;
using System.Linq;

namespace Goap.Internal
{
    /// <summary>A breakpoint's condition as the studio compiled it. It names its facts, so it needs no domain.</summary>
    internal sealed class BreakpointCondition
    {
        private readonly Term[] facts;
        private readonly Evaluator<ILinkedAgent> evaluator;

        /// <exception cref="FormatException">The tree is malformed.</exception>
        public BreakpointCondition(JsonNode tree)
        {
            Term term = Read(tree);
            facts = term.Leaves.ToArray();
            evaluator = Evaluator<ILinkedAgent>.Of(term, leaf => leaf.Kind == TermKind.Fact
                ? new FactReader(leaf.Constant.ToString())
                : new Evaluator<ILinkedAgent>.Constant(leaf.Constant));
        }

        /// <summary>Returns true if the agent has every fact that the condition reads, and no float for an int.</summary>
        public bool Fits(ILinkedAgent agent) => facts.All(fact =>
            agent.TryGetFact(fact.Constant.ToString(), out Value value) && !(value.IsFloat && fact.Type.Kind == FactKind.Int));

        public bool Holds(ILinkedAgent agent) => Fits(agent) && evaluator.Evaluate(agent).IsTrue;

        private static Term Read(JsonNode node)
        {
            var term = new Term(node, new FactType(node["type"]), node["args"].Map<Term>(Read));
            bool isWellFormed = term.Kind switch
            {
                < TermKind.Not => term.Kind <= TermKind.Fact,
                TermKind.If or TermKind.Clamp => term.Args.Length == 3,
                TermKind.Curve => term.Args.Length % 2 == 1,
                _ => term.Args.Length > 0,
            };
            return isWellFormed ? term : throw new FormatException($"'{node["op"].String}' cannot be used in this way");
        }

        private sealed class FactReader : Evaluator<ILinkedAgent>
        {
            private readonly string name;

            public FactReader(string name) => this.name = name;

            public override Value Evaluate(ILinkedAgent agent) => agent.TryGetFact(name, out Value value) ? value : default;
        }
    }
}
#endif
