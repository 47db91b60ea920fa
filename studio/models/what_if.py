"""What-ifs: changes to facts, costs, actions and targets that the user tries, to see the plan."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, Final

from goap.analysis.graph.model import GraphNode, NodeKind
from goap.compiler.hidden import all_leaves
from goap.errors import DomainError, GoapError, look_up
from goap.expr.terms import Const, TargetRead, Term, constant
from goap.expr.values import Type, Value
from goap.formats.scalars import parse_literal, parse_value
from goap.history.moment import Moment
from goap.history.recorded_problem import current_problem, recorded_problem
from goap.model.candidates import CandidateSet, listed_candidates
from goap.model.domain import Domain
from goap.model.facts import FactSpec
from goap.model.state import State
from goap.model.targets import Point, to_point
from goap.search.decision import GoalRow, Verdict
from goap.search.options import DEFAULT_MAX_EXPANSIONS
from goap.search.problem import Cancelled, PlanningProblem, WhatIf
from studio.models.notifier import Notifier
from studio.models.undo import UndoStack

LIVE_PLANNING_JOB: Final = "Planning the what-if"

_EXPANSIONS_PER_POLL: Final = 500
"""A planning job checks this often whether it has been cancelled."""


class WhatIfModel:
    """The user's changes to a domain or to an agent's moment, with undo and redo."""

    def __init__(
        self,
        domain: Domain,
        what_if: WhatIf,
        plan: Callable[[], None],
        fail: Callable[[str], None],
        base: PlanningProblem | None = None,
    ) -> None:
        """`plan` is called after each change, and `fail` with the error of an invalid one.

        The changes apply to `base` if there is one, and otherwise to a scenario of the domain.
        """
        self.domain, self.changes, self.base = domain, what_if, base
        self._unchanged = WhatIf(disabled=base.options.disabled) if base else WhatIf()
        self._plan, self._fail = plan, fail
        self.history: UndoStack[tuple[WhatIf, WhatIf]] = UndoStack()
        """The changes as they were before and after each step."""

    @property
    def is_untouched(self) -> bool:
        return self.changes == self._unchanged

    @property
    def base_state(self) -> State:
        """The state before any fact is changed."""
        return self.base.state if self.base else self.domain.state(scenario=self.changes.scenario)

    @property
    def base_candidates(self) -> CandidateSet:
        """The targets and the agent's position, before any is changed."""
        recorded = self.base.context.candidates if self.base else None
        return recorded or listed_candidates(
            self.base.domain if self.base else self.domain, frozenset()
        )

    @property
    def changed_names(self) -> list[str]:
        """The sorted names of the changed facts, actions and targets, and `position` if moved."""
        names = {*(node.name for node in self.changed_nodes), *self.changes.attributes}
        return sorted(names | {"position"} if self.changes.position else names)

    @property
    def toggled_actions(self) -> frozenset[str]:
        """The actions that the user has switched off, or on again."""
        return self.changes.disabled ^ self._unchanged.disabled

    @property
    def changed_nodes(self) -> set[GraphNode]:
        """The facts, actions and goals that the user has changed."""
        what_if = self.changes
        names = *what_if.costs, *self.toggled_actions
        actions = {GraphNode(NodeKind.ACTION, name) for name in names}
        goals = {GraphNode(NodeKind.GOAL, name) for name in what_if.priorities}
        return actions | goals | {GraphNode(NodeKind.FACT, name) for name in what_if.state}

    def problem(self) -> PlanningProblem:
        """Return the planning problem with the changes applied."""
        return self.changes.apply(self.base or self.domain)

    def set_domain(self, domain: Domain) -> None:
        """Switch to a new version of the domain. Drop changes that are now invalid or needless."""
        self.domain, self.changes = domain, self.changes.fit_to(domain)
        for action, cost in self.changes.costs.items():
            self.changes = self.changes.with_cost(action, self._cost_override(action, cost))
        priorities = self.changes.priorities.items()
        kept = {g: p for g, p in priorities if not _is_constant(domain.goal(g).priority, p)}
        self.changes = replace(self.changes, priorities=kept)

    def update(self, **fields: Any) -> None:
        """Replace fields of the changes, such as `scenario`, `mode` or `goal`."""
        self._apply(lambda: replace(self.changes, **fields))

    def set_facts(self, values: dict[str, Value]) -> None:
        """Change these facts. One that is set to its base value no longer counts as changed."""

        def change() -> WhatIf:
            what_if, own = self.changes, self.base_state
            for fact, value in values.items():
                same = own[fact] == value
                what_if = what_if.without_fact(fact) if same else what_if.with_fact(fact, value)
            return what_if

        self._apply(change)

    def set_from_text(self, node: GraphNode, text: str) -> None:
        """Set a fact's value, an action's cost or a goal's priority from typed text."""
        try:
            if node.kind is NodeKind.FACT:
                fact, domain = self.domain.schema.fact(node.name), self.problem().domain
                self.set_facts({node.name: parse_value(fact, text, domain)})
            elif isinstance(number := parse_literal(text) if text else None, bool | str):
                what = "cost" if node.kind is NodeKind.ACTION else "priority"
                self._fail(f"the {what} of '{node.name}' must be a number, not '{text}'")
            else:
                self._set_number(node, number)
        except GoapError as error:
            self._fail(str(error))

    def forget(self, node: GraphNode) -> None:
        """Drop the value, the cost or the priority that is being tried for `node`."""
        if node.kind is NodeKind.FACT:
            self._apply(lambda: self.changes.without_fact(node.name))
        else:
            self._set_number(node, None)

    def set_attribute_from_text(self, target: str, attribute: str, text: str) -> None:
        """Set a target's attribute from the text that the user typed."""

        def change() -> WhatIf:
            own = look_up("target", target, self.base_candidates.known).attributes.get(attribute)
            spec = FactSpec(f"{target}.{attribute}", self._attribute_type(target, attribute, own))
            if (value := parse_value(spec, text, self.domain)) == own:
                return self.changes.without_attribute(target, attribute)
            return self.changes.with_attribute(target, attribute, value)

        self._apply(change)

    def set_position(self, position: Point) -> None:
        """Move the agent. Back at its own position, it no longer counts as moved."""
        self.update(position=None if position == self.base_candidates.position else position)

    def set_position_from_text(self, text: str) -> None:
        """Move the agent to a position that the user typed, such as `3, 4`."""
        try:
            position = to_point(map(float, re.findall(r"[^\s,()\[\]]+", text.replace("−", "-"))))
        except DomainError:
            self._fail(f"a position is two or three numbers, such as 3, 4.5, not '{text}'")
        else:
            self.set_position(position)

    def toggle_action(self, action: str) -> None:
        is_off = action in self.changes.disabled
        self._apply(lambda: self.changes.with_action(action, enabled=is_off))

    def reset(self) -> None:
        """Drop all changes but the scenario, the mode and the goal."""
        disabled = self._unchanged.disabled
        self.update(
            state={}, costs={}, priorities={}, disabled=disabled, attributes={}, position=None
        )

    def undo(self, *, redo: bool = False) -> None:
        if step := self.history.take(redo=redo):
            self._set_changes(step[redo])

    def _attribute_type(self, target: str, attribute: str, value: Value) -> Type:
        """Return the type in which the domain reads an attribute, or else that of its `value`."""
        kinds = {kind for kind, some in self.base_candidates.targets.items() if target in some}
        for each in self.domain.actions_and_goals:
            for read in (leaf for term in each.terms for leaf in all_leaves(term)):
                if not isinstance(read, TargetRead) or read.attribute != attribute:
                    continue
                if read.ends or kinds.intersection(each.target):
                    return replace(read.type, optional=False)
        return replace(constant(value).type, optional=False)

    def _set_number(self, node: GraphNode, number: float | None) -> None:
        """Try a cost for an action or a priority for a goal. None restores the domain's own."""
        name = node.name
        if node.kind is NodeKind.ACTION:
            self._apply(lambda: self.changes.with_cost(name, self._cost_override(name, number)))
        elif number is None or _is_constant(self.domain.goal(name).priority, number):
            self.update(priorities={g: p for g, p in self.changes.priorities.items() if g != name})
        else:
            self.update(priorities={**self.changes.priorities, name: number})

    def _cost_override(self, action: str, cost: float | None) -> float | None:
        """Return `cost`, or None if it is the cost that the domain already gives the action."""
        return None if _is_constant(self.domain.action(action).cost, cost) else cost

    def _apply(self, change: Callable[[], WhatIf]) -> None:
        """Apply the what-if that `change()` returns, with undo, and plan. Report it if invalid."""
        try:
            (what_if := change()).apply(self.base or self.domain)
        except GoapError as error:
            self._fail(str(error))
            return
        if what_if != self.changes:
            self.history.push((self.changes, what_if))
            self._set_changes(what_if)

    def _set_changes(self, changes: WhatIf) -> None:
        # A file may have been edited since they were made; a game's moment is fixed.
        self.changes = changes if self.base else changes.fit_to(self.domain)
        self._plan()


