"""Reads a domain from a document's nodes."""

from collections.abc import Callable
from functools import partial
from typing import Any, Final, TypeVar

from goap.formats.fact_reader import read_fact
from goap.formats.nodes import Entries, Node, Scalar
from goap.formats.scalars import literal, number, scalar, spelled, whole, words
from goap.formats.sections import Sections
from goap.model.actions import Action
from goap.model.domain import Domain, Limits, named
from goap.model.errors import DomainError, Problems
from goap.model.facts import FactSpec
from goap.model.goals import Goal, Selection
from goap.model.parser import Opaque, parse_effect, parse_expression
from goap.model.scenarios import Expectation, Scenario
from goap.model.terms import Effect, Op, Ref, Term, constant
from goap.model.validation import validated
from goap.model.values import Kind, Value

T = TypeVar("T")

FORMAT_VERSION: Final = 1
_NOTES: Final = {"description": words, "group": words}


def read_domain(document: Node, default_name: str, opaque: Opaque | None = None) -> Domain:
    """The checked domain. Raises one `DomainError` with every problem in the document."""
    if not isinstance(document, Entries):
        empty = isinstance(document, Scalar) and document.empty
        cause = "the file is empty" if empty else "this is not a domain"
        raise DomainError.at(document.place, f"{cause}; expected `facts`, `actions` and `goals`")
    _check_version(document)
    problems = Problems()
    return validated(_Reader(problems, opaque).draft(document, default_name), problems)


def _check_version(document: Entries) -> None:
    """Before anything else, since a newer format's other keys would only mislead."""
    for key, value in document.entries:
        if key.text.lower() == "goap" and (version := whole(value)) != FORMAT_VERSION:
            advice = "; upgrade GOAP Studio" if version > FORMAT_VERSION else ""
            message = f"this file is of format {version}, but this release reads {FORMAT_VERSION}"
            raise DomainError.at(value.place, message + advice)


class _Reader:
    def __init__(self, problems: Problems, opaque: Opaque | None) -> None:
        self._sections = Sections(problems)
        self._opaque = opaque
        self._facts: dict[str, FactSpec] = {}

    def draft(self, document: Entries, default_name: str) -> Domain:
        def section(what: str, read: Callable[[Scalar, Node], T]) -> Callable[[Node], dict[str, T]]:
            return lambda node: self._sections.declarations(node, what, read)

        rules = {rule.value: rule for rule in Selection}
        keys = self._sections.fields(
            document,
            {
                "goap": whole,
                "$schema": words,
                "name": words,
                "facts": self._read_facts,
                "actions": section("action", self._action),
                "goals": section("goal", self._goal),
                "scenarios": section("scenario", self._scenario),
                "tests": section("test", self._test),
                "selection": lambda node: named("selection", words(node).lower(), rules),
                "limits": self._limits,
                "min_cost": number,
                **_NOTES,
            },
        )
        keys.pop("goap", None)
        keys.pop("$schema", None)
        return Domain(**{"name": default_name, **keys}, place=document.place)

    def _read_facts(self, node: Node) -> dict[str, FactSpec]:
        read = partial(read_fact, self._sections, self._conditions)
        self._facts = self._sections.declarations(node, "fact", read)
        return self._facts

    def _action(self, name: Scalar, node: Node) -> Action:
        readers: dict[str, Callable[[Node], Any]] = {
            "requires": self._conditions,
            "effects": self._effects,
            "cost": self._expression,
            "duration": number,
            "then": self._effects,
        }
        return Action(name.text, place=name.place, **self._sections.fields(node, readers | _NOTES))

    def _goal(self, name: Scalar, node: Node) -> Goal:
        readers: dict[str, Callable[[Node], Any]] = {
            "wants": self._conditions,
            "when": self._conditions,
            "keep_while": self._conditions,
            "priority": self._expression,
            "weight": number,
            "heuristic": self._expression,
            "then": self._effects,
        }
        return Goal(name.text, place=name.place, **self._sections.fields(node, readers | _NOTES))

    def _scenario(self, name: Scalar, node: Node) -> Scenario:
        return Scenario(name.text, self._values(node), name.place)

    def _test(self, name: Scalar, node: Node) -> Expectation:
        names = partial(self._sections.each, read=words)
        readers: dict[str, Callable[[Node], Any]] = {
            **dict.fromkeys(("scenario", "goal", "current_goal", "chosen", "status"), words),
            **dict.fromkeys(("disabled", "plan", "uses", "avoids"), names),
            "state": self._values,
            "costs": lambda node: {k.text: number(v) for k, v in self._sections.entries(node)},
            "cost": number,
        }
        keys = self._sections.fields(node, readers | _NOTES)
        return Expectation(name.text, place=name.place, **keys)

    def _limits(self, node: Node) -> Limits:
        return Limits(**self._sections.fields(node, {"max_expansions": whole, "max_depth": whole}))

    def _values(self, node: Node) -> dict[str, Value]:
        values = {}
        for key, given in self._sections.entries(node):
            with self._sections.problems.gathering(key.place):
                fact, value = named("fact", key.text, self._facts), scalar(given)
                values[key.text] = fact.accept(spelled(fact, value.text, quoted=value.quoted))
        return values

    def _conditions(self, node: Node) -> tuple[Term, ...]:
        def equals(fact: Ref, value: Term) -> Term:
            return Op("==", (fact, value), place=fact.place)

        return self._clauses(node, self._expression, equals)

    def _effects(self, node: Node) -> tuple[Effect, ...]:
        def parsed(node: Node) -> Effect:
            source = scalar(node, "an effect")
            return parse_effect(source.text.strip(), source.text_place, self._opaque)

        return self._clauses(node, parsed, lambda fact, value: Effect(fact, "=", value))

    def _clauses(
        self, node: Node, parsed: Callable[[Node], T], paired: Callable[[Ref, Term], T]
    ) -> tuple[T, ...]:
        """A list of sources, or a mapping from facts to values, or a list with both."""

        def clauses(item: Node) -> list[T]:
            if not isinstance(item, Entries):
                return [parsed(item)]
            found = []
            for key, value in self._sections.entries(item):
                with self._sections.problems.gathering(value.place):
                    found.append(paired(Ref(key.text, place=key.place), self._operand(key, value)))
            return found

        return tuple(clause for some in self._sections.each(node, clauses) for clause in some)

    def _operand(self, name: Scalar, node: Node) -> Term:
        """The value in `fact: value`: a plain one of the fact's own kind, or an expression."""
        fact, source = self._facts.get(name.text), scalar(node)
        if fact is not None and source.text:
            value = spelled(fact, source.text)
            if not isinstance(value, str) or value in fact.type.values:
                return constant(value, source.place)
            if fact.type.kind is Kind.TARGET and " " in value and " if " not in value:
                return constant(value, source.place)
        return self._expression(source)

    def _expression(self, node: Node) -> Term:
        source = scalar(node, "an expression")
        value = literal(source.text)
        if isinstance(value, float) or (isinstance(value, bool) and source.text not in self._facts):
            return constant(value, source.place)
        return parse_expression(source.text.strip(), source.text_place, self._opaque)
