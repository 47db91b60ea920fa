"""Reads a domain from the nodes of a YAML or JSON document. It defines the format's keys."""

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
from goap.expr.terms import all_of, split_effects
from goap.expr.values import BOOL, Kind, Type, Value
from goap.formats.includes import IncludedFile, read_includes
from goap.formats.node_reader import (
    ExpressionReader,
    NodeReader,
    ReadNamed,
    is_empty,
    mapping_error,
    normalize_key,
    read_bool,
    read_choice,
    read_count,
    read_number,
    read_scalar,
    read_string,
)
from goap.formats.nodes import DocumentNode, ListNode, MappingNode, ScalarNode
from goap.formats.scalars import parse_fact_text, parse_literal
from goap.model.declarations import (
    MEMORY_TYPES,
    NO_CHOICE,
    Action,
    DomainTest,
    Goal,
    MemoryRule,
    Mode,
    ModeTransition,
    Replan,
    Scenario,
    SelectionRule,
    Template,
    Travel,
    WorldRule,
)
from goap.model.domain import Domain, Limits, merge_domains
from goap.model.facts import FactSpec, infer_type
from goap.model.targets import BARRED, Point, Reserve, Target, TargetsByKind, to_point
from goap.model.validation import validate_domain

_KINDS: Final = {kind.value: kind for kind in Kind if kind is not Kind.NONE} | {
    "boolean": Kind.BOOL,
    "integer": Kind.INT,
    "double": Kind.FLOAT,
}
T = TypeVar("T")
Readers: TypeAlias = dict[str, Callable[[DocumentNode], Any]]
"""For each key of a mapping, the function that reads its value."""

FORMAT_VERSION: Final = 1
_COMMON_KEYS: Final[Readers] = {"description": read_string, "group": read_string}


def read_domain(
    document: DocumentNode,
    default_name: str,
    python_callables: CallableSpecs | None = None,
    parse_file: Callable[[Path], DocumentNode] | None = None,
    folder: Path = Path(),
) -> Domain:
    """Return the validated domain in `document`. Raises one `DomainError` with every problem.

    `python_callables` may be called without being declared in the document. Without `parse_file`,
    the document may not include other files. A relative file name is taken to be in `folder`.
    """
    nodes = NodeReader(ProblemCollector())
    open_file = None if parse_file is None else lambda path: _check_document(parse_file(path))
    root = read_includes(_check_document(document), default_name, open_file, nodes, folder)
    return validate_domain(_DomainReader(nodes, python_callables).read_draft(root), nodes.problems)