class LiveWhatIf:
    """A what-if on one moment of a game. It is planned in the studio, and the game is not told."""

    def __init__(self, notifier: Notifier, moment: Moment, *, at_decision: bool) -> None:
        """With `at_decision`, it starts from the facts that the agent last decided on."""
        if at_decision and moment.choice is not None:
            moment = replace(moment, state=moment.choice.state)
        self._notifier, self.game_moment = notifier, moment
        self.base = recorded_problem(moment) if at_decision else current_problem(moment)
        unchanged = WhatIf(disabled=self.base.options.disabled)
        self.model = WhatIfModel(
            moment.domain, unchanged, self._plan, notifier.show_error, self.base
        )
        self.moment = moment
        """The moment to show: the game's own, for as long as nothing is changed."""
        self.problem = self.model.problem()
        """The problem that `moment` was planned for."""

    @property
    def assumed(self) -> tuple[str, ...]:
        """The callables that the plan needed but the game never answered, so they were assumed."""
        return () if self.moment is self.game_moment else self.problem.assumed

    def _plan(self) -> None:
        problem = self.model.problem()
        if self.model.is_untouched:
            self._notifier.jobs.cancel(LIVE_PLANNING_JOB)
            self.moment, self.problem = self.game_moment, problem
        else:
            work, show = partial(plan_moment, problem), partial(self._show, problem)
            self._notifier.jobs.start(LIVE_PLANNING_JOB, work, show)
        self._notifier.show_status("")

    def _show(self, problem: PlanningProblem, moment: Moment) -> None:
        """Show the what-if's moment, with the game's own plan, reservations and waiting goals."""
        if planner := self.game_moment.planner:
            moment = replace(_with_only_its_goal(moment), planner=planner)
        if moment.choice and (own := self.game_moment.choice):
            stuck = {r.goal for r in moment.choice.decision.rows if r.verdict is Verdict.NO_PLAN}
            waiting = {goal: kinds for goal, kinds in own.waiting_goals.items() if goal in stuck}
            choice = replace(
                moment.choice,
                previous=own.plan,
                blocked_candidates=own.blocked_candidates,
                waiting_goals=waiting,
            )
            moment = replace(moment, choice=choice)
        self.moment, self.problem = moment, problem


