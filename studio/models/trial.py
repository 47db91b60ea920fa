"""What if: the changes that a domain is looked at under, with undo."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, Final

from goap.analysis.graph import Node, Role
from goap.analysis.whatif import Situation, WhatIf
from goap.formats.scalars import literal, parse_value
from goap.history.moment import Moment
from goap.history.setting import Setting
from goap.model.domain import Domain
from goap.model.errors import GoapError
from goap.model.scenarios import Expectation
from goap.model.state import State
from goap.model.terms import Const
from goap.model.values import Value
from studio.models.host import Question
from studio.models.jobs import Cancelled

_SLICE: Final = 500
"""How many expansions are made between looks at whether a choice is still wanted."""


class Trial:
    """Only changes that apply to the domain are taken; the others go to `fail`."""

    def __init__(
        self,
        domain: Domain,
        what_if: WhatIf,
        plan: Callable[[], None],
        fail: Callable[[str], None],
        setting: Setting | None = None,
    ) -> None:
        """With a `setting`, the changes are laid over an agent's moment in place of a scenario."""
        self.domain, self.what_if, self.setting = domain, what_if, setting
        self._plain = WhatIf.within(setting) if setting else WhatIf()
        self._plan, self._fail = plan, fail
        self.done: list[WhatIf] = []
        self.undone: list[WhatIf] = []

    @property
    def is_untouched(self) -> bool:
        return self.what_if == self._plain

    @property
    def before(self) -> State:
        """The facts that the changes are laid over."""
        setting = self.setting
        return setting.state if setting else self.domain.state(scenario=self.what_if.scenario)

    @property
    def switched(self) -> frozenset[str]:
        """The actions that the user has switched off, or on again."""
        return self.what_if.disabled ^ self._plain.disabled

    @property
    def changed(self) -> set[Node]:
        what_if = self.what_if
        actions = {Node(Role.ACTION, name) for name in (*what_if.costs, *self.switched)}
        return actions | {Node(Role.FACT, name) for name in what_if.state}

    def situation(self) -> Situation:
        return self.what_if.applied_to(self.domain, self.setting)

    def move_to(self, domain: Domain) -> None:
        """Keep as much of the changes as applies to a new version, and is not part of it."""
        self.domain, self.what_if = domain, self.what_if.fitted_to(domain)
        for action, cost in self.what_if.costs.items():
            self.what_if = self.what_if.with_cost(action, self._unless_own(action, cost))

    def set_up(self, **fields: Any) -> None:
        """With another `scenario`, `mode` or `goal`."""
        self._try(lambda: replace(self.what_if, **fields))

    def set_facts(self, values: dict[str, Value]) -> None:
        """A fact that is set to the scenario's own value is no longer changed."""

        def change() -> WhatIf:
            what_if, own = self.what_if, self.before
            for fact, value in values.items():
                same = own[fact] == value
                what_if = what_if.without_fact(fact) if same else what_if.with_fact(fact, value)
            return what_if

        self._try(change)

    def type_in(self, node: Node, text: str) -> None:
        """A fact's value or an action's cost, as the user wrote it."""
        try:
            if node.role is Role.FACT:
                fact, domain = self.domain.schema.fact(node.name), self.situation().domain
                self.set_facts({node.name: parse_value(fact, text, domain)})
            else:
                self._try(lambda: self.what_if.with_cost(node.name, self._cost(node.name, text)))
        except GoapError as error:
            self._fail(str(error))

    def switch(self, action: str) -> None:
        self._try(lambda: self.what_if.with_action(action, enabled=action in self.what_if.disabled))

    def reset(self) -> None:
        self.set_up(state={}, costs={}, disabled=self._plain.disabled)

    def undo(self) -> None:
        self._step(self.done, self.undone)

    def redo(self) -> None:
        self._step(self.undone, self.done)

    def _cost(self, action: str, text: str) -> float | None:
        if isinstance(cost := literal(text), bool | str):
            raise GoapError(f"the cost of '{action}' must be a number, not '{text}'")
        return self._unless_own(action, cost)

    def _unless_own(self, action: str, cost: float | None) -> float | None:
        own = self.domain.action(action).cost
        return None if isinstance(own, Const) and own.value == cost else cost

    def _try(self, change: Callable[[], WhatIf]) -> None:
        try:
            (what_if := change()).applied_to(self.domain, self.setting)
        except GoapError as error:
            self._fail(str(error))
            return
        if what_if != self.what_if:
            self.undone.clear()
            self._step([what_if], self.done)

    def _step(self, source: list[WhatIf], sink: list[WhatIf]) -> None:
        if source:
            sink.append(self.what_if)
            self.what_if = source.pop().fitted_to(self.domain)
            self._plan()


def question_on_a_test(
    test: Expectation, text: str, name: str, keep: Callable[[Expectation], None]
) -> Question:
    """Asks for its name. One that sets a cost guards nothing, so it can be kept without."""

    def answer(test: Expectation, typed: str) -> None:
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


def planned(situation: Situation, cancelled: Cancelled) -> Iterator[Moment]:
    """Search every open goal, and the one that was asked for."""
    selection = situation.selection(exhaustive=True)
    while not cancelled():
        if selection.advance(_SLICE) is not None:
            yield Moment.of(selection)
            return
