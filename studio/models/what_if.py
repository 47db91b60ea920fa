"""What if, on a moment of a game. The game knows nothing of it."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, Final

from goap.analysis.graph.model import GraphNode, NodeKind
from goap.errors import GoapError
from goap.expr.terms import Const
from goap.expr.values import Value
from goap.formats.scalars import parse_literal, parse_value
from goap.history.moment import Moment
from goap.history.recorded_problem import current_problem, recorded_problem
from goap.model.declarations import DomainTest
from goap.model.domain import Domain
from goap.model.state import State
from goap.search.decision import Verdict
from goap.search.problem import PlanningProblem, WhatIf
from studio.models.jobs import CancelToken
from studio.models.notifier import Notifier, Question

# MERGED: What if: the changes that a domain is looked at under, with undo.

_SLICE: Final = 500
"""How many expansions are made between looks at whether a choice is still wanted."""


class WhatIfModel:
    """Only changes that apply to the domain are taken; the others go to `fail`."""

    def __init__(
        self,
        domain: Domain,
        what_if: WhatIf,
        plan: Callable[[], None],
        fail: Callable[[str], None],
        base: PlanningProblem | None = None,
    ) -> None:
        """With a `base`, the changes are laid over an agent's moment in place of a scenario."""
        self.domain, self.changes, self.base = domain, what_if, base
        self._plain = WhatIf(disabled=base.options.disabled) if base else WhatIf()
        self._plan, self._fail = plan, fail
        self.undo_stack: list[WhatIf] = []
        self.redo_stack: list[WhatIf] = []

    @property
    def is_untouched(self) -> bool:
        return self.changes == self._plain

    @property
    def base_state(self) -> State:
        """The facts that the changes are laid over."""
        return self.base.state if self.base else self.domain.state(scenario=self.changes.scenario)

    @property
    def toggled_actions(self) -> frozenset[str]:
        """The actions that the user has switched off, or on again."""
        return self.changes.disabled ^ self._plain.disabled

    @property
    def changed_nodes(self) -> set[GraphNode]:
        what_if = self.changes
        actions = {
            GraphNode(NodeKind.ACTION, name) for name in (*what_if.costs, *self.toggled_actions)
        }
        return actions | {GraphNode(NodeKind.FACT, name) for name in what_if.state}

    def situation(self) -> PlanningProblem:
        return self.changes.apply(self.base or self.domain)

    def set_domain(self, domain: Domain) -> None:
        """Keep as much of the changes as applies to a new version, and is not part of it."""
        self.domain, self.changes = domain, self.changes.fit_to(domain)
        for action, cost in self.changes.costs.items():
            self.changes = self.changes.with_cost(action, self._unless_own(action, cost))

    def update(self, **fields: Any) -> None:
        """With another `scenario`, `mode` or `goal`."""
        self._try(lambda: replace(self.changes, **fields))

    def set_facts(self, values: dict[str, Value]) -> None:
        """A fact that is set to the scenario's own value is no longer changed."""

        def change() -> WhatIf:
            what_if, own = self.changes, self.base_state
            for fact, value in values.items():
                same = own[fact] == value
                what_if = what_if.without_fact(fact) if same else what_if.with_fact(fact, value)
            return what_if

        self._try(change)

    def set_from_text(self, node: GraphNode, text: str) -> None:
        """A fact's value or an action's cost, as the user wrote it."""
        try:
            if node.kind is NodeKind.FACT:
                fact, domain = self.domain.schema.fact(node.name), self.situation().domain
                self.set_facts({node.name: parse_value(fact, text, domain)})
            else:
                self._try(lambda: self.changes.with_cost(node.name, self._cost(node.name, text)))
        except GoapError as error:
            self._fail(str(error))

    def toggle_action(self, action: str) -> None:
        self._try(lambda: self.changes.with_action(action, enabled=action in self.changes.disabled))

    def reset(self) -> None:
        self.update(state={}, costs={}, disabled=self._plain.disabled)

    def undo(self) -> None:
        self._step(self.undo_stack, self.redo_stack)

    def redo(self) -> None:
        self._step(self.redo_stack, self.undo_stack)

    def _cost(self, action: str, text: str) -> float | None:
        if isinstance(cost := parse_literal(text), bool | str):
            raise GoapError(f"the cost of '{action}' must be a number, not '{text}'")
        return self._unless_own(action, cost)

    def _unless_own(self, action: str, cost: float | None) -> float | None:
        own = self.domain.action(action).cost
        return None if isinstance(own, Const) and own.value == cost else cost

    def _try(self, change: Callable[[], WhatIf]) -> None:
        try:
            (what_if := change()).apply(self.base or self.domain)
        except GoapError as error:
            self._fail(str(error))
            return
        if what_if != self.changes:
            self.redo_stack.clear()
            self._step([what_if], self.undo_stack)

    def _step(self, source: list[WhatIf], sink: list[WhatIf]) -> None:
        if source:
            sink.append(self.changes)
            self.changes = source.pop().fit_to(self.domain)
            self._plan()


def save_test_question(
    test: DomainTest, text: str, name: str, keep: Callable[[DomainTest], None]
) -> Question:
    """Asks for its name. One that sets a cost guards nothing, so it can be kept without."""

    def answer(test: DomainTest, typed: str) -> None:
        keep(replace(test, name=typed.strip()))

    answers = {"Save": partial(answer, test)}
    if test.costs:
        names = ", ".join(test.costs)
        text += (
            f"\n\nIt sets the cost of {names} itself, so it passes whatever the file says. "
            "Without that it expects the same steps, and fails until you mend the file."
        )
        answers["Save without the cost"] = partial(answer, replace(test, costs={}, cost=None))
    return Question("Save as a test", text, answers, ("Name", name), risky=False)


def plan_moment(situation: PlanningProblem, cancelled: CancelToken) -> Iterator[Moment]:
    """Search every open goal, and the one that was asked for."""
    selection = situation.start_selection(exhaustive=True)
    while not cancelled():
        if selection.advance(_SLICE) is not None:
            yield Moment.of(selection)
            return


LIVE_PLANNING_JOB: Final = "Planning afresh"


class LiveWhatIf:
    def __init__(self, host: Notifier, origin: Moment, *, deciding: bool) -> None:
        """With `deciding` it begins from the facts of the moment's decision, not from its own."""
        if deciding and origin.choice is not None:
            origin = replace(origin, state=origin.choice.state)
        self._host, self.game_moment = host, origin
        self.base = recorded_problem(origin) if deciding else current_problem(origin)
        unchanged = WhatIf(disabled=self.base.options.disabled)
        self.model = WhatIfModel(origin.domain, unchanged, self._plan, host.show_error, self.base)
        self.moment = origin
        """The game's own, for as long as nothing is changed."""
        self.situation = self.model.situation()
        """What `moment` was planned in."""

    @property
    def assumed(self) -> tuple[str, ...]:
        """The callables whose answers the plan rests on, though the game never gave them."""
        return () if self.moment is self.game_moment else self.situation.assumed

    def _plan(self) -> None:
        situation = self.model.situation()
        if self.model.is_untouched:
            self._host.jobs.cancel(LIVE_PLANNING_JOB)
            self.moment, self.situation = self.game_moment, situation
        else:
            show = partial(self._show, situation)
            self._host.jobs.start(
                LIVE_PLANNING_JOB, partial(plan_moment, situation), show, self._host.show_error
            )
        self._host.show_status("")

    def _show(self, situation: PlanningProblem, moment: Moment) -> None:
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
        self.moment, self.situation = moment, situation
