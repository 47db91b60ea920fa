"""One-click fixes: edits that correct a misspelt name, or a finding with an obvious fix."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Final, NamedTuple

from goap.analysis.checks import Finding
from goap.editing.draft import Draft, Edit
from goap.editing.index import Index, Occurrence, Symbol
from goap.editing.refactoring import delete, respell
from goap.editing.structure import Content, NameKind
from goap.errors import DomainError, Place, Problem, look_up
from goap.expr.typecheck import KEYWORDS
from goap.expr.values import format_value
from goap.formats.edit import Replacement, replace_text
from goap.formats.source_file import scalars
from goap.formats.style import whole_as_int
from goap.model.domain import Domain
from goap.search.problem import WhatIf

_UNKNOWN: Final = re.compile(
    r"unknown ([a-z ]+) '(.*?)'(?:; did you mean ['`](.*)['`][?,]|;|$| \()"
)
_GIVEN_WORD: Final = re.compile(r" *[=!]?= *([^\W\d]\w*) *$")
_GOAL_KEYS: Final = {"goal-undone": "hold", "goal-drops-itself": "keep_while"}
"""The key of a goal that fixes each of these findings when it is true."""


class Fix(NamedTuple):
    """An edit, with the words that offer it."""

    title: str
    edit: Edit


def fixes_for_error(error: Problem) -> Iterator[Fix]:
    """Yield the fixes for an error that stops a domain from loading."""
    if error.place is None or (unknown := _UNKNOWN.search(error.message)) is None:
        return
    what, wrong, right = unknown.groups()
    if right:
        yield Fix(f"Change it to {right}", partial(_respell, error.place, what, wrong, right))
    if what == "fact":
        yield Fix(f"Declare the fact {wrong}", partial(_declare_fact, wrong))
    elif what == "value":
        yield Fix(f"Add the value {wrong}", partial(_add_value, error.place, wrong))


def fixes_for_finding(
    finding: Finding, domain: Domain, *, may_delete: bool = True
) -> Iterator[Fix]:
    """Yield the fixes for a finding in `domain`. Without `may_delete`, none deletes anything."""
    code, name = finding.code, finding.subject
    path = f"{finding.kind}s", name
    action, test = domain.actions.get(name), domain.tests.get(name)
    if code in _GOAL_KEYS:
        key = _GOAL_KEYS[code]
        yield Fix(f"Set {key}: true", lambda draft: draft.set((*path, key), True))
    elif code == "short-timeout" and action and (action.timeout or 1e9) < action.duration:
        seconds = whole_as_int(2 * action.duration)
        title = f"Raise the timeout to {format_value(seconds)} s"
        yield Fix(title, lambda draft: draft.set((*path, "timeout"), seconds))
    elif code == "no-effects" and action and action.then:
        yield Fix("Move then to effects", partial(_plan_with_then, name))
    elif code in ("unused-fact", "useless-action") and may_delete:
        symbol = Symbol(NameKind(finding.kind), name)
        yield Fix(f"Delete {name}", lambda draft: delete(draft, symbol))
    elif code == "test-failed" and test and (test.plan is not None or test.cost is not None):
        yield Fix("Expect the new plan", partial(_expect_plan, name))


def _respell(place: Place, what: str, wrong: str, right: str, draft: Draft) -> None:
    """Correct each use of a wrong name in the file of `place`, or else the first such word."""
    source = draft.sources[place.file]
    uses = _uses(draft, what.removesuffix(" of target"), wrong)
    changes = [respell(each, right) for each in uses if each.item.source is source]
    word, start = re.compile(rf"(?<!\w){re.escape(wrong)}(?!\w)"), (place.line, place.column)
    for node in scalars(source.root):
        if not changes and node.end > start and (found := word.search(node.text)):
            changes = [Replacement(node, *found.span(), right)]
    if not changes:
        raise DomainError.at(place, f"'{wrong}' is no longer there")
    draft.update(replace_text(source, changes))


def _declare_fact(name: str, draft: Draft) -> None:
    """Declare a fact: an enum or a target if it is given a word, a number, or else a bool."""

    def is_number(use: Occurrence) -> bool:
        beside = use.node.text[use.end :] if use.token else getattr(use.item.node, "text", "")
        is_operand = re.match(r" *(?:[-+*/<>≤≥]|[=!]* *[0-9])", beside)
        is_amount = use.item.shape is Content.EXPRESSION and " if " not in use.node.text
        return bool(is_operand) or is_amount

    uses, facts = _uses(draft, "fact", name), draft.names(("facts",))
    found = (_GIVEN_WORD.match(use.node.text, use.end) for use in uses)
    words = [w[1] for w in found if w and w[1] not in facts and w[1].lower() not in KEYWORDS]
    if "target" in words:
        draft.declare(("facts", name), {"type": "target"})
    elif words:
        draft.declare(("facts", name), {"values": [*dict.fromkeys(("Unknown", *words))]})
    else:
        draft.declare(("facts", name), 0 if any(map(is_number, uses)) else False)


def _add_value(place: Place, value: str, draft: Draft) -> None:
    """Add a value to the last enum that is named before `place`."""
    before = {
        (at.line, at.column): path
        for (kind, name), uses in Index(draft).occurrences.items()
        if kind is NameKind.FACT and draft.get(path := ("facts", name, "values"))
        for at in (use.place for use in uses)
        if at.file == place.file and (at.line, at.column) <= (place.line, place.column)
    }
    if not before:
        raise DomainError.at(place, f"'{value}' is no longer there")
    draft.add(before[max(before)], value)


def _uses(draft: Draft, kind: str, name: str) -> list[Occurrence]:
    return Index(draft).uses(Symbol(NameKind(kind), name)) if kind in set(NameKind) else []


def _plan_with_then(action: str, draft: Draft) -> None:
    draft.set(("actions", action, "effects"), draft.get(("actions", action, "then")))
    draft.remove(("actions", action, "then"))


def _expect_plan(name: str, draft: Draft) -> None:
    domain = draft.load()
    test = look_up("test", name, domain.tests)
    if not (plan := WhatIf.of(test).apply(domain).solve()):
        raise DomainError.at(test.place, f"there is no plan to expect: {plan}")
    if test.plan is not None and test.plan != plan.steps:
        draft.set(("tests", name, "plan"), list(plan.steps))
    if test.cost is not None:
        draft.set(("tests", name, "cost"), whole_as_int(plan.cost))
