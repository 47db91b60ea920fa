"""A condition that a user typed, as a test of a search's nodes."""

from collections.abc import Callable

from goap.compiler.conditions import FALSE, all_of, formula_of
from goap.model.checker import Checker
from goap.model.evaluation import or_false
from goap.model.parser import parse_expression
from goap.model.terms import Op
from goap.model.values import BOOL
from goap.search.reference.packed import Reader
from goap.search.trace import Trace


def watcher(trace: Trace, source: str) -> Callable[[int], bool]:
    """Forward, the condition holds in the node's state. Backward, the node's own imply it."""
    task, analysis = trace.task, trace.task.analysis
    checker = Checker({name: fact.type for name, fact in task.domain.facts.items()})
    term = checker.condition(parse_expression(source))
    prepared = analysis.prepared(term)
    if trace.backward:
        opposite = formula_of(Op("not", (prepared,), type=BOOL), analysis.variable)
        return lambda node: all_of((trace.formula(node), opposite)) == FALSE
    if not all(variable in task.variables for variable in analysis.inputs(prepared)):
        return lambda node: trace.state(node).holds([term], trace.context)
    holds, packed = or_false(Reader(task, trace.callbacks).value(prepared)), trace.kernel.state
    return lambda node: bool(holds(packed(node)))  # type: ignore[arg-type]
