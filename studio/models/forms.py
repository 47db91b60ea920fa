"""The keys that the inspector's forms show, and how text that is typed for one edits the file.

A form reads the loaded domain and never the text, so a read-only domain has the same form.
"""

import re
from collections.abc import Callable, Mapping
from enum import Enum, auto
from itertools import zip_longest
from operator import attrgetter
from typing import Any, Final, NamedTuple

from goap.analysis.graph.model import NodeKind
from goap.editing.clauses import separate
from goap.editing.draft import Draft, describe
from goap.editing.index import Symbol
from goap.editing.structure import KeyPath
from goap.errors import GoapError
from goap.expr.printer import name_source, to_source
from goap.expr.terms import AnyEffect, Const, Effect, Term, conjuncts
from goap.expr.values import BOOL, Kind, format_value
from goap.formats.scalars import parse_literal
from goap.formats.style import whole_as_int
from goap.model.declarations import Action, Goal, Mode, ModeTransition, WorldRule
from goap.model.domain import Domain
from goap.model.facts import FactSpec
from goap.model.targets import BARRED, Reserve, Target
from studio.models.session import Session


class Input(Enum):
    """What a field holds, and so what typing in it does. Empty text removes the key or the item."""

    NAME = auto()
    """The name of a declaration, which is renamed wherever it is used."""
    TEXT = auto()
    VALUE = auto()
    """A number, a bool, a word or an expression."""
    VALUES = auto()
    """A list on one line, with commas."""
    TYPE = auto()
    CLAUSES = auto()
    """Conditions or effects. This and the next two have a row for each item."""
    NAMES = auto()
    TRANSITIONS = auto()
    PRESENCE = auto()
    """Whether the file has the key at all."""
    NEW_TARGET = auto()
    NEW_ATTRIBUTE = auto()
    NEW_CURVE = auto()


LISTS: Final = Input.CLAUSES, Input.NAMES, Input.TRANSITIONS
_ADDERS: Final = *LISTS, Input.NEW_TARGET, Input.NEW_ATTRIBUTE
_ENCLOSED: Final = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")


class FormField(NamedTuple):
    """A place in the file that a form edits. If the path is a list's own, typing adds an item."""

    path: KeyPath
    input: Input = Input.VALUE

    @property
    def is_item(self) -> bool:
        return isinstance(self.path[-1], int)

    @property
    def adds(self) -> bool:
        return self.input in _ADDERS and not self.is_item


class FormKey(NamedTuple):
    """One key of a declaration, as its form shows it."""

    name: str
    """Its name in the file. A dot leads to a key inside another."""
    label: str
    input: Input = Input.VALUE
    prompt: str = "none"
    """What is shown while it is empty. For a list, this is what one item is called."""
    is_common: bool = False
    """A key that is not common is behind "More" while it has its default."""
    applies: Callable[[Any], object] = lambda _: True


def _conditions(name: str, label: str, *, is_common: bool = False) -> FormKey:
    return FormKey(name, label, Input.CLAUSES, "a condition", is_common)


def _effects(name: str, label: str, *, is_common: bool = False) -> FormKey:
    return FormKey(name, label, Input.CLAUSES, "an effect", is_common)


def _is_number(fact: FactSpec) -> bool:
    return fact.type.numeric


def _is_stored(fact: FactSpec) -> bool:
    return fact.belief is None


_GROUP: Final = FormKey("group", "Group", Input.TEXT)
_TARGET: Final = FormKey("target", "Kind of target", Input.VALUES)
_NEAREST: Final = FormKey("nearest", "Only the nearest", prompt="all", applies=attrgetter("target"))
_COOLDOWN: Final = FormKey("cooldown", "Cooldown")
_TRANSITIONS: Final = FormKey("transitions", "Transitions", Input.TRANSITIONS, "a transition", True)
_POSITION: Final = FormKey("position", "Position", Input.VALUES)

