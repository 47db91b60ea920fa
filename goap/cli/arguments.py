"""The arguments that several commands share, each as a decorator."""

from collections.abc import Iterable

import click

from goap.errors import DomainError, GoapError
from goap.expr.callables import stand_in_note
from goap.expr.values import Value
from goap.formats.load import load_any
from goap.formats.scalars import parse_setting
from goap.model.domain import Domain
from goap.model.state import State

source = click.argument("source", nargs=-1, required=True, metavar="FILE")
scenario = click.option("--scenario", metavar="NAME", help="Start from this scenario.")
mode = click.option("--mode", metavar="NAME", help="Start in this mode, rather than the first.")
settings = click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="FACT=VALUE",
    help="Start with this value. May be repeated.",
)
max_expansions = click.option(
    "--max-expansions",
    type=click.IntRange(0),
    metavar="N",
    help="Give up a search after this many nodes.",
)
max_depth = click.option(
    "--max-depth", type=click.IntRange(0), metavar="N", help="The most steps that a plan may have."
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print only JSON.")
force = click.option(
    "--force", is_flag=True, help="Replace OUT even if it was written or edited by hand."
)

ABOUT_FILE = "FILE is a domain file, DOMAIN.pddl PROBLEM.pddl, module.py:name, or a sample's name."


def open_domain(source: Iterable[str]) -> Domain:
    """The domain to plan in. If stand-ins will answer for its callables, stderr is told."""
    domain = load_any(*source)
    if note := stand_in_note(domain.callables):
        click.echo(note, err=True)
    return domain


def start_state(domain: Domain, scenario: str | None, settings: Iterable[str]) -> State:
    values = dict(assignment(domain, setting, "--set") for setting in settings)
    return domain.state(values, scenario=scenario)


def assignment(domain: Domain, text: str, flag: str) -> tuple[str, Value]:
    """The fact and the value in `FACT=VALUE`, which was given to `flag`."""
    try:
        return parse_setting(domain, text)
    except DomainError as error:
        raise GoapError(f"{flag} {text}: {error}") from None