class _DomainReader:
    """Reads a domain file and the files that it includes into one draft domain."""

    def __init__(self, nodes: NodeReader, python_callables: CallableSpecs | None) -> None:
        self._nodes = nodes
        self._facts: dict[str, FactSpec] = {}
        self._templates: dict[str, Template] = {}
        self._callables = dict(python_callables or {})
        self._expressions = ExpressionReader(nodes, self._facts, self._callables)
        self._names = nodes.names
        self._shared: dict[tuple[int, str], object] = {}
        """The sections that `_read_shared` has read, by the file's id and what they declare."""

    def read_draft(self, root: IncludedFile) -> Domain:
        """Return the merged domain, which is not validated yet."""
        files = root.all_files()
        # Any file may use the facts, callables and templates of any other, so those come first.
        self._read_shared(files, "fact", self._read_fact, self._facts)
        self._read_shared(files, "callable", self._read_callable, self._callables)
        self._read_shared(files, "template", self._read_template, self._templates)
        keys = {id(file): self._read_top_level_keys(file) for file in files}
        return self._merge_includes(root, keys)

    def _merge_includes(self, file: IncludedFile, keys: dict[int, dict[str, Any]]) -> Domain:
        """Return the domain of a file and its includes. `keys` has each file's own, by its id."""
        own_keys = keys[id(file)]
        domain = Domain(**{"name": file.name, **own_keys}, place=file.document.place)
        for included in file.includes:
            other = self._merge_includes(included, keys)
            domain = merge_domains(domain, other, own_keys, self._nodes.problems)
        return domain

    def _read_shared(
        self, files: list[IncludedFile], what: str, read: ReadNamed[T], known: dict[str, T]
    ) -> None:
        """Read the facts, callables or templates of every file, and add them to `known`."""
        for file in files:
            found: dict[str, T] = {}
            for key, node in file.document.entries:
                if normalize_key(key.text) == f"{what}s" and not found:
                    with self._nodes.problems.collect(node.place):
                        found = self._nodes.declarations(node, what, read)
            self._shared[id(file), what] = found
            known.update(found | known)

    def _read_top_level_keys(self, file: IncludedFile) -> dict[str, Any]:
        def section(what: str, read: ReadNamed[T]) -> Callable[[DocumentNode], dict[str, T]]:
            return lambda node: self._nodes.declarations(node, what, read)

        rules = {rule.value: rule for rule in SelectionRule}
        readers: Readers = {
            "goap": read_count,
            "$schema": read_string,
            "include": self._names,
            "name": read_string,
            "facts": lambda _: self._shared[id(file), "fact"],
            "callables": lambda _: self._shared[id(file), "callable"],
            "templates": lambda _: self._shared[id(file), "template"],
            "actions": section("action", self._read_action),
            "goals": section("goal", self._read_goal),
            "modes": section("mode", self._read_mode),
            "transitions": self._read_transitions,
            "mode": read_string,
            "targets": self._read_targets,
            "reserve": section("reserve", self._read_reserve),
            "claims": self._read_claims,
            "position": self._read_point,
            "travel": self._read_travel,
            "remember": section("memory", self._read_memory_rule),
            "world": section("world rule", self._read_world_rule),
            "scenarios": section("scenario", self._read_scenario),
            "tests": section("test", self._read_test),
            "selection": lambda node: read_choice("selection", node, rules),
            "limits": self._read_limits,
            "replan": self._read_replan,
            "min_cost": read_number,
            **_COMMON_KEYS,
        }
        keys = self._nodes.fields(file.document, readers)
        for key in ("goap", "$schema", "include"):
            keys.pop(key, None)
        return keys

    def _read_fact(self, name: ScalarNode, node: DocumentNode) -> FactSpec:
        """Read a fact, which is either an initial value alone or a mapping."""
        readers: Readers = {
            "type": lambda node: read_choice("type", node, _KINDS),
            "values": lambda node: self._names(node, lambda value: read_scalar(value).text),
            "optional": read_bool,
            "initial": read_scalar,
            "min": read_number,
            "max": read_number,
            "step": read_number,
            "belief": lambda node: all_of(self._expressions.conditions(node)),
        }
        if isinstance(node, MappingNode):
            keys = self._read_whole(node, readers | _COMMON_KEYS)
        else:
            expected = "a bool, a number or a mapping such as {values: [A, B]}"
            keys = {"initial": read_scalar(node, expected)}
        if "belief" in keys:
            if keys.get("type") is Kind.BOOL:
                del keys["type"]
            if extra := keys.keys() - {"belief", *_COMMON_KEYS}:
                raise DomainError.at(
                    name.place, f"a belief is derived, so it has no '{min(extra)}'"
                )
            return FactSpec(name.text, BOOL, False, place=name.place, **keys)
        type_ = _pop_type(name.text, keys)
        initial = keys.pop("initial", None)
        fact = FactSpec(name.text, type_, place=name.place, **keys)
        if initial is None:
            return replace(fact, initial=_default_value(fact))
        return replace(fact, initial=parse_fact_text(fact, initial.text, quoted=initial.quoted))

    def _read_callable(self, name: ScalarNode, node: DocumentNode) -> CallableSpec:
        """Read a callable. One with a mistake is still declared, so its uses add no errors."""
        problems, keys = self._nodes.problems, {}
        if not name.text.isidentifier() or name.text.lower() in FUNCTIONS:
            rule = "a callable's name is one word, and not that of a built-in function"
            raise DomainError.at(name.place, rule)
        before = problems.count
        if isinstance(node, MappingNode):
            readers: Readers = {"reads": self._names, "stand_in": self._expressions.expression}
            keys = self._nodes.fields(node, readers | _COMMON_KEYS)
        if "stand_in" not in keys and problems.count == before:
            message = f"{name.text}() needs a `stand_in`, which is its value when there is no game"
            problems.add(name.place, f"{message}: {{reads: [FACT, ...], stand_in: EXPRESSION}}")
        return CallableSpec(name.text, place=name.place, **keys)

    def _read_action_keys(self, node: DocumentNode, more: Readers) -> dict[str, Any]:
        readers: Readers = {
            **dict.fromkeys(("requires", "abort_when"), self._expressions.conditions),
            "effects": self._expressions.effects,
            "then": self._expressions.fact_effects,
            "cost": self._expressions.expression,
            **dict.fromkeys(("duration", "timeout", "cooldown"), read_number),
            **dict.fromkeys(("interruptible", "recheck", "go"), read_bool),
            "target": self._names,
            "nearest": read_count,
        }
        keys = self._nodes.fields(node, readers | more | _COMMON_KEYS)
        return keys | split_effects(keys["effects"]) if "effects" in keys else keys

    def _read_action(self, name: ScalarNode, node: DocumentNode) -> Action:
        read_wiring = partial(self._nodes.mapping, read=read_string)
        keys = self._read_action_keys(node, {"use": read_string, "with": read_wiring})
        if "use" in keys:
            template = look_up("template", keys.pop("use"), self._templates)
            wired = keys.pop("with", {})
            return template.instantiate(name.text, wired, self._facts, place=name.place, **keys)
        if "with" in keys:
            raise DomainError.at(name.place, "`with` wires a template's slots, so it needs `use`")
        return Action(name.text, place=name.place, **keys)

    def _read_template(self, name: ScalarNode, node: DocumentNode) -> Template:
        keys = self._read_action_keys(node, {"slots": self._names})
        return Template(keys.pop("slots", ()), Action(name.text, place=name.place, **keys))

    def _read_goal(self, name: ScalarNode, node: DocumentNode) -> Goal:
        readers: Readers = {
            **dict.fromkeys(("wants", "when", "keep_while"), self._expressions.conditions),
            **dict.fromkeys(("priority", "heuristic"), self._expressions.expression),
            **dict.fromkeys(("weight", "cooldown"), read_number),
            "then": self._expressions.fact_effects,
            "target": self._names,
            "nearest": read_count,
            "within": read_string,
            "hold": read_bool,
        }
        return Goal(name.text, place=name.place, **self._nodes.fields(node, readers | _COMMON_KEYS))

    def _read_mode(self, name: ScalarNode, node: DocumentNode) -> Mode:
        readers: Readers = {
            **dict.fromkeys(("actions", "goals"), self._names),
            "transitions": self._read_transitions,
            "min_time": read_number,
            "on_enter": self._expressions.fact_effects,
        }
        return Mode(name.text, place=name.place, **self._nodes.fields(node, readers | _COMMON_KEYS))

    def _read_transitions(self, node: DocumentNode) -> tuple[ModeTransition, ...]:
        def transition(node: DocumentNode) -> ModeTransition:
            readers: Readers = {"to": read_string, "when": self._expressions.conditions}
            keys = self._nodes.fields(node, readers | _COMMON_KEYS)
            if "to" not in keys:
                raise DomainError.at(node.place, "a transition needs `to`, the mode it leads to")
            return ModeTransition(**keys, place=node.place)

        return self._nodes.read_items(node, transition)

    def _read_scenario(self, name: ScalarNode, node: DocumentNode) -> Scenario:
        return Scenario(name.text, self._expressions.values(node), name.place)

    def _read_limits(self, node: DocumentNode) -> Limits:
        readers = dict.fromkeys(("max_expansions", "max_depth"), read_count)
        return Limits(**self._nodes.fields(node, readers))

    def _read_replan(self, node: DocumentNode) -> Replan:
        numbers = ("preempt_every", "switch_margin", "cheaper_every", "transitions_every")
        readers: Readers = {
            **dict.fromkeys(numbers, read_number),
            **dict.fromkeys(("on_new_goal", "on_sensor_refresh", "check_ahead"), read_bool),
        }
        return Replan(**self._nodes.fields(node, readers))

    def _read_travel(self, node: DocumentNode) -> Travel:
        readers = dict.fromkeys(("cost", "speed", "reach"), read_number)
        return Travel(**self._nodes.fields(node, readers))

    def _read_memory_rule(self, kind: ScalarNode, node: DocumentNode) -> MemoryRule:
        readers: Readers = {
            **dict.fromkeys(("seconds", "reach"), read_number),
            **dict.fromkeys(MEMORY_TYPES, read_string),
        }
        keys = self._read_whole(node, readers)
        if "seconds" not in keys:
            raise DomainError.at(kind.place, f"remembering '{kind.text}' needs `seconds`")
        return MemoryRule(**keys, place=kind.place)

    def _read_world_rule(self, name: ScalarNode, node: DocumentNode) -> WorldRule:
        readers: Readers = {
            **dict.fromkeys(("every", "about_every"), read_number),
            "target": self._names,
            "when": self._expressions.conditions,
            "effects": self._expressions.effects,
        }
        keys = self._read_whole(node, readers | _COMMON_KEYS)
        keys |= split_effects(keys.get("effects", ()))
        return WorldRule(name.text, place=name.place, **keys)

    def _read_whole(self, node: DocumentNode, readers: Readers) -> dict[str, Any]:
        """Read a mapping, and give up on it after a mistake: a misspelt key would seem missing."""
        earlier = self._nodes.problems.count
        keys = self._nodes.fields(node, readers)
        if self._nodes.problems.count > earlier:
            raise DomainError  # Already reported.
        return keys

    def _read_timed_values(self, node: DocumentNode) -> dict[float, dict[str, Value]]:
        found: dict[float, dict[str, Value]] = {}
        for key, values in self._nodes.entries(node):
            found.setdefault(read_number(key), {}).update(self._expressions.values(values))
        return found

    def _read_test(self, name: ScalarNode, node: DocumentNode) -> DomainTest:
        readers: Readers = {
            **dict.fromkeys(("scenario", "mode", "goal", "current_goal"), read_string),
            **dict.fromkeys(("disabled", "uses", "avoids", "completes", "never"), self._names),
            **dict.fromkeys(("always", "eventually"), self._expressions.conditions),
            "run": read_number,
            "seed": read_count,
            "at": self._read_timed_values,
            **_COMMON_KEYS,
            "state": self._expressions.values,
            **dict.fromkeys(("costs", "priorities"), lambda n: self._nodes.mapping(n, read_number)),
            "targets": self._read_targets,
            "claims": self._read_claims,
            "position": self._read_point,
            "chosen": lambda n: NO_CHOICE if _is_none(n) else read_scalar(n, "a goal").text,
            "status": _read_status,
            "plan": lambda node: self._names(_require_value(node)),
            "cost": lambda node: read_number(_require_value(node)),
        }
        keys = self._nodes.fields(node, readers, nullable=("chosen", "plan", "cost"))
        return DomainTest(name.text, place=name.place, **keys)

    def _read_targets(self, node: DocumentNode) -> TargetsByKind:
        return self._nodes.declarations(node, "kind of target", self._read_target_list)

    def _read_target_list(self, _kind: ScalarNode, node: DocumentNode) -> dict[str, Target]:
        if isinstance(node, ListNode) and all(isinstance(item, ScalarNode) for item in node.items):
            node = MappingNode([(read_scalar(item), MappingNode()) for item in node.items])
        return self._nodes.declarations(node, "target", self._read_target)

    def _read_target(self, name: ScalarNode, node: DocumentNode) -> Target:
        entries = [(_normalize_target_key(*entry), entry[1]) for entry in self._nodes.entries(node)]
        position, attributes = None, {}
        for key, value in self._nodes.entries(MappingNode(entries)):
            if key.text == "position":
                position = self._read_point(value)
            else:
                attributes[key.text] = _read_attribute(key, value)
        target = Target(name.text, position, None, **attributes)
        self._nodes.problems.places[target] = name.place
        return target

    def _read_point(self, node: DocumentNode) -> Point:
        """Read a position, written as `[4, 1]` or `{x: 4, y: 1}`."""
        if isinstance(node, MappingNode):
            axes = self._nodes.fields(node, dict.fromkeys("xyz", read_number))
            if "".join(axes) in ("xy", "xyz"):
                return to_point(list(axes.values()))
        if not isinstance(node, ListNode):
            raise DomainError.at(node.place, "a position is a list, such as [4, 1]")
        point = [read_number(item) for item in node.items]
        pairs = list(pairwise(map(read_scalar, node.items)))
        joined = [pair for pair in pairs if _only_a_comma_between(*pair)]
        if 0 < len(joined) < len(pairs):
            first, second = joined[0]
            raise DomainError.at(first.place, decimal_comma_message(f"{first.text},{second.text}"))
        return to_point(point)

    def _read_reserve(self, kind: ScalarNode, node: DocumentNode) -> Reserve:
        def penalty(node: DocumentNode) -> float:
            if normalize_key(word := read_string(node)) == "barred":
                return BARRED
            if isinstance(parse_literal(word), str):
                raise DomainError.at(node.place, f"a penalty is a number or 'barred', not '{word}'")
            return read_number(node)

        readers: Readers = {"capacity": read_count, "penalty": penalty, "timeout": read_number}
        return Reserve(**self._nodes.fields(node, readers), place=kind.place)

    def _read_claims(self, node: DocumentNode) -> dict[str, int]:
        """Read reservations: a list of targets, or a mapping from each to a count or holders."""

        def count_holders(node: DocumentNode) -> int:
            value = parse_literal(node.text) if isinstance(node, ScalarNode) else None
            return read_count(node) if isinstance(value, int | float) else len(self._names(node))

        if isinstance(node, MappingNode):
            return self._nodes.mapping(node, count_holders)
        return dict(Counter(self._names(node)))


