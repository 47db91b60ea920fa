"""The lines of a side panel, as data: what a `RowList` draws and a test reads."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from enum import Enum, auto
from pathlib import PurePath
from typing import Final, Literal, NamedTuple, TypeAlias

from goap.analysis.graph.model import GraphNode, NodeKind
from goap.analysis.notation import format_short
from goap.errors import CallbackError, Place
from goap.expr.terms import Callback, Const, Effect, Op, Term, reads
from goap.expr.values import Kind, UndefinedError, Value, format_value
from goap.model.facts import FactSpec
from goap.model.state import NO_CONTEXT, Context, State
from goap.search.result import format_rounded

ColourRole: TypeAlias = Literal[
    "text", "dim", "plan", "holds", "fails", "selection", "goal", "changed"
]


def _ask(callback: Callback, state: State) -> Value:
    try:
        return state.call(callback, NO_CONTEXT)
    except CallbackError as error:
        raise UndefinedError(f"{callback.name}() failed") from error


DISPLAY_CONTEXT: Final = Context(answers=_ask)
"""For showing values: a user's callable that raises merely has none."""


class RowStyle(Enum):
    HEADING = auto()
    TITLE = auto()
    PAIR = auto()
    ENTRY = auto()
    """A pair that keeps to one line, and elides its text."""
    NOTE = auto()
    """Running text, which wraps."""


class EditableValue(NamedTuple):
    """Makes a row's value something that the user can change."""

    key: Hashable
    text: str
    """The value, as it would be typed."""
    options: tuple[str, ...] = ()
    """All that it can be. Two are toggled, more are offered in a menu, and none means typing."""


@dataclass(frozen=True, slots=True)
class PanelRow:
    text: str
    value: str = ""
    """Shown at the right, or below where both do not fit. Tabs divide it into columns."""
    value_colour: ColourRole = "dim"
    colour: ColourRole = "text"
    style: RowStyle = RowStyle.PAIR
    target: Hashable = None
    """What a click on the row selects."""
    marked: bool = False
    """It has just changed."""
    editable: EditableValue | None = None
    swatch: str = ""
    """A colour to show before the text, as in a legend."""
    indent: int = 0
    """In levels of a hierarchy."""
    cells: tuple[Hashable, ...] = ()
    """What a click on each of the value's columns selects, in place of `target`."""
    column_width: int = 34
    """The least width of a column."""

    def indented(self) -> "PanelRow":
        return replace(self, indent=self.indent + 1)


def heading(text: str, value: str = "") -> PanelRow:
    return PanelRow(text.upper(), value, colour="dim", style=RowStyle.HEADING)


def title(text: str, value: str = "", value_ink: ColourRole = "dim") -> PanelRow:
    return PanelRow(text, value, value_ink, style=RowStyle.TITLE)


def note(text: str, ink: ColourRole = "dim", indent: int = 0) -> PanelRow:
    return PanelRow(text, colour=ink, style=RowStyle.NOTE, indent=indent)


def section(name: str, rows: Iterable[PanelRow]) -> list[PanelRow]:
    """`rows` under a heading; nothing if there are none."""
    listed = list(rows)
    return [heading(name), *listed] if listed else []


def editable_fact(fact: FactSpec, value: Value) -> EditableValue | None:
    """None for a belief, which follows from other facts."""
    options = ("false", "true") if fact.type.kind is Kind.BOOL else fact.type.values
    options += ("none",) if options and fact.type.optional else ()
    return (
        EditableValue(GraphNode(NodeKind.FACT, fact.name), format_value(value), options)
        if fact.belief is None
        else None
    )


def colour_of_value(value: Value) -> ColourRole:
    return "holds" if value is True else "dim" if value is False or value is None else "text"


def place_text(place: Place | None) -> str:
    return f"{PurePath(place.file).name}:{place.line}" if place and place.line else ""


def value_text(term: Term, state: State, context: Context = DISPLAY_CONTEXT) -> str:
    """`term`'s value; `?` if it has none here, or only the game knows it."""
    try:
        return format_rounded(state.evaluate(term, context))
    except UndefinedError:
        return "?"


def condition_row(condition: Term, state: State, context: Context = DISPLAY_CONTEXT) -> PanelRow:
    """A condition, whether it holds, and the values that it reads."""
    names = reads(condition)
    values = ", ".join(
        format_rounded(state[name]) if len(names) == 1 else f"{name} {format_rounded(state[name])}"
        for name in names
    )
    target = GraphNode(NodeKind.FACT, names[0]) if names else None
    try:
        holds = state.evaluate(condition, context)
    except UndefinedError as error:
        return PanelRow(format_short(condition), f"? {error}", target=target)
    negated = isinstance(condition, Op) and condition.operator == "not" and len(names) == 1
    mark = f"{'✓' if holds else '✗'} {'it is ' * negated}{values}".strip()
    return PanelRow(format_short(condition), mark, "holds" if holds else "fails", target=target)


def effect_row(effect: Effect, state: State, context: Context = DISPLAY_CONTEXT) -> PanelRow:
    """An effect as before → after."""
    name = effect.fact.name
    try:
        change = f"{format_rounded(state[name])} → {format_rounded(state.effect_values([effect], context)[name])}"
    except UndefinedError as error:
        change = f"? {error}"
    text = name if isinstance(effect.value, Const) else format_short(effect)
    return PanelRow(text, change, target=GraphNode(NodeKind.FACT, name))
