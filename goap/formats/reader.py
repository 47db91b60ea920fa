"""Reads a domain from a document's nodes."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any, Final, TypeAlias, TypeVar

from goap.errors import DomainError, ProblemCollector, closest_name, decimal_comma_message, look_up
from goap.expr.callables import CallableSpec
from goap.expr.parser import FUNCTIONS, CallableSpecs
from goap.expr.terms import Term, all_of
from goap.expr.values import BOOL, Kind, Type, Value
from goap.formats.includes import IncludedFile, read_includes
from goap.formats.node_reader import ExpressionReader, NodeReader, is_empty, not_a_mapping
from goap.formats.nodes import DocumentNode, ListNode, MappingNode, ScalarNode
from goap.formats.scalars import (
    normalize_key,
    parse_fact_text,
    parse_literal,
    read_bool,
    read_choice,
    read_count,
    read_number,
    read_scalar,
    read_string,
)
from goap.model.declarations import (
    NO_CHOICE,
    Action,
    DomainTest,
    Goal,
    Mode,
    ModeTransition,
    Replan,
    Scenario,
    SelectionRule,
    Template,
)
from goap.model.domain import Domain, Limits, merge_domains
from goap.model.facts import FactSpec, infer_type
from goap.model.targets import BARRED, Point, Reserve, Target, TargetsByKind, to_point
from goap.model.validation import validate_domain

# MERGED: Reads the declaration of one fact.

_KINDS: Final = {kind.value: kind for kind in Kind if kind is not Kind.NONE} | {
    "boolean": Kind.BOOL,
    "integer": Kind.INT,
    "double": Kind.FLOAT,
}


def read_fact(
    sections: NodeReader,
    conditions: Callable[[DocumentNode], tuple[Term, ...]],
    name: ScalarNode,
    node: DocumentNode,
) -> FactSpec:
    readers: dict[str, Callable[[DocumentNode], Any]] = {
        "type": lambda node: read_choice("type", node, _KINDS),
        "values": lambda node: sections.names(node, lambda value: read_scalar(value).text),
        "optional": read_bool,
        "initial": read_scalar,
        "min": read_number,
        "max": read_number,
        "step": read_number,
        "belief": lambda node: all_of(conditions(node)),
        "description": read_string,
        "group": read_string,
    }
    if isinstance(node, MappingNode):
        earlier = sections.problems.count
        keys = sections.fields(node, readers)
        if sections.problems.count > earlier:
            raise DomainError  # Nothing new: what is made of the other keys would only mislead.
    else:
        keys = {
            "initial": read_scalar(node, "a bool, a number or a mapping such as {values: [A, B]}")
        }
    if "belief" in keys:
        if extra := keys.keys() - {"belief", "description", "group"} - _redundant(keys):
            raise DomainError.at(name.place, f"a belief is derived, so it has no '{min(extra)}'")
        keys.pop("type", None)
        return FactSpec(name.text, BOOL, False, place=name.place, **keys)
    type_ = _type(name.text, keys)
    initial = keys.pop("initial", None)
    fact = FactSpec(name.text, type_, place=name.place, **keys)
    value = (
        parse_fact_text(fact, initial.text, quoted=initial.quoted) if initial else _default(fact)
    )
    return replace(fact, initial=value)


def _redundant(keys: dict[str, Any]) -> set[str]:
    return {"type"} if keys.get("type") is Kind.BOOL else set()


def _type(name: str, keys: dict[str, Any]) -> Type:
    """Take the keys that declare a type out of `keys`; without them, the numbers imply it."""
    kind, values = keys.pop("type", None), keys.pop("values", ())
    optional = keys.pop("optional", False)
    if kind is not None:
        if bool(values) != (kind is Kind.ENUM):
            raise DomainError.at(None, "an enum needs `values`, and no other type has them")
        return Type(kind, values, optional or kind is Kind.TARGET)
    samples = [parse_literal(keys["initial"].text)] if "initial" in keys and not values else []
    samples += [keys[key] for key in ("min", "max", "step") if key in keys]
    floats = [sample for sample in samples if isinstance(sample, float)]
    type_ = infer_type(next(iter(floats or samples), None), values=values, optional=optional)
    if type_ is None:
        raise DomainError.at(
            None,
            f"the type of '{name}' cannot be told; give it true, false or a number, "
            "or write {values: [A, B]}, {type: target} or {type: float, optional: true}",
        )
    return type_


def _default(fact: FactSpec) -> Value:
    if fact.type.optional:
        return None
    if fact.type.values:
        return fact.type.values[0]
    return fact.store(0) if fact.type.numeric else False


# MERGED: Reads candidates, claims and the rules for reserving.


def read_targets(sections: NodeReader, node: DocumentNode) -> TargetsByKind:
    def kind(_: ScalarNode, node: DocumentNode) -> dict[str, Target]:
        if isinstance(node, ListNode) and all(isinstance(item, ScalarNode) for item in node.items):
            node = MappingNode([(read_scalar(item), MappingNode()) for item in node.items])
        return sections.declarations(node, "target", target)

    def target(name: ScalarNode, node: DocumentNode) -> Target:
        given = MappingNode(
            [(_own_key(key, value), value) for key, value in sections.entries(node)]
        )
        position, attributes = None, {}
        for key, value in sections.entries(given):
            if key.text == "position":
                position = read_point(sections, value)
            else:
                attributes[key.text] = _attribute(key, value)
        made = Target(name.text, position, None, **attributes)
        sections.problems.places[made] = name.place
        return made

    return sections.declarations(node, "kind of target", kind)


def read_point(sections: NodeReader, node: DocumentNode) -> Point:
    """`[4, 1]`, or `{x: 4, y: 1}`."""
    if isinstance(node, MappingNode):
        axes = sections.fields(node, dict.fromkeys("xyz", read_number))
        if "".join(axes) in ("xy", "xyz"):
            return to_point(list(axes.values()))
    if not isinstance(node, ListNode):
        raise DomainError.at(node.place, "a position is a list, such as [4, 1]")
    point = [read_number(item) for item in node.items]
    pairs = list(pairwise(map(read_scalar, node.items)))
    joined = [(first, second) for first, second in pairs if _only_a_comma_between(first, second)]
    if 0 < len(joined) < len(pairs):
        first, second = joined[0]
        raise DomainError.at(first.place, decimal_comma_message(f"{first.text},{second.text}"))
    return to_point(point)


def read_reserve(sections: NodeReader, kind: ScalarNode, node: DocumentNode) -> Reserve:
    def penalty(node: DocumentNode) -> float:
        if normalize_key(word := read_string(node)) == "barred":
            return BARRED
        if isinstance(parse_literal(word), str):
            raise DomainError.at(node.place, f"a penalty is a number or 'barred', not '{word}'")
        return read_number(node)

    keys = sections.fields(
        node, {"capacity": read_count, "penalty": penalty, "timeout": read_number}
    )
    return Reserve(**keys, place=kind.place)


def read_claims(sections: NodeReader, node: DocumentNode) -> dict[str, int]:
    """A list of targets, or a mapping from each to how many others hold it, or to who does."""

    def holders(node: DocumentNode) -> int:
        counted = isinstance(node, ScalarNode) and isinstance(parse_literal(node.text), int | float)
        return read_count(node) if counted else len(sections.names(node))

    if isinstance(node, MappingNode):
        return {key.text: holders(value) for key, value in sections.entries(node)}
    return dict(Counter(sections.names(node)))


def _own_key(key: ScalarNode, value: DocumentNode) -> ScalarNode:
    """The keys that the format gives a meaning to may be in any case; attributes are names."""
    own = "distance" if isinstance(value, ScalarNode) else "position"
    return ScalarNode(own, key.place) if key.text.lower() == own else key


def _attribute(key: ScalarNode, node: DocumentNode) -> Value:
    if key.text == "thing":
        raise DomainError.at(key.place, "`thing` is the game's object, and not an attribute")
    if not isinstance(node, ScalarNode):
        advice = "; did you mean 'position'?" if closest_name(key.text, ["position", "pos"]) else ""
        message = f"the attribute '{key.text}' must be a bool, a number or a word{advice}"
        raise DomainError.at(key.place, message)
    return node.text if node.quoted and key.text != "distance" else parse_literal(node.text)


def _only_a_comma_between(first: ScalarNode, second: ScalarNode) -> bool:
    whole_numbers = first.text.lstrip("-").isdigit() and second.text.isdigit()
    end = first.place and first.place.shifted(len(first.text) + 1)
    return whole_numbers and end is not None and end == second.place


# MERGED: Reads one entry of `tests`.


def read_test(
    sections: NodeReader, clauses: ExpressionReader, name: ScalarNode, node: DocumentNode
) -> DomainTest:
    readers: dict[str, Callable[[DocumentNode], Any]] = {
        **dict.fromkeys(("scenario", "mode", "goal", "current_goal"), read_string),
        **dict.fromkeys(("disabled", "uses", "avoids"), sections.names),
        **dict.fromkeys(("description", "group"), read_string),
        "state": clauses.values,
        "costs": lambda node: {key.text: read_number(cost) for key, cost in sections.entries(node)},
        "targets": partial(read_targets, sections),
        "claims": partial(read_claims, sections),
        "chosen": lambda node: NO_CHOICE if _is_none(node) else read_scalar(node, "a goal").text,
        "status": _status,
        "plan": lambda node: sections.names(_stated(node)),
        "cost": lambda node: read_number(_stated(node)),
    }
    keys = sections.fields(node, readers, nullable=("chosen", "plan", "cost"))
    return DomainTest(name.text, place=name.place, **keys)


def _is_none(node: DocumentNode) -> bool:
    if not isinstance(node, ScalarNode):
        return False
    return node.empty or (not node.quoted and node.text.lower() == "none")


def _stated(node: DocumentNode) -> DocumentNode:
    """Null could mean "no plan" or "no matter", and a test that checks nothing always passes."""
    if _is_none(node):
        advice = "to expect no plan, write `status: unreachable`; to expect nothing, leave it out"
        raise DomainError.at(node.place, f"this needs a value: {advice}")
    return node


def _status(node: DocumentNode) -> str:
    """`DepthLimit` and `depth limit` are `depth_limit`."""
    return re.sub(r"[- ]|(?<=[a-z])(?=[A-Z])", "_", read_string(node)).lower()


T = TypeVar("T")
Readers: TypeAlias = dict[str, Callable[[DocumentNode], Any]]

FORMAT_VERSION: Final = 1
_NOTES: Final[Readers] = {"description": read_string, "group": read_string}


def read_domain(
    document: DocumentNode,
    default_name: str,
    opaque: CallableSpecs | None = None,
    parse_file: Callable[[Path], DocumentNode] | None = None,
) -> Domain:
    """The checked domain. Raises one `DomainError` with every problem in the document.

    Without `parse_file`, the document may not include others.
    """
    sections = NodeReader(ProblemCollector())
    opener = None if parse_file is None else lambda path: _domain_document(parse_file(path))
    root = read_includes(_domain_document(document), default_name, opener, sections)
    return validate_domain(_DomainReader(sections, opaque).draft(root), sections.problems)


def _domain_document(document: DocumentNode) -> MappingNode:
    """The version comes before anything else, since a newer format's keys would only mislead."""
    if not isinstance(document, MappingNode):
        empty = isinstance(document, ScalarNode) and document.empty
        cause = "the file is empty" if empty else "this is not a domain"
        raise not_a_mapping(document, f"{cause}; expected `facts`, `actions` and `goals`")
    for key, value in document.entries:
        stated = normalize_key(key.text) == "goap" and not is_empty(value)
        if stated and (version := _version(value)) != FORMAT_VERSION:
            advice = "; upgrade GOAP Studio" if version > FORMAT_VERSION else ""
            message = f"this file is of format {version}, but this release reads {FORMAT_VERSION}"
            raise DomainError.at(value.place, message + advice)
    entries = [entry for entry in document.entries if not entry[0].text.lower().startswith("x-")]
    return replace(document, entries=entries)


