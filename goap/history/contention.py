"""Tells a goal that merely waits for a claimed target from one whose lack of a plan is a fault."""

from collections.abc import Iterator, Mapping

from goap.agent.events import Decided
from goap.model.domain import Domain
from goap.model.state import NO_CONTEXT, State
from goap.model.targets import split_variant
from goap.search.callbacks import CallbackCache
from goap.search.decision import Verdict
from goap.search.heuristics.relaxed import RelaxedHeuristic
from goap.search.heuristics.table import Heuristic
from goap.search.kernel import DEAD_END
from goap.search.options import GroundedOptions
from goap.search.planner import Planner
from goap.search.record import SearchRecord
from goap.search.reference.packed import PackedReader


def contended_goals(decided: Decided, domain: Domain, state: State) -> dict[str, tuple[str, ...]]:
    """The goals with no plan for want of a free target, each with the kinds that are all taken.

    The targets that were barred are not known in full, so this asks h_max of the domain as it is
    declared, in which any target will do: the goal must be in reach with the actions that had no
    target, and out of reach without them.
    """
    taken = {each.kind for each in decided.withheld}
    contended = {}
    for row in decided.decision.rows if taken else ():
        if row.verdict is Verdict.NO_PLAN and (record := decided.searches.get(row.goal)):
            goal, columns = domain.goal(row.goal).name, record.state_with_slots(domain)
            if kinds := tuple(_awaited(domain, state, goal, record, columns, taken)):
                contended[row.goal] = kinds
    return contended


def _awaited(
    domain: Domain,
    state: State,
    goal: str,
    record: SearchRecord,
    columns: Mapping[str, object],
    taken: set[str],
) -> Iterator[str]:
    named = (split_variant(name, domain.actions)[0] for name in record.options.disabled)
    off = frozenset(name for name in named if name in domain.actions)
    starved = {
        action.name: taken.intersection(action.target)
        for action in domain.actions.values()
        if action.target and all(columns.get(f"{kind}#0") is None for kind in action.target)
    }

    def in_reach(freed: set[str]) -> bool:
        without = off.union(name for name, kinds in starved.items() if not kinds & freed)
        return _is_in_reach(domain, state, goal, without)

    if in_reach(taken) and not in_reach(set()):
        needed = set(taken)
        for kind in sorted(taken):
            if len(needed) > 1 and in_reach(needed - {kind}):
                needed.remove(kind)
        yield from sorted(needed)


def _is_in_reach(domain: Domain, state: State, goal: str, disabled: frozenset[str]) -> bool:
    """A search would evaluate what reads a target. The relaxation takes that as true."""
    task = Planner.of(domain, goal, GroundedOptions(Heuristic.HMAX, disabled=disabled)).task
    callbacks = CallbackCache(task, state, NO_CONTEXT)
    heuristic = RelaxedHeuristic(task.relaxation, task.layout, PackedReader(task, callbacks))
    costs = heuristic.atom_costs(task.layout.pack(state.row, state.row, callbacks.names))
    return costs[task.relaxation.goal] != DEAD_END
