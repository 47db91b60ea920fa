"""Reads a domain from a document's nodes."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Final, TypeAlias, TypeVar

from goap.formats.clauses import Clauses
from goap.formats.expectation_reader import read_test
from goap.formats.fact_reader import read_fact
from goap.formats.includes import Part, gather
from goap.formats.nodes import Entries, Node, Scalar
from goap.formats.scalars import choice, flag, keyword, number, whole, words
from goap.formats.sections import Sections, is_empty, not_a_mapping
from goap.formats.target_reader import read_claims, read_point, read_reserve, read_targets
from goap.model.actions import Action
from goap.model.callables import CallableSpec
from goap.model.domain import Domain, Limits, named
from goap.model.errors import DomainError, Problems
from goap.model.facts import FactSpec
from goap.model.goals import Goal, Selection
from goap.model.merging import merged
from goap.model.modes import Mode, ModeTransition, Replan
from goap.model.parser import FUNCTIONS, Opaque
from goap.model.scenarios import Scenario
from goap.model.templates import Template
from goap.model.validation import validated

T = TypeVar("T")
Readers: TypeAlias = dict[str, Callable[[Node], Any]]

FORMAT_VERSION: Final = 1
_NOTES: Final[Readers] = {"description": words, "group": words}


def read_domain(
    document: Node,
    default_name: str,
    opaque: Opaque | None = None,
    parse_file: Callable[[Path], Node] | None = None,
) -> Domain:
    """The checked domain. Raises one `DomainError` with every problem in the document.

    Without `parse_file`, the document may not include others.
    """
    sections = Sections(Problems())
    opener = None if parse_file is None else lambda path: _domain_document(parse_file(path))
    root = gather(_domain_document(document), default_name, opener, sections)
    return validated(_Reader(sections, opaque).draft(root), sections.problems)


def _domain_document(document: Node) -> Entries:
    """The version comes before anything else, since a newer format's keys would only mislead."""
    if not isinstance(document, Entries):
        empty = isinstance(document, Scalar) and document.empty
        cause = "the file is empty" if empty else "this is not a domain"
        raise not_a_mapping(document, f"{cause}; expected `facts`, `actions` and `goals`")
    for key, value in document.entries:
        stated = keyword(key.text) == "goap" and not is_empty(value)
        if stated and (version := _version(value)) != FORMAT_VERSION:
            advice = "; upgrade GOAP Studio" if version > FORMAT_VERSION else ""
            message = f"this file is of format {version}, but this release reads {FORMAT_VERSION}"
            raise DomainError.at(value.place, message + advice)
    entries = [entry for entry in document.entries if not entry[0].text.lower().startswith("x-")]
    return replace(document, entries=entries)


def _version(node: Node) -> float:
    try:
        return number(node)
    except DomainError:
        message = f"`goap` is the version of the format, which is {FORMAT_VERSION}"
        raise DomainError.at(node.place, message) from None


