"""The rows of a side panel, as plain data that a `RowList` draws and a test can read."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from enum import Enum, auto
from pathlib import PurePath
from typing import Final, Literal, NamedTuple, TypeAlias

from goap.analysis.expressions import attribute_reads
from goap.analysis.graph.model import GraphNode, NodeKind
from goap.analysis.notation import format_short
from goap.editing.structure import KeyPath
from goap.errors import CallbackError, Place
from goap.expr.terms import AnyEffect, AttributeEffect, Callback, Const, Op, Term, reads
from goap.expr.values import Kind, UndefinedError, Value, format_value
from goap.model.facts import FactSpec
from goap.model.state import NO_CONTEXT, Context, State
from goap.model.targets import Point
from goap.search.result import format_rounded

ColourRole: TypeAlias = Literal[
    "text", "dim", "plan", "holds", "fails", "selection", "goal", "changed"
]
"""The name of a text colour in the theme."""
_MAX_INPUTS: Final = 8
"""The most facts whose values a condition's row shows."""


def _call_for_display(callback: Callback, state: State) -> Value:
    try:
        return state.call(callback, NO_CONTEXT)
    except CallbackError as error:
        raise UndefinedError(f"{callback.name}() failed") from error


DISPLAY_CONTEXT: Final = Context(answers=_call_for_display)
"""The context in which to evaluate values for display. A callable that raises is undefined."""


class RowStyle(Enum):
    """How a row is laid out."""

    HEADING = auto()
    TITLE = auto()
    PAIR = auto()
    """A text on the left and a value on the right."""
    ENTRY = auto()
    """A pair that stays on one line, and shortens its text to fit."""
    NOTE = auto()
    """A paragraph, which wraps. Its value, if it has one, is beside the first line."""
    FIELD = auto()
    """A pair in a form whose text, and not its value, is what can be edited."""
    PLOT = auto()
    """Room for a `Curve`."""


class Curve(NamedTuple):
    """A `curve()` in an expression."""

    path: KeyPath
    """Where the file has the expression. Empty if it cannot be edited."""
    points: tuple[tuple[float, float], ...]
    label: str
    """Its input."""
    bounds: tuple[float, ...]
    """The least and the greatest input, as far as they are known."""
    now: float | None
    """The present value of its input."""


class EditableValue(NamedTuple):
    """Describes how the user can edit a row's value: by typing, or by choosing an option."""

    key: Hashable
    """What is being changed. It is passed on with the new text."""
    text: str
    """The value, as it would be typed."""
    options: tuple[str, ...] = ()
    """The allowed values. A click toggles two, and opens a menu of more. With none, it is typed."""


class TargetAttribute(NamedTuple):
    """The key of an editable value that is an attribute of one target."""

    target: str
    attribute: str


AGENT_POSITION: Final = "the agent’s position"
"""The key of the editable value that says where the agent is."""


@dataclass(frozen=True, slots=True)
class PanelRow:
    """One row of a side panel: a text, an optional value, their colours, and what a click does."""

    text: str
    value: str = ""
    """Shown at the right, or below where both do not fit. Tabs divide it into columns."""
    value_colour: ColourRole = "dim"
    colour: ColourRole = "text"
    style: RowStyle = RowStyle.PAIR
    payload: Hashable = None
    """What a click on the row selects. It is passed to the view."""
    marked: bool = False
    """The row is highlighted, because it has just changed."""
    editable: EditableValue | None = None
    swatch: str = ""
    """A colour to show before the text, as in a legend."""
    indent: int = 0
    """The row's depth in a hierarchy."""
    cells: tuple[Hashable, ...] = ()
    """What a click on each of the value's columns selects, in place of `payload`."""
    column_width: int = 34
    """The minimum width of each of the value's columns."""
    bar: float = 0.0
    """The share of the row's width that a bar behind it fills."""
    hint: str = ""
    """A further line for its tooltip."""
    curve: Curve | None = None

    def indented(self) -> "PanelRow":
        return replace(self, indent=self.indent + 1)


def heading(text: str, value: str = "") -> PanelRow:
    return PanelRow(text.upper(), value, colour="dim", style=RowStyle.HEADING)


