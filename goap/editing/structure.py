"""Which keys of a domain file hold names and expressions, and a walk over a file by that table.

A new key that holds a name or an expression needs only a row in `DOMAIN`. It can then be edited,
searched, renamed and completed.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from functools import reduce
from typing import Final, NamedTuple, TypeAlias

from goap.formats.node_reader import match_key, normalize_key
from goap.formats.nodes import DocumentNode, ListNode, MappingNode, ScalarNode
from goap.formats.source_file import Route, SourceFile, Step, children

KeyPath: TypeAlias = tuple[Step, ...]
"""The standard keys, names and list indices that lead to a value, however the file writes it.

An example is `("actions", "Chop", "requires", 0)`.
"""


class NameKind(StrEnum):
    """What a name in a file stands for."""

    FACT = "fact"
    ACTION = "action"
    GOAL = "goal"
    MODE = "mode"
    KIND = "kind"
    TARGET = "target"
    SCENARIO = "scenario"
    TEST = "test"
    TEMPLATE = "template"
    CALLABLE = "callable"
    RULE = "rule"
    VALUE = "value"
    """A value of an enum. Its name is that of the fact, a dot, and the value."""
    SLOT = "slot"
    FILE = "file"


class Content(Enum):
    """What a scalar holds, if that is more than one name."""

    CONDITION = auto()
    EFFECT = auto()
    EXPRESSION = auto()
    VALUE = auto()
    """A value of the fact or the attribute that it belongs to."""


@dataclass(frozen=True, slots=True)
class Named:
    """A mapping whose keys are names. If it `declares` them, it may also be written as a list."""

    kind: NameKind | None
    body: "Shape" = None
    declares: bool = True


@dataclass(frozen=True, slots=True)
class ListOf:
    """A list, which may be written as its only item. Its scalars may be `key: value` pairs."""

    item: "Shape"


Shape: TypeAlias = "NameKind | tuple[NameKind, ...] | Content | Named | ListOf | Fields | None"
Fields: TypeAlias = Mapping[str, Shape]
"""A mapping with fixed keys. Those that hold no name are left out."""

_CONDITIONS: Final = ListOf(Content.CONDITION)
_EFFECTS: Final = ListOf(Content.EFFECT)
_ACTION_NAMES: Final = ListOf(NameKind.ACTION)
_GOAL_NAMES: Final = ListOf(NameKind.GOAL)
_STATE: Final = Named(NameKind.FACT, Content.VALUE, declares=False)
_TARGETS: Final = Named(
    NameKind.KIND, Named(NameKind.TARGET, Named(None, Content.VALUE, declares=False))
)
_TRANSITIONS: Final = ListOf({"to": NameKind.MODE, "when": _CONDITIONS})
_ACTION: Final[Fields] = {
    **dict.fromkeys(("requires", "abort_when"), _CONDITIONS),
    **dict.fromkeys(("effects", "then"), _EFFECTS),
    "cost": Content.EXPRESSION,
    "target": ListOf(NameKind.KIND),
    "use": NameKind.TEMPLATE,
    "with": Named(NameKind.SLOT, NameKind.FACT, declares=False),
    "slots": ListOf(NameKind.SLOT),
}
_GOAL: Final[Fields] = {
    **dict.fromkeys(("wants", "when", "keep_while"), _CONDITIONS),
    **dict.fromkeys(("priority", "heuristic"), Content.EXPRESSION),
    "then": _EFFECTS,
    "target": ListOf(NameKind.KIND),
}
_MODE: Final[Fields] = {
    "actions": _ACTION_NAMES,
    "goals": _GOAL_NAMES,
    "transitions": _TRANSITIONS,
    "on_enter": _EFFECTS,
}
_TEST: Final[Fields] = {
    **dict.fromkeys(("goal", "current_goal", "chosen"), NameKind.GOAL),
    **dict.fromkeys(("disabled", "plan", "uses", "avoids"), _ACTION_NAMES),
    **dict.fromkeys(("always", "eventually"), _CONDITIONS),
    "scenario": NameKind.SCENARIO,
    "mode": NameKind.MODE,
    "state": _STATE,
    "costs": Named(NameKind.ACTION, declares=False),
    "priorities": Named(NameKind.GOAL, declares=False),
    "targets": _TARGETS,
    "claims": ListOf(NameKind.TARGET),
    "at": Named(None, _STATE, declares=False),
    "completes": _GOAL_NAMES,
    "never": ListOf((NameKind.ACTION, NameKind.GOAL)),
}
DOMAIN: Final[Fields] = {
    "include": ListOf(NameKind.FILE),
    "facts": Named(
        NameKind.FACT, {"initial": Content.VALUE, "values": ListOf(None), "belief": _CONDITIONS}
    ),
    "callables": Named(
        NameKind.CALLABLE, {"reads": ListOf(NameKind.FACT), "stand_in": Content.EXPRESSION}
    ),
    "templates": Named(NameKind.TEMPLATE, _ACTION),
    "actions": Named(NameKind.ACTION, _ACTION),
    "goals": Named(NameKind.GOAL, _GOAL),
    "modes": Named(NameKind.MODE, _MODE),
    "mode": NameKind.MODE,
    "transitions": _TRANSITIONS,
    "targets": _TARGETS,
    "reserve": Named(NameKind.KIND, {}),
    "claims": ListOf(NameKind.TARGET),
    "remember": Named(
        None, dict.fromkeys(("known", "confidence", "distance", "source"), NameKind.FACT)
    ),
    "scenarios": Named(NameKind.SCENARIO, _STATE),
    "tests": Named(NameKind.TEST, _TEST),
    "world": Named(
        NameKind.RULE, {"when": _CONDITIONS, "effects": _EFFECTS, "target": ListOf(NameKind.KIND)}
    ),
}


class Item(NamedTuple):
    """A value in a file, with its meaning."""

    source: SourceFile
    parent: "Item | None"
    path: KeyPath
    route: Route
    node: DocumentNode
    shape: Shape
    key: ScalarNode | None = None
    """Its key or its name. In a list, the key of a `key: value` pair."""

    @property
    def children(self) -> Iterator["Item"]:
        node = self.node
        if isinstance(self.shape, ListOf):
            for index, (route, key, value) in enumerate(_list_items(self, node, self.route)):
                yield self._child(index, route, value, self.shape.item, key)
        elif isinstance(self.shape, Named) and isinstance(node, ListNode) and self.shape.declares:
            for index, entry in enumerate(node.items):
                for steps, key, body in _named_entry(entry):
                    route = (*self.route, index, *steps)
                    yield self._child(key.text, route, body, self.shape.body, key)
        elif isinstance(node, MappingNode):
            for key, value in node.entries:
                if value is not self.key:
                    name = key.text if isinstance(self.shape, Named) else self._standard(key.text)
                    shape = child_shape(self.shape, name)
                    yield self._child(name, (*self.route, key.text), value, shape, key)
        elif isinstance(node, ListNode):
            for index, value in enumerate(node.items):
                yield self._child(index, (*self.route, index), value, None, None)
        elif self.path[:-1] == ("facts",) and not node.empty:
            yield self._child("initial", self.route, node, Content.VALUE, None)

    def walk(self) -> Iterator["Item"]:
        """Yield this item, and every item inside it."""
        yield self
        for child in self.children:
            yield from child.walk()

    def nearest(self, path: KeyPath) -> "Item":
        """Return the item at `path`, or else the last one on the way to it that exists."""
        for child in reversed([*self.children]) if self.path != path else ():
            step, wanted = child.path[-1], path[len(self.path)]
            is_key = not isinstance(self.shape, Named) and isinstance(step, str)
            if step == wanted or (is_key and match_key(str(step), [str(wanted)])):
                return child._replace(path=path[: len(child.path)]).nearest(path)
        return self

    def _child(
        self, step: Step, route: Route, node: DocumentNode, shape: Shape, key: ScalarNode | None
    ) -> "Item":
        return Item(self.source, self, (*self.path, step), route, node, shape, key)

    def _standard(self, key: str) -> str:
        known = self.shape if isinstance(self.shape, Mapping) else {}
        return key if key in known else match_key(key, known) or key


def root_item(source: SourceFile) -> Item:
    return Item(source, None, (), (), source.root, DOMAIN)


def child_shape(shape: Shape, step: Step) -> Shape:
    if isinstance(shape, Named | ListOf):
        return shape.body if isinstance(shape, Named) else shape.item
    return shape.get(str(step)) if isinstance(shape, Mapping) else None


def shape_at(path: KeyPath) -> Shape:
    root: Shape = DOMAIN
    return reduce(child_shape, path, root)


def kinds_of(shape: Shape) -> tuple[NameKind, ...]:
    """Return what a scalar of this shape may name."""
    return (shape,) if isinstance(shape, NameKind) else shape if isinstance(shape, tuple) else ()


def _list_items(
    owner: Item, node: DocumentNode, route: Route
) -> Iterator[tuple[Route, ScalarNode | None, DocumentNode]]:
    """Yield the route, key and value of each item, with nested lists and pairs flattened."""
    if isinstance(node, ListNode):
        for index, item in children(node).items():
            yield from _list_items(owner, item, (*route, index))
    elif isinstance(node, MappingNode) and not isinstance(child_shape(owner.shape, 0), Mapping):
        yield from (((*route, key.text), key, value) for key, value in node.entries)
    elif not (isinstance(node, ScalarNode) and node.empty):
        yield route, None, node


def _named_entry(entry: DocumentNode) -> list[tuple[Route, ScalarNode, DocumentNode]]:
    """Return the route to the body, the name and the body of a list's entry, if it has a name."""
    if isinstance(entry, ScalarNode):
        return [((), entry, entry)]
    pairs = entry.entries if isinstance(entry, MappingNode) else []
    for key, name in pairs:
        if normalize_key(key.text) == "name" and isinstance(name, ScalarNode):
            return [((), name, entry)]
    return [((key.text,), key, body) for key, body in pairs if len(pairs) == 1]