class _Reader:
    def __init__(self, sections: Sections, opaque: Opaque | None) -> None:
        self._sections = sections
        self._facts: dict[str, FactSpec] = {}
        self._templates: dict[str, Template] = {}
        self._callables = dict(opaque or {})
        self._clauses = Clauses(sections, self._facts, self._callables)
        self._names = sections.names
        self._fact = partial(read_fact, sections, self._clauses.conditions)

    def draft(self, root: Part) -> Domain:
        """Any file may use the facts, callables and templates of any other: those come first."""
        parts = root.flattened()
        facts = [self._ahead(part, "fact", self._fact, self._facts) for part in parts]
        callables = [self._ahead(p, "callable", self._callable, self._callables) for p in parts]
        templates = [self._ahead(p, "template", self._template, self._templates) for p in parts]
        ahead = zip(parts, facts, callables, templates, strict=True)
        keys = {id(part): self._keys(part, *own) for part, *own in ahead}

        def whole_of(part: Part) -> Domain:
            stated = keys[id(part)]
            domain = Domain(**{"name": part.name, **stated}, place=part.document.place)
            for included in part.parts:
                domain = merged(domain, whole_of(included), stated, self._sections.problems)
            return domain

        return whole_of(root)

    def _ahead(
        self, part: Part, what: str, read: Callable[[Scalar, Node], T], known: dict[str, T]
    ) -> dict[str, T]:
        found: dict[str, T] = {}
        for key, node in part.document.entries:
            if keyword(key.text) == f"{what}s" and not found:
                with self._sections.problems.gathering(node.place):
                    found = self._sections.declarations(node, what, read)
        known.update(found | known)
        return found

    def _keys(
        self, part: Part, facts: object, callables: object, templates: object
    ) -> dict[str, Any]:
        sections = self._sections

        def section(what: str, read: Callable[[Scalar, Node], T]) -> Callable[[Node], dict[str, T]]:
            return lambda node: sections.declarations(node, what, read)

        rules = {rule.value: rule for rule in Selection}
        keys = sections.fields(
            part.document,
            {
                "goap": whole,
                "$schema": words,
                "include": self._names,
                "name": words,
                "facts": lambda _: facts,
                "callables": lambda _: callables,
                "templates": lambda _: templates,
                "actions": section("action", self._action),
                "goals": section("goal", self._goal),
                "modes": section("mode", self._mode),
                "transitions": self._transitions,
                "mode": words,
                "targets": partial(read_targets, sections),
                "reserve": section("reserve", partial(read_reserve, sections)),
                "claims": partial(read_claims, sections),
                "position": partial(read_point, sections),
                "scenarios": section("scenario", self._scenario),
                "tests": section("test", partial(read_test, sections, self._clauses)),
                "selection": lambda node: choice("selection", node, rules),
                "limits": self._limits,
                "replan": self._replan,
                "min_cost": number,
                **_NOTES,
            },
        )
        for key in ("goap", "$schema", "include"):
            keys.pop(key, None)
        return keys

    def _callable(self, name: Scalar, node: Node) -> CallableSpec:
        """One with a mistake is declared all the same, so that its uses are not further ones."""
        problems, keys = self._sections.problems, {}
        if not name.text.isidentifier() or name.text.lower() in FUNCTIONS:
            rule = "a callable's name is one word, and not that of a built-in function"
            raise DomainError.at(name.place, rule)
        before = problems.count
        if isinstance(node, Entries):
            readers: Readers = {"reads": self._names, "stand_in": self._clauses.expression}
            keys = self._sections.fields(node, readers | _NOTES)
        if "stand_in" not in keys and problems.count == before:
            message = f"{name.text}() needs a `stand_in`, which it gives where there is no game"
            problems.add(name.place, f"{message}: {{reads: [FACT, ...], stand_in: EXPRESSION}}")
        return CallableSpec(name.text, place=name.place, **keys)

    def _action_keys(self, node: Node, more: Readers) -> dict[str, Any]:
        readers: Readers = {
            **dict.fromkeys(("requires", "abort_when"), self._clauses.conditions),
            **dict.fromkeys(("effects", "then"), self._clauses.effects),
            "cost": self._clauses.expression,
            **dict.fromkeys(("duration", "timeout", "cooldown"), number),
            **dict.fromkeys(("interruptible", "recheck"), flag),
            "target": self._names,
            "nearest": whole,
        }
        return self._sections.fields(node, readers | more | _NOTES)

    def _action(self, name: Scalar, node: Node) -> Action:
        def wiring(node: Node) -> dict[str, str]:
            return {slot.text: words(fact) for slot, fact in self._sections.entries(node)}

        keys = self._action_keys(node, {"use": words, "with": wiring})
        if "use" in keys:
            template = named("template", keys.pop("use"), self._templates)
            wired = keys.pop("with", {})
            return template.instance(name.text, wired, self._facts, place=name.place, **keys)
        if "with" in keys:
            raise DomainError.at(name.place, "`with` wires a template's slots, so it needs `use`")
        return Action(name.text, place=name.place, **keys)

    def _template(self, name: Scalar, node: Node) -> Template:
        keys = self._action_keys(node, {"slots": self._names})
        return Template(keys.pop("slots", ()), Action(name.text, place=name.place, **keys))

    def _goal(self, name: Scalar, node: Node) -> Goal:
        readers: Readers = {
            **dict.fromkeys(("wants", "when", "keep_while"), self._clauses.conditions),
            **dict.fromkeys(("priority", "heuristic"), self._clauses.expression),
            **dict.fromkeys(("weight", "cooldown"), number),
            "then": self._clauses.effects,
            "target": self._names,
            "nearest": whole,
            "within": words,
        }
        return Goal(name.text, place=name.place, **self._sections.fields(node, readers | _NOTES))

    def _mode(self, name: Scalar, node: Node) -> Mode:
        readers: Readers = {
            **dict.fromkeys(("actions", "goals"), self._names),
            "transitions": self._transitions,
            "min_time": number,
            "on_enter": self._clauses.effects,
        }
        return Mode(name.text, place=name.place, **self._sections.fields(node, readers | _NOTES))

    def _transitions(self, node: Node) -> tuple[ModeTransition, ...]:
        def transition(node: Node) -> ModeTransition:
            readers: Readers = {"to": words, "when": self._clauses.conditions}
            keys = self._sections.fields(node, readers | _NOTES)
            if "to" not in keys:
                raise DomainError.at(node.place, "a transition needs `to`, the mode it leads to")
            return ModeTransition(**keys, place=node.place)

        return self._sections.each(node, transition)

    def _scenario(self, name: Scalar, node: Node) -> Scenario:
        return Scenario(name.text, self._clauses.values(node), name.place)

    def _limits(self, node: Node) -> Limits:
        return Limits(**self._sections.fields(node, {"max_expansions": whole, "max_depth": whole}))

    def _replan(self, node: Node) -> Replan:
        numbers = ("preempt_every", "switch_margin", "cheaper_every", "transitions_every")
        readers: Readers = {
            **dict.fromkeys(numbers, number),
            **dict.fromkeys(("on_new_goal", "on_sensor_refresh", "check_ahead"), flag),
        }
        return Replan(**self._sections.fields(node, readers))