def title(text: str, value: str = "", value_colour: ColourRole = "dim") -> PanelRow:
    return PanelRow(text, value, value_colour, style=RowStyle.TITLE)


def note(text: str, colour: ColourRole = "dim", indent: int = 0) -> PanelRow:
    return PanelRow(text, colour=colour, style=RowStyle.NOTE, indent=indent)


def link(text: str, payload: Hashable, value: str = "") -> PanelRow:
    return PanelRow(text, f"{value}  ›".lstrip(), "selection", "selection", payload=payload)


def section(name: str, rows: Iterable[PanelRow]) -> list[PanelRow]:
    """Return `rows` under a heading, or an empty list if there are no rows."""
    listed = list(rows)
    return [heading(name), *listed] if listed else []


def editable_fact(fact: FactSpec, value: Value) -> EditableValue | None:
    """Return how to edit a fact's value, or None for a belief, which follows from other facts."""
    options = ("false", "true") if fact.type.kind is Kind.BOOL else fact.type.values
    options += ("none",) if options and fact.type.optional else ()
    node = GraphNode(NodeKind.FACT, fact.name)
    return EditableValue(node, format_value(value), options) if fact.belief is None else None


def editable_attribute(target: str, attribute: str, value: Value) -> EditableValue:
    """Return how to edit an attribute of a target."""
    options = ("false", "true") if isinstance(value, bool) else ()
    return EditableValue(TargetAttribute(target, attribute), format_value(value), options)


def position_text(position: Point) -> str:
    """Return a position as `3, 4.5`."""
    return ", ".join(map(format_rounded, position))


def colour_of_value(value: Value) -> ColourRole:
    return "holds" if value is True else "dim" if value is False or value is None else "text"


def place_text(place: Place | None) -> str:
    """Return a place as `file.yaml:12`, or "" if its line is not known."""
    return f"{PurePath(place.file).name}:{place.line}" if place and place.line else ""


def value_text(term: Term, state: State, context: Context = DISPLAY_CONTEXT) -> str:
    """Return the value of `term` as text, or `?` if it has none or only the game knows it."""
    try:
        return format_rounded(state.evaluate(term, context))
    except UndefinedError:
        return "?"


def condition_row(condition: Term, state: State, context: Context = DISPLAY_CONTEXT) -> PanelRow:
    """Return a row that shows a condition, whether it holds, and the values that it reads."""
    names = reads(condition)
    inputs = {name: format_rounded(state[name]) for name in names[:_MAX_INPUTS]}
    inputs |= {format_short(r): value_text(r, state, context) for r in attribute_reads(condition)}
    values = ", ".join(
        text if len(inputs) == 1 else f"{name} {text}" for name, text in inputs.items()
    )
    values += ", …" * (len(names) > _MAX_INPUTS)
    node = GraphNode(NodeKind.FACT, names[0]) if names else None
    try:
        holds = state.evaluate(condition, context)
    except UndefinedError as error:
        return PanelRow(format_short(condition), f"? {error}", payload=node)
    negated = isinstance(condition, Op) and condition.operator == "not" and len(inputs) == 1
    mark = f"{'✓' if holds else '✗'} {'it is ' * negated}{values}".strip()
    return PanelRow(format_short(condition), mark, "holds" if holds else "fails", payload=node)


def effect_row(effect: AnyEffect, state: State, context: Context = DISPLAY_CONTEXT) -> PanelRow:
    """Return a row that shows an effect, with its fact's or attribute's value before and after."""
    subject = effect.attribute if isinstance(effect, AttributeEffect) else effect.fact
    try:
        if isinstance(effect, AttributeEffect):
            (after,) = state.attribute_values([effect], context).values()
        else:
            (after,) = state.effect_values([effect], context).values()
        change = f"{format_rounded(state.evaluate(subject, context))} → {format_rounded(after)}"
    except UndefinedError as error:
        return PanelRow(format_short(effect), f"? {error}", payload=_node_of(effect))
    text = format_short(subject if isinstance(effect.value, Const) else effect)
    return PanelRow(text, change, payload=_node_of(effect))


def _node_of(effect: AnyEffect) -> GraphNode | None:
    return (
        None if isinstance(effect, AttributeEffect) else GraphNode(NodeKind.FACT, effect.fact.name)
    )
