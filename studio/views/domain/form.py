"""The inspector's form: the rows for a declaration's keys, and the edits that they make."""

import re
from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, Final, NamedTuple, TypeAlias

from goap.analysis.graph.model import GraphNode, NodeKind, declarations
from goap.analysis.notation import format_symbols
from goap.editing.completion import Completion, complete, describe_key
from goap.editing.draft import Draft, Edit, describe
from goap.editing.fixes import Fix, fixes_for_error
from goap.editing.structure import KeyPath
from goap.expr.terms import AnyEffect, Const, Op, Ref, Term
from goap.expr.values import Kind
from goap.model.domain import Domain
from goap.model.targets import Target
from studio.models import forms, symbols
from studio.models.document import Refusal
from studio.models.forms import FORMS, LISTS, SECTIONS, FormField, FormKey, Input
from studio.models.rows import (
    ColourRole,
    Curve,
    EditableValue,
    PanelRow,
    RowStyle,
    heading,
    note,
    position_text,
    title,
)
from studio.models.session import Session

MORE: Final = "the rare keys"
"""The payload of the row that shows and hides the rare keys."""
COMMANDS: Final[dict[Hashable, Callable[[Session], None]]] = {
    "Group…": symbols.ask_to_group,
    "Duplicate": symbols.duplicate,
    "Delete…": symbols.ask_to_delete,
}
_EXAMPLES: Final = {
    "a condition": "e.g.  Armed  ·  not Armed  ·  Ammo >= 2",
    "an effect": "e.g.  Armed  ·  not Armed  ·  Ammo -= 2",
}
_TRIED_KEYS: Final = {"cost": NodeKind.ACTION, "priority": NodeKind.GOAL, "initial": NodeKind.FACT}
"""The keys whose value a what-if can hide, each with the kind of node that has it."""
_POINTS: Final = re.compile(r"(?:, \([-\d.]+, [-\d.]+\))+")
"""The points of a curve. They are left out, so that its plot stays in place during a drag."""
_KIND_NAMES: Final = {NodeKind.TARGET: "Kind of target", NodeKind.RULE: "World rule"}
_YES_NO: Final = "yes", "no"

Results: TypeAlias = dict[Term | AnyEffect, PanelRow]
"""For each expression that the moment has, a row with what it gives there."""


class RefusedEdit(NamedTuple):
    """Text for a field that was not accepted, with the reason and any remedies."""

    field: FormField
    text: str
    is_typed: bool
    """False if it was dragged or chosen, or if it removes something."""
    reason: str = ""
    fixes: tuple[Fix, ...] = ()


