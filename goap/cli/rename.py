"""`goap rename`: renames something in domain files, and in all that they include."""

import json
import os

import click

from goap.cli import common
from goap.editing.disk import DiskFiles
from goap.editing.draft import Draft
from goap.editing.index import Symbol
from goap.editing.refactoring import RENAMED_KINDS, merge_changes, names_of, rename
from goap.editing.structure import NameKind
from goap.errors import DomainError, GoapError, unknown_name_message
from goap.formats.folder import expand_folders
from goap.formats.nodes import normalize_text
from goap.model.domain import Domain
from goap.search.result import format_count

_MAIN_KINDS = NameKind.FACT, NameKind.ACTION, NameKind.GOAL, NameKind.MODE, NameKind.KIND
"""A name of one of these kinds is meant, even if a scenario or a target has it too."""


@click.command()
@click.argument("sources", nargs=-1, required=True, metavar="FILE...")
@click.option("--from", "old", required=True, metavar="OLD", help="The name as it is.")
@click.option("--to", "new", required=True, metavar="NEW", help="The new name.")
@click.option(
    "--kind",
    type=click.Choice([*map(str, RENAMED_KINDS)]),
    help="What OLD is, if several things have that name.",
)
@common.as_json
def command(sources: tuple[str, ...], old: str, new: str, kind: str | None, as_json: bool) -> None:
    """Rename a fact, action, goal, mode or kind in these files and in all that they include.

    No other byte changes. If the name is taken, or the meaning would change, no file does.
    A folder stands for all the domains in it.
    """
    old, new, files = normalize_text(old), normalize_text(new), DiskFiles()
    domains = _load_all([*map(files.draft, expand_folders(sources))])
    symbol = _find_symbol([*domains.values()], old, kind)
    for draft, domain in domains.items():
        if symbol.name in names_of(domain, symbol.kind):
            rename(draft, symbol, new)
    texts = {os.path.realpath(n): text for n, text in merge_changes(domains, symbol).items()}
    for draft in domains:
        Draft(draft.main, lambda name: texts.get(os.path.realpath(name)) or files.read(name)).load()
    names = files.write(texts)
    if as_json:
        print(json.dumps({"kind": symbol.kind, "from": old, "to": new, "files": names}))
    else:
        print(f"Renamed {symbol} to '{new}' in {format_count(len(names), 'file')}.")


def _load_all(drafts: list[Draft]) -> dict[Draft, Domain]:
    """Load each draft. A file that another one includes need not load by itself."""
    domains, errors = {}, {}
    for draft in drafts:
        try:
            domains[draft] = draft.load()
        except DomainError as error:
            errors[draft.main] = error
    common.raise_unless_included(errors, [name for draft in domains for name in draft.sources])
    return domains


def _find_symbol(domains: list[Domain], name: str, kind: str | None) -> Symbol:
    kinds = [NameKind(kind)] if kind else RENAMED_KINDS
    known = {each: [n for domain in domains for n in names_of(domain, each)] for each in kinds}
    found = [each for each in kinds if name in known[each]]
    found = [each for each in found if each in _MAIN_KINDS] or found
    if not found:
        names = (each for some in known.values() for each in some)
        raise GoapError(unknown_name_message(kind or "name", name, names))
    if len(found) > 1:
        options = " or ".join(f"--kind {each}" for each in found)
        raise GoapError(f"several things are named '{name}'; say which, with {options}")
    return Symbol(found[0], name)
