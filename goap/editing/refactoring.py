"""Renames or deletes something wherever a domain's files name it."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields, is_dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any, Final

from goap.editing.draft import Draft, Edit, clash_message
from goap.editing.index import Index, Occurrence, Symbol
from goap.editing.structure import Item, NameKind
from goap.errors import DomainError, Place, unknown_name_message
from goap.expr.printer import is_bare_word, name_source, quote_word
from goap.formats.edit import Replacement, replace_text
from goap.formats.nodes import normalize_text
from goap.model.domain import Domain

RENAMED_KINDS: Final = tuple(kind for kind in NameKind if kind not in ("slot", "file"))


def names_of(domain: Domain, kind: NameKind) -> list[str]:
    """Return the names of one kind that a domain has. Slots and files are not in a domain."""
    if kind is NameKind.KIND:
        taken = [name for each in domain.actions_and_goals for name in each.target]
        taken += (name for rule in domain.world.values() for name in rule.target)
        return list(dict.fromkeys((*domain.targets, *domain.reserve, *taken)))
    if kind is NameKind.TARGET:
        listed = (domain.targets, *(test.targets for test in domain.tests.values()))
        return list({name: 0 for kinds in listed for some in kinds.values() for name in some})
    if kind is NameKind.VALUE:
        return [*_enums_by_value(domain)]
    return list(getattr(domain, "world" if kind is NameKind.RULE else f"{kind}s", ()))


def rename(draft: Draft, symbol: Symbol, name: str) -> int:
    """Give `symbol` a new name in every file, and return in how many places.

    Raises `DomainError` unless the text loads, the name is free, and the domain means the same.
    """
    index, name = Index(draft), normalize_text(name)
    before = index.domain or draft.load()
    known = _require_known(before, symbol)
    prefix = f"{_enums_by_value(before)[symbol.name]}." if symbol.kind is NameKind.VALUE else ""
    old_word, word = symbol.name.removeprefix(prefix), name.removeprefix(prefix)
    if (name := prefix + word) == symbol.name:
        return 0
    if not word or name in known:
        taken = index.definition(Symbol(symbol.kind, name))
        cause = clash_message(symbol.kind, name) if word else "a name cannot be empty"
        raise DomainError.at(taken and taken.place, cause)
    found = index.occurrences[symbol]
    for each in found:
        if _is_ambiguous(each, {symbol.name, name}, before):
            raise DomainError.at(each.place, "an action and a goal share this name, or would")
    for file, source in list(draft.sources.items()):
        own = [respell(each, word) for each in found if each.item.source.name == file]
        if own:
            draft.update(replace_text(source, own))
    refusal = f"{symbol} cannot be renamed to '{name}'"
    try:
        after = draft.load()
    except DomainError as error:
        first = error.problems[0]
        raise DomainError.at(first.place, f"{refusal}: {first.message}") from None
    is_renamed = names_of(after, symbol.kind) == [name if n == symbol.name else n for n in known]
    pairs = zip_longest(_leaves(before), _leaves(after))
    if not (is_renamed and all(_is_same(*pair, old_word, word) for pair in pairs)):
        raise DomainError.at(None, f"{refusal}: that would change what the domain means")
    return len({(each.node.place, each.start) for each in found})


def delete(draft: Draft, *symbols: Symbol) -> None:
    """Remove declarations, and each condition, effect, list item or key that uses one."""
    index = Index(draft)
    for symbol in symbols:
        _require_known(index.domain or draft.load(), symbol)
    draft.remove_items([_removed_with(each) for s in symbols for each in index.occurrences[s]])


def edit_everywhere(draft: Draft, symbol: Symbol, edit: Edit, others: Iterable[str]) -> None:
    """Make an edit of `symbol`, and repeat it in each domain that includes a file that it changes.

    `others` are the main files of those that may. Their new text is added to `draft.changed`.
    """
    edit(draft)
    edited, rest = [draft], [*map(draft.beside, others)] if draft.changed else []
    while other := next((each for each in rest if _includes_a_change(each, edited)), None):
        rest.remove(other)
        try:
            if symbol.name in names_of(other.load(), symbol.kind):
                edit(other)
                other.load()
        except DomainError as error:
            cause = f"{Path(other.main).name} shares it, and there {error.problems[0].message}"
            raise DomainError.at(error.problems[0].place, cause) from None
        edited.append(other)
    draft.changed = merge_changes(edited, symbol)


def merge_changes(drafts: Iterable[Draft], symbol: Symbol) -> dict[str, str]:
    """Return the new text of each file, after drafts that may share it have edited `symbol`."""
    changes: dict[str, tuple[str, str]] = {}
    for name, text in (each for draft in drafts for each in draft.changed.items()):
        if changes.setdefault(os.path.realpath(name), (name, text))[1] != text:
            cause = f"the domains that include it read '{symbol.name}' differently"
            raise DomainError.at(Place(name), cause)
    return dict(changes.values())


def what_would_break(index: Index, *symbols: Symbol) -> list[Occurrence]:
    """Return a use for each part of another declaration that `delete` would remove."""
    every = [each for symbol in symbols for each in index.occurrences[symbol]]
    own = [each.item.path for each in every if each.declares]
    found = {(each.item.source.name, each.item.path): each for each in every}
    return [each for (_, path), each in found.items() if all(path[: len(o)] != o for o in own)]


def respell(occurrence: Occurrence, name: str) -> Replacement:
    """Return the change that writes `name` for an occurrence, quoted as its place needs."""
    if token := occurrence.token:
        is_value = occurrence.symbol.kind in (NameKind.TARGET, NameKind.VALUE)
        if token.kind != "word":
            name = quote_word(name, occurrence.node.text[occurrence.start])
        elif not is_bare_word(name):
            name = quote_word(name, "'") if is_value else name_source(name)
    return Replacement(occurrence.node, occurrence.start, occurrence.end, name)


def _enums_by_value(domain: Domain) -> dict[str, str]:
    facts = domain.facts.items()
    return {Symbol.of_value(n, value).name: n for n, fact in facts for value in fact.type.values}


def _is_ambiguous(use: Occurrence, names: set[str], domain: Domain) -> bool:
    """Return True if `use` may name several kinds of thing, and another kind has one of `names`."""
    kinds = use.item.shape if isinstance(use.item.shape, tuple) else ()
    return any(names & {*names_of(domain, kind)} for kind in kinds if kind != use.symbol.kind)


def _includes_a_change(draft: Draft, edited: Iterable[Draft]) -> bool:
    changed = {os.path.realpath(name) for each in edited for name in each.changed}
    return not changed.isdisjoint(map(os.path.realpath, draft.sources))


def _require_known(domain: Domain, symbol: Symbol) -> list[str]:
    if symbol.kind not in RENAMED_KINDS:
        raise DomainError.at(None, f"the name of a {symbol.kind} can be changed only by typing")
    if symbol.name not in (known := names_of(domain, symbol.kind)):
        raise DomainError.at(None, unknown_name_message(*symbol, known))
    return known


def _removed_with(occurrence: Occurrence) -> Item:
    item = occurrence.item
    is_transition = item.shape is NameKind.MODE and item.path[-1] == "to"
    return item.parent if is_transition and item.parent else item


def _leaves(value: Any) -> Iterator[object]:
    """Yield everything that equality of domains compares, in order."""
    if is_dataclass(value):
        yield type(value)
        value = tuple(getattr(value, each.name) for each in fields(value) if each.compare)
    if isinstance(value, Mapping | tuple):
        yield len(value)
        for part in value.items() if isinstance(value, Mapping) else value:
            yield from _leaves(part)
    else:
        yield value


def _is_same(before: object, after: object, old: str, new: str) -> bool:
    """Return True if two values are equal, or if they are texts in which `old` became `new`."""
    if before == after or not isinstance(before, str):
        return before == after
    spans = (found.span() for found in re.finditer(re.escape(old), before))
    return any(after == before[:start] + new + before[end:] for start, end in spans)