FORMS: Final[Mapping[object, tuple[FormKey, ...]]] = {
    Action: (
        FormKey("cost", "Cost", is_common=True),
        _TARGET,
        FormKey("go", "Goes to its target", is_common=True, applies=attrgetter("target")),
        _NEAREST,
        _conditions("requires", "Requires", is_common=True),
        _effects("effects", "Effects", is_common=True),
        _effects("then", "Then"),
        _conditions("abort_when", "Abort when"),
        FormKey("duration", "Duration", is_common=True),
        FormKey("timeout", "Timeout"),
        _COOLDOWN,
        FormKey("interruptible", "Interruptible"),
        FormKey("recheck", "Recheck"),
        _GROUP,
        FormKey("use", "Template", Input.TEXT, applies=attrgetter("use")),
    ),
    Goal: (
        FormKey("priority", "Priority", is_common=True),
        _TARGET,
        _NEAREST,
        _conditions("wants", "Wants", is_common=True),
        _conditions("when", "When", is_common=True),
        _conditions("keep_while", "Keep while"),
        _effects("then", "Then"),
        FormKey("hold", "Hold once met"),
        _COOLDOWN,
        FormKey("weight", "Weight"),
        FormKey("heuristic", "Heuristic"),
        FormKey("within", "Only the group", Input.TEXT, "any"),
        _GROUP,
    ),
    FactSpec: (
        FormKey("type", "Type", Input.TYPE, is_common=True, applies=_is_stored),
        FormKey("values", "Values", Input.VALUES, applies=lambda fact: fact.type.values),
        FormKey("initial", "Initial value", is_common=True, applies=_is_stored),
        FormKey("min", "Minimum", is_common=True, applies=_is_number),
        FormKey("max", "Maximum", is_common=True, applies=_is_number),
        FormKey("step", "Step", applies=lambda fact: fact.type.kind is Kind.FLOAT),
        FormKey(
            "optional", "May be none", applies=lambda f: _is_stored(f) and f.type.kind != "target"
        ),
        _conditions("belief", "Believed when")._replace(applies=lambda fact: fact.type == BOOL),
        _GROUP,
    ),
    Mode: (
        FormKey("actions", "Actions", Input.NAMES, "an action", is_common=True),
        FormKey("goals", "Goals", Input.NAMES, "a goal", is_common=True),
        _TRANSITIONS,
        _effects("on_enter", "On entering"),
        FormKey("min_time", "Least time in it"),
        _GROUP,
    ),
    ModeTransition: (_conditions("when", "", is_common=True),),
    WorldRule: (
        FormKey("every", "Every (seconds)", is_common=True),
        FormKey("about_every", "Or at random, about every", is_common=True),
        _TARGET._replace(is_common=True),
        _conditions("when", "When", is_common=True),
        _effects("effects", "Effects", is_common=True),
    ),
    Reserve: (
        FormKey("capacity", "Capacity", is_common=True),
        FormKey("penalty", "Penalty when full", is_common=True),
        FormKey("timeout", "Timeout", is_common=True),
    ),
    Target: (_POSITION._replace(is_common=True),),
    Domain: (
        FormKey("selection", "Chooses goals by"),
        FormKey("mode", "Initial mode", Input.TEXT, "the first", applies=attrgetter("modes")),
        _TRANSITIONS._replace(label="From any mode", is_common=False, applies=attrgetter("modes")),
        FormKey("min_cost", "Least cost of a step"),
        FormKey("limits.max_expansions", "Most expansions", prompt="default"),
        FormKey("limits.max_depth", "Most steps", prompt="any"),
        _POSITION._replace(label="Agent’s position"),
        FormKey("travel.cost", "Travel: cost"),
        FormKey("travel.speed", "Travel: speed"),
        FormKey("travel.reach", "Travel: reach"),
        FormKey("replan.on_new_goal", "Replan on a new goal"),
        FormKey("replan.on_sensor_refresh", "Replan on a changed fact"),
        FormKey("replan.check_ahead", "Check the steps ahead"),
        FormKey("replan.preempt_every", "Weigh the goals every", prompt="never"),
        FormKey("replan.switch_margin", "Margin to switch goals"),
        FormKey("replan.cheaper_every", "Seek a cheaper plan every", prompt="never"),
        FormKey("replan.transitions_every", "Test transitions every"),
    ),
}
"""The keys of each class of declaration, in order. A new key needs only a row here."""

