"""Builds a domain in Python."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, Literal, Unpack

from goap.model.actions import Action
from goap.model.domain import Domain, Limits, named
from goap.model.fact_builder import FactBuilder
from goap.model.goals import Goal, Selection
from goap.model.handles import Fact
from goap.model.ids import text_of
from goap.model.merging import merged
from goap.model.modes import Mode, ModeTransition, Replan
from goap.model.phrases import ActionKeys, Conditions, Effects, GoalKeys, names
from goap.model.scenarios import Expectation, Scenario
from goap.model.state import name_of
from goap.model.targets import BARRED, Reserve, Target, point_of
from goap.model.templates import Template
from goap.model.validation import validated


class DomainBuilder(FactBuilder):
    """Declares facts, actions and goals; `build` checks them and reports every mistake at once.

    The keys are those of a domain file. Wherever an expression goes, it may be built from
    handles, be a callable, or be a string in the syntax of domain files. A setting that is left
    out is that of an included domain, or else the default.
    """

    def __init__(
        self,
        name: str,
        *,
        description: str = "",
        selection: Literal["utility", "priority", "weighted"] | None = None,
        min_cost: float | None = None,
        max_expansions: int | None = None,
        max_depth: int | None = None,
        replan: Replan | None = None,
        position: Iterable[float] | None = None,
    ) -> None:
        super().__init__()
        self._actions: dict[str, Action] = {}
        self._goals: dict[str, Goal] = {}
        self._scenarios: dict[str, Scenario] = {}
        self._tests: dict[str, Expectation] = {}
        self._templates: dict[str, Template] = {}
        self._modes: dict[str, Mode] = {}
        self._targets: dict[str, dict[str, Target]] = {}
        self._reserve: dict[str, Reserve] = {}
        self._parts: list[Domain] = []
        rules = {rule.value: rule for rule in Selection}
        limits = Limits(max_expansions, max_depth)
        settings: dict[str, Any] = {
            "selection": None if selection is None else named("selection", selection, rules),
            "limits": None if limits == Limits() else limits,
            "min_cost": min_cost,
            "replan": replan,
            "position": None if position is None else point_of(position),
        }
        self._stated = {key: value for key, value in settings.items() if value is not None}
        self._draft = Domain(
            name,
            self._facts,
            self._actions,
            self._goals,
            self._scenarios,
            self._tests,
            modes=self._modes,
            targets=self._targets,
            reserve=self._reserve,
            templates=self._templates,
            description=description,
            **self._stated,
        )

    def action(self, name: str, **keys: Unpack[ActionKeys]) -> None:
        fields = self._phrases.keys(f"action '{name}'", keys, ActionKeys)
        self._add("action", self._actions, name, Action(name, **fields))

    def goal(self, name: str, **keys: Unpack[GoalKeys]) -> None:
        fields = self._phrases.keys(f"goal '{name}'", keys, GoalKeys)
        self._add("goal", self._goals, name, Goal(name, **fields))

    def template(
        self, name: str, slots: Iterable[Fact[Any] | str], **keys: Unpack[ActionKeys]
    ) -> None:
        """An action whose expressions name `slots` as if they were facts."""
        action = Action(name, **self._phrases.keys(f"template '{name}'", keys, ActionKeys))
        self._add("template", self._templates, name, Template(tuple(map(name_of, slots)), action))

    def use(
        self,
        name: str,
        template: str,
        wiring: Mapping[Any, Fact[Any] | str],
        **keys: Unpack[ActionKeys],
    ) -> None:
        """An action made from `template`, with a fact in each slot. `keys` replace its own."""
        subject, known = f"action '{name}'", self._whole()
        wired = {name_of(slot): name_of(fact) for slot, fact in wiring.items()}
        fields = self._phrases.keys(subject, keys, ActionKeys)
        with self._problems.gathering(subject=subject):
            source = named("template", template, known.templates)
            action = source.instance(name, wired, known.facts, **fields)
            self._add("action", self._actions, name, action)

    def include(self, domain: Domain) -> None:
        """Merge in another domain. Its actions and goals are grouped under its name."""
        self._parts.append(domain)

    def mode(
        self,
        name: str,
        *,
        actions: str | Iterable[str] = (),
        goals: str | Iterable[str] = (),
        min_time: float = 0.0,
        on_enter: Effects = (),
        description: str = "",
        group: str = "",
    ) -> None:
        """The first mode that is declared is the initial one."""
        effects = self._phrases.effects(f"mode '{name}'", on_enter)
        mode = Mode(name, names(actions), names(goals), (), min_time, effects, description, group)
        self._add("mode", self._modes, name, mode)

    def transition(self, source: str | None, to: str, *, when: Conditions = ()) -> None:
        """From the mode `source`, or from any mode if that is None."""
        subject = f"transition to '{to}'"
        transition = ModeTransition(to, self._phrases.conditions(subject, when))
        if source is None:
            self._draft = replace(self._draft, transitions=(*self._draft.transitions, transition))
            return
        with self._problems.gathering(subject=subject):
            mode = named("mode", source, self._modes)
            self._modes[source] = replace(mode, transitions=(*mode.transitions, transition))

    def targets(self, kind: str, *candidates: Target) -> None:
        """The candidates of one kind, for planning with no game."""
        listed = self._targets.setdefault(kind, {})
        for target in map(_named_by_text, candidates):
            self._add("target", listed, text_of(target.name), target)

    def reserve(
        self,
        kind: str,
        *,
        capacity: int = 1,
        penalty: float | Literal["barred"] = 100.0,
        timeout: float | None = None,
    ) -> None:
        """Have plans claim the targets of this kind."""
        rule = Reserve(capacity, BARRED if penalty == "barred" else penalty, timeout)
        self._add("the reserve of", self._reserve, kind, rule)

    def scenario(self, name: str, values: Mapping[Any, Any]) -> None:
        """A named state: values for some facts, by name or handle."""
        self._add("scenario", self._scenarios, name, Scenario(name, _by_name(values)))

    def test(
        self,
        name: str,
        *,
        state: Mapping[Any, Any] | None = None,
        targets: Mapping[str, Iterable[Target]] | None = None,
        **keys: Any,
    ) -> None:
        """An entry of `tests`, with the keys that it has in a domain file."""
        keys = {key: tuple(item) if isinstance(item, list) else item for key, item in keys.items()}
        listed = {
            kind: {text_of(t.name): _named_by_text(t) for t in some}
            for kind, some in (targets or {}).items()
        }
        test = Expectation(name, state=_by_name(state or {}), targets=listed, **keys)
        self._add("test", self._tests, name, test)

    def build(self) -> Domain:
        whole = self._whole()
        copies = {kind: dict(some) for kind, some in whole.targets.items()}
        own = replace(
            whole, targets=copies, reserve=dict(whole.reserve), templates=dict(whole.templates)
        )
        return validated(own, self._problems)

    def _whole(self) -> Domain:
        whole = self._draft
        for part in self._parts:
            whole = merged(whole, part, self._stated, self._problems)
        return whole


def _named_by_text(target: Target) -> Target:
    return target.renamed(text_of(target.name))


def _by_name(values: Mapping[Any, Any]) -> dict[str, Any]:
    return {name_of(fact): value for fact, value in values.items()}