class Form:
    """Makes the rows of a form, and applies what is entered in them to the open document."""

    def __init__(self, session: Session, on_refused: Callable[[RefusedEdit], None]) -> None:
        """`on_refused` is called once a refused edit's error is shown."""
        self._session, self._on_refused = session, on_refused
        self._subject: Hashable = None
        self._domain, self._is_read_only = Domain(""), True
        self.shows_more = False
        self.refused: RefusedEdit | None = None

    def begin(self, subject: Hashable, domain: Domain, read_only_reason: str) -> None:
        """Say what the next rows are about. A new subject drops any refused text."""
        if subject != self._subject:
            self._subject, self.refused = subject, None
        self._domain, self._is_read_only = domain, bool(read_only_reason)

    def header(
        self, node: GraphNode | None, status: str = "", colour: ColourRole = "dim"
    ) -> list[PanelRow]:
        """Return the kind, the name and the description of a node, or with None of the domain."""
        owner, path = self._find(node)
        is_kind = node is not None and node.kind is NodeKind.TARGET
        kind = _KIND_NAMES.get(node.kind, node.kind) if node else "Domain"
        name = FormField(path, Input.NAME) if node else FormField(("name",), Input.TEXT)
        rows = [heading(kind, "read-only" * self._is_read_only)]
        rows += self._field(title(owner.name, status, colour), name, owner.name)
        if (text := owner.description) or not (is_kind or self._is_read_only):
            field = FormField((*path, "description"), Input.TEXT)
            rows += self._field(note(text or "Add a description"), field, text)
        return rows

    def keys(self, node: GraphNode | None, results: Results | None = None) -> list[PanelRow]:
        """Return the rows for the keys of a node, or with None of the domain."""
        if node is None or node.kind is not NodeKind.TARGET:
            return [*self._keys(*self._find(node), results or {})]
        rule, path = self._domain.reserve.get(node.name), ("reserve", node.name)
        rows = self._value(FormKey("", "Plans reserve it", Input.PRESENCE), path, rule is not None)
        return [heading("Reservation"), *rows, *(self._keys(rule, path, {}) if rule else ())]

    def candidate(self, kind: str, target: Target, head: PanelRow) -> list[PanelRow]:
        """Return the title `head` and the keys of a candidate. Only a listed one can be edited."""
        path = "targets", kind, target.name
        if self._is_read_only or not (own := self._domain.targets.get(kind, {}).get(target.name)):
            return [head, PanelRow("Position", position_text(target.position or ()) or "none")]
        rows = [
            *self._field(head, FormField(path, Input.NAME), own.name),
            *self._keys(own, path, {}),
        ]
        for name, value in own.attributes.items():
            rows += self._value(FormKey(name, name), (*path, name), value)
        rows += self.adder(
            FormField(path, Input.NEW_ATTRIBUTE), "an attribute", hint="e.g.  logs = 3"
        )
        return [*rows, command_row("Delete…")]

    def adder(self, field: FormField, what: str, hint: str = "") -> list[PanelRow]:
        """Return the row that adds `what`. `hint` shows in its text box while that is empty."""
        row = PanelRow(f"+ Add {what}", colour="selection", style=RowStyle.FIELD, hint=hint)
        return [] if self._is_read_only else self._field(row, field, "", self._options(field.path))

    def complete(self, field: FormField, typed: str) -> list[Completion]:
        is_new = field.input in (Input.NAME, Input.NEW_TARGET, Input.NEW_ATTRIBUTE)
        found = [] if is_new else complete(self._domain, field.path, typed)
        return [each for each in found if typed or each.detail != "function"]

    def edit(self, field: FormField, text: str, merge: Hashable = None) -> None:
        """Apply text to a field. The edits of one drag share a `merge`, and are one undo step."""
        text, is_chosen = text.strip(), field.input is Input.NEW_CURVE or self._options(field.path)
        entry = RefusedEdit(field, text, bool(text) and merge is None and not is_chosen)
        if field.input is Input.NAME:
            done = partial(self._on_applied, self._subject, entry, None)
            symbols.rename(self._session, symbols.symbol_at(field.path), text, done)
        elif text or not field.adds:
            edit: Edit = partial(forms.write, domain=self._domain, field=field, text=text)
            document = self._session.document
            if document and (names := forms.renamed_values(self._domain, field, text)):
                edit = _both(symbols.renaming(document, names), edit)
            self._apply(entry, edit, merge)
        else:
            self.leave(field, is_entered=False)

    def set_curve(self, curve: Curve, merge: Hashable) -> None:
        edit = partial(Draft.set_curve, path=curve.path, points=curve.points)
        self._apply(RefusedEdit(FormField(curve.path), "", is_typed=False), edit, merge)

    def fix(self, fix: Fix) -> None:
        """Make the refused edit again, together with one of its fixes."""
        if self.refused is not None:
            self._apply(self.refused, fix.edit, None)

    def leave(self, field: Hashable, is_entered: bool) -> None:
        """If `field` holds refused text, try that again after Enter, or else drop it."""
        if self.refused is not None and self.refused.field == field:
            if is_entered and self.refused.is_typed:
                self.edit(self.refused.field, self.refused.text)
            else:
                self.refused = None
                self._session.notifier.changed()

    def _apply(self, entry: RefusedEdit, edit: Edit, merge: Hashable) -> None:
        if (document := self._session.document) is None:
            return
        path = entry.field.path
        if (kind := _TRIED_KEYS.get(str(path[-1]))) and path[0] == SECTIONS[kind]:
            document.what_if.forget(GraphNode(kind, str(path[1])))
        label = f"Edit {describe(path[path[0] in SECTIONS.values() :])}"
        done = partial(self._on_applied, self._subject, entry, edit)
        document.apply(label, edit, merge=merge, done=done)

    def _on_applied(
        self, subject: Hashable, entry: RefusedEdit, edit: Edit | None, refusal: str
    ) -> None:
        if not isinstance(refusal, Refusal) or subject != self._subject:
            if self.refused is not None and self.refused.field == entry.field:
                self.refused = None
            self._session.notifier.show_error(refusal)
            return
        # With completion, an unknown name is more often new than misspelt, so that fix is first.
        found = (fix for problem in refusal.problems for fix in [*fixes_for_error(problem)][::-1])
        fixes = {f.title: Fix(f.title, _both(edit, f.edit)) for f in found if edit and entry.text}
        self.refused = refused = entry._replace(reason=refusal.cause, fixes=(*fixes.values(),))
        self._session.notifier.changed()
        self._on_refused(refused)

    def _find(self, node: GraphNode | None) -> tuple[Any, KeyPath]:
        if node is None:
            return self._domain, ()
        return declarations(self._domain, node.kind)[node.name], (SECTIONS[node.kind], node.name)

    def _keys(self, owner: object, path: KeyPath, results: Results) -> Iterator[PanelRow]:
        has_more = is_after_list = False
        for key in (key for key in FORMS[type(owner)] if key.applies(owner)):
            value, own = forms.value_of(owner, key), (*path, *key.name.split("."))
            is_rare = not key.is_common and forms.is_default(owner, key)
            has_more |= is_rare
            if (
                (is_rare or value is None)
                if self._is_read_only
                else is_rare and not self.shows_more
            ):
                continue
            is_list = key.input in LISTS and bool(value or key.is_common)
            if is_after_list and not is_list:
                yield heading("Settings")
            if is_after_list := is_list:
                yield from self._list(key, own, value, results)
            elif key.input not in LISTS:
                result = results.get(value) if isinstance(value, Term) else None
                yield from self._value(key, own, value, result.value if result else "")
                yield from self._curve(own, value, results) if isinstance(value, Term) else ()
            elif is_rare:
                row = PanelRow(key.label, "+ Add", "selection", hint=describe_key(own))
                yield from self._field(row, FormField(own, key.input), "", self._options(own))
            else:  # As in `keep_while: true`, which is not the same as having no such key.
                yield from self._value(key._replace(input=Input.VALUE), own, "true")
        for slot, fact in getattr(owner, "wiring", {}).items():
            yield from self._value(FormKey(slot, slot, Input.TEXT), (*path, "with", slot), fact)
        if has_more and not self._is_read_only:
            yield PanelRow("Less ▴" if self.shows_more else "More ▾", colour="dim", payload=MORE)

    def _field(
        self, row: PanelRow, field: FormField, text: str, options: tuple[str, ...] = ()
    ) -> list[PanelRow]:
        """Return `row` as an editable field, followed by its error and fixes if it has any."""
        if self._is_read_only:
            return [row]
        if (refused := self.refused) is None or refused.field != field:
            return [replace(row, editable=EditableValue(field, text, options))]
        if refused.is_typed and not options:
            text = refused.text
            in_pair = replace(row, value=text, value_colour="fails")
            is_pair = row.style is RowStyle.PAIR
            row = in_pair if is_pair else replace(row, text=text, value="", colour="fails")
        return [
            replace(row, editable=EditableValue(field, text, options)),
            note(refused.reason, "fails"),
            *(
                PanelRow(f"{fix.title}  ›", colour="selection", payload=fix)
                for fix in refused.fixes
            ),
        ]

    def _value(self, key: FormKey, path: KeyPath, value: Any, result: str = "") -> list[PanelRow]:
        """Return the rows of a key that has one value. `result` is what a formula now gives."""
        text, options = forms.text_of(value, self._domain), self._options(path)
        if isinstance(value, bool) and not options:
            options = ("false", "true") if path[0] == "targets" else _YES_NO
            text = _YES_NO[not value] if options is _YES_NO else text
        is_term = isinstance(value, Term)
        shown = _POINTS.sub(", …", format_symbols(text)) if is_term else text or key.prompt
        shown += f" = {result}" if result and not isinstance(value, Const) else ""
        shown += " ▾" if len(options) > 2 and not self._is_read_only else ""
        row = PanelRow(key.label, shown, "text" if text else "dim", hint=describe_key(path))
        return self._field(row, FormField(path, key.input), text, options)

    def _list(
        self, key: FormKey, path: KeyPath, items: Any, results: Results
    ) -> Iterator[PanelRow]:
        if key.label and (items or not self._is_read_only):
            yield replace(heading(key.label), hint=describe_key(path))
        if key.input is Input.TRANSITIONS and len({t.place and t.place.file for t in items}) > 1:
            yield note("They are in several files. Edit them on the Source tab.")
            return
        for index, item in enumerate(items):
            field, below = FormField((*path, index), key.input), []
            if key.input is Input.TRANSITIONS:
                text, row = item.to, PanelRow(f"To {item.to}", "when")
                below = [each.indented() for each in self._keys(item, field.path, results)]
            elif key.input is Input.NAMES:
                node = GraphNode(NodeKind(key.name.removesuffix("s")), item)
                text, row = item, PanelRow(item, "›", payload=node)
            else:
                text = forms.text_of(item, self._domain)
                row = replace(results.get(item) or PanelRow(""), text=format_symbols(text))
            yield from self._field(replace(row, style=RowStyle.FIELD), field, text)
            yield from below
        yield from self.adder(FormField(path, key.input), key.prompt, _EXAMPLES.get(key.prompt, ""))

    def _options(self, path: KeyPath) -> tuple[str, ...]:
        """Return the words from which the value at `path` is chosen, if it is not typed."""
        match path:
            case ("facts", _, "type"):
                return (*forms.NEW_FACTS,)
            case ("facts", str(name), "initial"):
                type_ = self._domain.facts[name].type
                options = ("false", "true") if type_.kind is Kind.BOOL else type_.values
                return options + ("none",) * bool(options and type_.optional)
            case ("mode",) | ("transitions",) | ("modes", _, "transitions"):
                return (*self._domain.modes,)
            case ("selection",):
                return (*type(self._domain.selection),)
        return ()

    def _curve(self, path: KeyPath, formula: Term, results: Results) -> list[PanelRow]:
        """Return a plot of the curve in a cost or a priority, or else a row that makes one."""
        if path[-1] not in _TRIED_KEYS:
            return []
        if curve := first_curve(formula):
            return [PanelRow("", style=RowStyle.PLOT, curve=self._plot(path, curve, results))]
        if self._is_read_only or not (self.shows_more and isinstance(formula, Const)):
            return []
        numbers = (*(name for name, fact in self._domain.facts.items() if fact.type.numeric),)
        row = PanelRow("Make it a curve over", "a fact ▾", "selection")
        return self._field(row, FormField(path, Input.NEW_CURVE), "", numbers) if numbers else []

    def _plot(self, path: KeyPath, curve: Op, results: Results) -> Curve:
        across, now = curve.args[0], None
        numbers: list[Any] = [each.value for each in curve.args[1:] if isinstance(each, Const)]
        fact = self._domain.facts[across.name] if isinstance(across, Ref) else None
        with suppress(KeyError, ValueError):
            now = float(results[across].value)
        return Curve(
            () if self._is_read_only else path,
            (*zip(numbers[::2], numbers[1::2], strict=True),),
            format_symbols(forms.text_of(across, self._domain)),
            (*(bound for bound in (fact.min, fact.max) if bound is not None),) if fact else (),
            now,
        )


def command_row(name: Hashable) -> PanelRow:
    """Return the row that runs one of the `COMMANDS`."""
    return PanelRow(str(name), colour="selection", payload=name)


def first_curve(term: Term) -> Op | None:
    """Return the first `curve()` in an expression, or None."""
    if not isinstance(term, Op):
        return None
    return (
        term if term.operator == "curve" else next(filter(None, map(first_curve, term.args)), None)
    )


def _both(first: Edit, second: Edit) -> Edit:
    return lambda draft: (first(draft), second(draft))