NEW_FACTS: Final[Mapping[str, Any]] = {
    Kind.BOOL: False,
    Kind.INT: 0,
    Kind.FLOAT: 0.0,
    Kind.ENUM: {"values": ["A", "B"]},
    Kind.TARGET: {"type": "target"},
}
"""What is written for a new fact of each type."""
SECTIONS: Final[Mapping[NodeKind, str]] = {
    k: "world" if k is NodeKind.RULE else f"{k}s" for k in NodeKind if k is not NodeKind.BUNDLE
}
"""The top-level key that declares each kind of node."""

_BLANKS: Final[Mapping[object, object]] = {
    Action: Action(""),
    Goal: Goal(""),
    FactSpec: FactSpec("", BOOL),
    Mode: Mode(""),
    Domain: Domain(""),
}
_READERS: Final[Mapping[str, Callable[[Any], Any]]] = {
    "type": attrgetter("type.kind"),
    "values": attrgetter("type.values"),
    "optional": attrgetter("type.optional"),
    "belief": lambda fact: fact.belief and (*conjuncts(fact.belief),),
    "effects": lambda action: (*action.changes, *action.effects),
    "penalty": lambda rule: "barred" if rule.penalty == BARRED else rule.penalty,
}


def value_of(owner: object, key: FormKey) -> Any:
    """Return the value that a declaration has for `key`."""
    return _READERS.get(key.name, attrgetter(key.name))(owner)


def is_default(owner: object, key: FormKey) -> bool:
    return bool(value_of(owner, key) == value_of(_BLANKS[type(owner)], key))


def text_of(value: Any, domain: Domain) -> str:
    """Return a value as it would be typed."""
    match value:
        case None:
            return ""
        case Effect(fact, "=", Const(bool(is_set))):
            return f"{'' if is_set else 'not '}{name_source(fact.name)}"
        case tuple():
            return ", ".join(text_of(each, domain) for each in value)
        case Const(int() | float() as number):
            return format_value(number)
        case _ if isinstance(value, Term | AnyEffect):
            return to_source(value, domain.facts)
    return format_value(value)


def read_only_reason(session: Session) -> str:
    """Return why the forms and the graph cannot edit the domain in view, or ""."""
    document, domain = session.document, session.domain
    if document is None or domain is None or (session.live and domain.name != document.domain.name):
        return "Open this domain’s file to edit it."
    if document.diagnostics.errors and not document.read_only_reason:
        return "The text has errors. Fix them, or undo, to edit here."
    return document.read_only_reason


def write(draft: Draft, domain: Domain, field: FormField, text: str) -> None:
    """Edit the draft of `domain` as `text` in `field` asks. Raises `GoapError`."""
    path = field.path
    is_declared = path[0] in ("actions", "goals", "facts", "world")
    if len(path) > 2 and is_declared and not draft.find(path[:2]):
        raise GoapError(f"the text no longer has {describe(path[:2])}")
    is_group = path[0] in ("actions", "goals") and path[2:] == ("group",)
    text = _own_group(draft, domain, path, text) if is_group else text
    match field.input:
        case Input.CLAUSES:
            _set_clauses(draft, domain, field, separate(text))
        case _ if not text or (field.input is Input.PRESENCE and not parse_literal(text)):
            draft.remove(path)
        case Input.TRANSITIONS if field.adds:
            draft.add(path, {"to": text})
        case Input.TRANSITIONS:
            draft.set((*path, "to"), text)
        case Input.NAMES if field.adds:
            draft.add(path, text)
        case Input.VALUE:
            _set_value(draft, path, _parse(domain, path, text))
        case Input.VALUES:
            _set_values(draft, path, text)
        case Input.TYPE:
            _set_type(draft, domain.facts[str(path[1])], text)
        case Input.PRESENCE:
            draft.declare(path)
        case Input.NEW_TARGET:  # Actions may need the position and attributes that the others have.
            others = draft.names(path)
            draft.declare((*path, text), draft.get((*path, others[-1])) if others else None)
        case Input.NEW_ATTRIBUTE:
            name, value = [*re.split(r" *[:=] *", text, maxsplit=1), "0"][:2]
            draft.declare((*path, name), parse_literal(value))
        case Input.NEW_CURVE:
            draft.set(path, _flat_curve(domain.facts[text], draft.get(path)))
        case _:
            draft.set(path, text)
    _fit_other_keys(draft, path)


