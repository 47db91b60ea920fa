"""Finds what makes a search large: which actions create nodes, and which facts multiply them."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Final, NamedTuple, cast

from goap.compiler.conditions import Test, conjuncts
from goap.compiler.hidden import Count, Mirror
from goap.compiler.task import Task
from goap.compiler.variables import Variable
from goap.errors import CancelledError
from goap.search.problem import Cancelled, never_cancelled
from goap.search.result import Plan
from goap.search.trace import Trace

MAX_PROFILED_NODES: Final = 20_000
"""Facts are measured on the first nodes, not on a random sample, because they need neighbours."""

_NODES_PER_SLICE: Final = 50_000
_MIN_NODES_FOR_ADVICE: Final = 200
_MANY_VALUES: Final = 12
_MIN_FACTOR: Final = 1.5
_MIN_SHARE: Final = 0.1
_MAX_ADVICE: Final = 3


class ActionStats(NamedTuple):
    """How many nodes an action created, how many were expanded, and its uses in the plan."""

    action: str
    generated: int
    expanded: int
    in_plan: int


class FactStats(NamedTuple):
    """How many values a fact took in a search, and how much it multiplied the states."""

    fact: str
    values: int
    factor: float
    """There would be this many times fewer distinct states if the fact were ignored."""
    wanted: bool
    """True if the goal's conditions read the fact."""
    of_targets: bool = False
    """True for the agent's location, or the changes to an attribute, which no file declares."""


@dataclass(frozen=True, slots=True)
class SearchProfile:
    """The size of a search, broken down by action and by fact."""

    nodes: int
    actions: tuple[ActionStats, ...]
    """Sorted by nodes created, the most first. The variants of an action are counted together."""
    facts: tuple[FactStats, ...]
    """The facts that took several values, the greatest factor first."""

    def advice(self) -> Iterator[str]:
        """Yield sentences on how to make the search smaller."""
        if self.nodes < _MIN_NODES_FOR_ADVICE:
            yield "This search is small: there is nothing to gain."
            return
        costly = [fact for fact in self.facts if fact.factor >= _MIN_FACTOR]
        for fact in sorted(costly, key=lambda fact: fact.wanted)[:_MAX_ADVICE]:
            yield f"{fact.fact} multiplies the states by {fact.factor:.1f}. {_remedy(fact)}"
        idle = [a for a in self.actions if not a.in_plan and a.generated >= _MIN_SHARE * self.nodes]
        unused = "not in the plan" if any(a.in_plan for a in self.actions) else "in no plan found"
        for stats in idle[:_MAX_ADVICE]:
            share = f"{stats.generated / self.nodes:.0%} of the nodes"
            yield f"{stats.action} makes {share} and is {unused}. Give it a condition."
        if not costly and not idle:
            yield "No one fact or action stands out. Try a stronger heuristic, or a nearer goal."


def profile_search(
    traces: Sequence[Trace],
    plan: Plan,
    declared_as: Callable[[str], str] = str,
    cancelled: Cancelled = never_cancelled,
) -> SearchProfile:
    """Count a search's nodes by action and by fact. `declared_as` maps a variant to its action."""

    def check_cancelled() -> None:
        if cancelled():
            raise CancelledError("profiling was cancelled")

    trace, made, expanded = traces[0], Counter[int](), Counter[int]()
    for columns in map(Trace.columns, traces):
        for at in range(0, len(columns.action), _NODES_PER_SLICE):
            check_cancelled()
            made.update(columns.action[at : at + _NODES_PER_SLICE])
            expanded.update(
                map(columns.action.__getitem__, columns.order[at : at + _NODES_PER_SLICE])
            )
    planned, actions = Counter(map(declared_as, plan.steps)), dict[str, ActionStats]()
    for index, name in enumerate(map(declared_as, trace.actions)):
        _, generated, taken, _ = actions.get(name, (name, 0, 0, 0))
        generated, taken = generated + made[index], taken + expanded[index]
        actions[name] = ActionStats(name, generated, taken, planned[name])
    every_state = (run.kernel.state(node) for run in traces for node in range(len(run)))
    states = set(islice(every_state, MAX_PROFILED_NODES))
    if (trace.task.hidden or trace.task.uses) and not trace.backward:
        mask = _independent_bits(trace.task)
        states = {cast(int, state) & mask for state in states}
    inputs = {v for c in trace.task.conditions for v in trace.task.analysis.inputs(c.term)}
    facts = []
    for variable in trace.task.variables:
        check_cancelled()
        values, others = zip(*map(_splitter(trace, variable), states), strict=True)
        if (count := len(set(values))) > 1:
            factor = len(states) / len(set(others))
            facts.append(
                FactStats(
                    variable.fact.name,
                    count,
                    factor,
                    variable in inputs,
                    variable in trace.task.hidden,
                )
            )
    used = sorted((a for a in actions.values() if a.generated), key=lambda a: -a.generated)
    facts.sort(key=lambda fact: (-fact.factor, -fact.values, fact.fact))
    return SearchProfile(made.total(), tuple(used), tuple(facts))


def _independent_bits(task: Task) -> int:
    """Return a bit mask of a packed state's facts, without those computed from other facts."""
    layout, sources = task.layout, task.analysis.lifted.hidden.sources
    derived = [v for v in task.hidden if isinstance(sources[v.fact.name], Count | Mirror)]
    return sum(v.mask << shift for v, shift in layout.shifts.items() if v not in derived)


def _splitter(trace: Trace, variable: Variable) -> Callable[[object], tuple[object, object]]:
    """Return a function that splits a node's state into the value of `variable` and the rest."""
    mask = variable.mask << trace.task.layout.shifts[variable]

    def forward(state: object) -> tuple[int, int]:
        return cast(int, state) & mask, cast(int, state) & ~mask

    def backward(state: object) -> tuple[object, object]:
        parts = conjuncts(cast(Test, state))
        own = next((p for p in parts if isinstance(p, Test) and p.variable is variable), None)
        return own, tuple(part for part in parts if part is not own)

    return backward if trace.backward else forward


def _remedy(fact: FactStats) -> str:
    if fact.of_targets:
        return "Many targets are about as good as each other: `nearest` would try fewer."
    if fact.values >= _MANY_VALUES:
        return f"It takes {fact.values:,} values: bound it, or change it in larger steps."
    if fact.wanted:
        return "The goal wants it, so a stronger heuristic or a smaller goal would help."
    return "The goal does not want it: change it only where it is needed."
