"""What makes a search large: the actions that make its nodes, and the facts that multiply them."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Final, NamedTuple, cast

from goap.compiler.conditions import Test, conjuncts
from goap.compiler.variables import Variable
from goap.errors import CancelledError
from goap.search.result import Plan
from goap.search.trace import Trace

MAX_PROFILED_NODES: Final = 20_000
"""Facts are judged on the first so many nodes: unlike a sample's, they are neighbours."""

_SLICE: Final = 50_000
_LARGE: Final = 200
_MANY_VALUES: Final = 12
_TELLING_FACTOR: Final = 1.5
_TELLING_SHARE: Final = 0.1
_MOST_ADVICE: Final = 3


class ActionStats(NamedTuple):
    action: str
    generated: int
    expanded: int
    in_plan: int


class FactStats(NamedTuple):
    fact: str
    values: int
    factor: float
    """There would be this many times fewer distinct states if the fact were ignored."""
    wanted: bool
    """The goal reads it."""


@dataclass(frozen=True, slots=True)
class SearchProfile:
    nodes: int
    actions: tuple[ActionStats, ...]
    """Those that made the most nodes first; the variants of an action are counted together."""
    facts: tuple[FactStats, ...]
    """Those that vary, the greatest factor first."""

    def advice(self) -> Iterator[str]:
        if self.nodes < _LARGE:
            yield "This search is small: there is nothing to gain."
            return
        telling = [fact for fact in self.facts if fact.factor >= _TELLING_FACTOR]
        for fact in sorted(telling, key=lambda fact: fact.wanted)[:_MOST_ADVICE]:
            yield f"{fact.fact} multiplies the states by {fact.factor:.1f}. {_remedy(fact)}"
        idle = [
            a for a in self.actions if not a.in_plan and a.generated >= _TELLING_SHARE * self.nodes
        ]
        unused = "not in the plan" if any(a.in_plan for a in self.actions) else "in no plan found"
        for load in idle[:_MOST_ADVICE]:
            share = f"{load.generated / self.nodes:.0%} of the nodes"
            yield f"{load.action} makes {share} and is {unused}. Give it a condition."
        if not telling and not idle:
            yield "No one fact or action stands out. Try a stronger heuristic, or a nearer goal."


def profile_search(
    traces: Sequence[Trace],
    plan: Plan,
    declared_as: Callable[[str], str] = str,
    cancelled: Callable[[], bool] = bool,
) -> SearchProfile:
    """Of the runs of a search that ended with `plan`. `declared_as` names a variant's action."""

    def proceed() -> None:
        if cancelled():
            raise CancelledError("profiling was cancelled")

    trace, made, expanded = traces[0], Counter[int](), Counter[int]()
    for columns in map(Trace.columns, traces):
        for at in range(0, len(columns.action), _SLICE):
            proceed()
            made.update(columns.action[at : at + _SLICE])
            expanded.update(map(columns.action.__getitem__, columns.order[at : at + _SLICE]))
    planned, loads = Counter(map(declared_as, plan.steps)), dict[str, ActionStats]()
    for index, name in enumerate(map(declared_as, trace.actions)):
        old = loads.get(name, ActionStats(name, 0, 0, planned[name]))
        loads[name] = old._replace(
            generated=old.generated + made[index], expanded=old.expanded + expanded[index]
        )
    every_state = (run.kernel.state(node) for run in traces for node in range(len(run)))
    states = set(islice(every_state, MAX_PROFILED_NODES))
    inputs = {v for c in trace.task.conditions for v in trace.task.analysis.inputs(c.term)}
    facts = []
    for variable in trace.task.variables:
        proceed()
        values, others = zip(*map(_parting(trace, variable), states), strict=True)
        if (count := len(set(values))) > 1:
            factor = len(states) / len(set(others))
            facts.append(FactStats(variable.fact.name, count, factor, variable in inputs))
    return SearchProfile(
        made.total(),
        tuple(
            sorted((load for load in loads.values() if load.generated), key=lambda a: -a.generated)
        ),
        tuple(sorted(facts, key=lambda fact: (-fact.factor, -fact.values, fact.fact))),
    )


def _parting(trace: Trace, variable: Variable) -> Callable[[object], tuple[object, object]]:
    """Parts a node's state into what it says of `variable`, and all the rest."""
    mask = variable.mask << trace.task.layout.shifts[variable]

    def forward(state: object) -> tuple[int, int]:
        return cast(int, state) & mask, cast(int, state) & ~mask

    def backward(state: object) -> tuple[object, object]:
        parts = conjuncts(cast(Test, state))
        own = next((p for p in parts if isinstance(p, Test) and p.variable is variable), None)
        return own, tuple(part for part in parts if part is not own)

    return backward if trace.backward else forward


def _remedy(fact: FactStats) -> str:
    if fact.values >= _MANY_VALUES:
        return f"It takes {fact.values:,} values: bound it, or change it in larger steps."
    if fact.wanted:
        return "The goal wants it, so a stronger heuristic or a smaller goal would help."
    return "The goal does not want it: change it only where it is needed."