def renamed_values(domain: Domain, field: FormField, text: str) -> dict[Symbol, str]:
    """Return the values of an enum in whose places `text` has new words, with those words."""
    if field.path[::2] != ("facts", "values"):
        return {}
    fact, words = domain.facts[str(field.path[1])], _words(text)
    return {
        Symbol.of_value(fact.name, was): word
        for was, word in zip(fact.type.values, words, strict=False)
        if was not in words and word not in fact.type.values
    }


def _words(text: str) -> list[str]:
    """Split a list at its commas. It may have one pair of brackets around it."""
    if _ENCLOSED.fullmatch(text := text.strip()):
        text = text[1:-1]
    return [word.strip() for word in text.split(",") if word.strip()]


def _own_group(draft: Draft, domain: Domain, path: KeyPath, text: str) -> str:
    """Return a typed group without the names that including its file puts before it."""
    whole = (domain.actions if path[0] == "actions" else domain.goals)[str(path[1])].group
    prefix = whole.removesuffix(str(draft.get(path) or "")).removesuffix("/")
    return f"{text}/".removeprefix(f"{prefix}/").removesuffix("/")


def _parse(domain: Domain, path: KeyPath, text: str) -> object:
    """Return a typed value. A fact's type may be implied by its values, which must keep it."""
    if path[0] != "facts" or path[-1] == "optional":
        return parse_literal(text)
    fact = domain.facts[str(path[1])]
    value = text if text in fact.type.values else parse_literal(text)
    return float(value) if fact.type.kind is Kind.FLOAT and type(value) is int else value


def _set_clauses(draft: Draft, domain: Domain, field: FormField, typed: list[str]) -> None:
    """Put the first clause in the place of an item. Add the others to the list."""
    if field.is_item:
        draft.set_clause(field.path, typed.pop(0) if typed else "", domain.callables)
    for clause in typed:
        draft.add(field.path[:-1] if field.is_item else field.path, clause)


def _set_value(draft: Draft, path: KeyPath, value: object) -> None:
    if value is None:
        draft.remove(path)
    else:
        draft.set(path, value)


def _set_values(draft: Draft, path: KeyPath, text: str) -> None:
    """Set a list. Only the items that differ are written, so that comments between them stay."""
    words = _words(text)
    if path[-1] == "position":
        draft.set(path, [*map(parse_literal, words)])
    elif len(old := draft.get(path) or []) <= 1:
        draft.set(path, words[0] if len(words) == 1 and path[-1] == "target" else words)
    else:
        for index, (was, word) in enumerate(zip_longest(old, words)):
            if word is None:
                draft.remove((*path, len(words)))
            elif index >= len(old):
                draft.add(path, word)
            elif word != was:
                draft.set((*path, index), word)


def _set_type(draft: Draft, fact: FactSpec, kind: str) -> None:
    """Change a fact's type. Only a number that stays one keeps its range and initial value."""
    path, body = ("facts", fact.name), NEW_FACTS[kind]
    if fact.type.numeric and kind in (Kind.INT, Kind.FLOAT):
        draft.set((*path, "type"), kind)
    elif kind != fact.type.kind:
        kept = {key: text for key in ("description", "group") if (text := draft.get((*path, key)))}
        if kept:
            body = (body if isinstance(body, dict) else {"initial": body}) | kept
        draft.set(path, body)


def _fit_other_keys(draft: Draft, path: KeyPath) -> None:
    """Keep one of two keys that exclude each other, after the one at `path` was edited."""
    match path:
        case ("facts", _, "belief", *_) if draft.get(path[:3]):
            draft.remove((*path[:2], "initial"))
        case ("facts", _, "belief", *_):
            draft.set((*path[:2], "initial"), False)
        case ("world", _, "every" | "about_every" as key) if draft.find(path):
            draft.remove((*path[:2], "about_every" if key == "every" else "every"))


def _flat_curve(fact: FactSpec, old: object) -> str:
    """Return a curve over the range of `fact`, at the height of the number `old`."""
    start = fact.initial if isinstance(fact.initial, int | float) else 0
    low = min(0, start, (fact.max or 1) - 1) if fact.min is None else fact.min
    high = max(2 * start, low + 10) if fact.max is None else fact.max
    xs = whole_as_int([low, (low + high) / 2, high])
    height = old if isinstance(old, int | float) else 1
    return f"curve({name_source(fact.name)}, {', '.join(f'({x}, {height})' for x in xs)})"