def _version(node: DocumentNode) -> float:
    try:
        return read_number(node)
    except DomainError:
        message = f"`goap` is the version of the format, which is {FORMAT_VERSION}"
        raise DomainError.at(node.place, message) from None


class _DomainReader:
    def __init__(self, sections: NodeReader, opaque: CallableSpecs | None) -> None:
        self._sections = sections
        self._facts: dict[str, FactSpec] = {}
        self._templates: dict[str, Template] = {}
        self._callables = dict(opaque or {})
        self._clauses = ExpressionReader(sections, self._facts, self._callables)
        self._names = sections.names
        self._fact = partial(read_fact, sections, self._clauses.conditions)

    def draft(self, root: IncludedFile) -> Domain:
        """Any file may use the facts, callables and templates of any other: those come first."""
        parts = root.flattened()
        facts = [self._ahead(part, "fact", self._fact, self._facts) for part in parts]
        callables = [self._ahead(p, "callable", self._callable, self._callables) for p in parts]
        templates = [self._ahead(p, "template", self._template, self._templates) for p in parts]
        ahead = zip(parts, facts, callables, templates, strict=True)
        keys = {id(part): self._keys(part, *own) for part, *own in ahead}

        def whole_of(part: IncludedFile) -> Domain:
            stated = keys[id(part)]
            domain = Domain(**{"name": part.name, **stated}, place=part.document.place)
            for included in part.parts:
                domain = merge_domains(domain, whole_of(included), stated, self._sections.problems)
            return domain

        return whole_of(root)

    def _ahead(
        self,
        part: IncludedFile,
        what: str,
        read: Callable[[ScalarNode, DocumentNode], T],
        known: dict[str, T],
    ) -> dict[str, T]:
        found: dict[str, T] = {}
        for key, node in part.document.entries:
            if normalize_key(key.text) == f"{what}s" and not found:
                with self._sections.problems.collect(node.place):
                    found = self._sections.declarations(node, what, read)
        known.update(found | known)
        return found

    def _keys(
        self, part: IncludedFile, facts: object, callables: object, templates: object
    ) -> dict[str, Any]:
        sections = self._sections

        def section(
            what: str, read: Callable[[ScalarNode, DocumentNode], T]
        ) -> Callable[[DocumentNode], dict[str, T]]:
            return lambda node: sections.declarations(node, what, read)

        rules = {rule.value: rule for rule in SelectionRule}
        keys = sections.fields(
            part.document,
            {
                "goap": read_count,
                "$schema": read_string,
                "include": self._names,
                "name": read_string,
                "facts": lambda _: facts,
                "callables": lambda _: callables,
                "templates": lambda _: templates,
                "actions": section("action", self._action),
                "goals": section("goal", self._goal),
                "modes": section("mode", self._mode),
                "transitions": self._transitions,
                "mode": read_string,
                "targets": partial(read_targets, sections),
                "reserve": section("reserve", partial(read_reserve, sections)),
                "claims": partial(read_claims, sections),
                "position": partial(read_point, sections),
                "scenarios": section("scenario", self._scenario),
                "tests": section("test", partial(read_test, sections, self._clauses)),
                "selection": lambda node: read_choice("selection", node, rules),
                "limits": self._limits,
                "replan": self._replan,
                "min_cost": read_number,
                **_NOTES,
            },
        )
        for key in ("goap", "$schema", "include"):
            keys.pop(key, None)
        return keys

    def _callable(self, name: ScalarNode, node: DocumentNode) -> CallableSpec:
        """One with a mistake is declared all the same, so that its uses are not further ones."""
        problems, keys = self._sections.problems, {}
        if not name.text.isidentifier() or name.text.lower() in FUNCTIONS:
            rule = "a callable's name is one word, and not that of a built-in function"
            raise DomainError.at(name.place, rule)
        before = problems.count
        if isinstance(node, MappingNode):
            readers: Readers = {"reads": self._names, "stand_in": self._clauses.expression}
            keys = self._sections.fields(node, readers | _NOTES)
        if "stand_in" not in keys and problems.count == before:
            message = f"{name.text}() needs a `stand_in`, which it gives where there is no game"
            problems.add(name.place, f"{message}: {{reads: [FACT, ...], stand_in: EXPRESSION}}")
        return CallableSpec(name.text, place=name.place, **keys)

    def _action_keys(self, node: DocumentNode, more: Readers) -> dict[str, Any]:
        readers: Readers = {
            **dict.fromkeys(("requires", "abort_when"), self._clauses.conditions),
            **dict.fromkeys(("effects", "then"), self._clauses.effects),
            "cost": self._clauses.expression,
            **dict.fromkeys(("duration", "timeout", "cooldown"), read_number),
            **dict.fromkeys(("interruptible", "recheck"), read_bool),
            "target": self._names,
            "nearest": read_count,
        }
        return self._sections.fields(node, readers | more | _NOTES)

    def _action(self, name: ScalarNode, node: DocumentNode) -> Action:
        def wiring(node: DocumentNode) -> dict[str, str]:
            return {slot.text: read_string(fact) for slot, fact in self._sections.entries(node)}

        keys = self._action_keys(node, {"use": read_string, "with": wiring})
        if "use" in keys:
            template = look_up("template", keys.pop("use"), self._templates)
            wired = keys.pop("with", {})
            return template.instantiate(name.text, wired, self._facts, place=name.place, **keys)
        if "with" in keys:
            raise DomainError.at(name.place, "`with` wires a template's slots, so it needs `use`")
        return Action(name.text, place=name.place, **keys)

    def _template(self, name: ScalarNode, node: DocumentNode) -> Template:
        keys = self._action_keys(node, {"slots": self._names})
        return Template(keys.pop("slots", ()), Action(name.text, place=name.place, **keys))

    def _goal(self, name: ScalarNode, node: DocumentNode) -> Goal:
        readers: Readers = {
            **dict.fromkeys(("wants", "when", "keep_while"), self._clauses.conditions),
            **dict.fromkeys(("priority", "heuristic"), self._clauses.expression),
            **dict.fromkeys(("weight", "cooldown"), read_number),
            "then": self._clauses.effects,
            "target": self._names,
            "nearest": read_count,
            "within": read_string,
        }
        return Goal(name.text, place=name.place, **self._sections.fields(node, readers | _NOTES))

    def _mode(self, name: ScalarNode, node: DocumentNode) -> Mode:
        readers: Readers = {
            **dict.fromkeys(("actions", "goals"), self._names),
            "transitions": self._transitions,
            "min_time": read_number,
            "on_enter": self._clauses.effects,
        }
        return Mode(name.text, place=name.place, **self._sections.fields(node, readers | _NOTES))

    def _transitions(self, node: DocumentNode) -> tuple[ModeTransition, ...]:
        def transition(node: DocumentNode) -> ModeTransition:
            readers: Readers = {"to": read_string, "when": self._clauses.conditions}
            keys = self._sections.fields(node, readers | _NOTES)
            if "to" not in keys:
                raise DomainError.at(node.place, "a transition needs `to`, the mode it leads to")
            return ModeTransition(**keys, place=node.place)

        return self._sections.each(node, transition)

    def _scenario(self, name: ScalarNode, node: DocumentNode) -> Scenario:
        return Scenario(name.text, self._clauses.values(node), name.place)

    def _limits(self, node: DocumentNode) -> Limits:
        return Limits(
            **self._sections.fields(node, {"max_expansions": read_count, "max_depth": read_count})
        )

    def _replan(self, node: DocumentNode) -> Replan:
        numbers = ("preempt_every", "switch_margin", "cheaper_every", "transitions_every")
        readers: Readers = {
            **dict.fromkeys(numbers, read_number),
            **dict.fromkeys(("on_new_goal", "on_sensor_refresh", "check_ahead"), read_bool),
        }
        return Replan(**self._sections.fields(node, readers))