def _check_document(document: DocumentNode) -> MappingNode:
    """Check that a document is a mapping in a known format version, and drop its `x-` keys.

    The version is checked first, because errors about a newer format's keys would only mislead.
    """
    if not isinstance(document, MappingNode):
        empty = isinstance(document, ScalarNode) and document.empty
        cause = "the file is empty" if empty else "this is not a domain"
        raise mapping_error(document, f"{cause}; expected `facts`, `actions` and `goals`")
    for key, value in document.entries:
        is_version = normalize_key(key.text) == "goap" and not is_empty(value)
        if is_version and (version := _read_version(value)) != FORMAT_VERSION:
            advice = "; upgrade GOAP Studio" if version > FORMAT_VERSION else ""
            message = f"this file is of format {version}, but this release reads {FORMAT_VERSION}"
            raise DomainError.at(value.place, message + advice)
    entries = [entry for entry in document.entries if not entry[0].text.lower().startswith("x-")]
    return replace(document, entries=entries)


def _read_version(node: DocumentNode) -> float:
    try:
        return read_number(node)
    except DomainError:
        message = f"`goap` is the version of the format, which is {FORMAT_VERSION}"
        raise DomainError.at(node.place, message) from None


def _pop_type(name: str, keys: dict[str, Any]) -> Type:
    """Remove the keys that declare a type from `keys`, and return the declared or implied type."""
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
            f"the type of '{name}' cannot be inferred; give it true, false or a number, "
            "or write {values: [A, B]}, {type: target} or {type: float, optional: true}",
        )
    return type_


