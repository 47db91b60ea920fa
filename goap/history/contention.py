"""Finds the goals that have no plan only because other agents have reserved their targets."""

from goap.agent.events import Decided
from goap.history.slots import kinds_without_candidates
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


def waiting_goals(decided: Decided, domain: Domain, state: State) -> dict[str, tuple[str, ...]]:
    """Return the goals that wait for a free target, each with the kinds that are all reserved.

    The reserved targets are not known in full, so this uses h_max on the ungrounded domain, where
    any target will do. A goal waits if it is reachable with the actions that had no target, and
    unreachable without them.
    """
    reserved = {each.kind for each in decided.withheld}
    waiting = {}
    for row in decided.decision.rows if reserved else ():
        if row.verdict is Verdict.NO_PLAN and (record := decided.searches.get(row.goal)):
            goal = domain.goal(row.goal).name
            if kinds := _awaited_kinds(domain, state, goal, record, reserved):
                waiting[row.goal] = kinds
    return waiting


def _awaited_kinds(
    domain: Domain, state: State, goal: str, record: SearchRecord, reserved: set[str]
) -> tuple[str, ...]:
    """Return a minimal set of the `reserved` kinds that must be freed to reach `goal`."""
    names = (split_variant(name, domain.actions)[0] for name in record.options.disabled)
    disabled = frozenset(name for name in names if name in domain.actions)
    empty = kinds_without_candidates(domain, record)
    without_target = [a for a in domain.actions.values() if a.target and empty.issuperset(a.target)]

    def is_reachable(freed: set[str]) -> bool:
        blocked = (action.name for action in without_target if freed.isdisjoint(action.target))
        return _is_relaxed_reachable(domain, state, goal, disabled.union(blocked))

    if not is_reachable(reserved) or is_reachable(set()):
        return ()
    needed = set(reserved)
    for kind in sorted(reserved):
        if len(needed) > 1 and is_reachable(needed - {kind}):
            needed.remove(kind)
    return tuple(sorted(needed))


def _is_relaxed_reachable(
    domain: Domain, state: State, goal: str, disabled: frozenset[str]
) -> bool:
    """Return True if h_max is finite. Unlike a search, it takes conditions on targets as true."""
    task = Planner.of(domain, goal, GroundedOptions(Heuristic.HMAX, disabled=disabled)).task
    callbacks = CallbackCache(task, state, NO_CONTEXT)
    heuristic = RelaxedHeuristic(task.relaxation, task.layout, PackedReader(task, callbacks))
    costs = heuristic.atom_costs(task.layout.pack(state.row, state.row, callbacks.names))
    return costs[task.relaxation.goal] != DEAD_END