def _with_only_its_goal(moment: Moment) -> Moment:
    """Return a moment that was planned for a given goal, with a decision that lists no other."""
    if (choice := moment.choice) is None:
        return moment
    plan = choice.plan
    verdict = Verdict.CHOSEN if plan else Verdict.NO_PLAN
    rows = (GoalRow(plan.goal, verdict, plan=plan),) if plan.goal else ()
    decision = replace(choice.decision, rows=rows, rule="the game’s choice")
    return replace(moment, choice=replace(choice, decision=decision))


def _is_constant(term: Term, value: float | None) -> bool:
    return isinstance(term, Const) and term.value == value


def plan_moment(problem: PlanningProblem, cancelled: Cancelled) -> Iterator[Moment]:
    """Yield the moment with a decision for `problem`, in which every open goal is searched.

    With a very high limit, as for PDDL, the moment with the first plan comes before that.
    """
    is_long = (problem.options.limits.max_expansions or 0) > DEFAULT_MAX_EXPANSIONS
    quick = [replace(problem, options=replace(problem.options, first=True))] if is_long else []
    for each in (*quick, problem):
        selection = each.start_selection(exhaustive=True)
        while selection.advance(_EXPANSIONS_PER_POLL) is None:
            if cancelled():
                return
        yield Moment.of(selection)