def _default_value(fact: FactSpec) -> Value:
    if fact.type.optional:
        return None
    if fact.type.values:
        return fact.type.values[0]
    return fact.store(0) if fact.type.numeric else False


def _normalize_target_key(key: ScalarNode, value: DocumentNode) -> ScalarNode:
    """Return a target's key, in lower case if it is `position` or `distance`."""
    own = "distance" if isinstance(value, ScalarNode) else "position"
    return ScalarNode(own, key.place) if key.text.lower() == own else key


def _read_attribute(key: ScalarNode, node: DocumentNode) -> Value:
    if key.text == "thing":
        raise DomainError.at(key.place, "`thing` is the game's object, and not an attribute")
    if not isinstance(node, ScalarNode):
        advice = "; did you mean 'position'?" if closest_name(key.text, ["position", "pos"]) else ""
        message = f"the attribute '{key.text}' must be a bool, a number or a word{advice}"
        raise DomainError.at(key.place, message)
    return node.text if node.quoted and key.text != "distance" else parse_literal(node.text)


def _only_a_comma_between(first: ScalarNode, second: ScalarNode) -> bool:
    """Return True if two list items look like one number with a decimal comma."""
    whole_numbers = first.text.lstrip("-").isdigit() and second.text.isdigit()
    end = first.place and first.place.shifted(len(first.text) + 1)
    return whole_numbers and end is not None and end == second.place


def _is_none(node: DocumentNode) -> bool:
    if not isinstance(node, ScalarNode):
        return False
    return node.empty or (not node.quoted and node.text.lower() == "none")


def _require_value(node: DocumentNode) -> DocumentNode:
    """Reject null, which could mean either "no plan" or "do not check"."""
    if _is_none(node):
        advice = "to expect no plan, write `status: unreachable`; to expect nothing, leave it out"
        raise DomainError.at(node.place, f"this needs a value: {advice}")
    return node


def _read_status(node: DocumentNode) -> str:
    """Read a status in any spelling: `DepthLimit` and `depth limit` are `depth_limit`."""
    return re.sub(r"[- ]|(?<=[a-z])(?=[A-Z])", "_", read_string(node)).lower()
