"""The lines of text on the card of an action or a goal: its target, conditions and effects.

A card says all that its edges mean. So an edge needs no label, and a drawing may leave it out.
"""

from collections.abc import Collection
from enum import Enum, auto
from typing import NamedTuple

from goap.analysis.expressions import change_as_effect, consumes
from goap.analysis.notation import attribute_label, format_short, split_conditional
from goap.compiler.hidden import THE_TARGET
from goap.expr.terms import AnyEffect, Const, Effect, Op, Term
from goap.model.declarations import Action, Goal


class LineKind(Enum):
    """What one line of a card shows."""

    NOTE = auto()
    """Names the kind of target, or says that a goal is held."""
    CONDITION = auto()
    EFFECT = auto()
    REMARK = auto()
    """Gives the condition of the effect above it, or counts the lines that are left out."""


class CardLine(NamedTuple):
    """One line of a card. The edges of its `expressions` end beside it."""

    kind: LineKind
    text: str
    expressions: tuple[Term | AnyEffect, ...]
    """A condition, with any effect that uses it up; or else an effect."""
    spent: str = ""
    """How much of the condition's fact the action uses up, as in `− 3`."""

    def __str__(self) -> str:
        arrow = "→ " if self.kind is LineKind.EFFECT else ""
        return f"{arrow}{self.text} ({self.spent})" if self.spent else f"{arrow}{self.text}"


def card_lines(owner: Action | Goal, guards: Collection[object]) -> list[CardLine]:
    """Return the lines of a card, except `guards`: the conditions that only stop a repeat."""
    lines = [CardLine(LineKind.NOTE, note, (THE_TARGET,))] if (note := _note(owner)) else []
    if isinstance(owner, Goal):
        lines += (_condition(term) for term in owner.wants)
        return lines + [_condition(term, "when ") for term in owner.when]
    effects: list[AnyEffect] = [*owner.changes, *owner.effects]
    for term in (term for term in owner.requires if term not in guards):
        line = _condition(term)
        if use := next((each for each in effects if _spends(each, term)), None):
            effects.remove(use)
            line = line._replace(expressions=(term, use), spent=_amount(use))
        lines.append(line)
    for effect in effects:
        plain, condition = split_conditional(effect) or (effect, "")
        lines.append(CardLine(LineKind.EFFECT, attribute_label(plain), (effect,)))
        lines += [CardLine(LineKind.REMARK, condition, ())] if condition else []
    return lines


def limit_lines(lines: list[CardLine], most: int) -> list[CardLine]:
    """Return at most `most` lines. The last says `and N more` if there are more."""
    if len(lines) <= most:
        return lines
    rest = lines[most - 1 :]
    expressions = tuple(each for line in rest for each in line.expressions)
    return [*lines[: most - 1], CardLine(LineKind.REMARK, f"and {len(rest)} more", expressions)]


def _note(owner: Action | Goal) -> str:
    kinds = " or ".join(owner.target) if len(owner.target) <= 2 else f"{len(owner.target)} kinds"
    if isinstance(owner, Action):
        return kinds and f"{'goes to' if owner.go else 'on'} {kinds}"
    return " · ".join(filter(None, (kinds and f"for each {kinds}", "held once met" * owner.hold)))


def _condition(term: Term, prefix: str = "") -> CardLine:
    return CardLine(LineKind.CONDITION, prefix + attribute_label(term), (term,))


def _spends(effect: AnyEffect, condition: Term) -> bool:
    """Return True if the effect uses up a constant amount of what the condition asks for."""
    is_amount = isinstance(condition, Op) and condition.operator in (">", ">=")
    subject = condition.args[0] if isinstance(condition, Op) and is_amount else condition
    if isinstance(effect, Effect):
        return effect.fact == subject and isinstance(effect.value, Const) and consumes(effect)
    is_constant = isinstance(effect.value, Const)
    return effect.attribute == subject and is_constant and consumes(change_as_effect(effect))


def _amount(effect: AnyEffect) -> str:
    return "used" if effect.operator == "=" else " ".join(format_short(effect).split()[-2:])
