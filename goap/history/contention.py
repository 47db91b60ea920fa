"""Finds the goals that have no plan only because other agents have reserved their targets."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from goap.agent.events import Decided
from goap.compiler.hidden import all_leaves, is_own_attribute
from goap.model.declarations import Action
from goap.model.domain import Domain
from goap.model.state import Context, State
from goap.model.targets import Target
from goap.search.callbacks import RecordedAnswers
from goap.search.context import goal_context
from goap.search.decision import Verdict
from goap.search.heuristics.relaxed import RelaxedHeuristic
from goap.search.heuristics.table import Heuristic
from goap.search.kernel import DEAD_END
from goap.search.options import ResolvedOptions
from goap.search.planner import Planner
from goap.search.record import SearchRecord
from goap.search.reference.packed import PackedReader
from goap.search.search_data import SearchData


def waiting_goals(
    decided: Decided, searches: Mapping[str, SearchRecord], domain: Domain, state: State
) -> dict[str, tuple[str, ...]]:
    """Return the goals that wait for a free target, each with the kinds of target it waits for.

    This runs for every decision, so it uses h_max and no search. A goal waits if it is reachable
    with the actions that had no usable target, and unreachable without them. The variants of a
    goal share the answer for the first.
    """
    reserved = {each.kind for each in decided.withheld}
    by_goal: dict[str, tuple[str, ...]] = {}
    waiting = {}
    for row in decided.decision.rows if reserved else ():
        if row.verdict is Verdict.NO_PLAN and (record := searches.get(row.goal)):
            goal = domain.goal(row.goal).name
            if goal not in by_goal:
                by_goal[goal] = _awaited_kinds(domain, state, record, reserved)
            if by_goal[goal]:
                waiting[row.goal] = by_goal[goal]
    return waiting


def _awaited_kinds(
    domain: Domain, state: State, record: SearchRecord, reserved: set[str]
) -> tuple[str, ...]:
    """Return a minimal set of the `reserved` kinds that must be freed to reach a record's goal."""
    given = Context(answers=RecordedAnswers({}), candidates=record.candidates, held=record.held)
    context = goal_context(domain, state, record.goal, given)
    if (candidates := context.candidates) is None:
        return ()
    goal, disabled = domain.goal(record.goal).name, record.options.disabled & domain.actions.keys()
    blocked = [(each.kind, candidates.known.get(each.target)) for each in candidates.blocked]

    def suits(action: Action, targets: Iterable[Target]) -> bool:
        """Return True if some target meets the preconditions that read only its attributes."""
        own = [term for term in action.requires if all(map(is_own_attribute, all_leaves(term)))]
        return any(state.holds(own, replace(context, target=target)) for target in targets)

    without_target = [
        action
        for action in domain.actions.values()
        if action.target
        and (
            not (offered := candidates.actions.get(action.name))
            or (
                not suits(action, offered)
                and suits(action, (t for kind, t in blocked if t and kind in action.target))
            )
        )
    ]

    def is_reachable(freed: set[str]) -> bool:
        unusable = (action.name for action in without_target if freed.isdisjoint(action.target))
        return _is_relaxed_reachable(
            domain, state, goal, frozenset({*disabled, *unusable}), context
        )

    if not without_target or is_reachable(set()) or not is_reachable(reserved):
        return ()
    needed = set(reserved)
    for kind in sorted(reserved):
        if len(needed) > 1 and is_reachable(needed - {kind}):
            needed.remove(kind)
    return tuple(sorted(needed))


def _is_relaxed_reachable(
    domain: Domain, state: State, goal: str, disabled: frozenset[str], context: Context
) -> bool:
    """Return False if h_max proves `goal` unreachable even if each enabled action has a target."""
    task = Planner.of(domain, goal, ResolvedOptions(Heuristic.HMAX, disabled=disabled)).task
    data = SearchData(task, state, context)
    row = state.row + data.hidden_row(state, optimistic=True)
    heuristic = RelaxedHeuristic(task.relaxation, task.layout, PackedReader(task, data))
    costs = heuristic.atom_costs(task.layout.pack(row, row, data.names))
    return costs[task.relaxation.goal] != DEAD_END
