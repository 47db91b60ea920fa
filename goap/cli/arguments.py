"""The arguments that several commands share."""

from typing import Annotated

import typer

from goap.formats.scalars import parse_value
from goap.model.domain import Domain
from goap.model.errors import DomainError, GoapError
from goap.model.state import State
from goap.model.values import Value

Source = Annotated[
    list[str],
    typer.Argument(
        metavar="FILE",
        help="A domain file, DOMAIN.pddl PROBLEM.pddl, module.py:name, or a sample's name.",
        show_default=False,
    ),
]
ScenarioName = Annotated[
    str | None, typer.Option("--scenario", metavar="NAME", help="Start from this scenario.")
]
ModeName = Annotated[
    str | None,
    typer.Option("--mode", metavar="NAME", help="Start in this mode, rather than the first."),
]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="FACT=VALUE", help="Start with this value. May be repeated."),
]
MaxExpansions = Annotated[
    int | None, typer.Option(metavar="N", min=0, help="Give up a search after this many nodes.")
]
MaxDepth = Annotated[
    int | None, typer.Option(metavar="N", min=0, help="The most steps that a plan may have.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print only JSON.")]


def start_state(domain: Domain, scenario: str | None, settings: list[str] | None) -> State:
    values = dict(assignment(domain, setting, "--set") for setting in settings or ())
    return domain.state(values, scenario=scenario)


def assignment(domain: Domain, text: str, flag: str) -> tuple[str, Value]:
    """The fact and the value in `FACT=VALUE`, which was given to `flag`."""
    name, equals, value = text.partition("=")
    if not equals:
        raise GoapError(f"{flag} {text}: expected FACT=VALUE")
    try:
        fact = domain.schema.fact(name.strip().strip("`"))
        return fact.name, parse_value(fact, value)
    except DomainError as error:
        raise GoapError(f"{flag} {text}: {error}") from None
