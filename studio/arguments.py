"""The command line of `goap-studio`, and what it asks to have open. No Qt."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from goap.formats.scalars import parse_value
from goap.formats.sources import open_source
from goap.model.domain import Domain
from goap.model.errors import GoapError
from goap.model.values import Value
from goap.version import VERSION
from studio.models.document import Document
from studio.models.live import await_listing
from studio.models.session import Page, Session


def parse(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="goap-studio",
        description="See a GOAP domain, follow a running game, and step a search.",
    )
    source = parser.add_mutually_exclusive_group().add_argument
    source("file", nargs="?", metavar="FILE", help="a domain file, module.py:name, or a sample")
    attach = "follow the simulation with this host:port, port or name; alone, the only one"
    source("--attach", nargs="?", const="", metavar="ADDRESS", help=attach)
    source("--demo", metavar="NAME", help="start a bundled simulation and follow it")
    option = parser.add_argument
    option("--view", choices=("graph", "search", "live"), help="the view to begin on")
    option("--goal", metavar="G", help="plan for this goal, relevant or not")
    option("--step", type=int, metavar="N", help="show the search after N expansions")
    option("--scenario", metavar="NAME", help="begin in one of the domain's scenarios")
    option("--set", action="append", default=[], metavar="FACT=VALUE", help="set a fact; repeats")
    option("--screenshot", type=Path, metavar="OUT.png", help="write a picture, with no display")
    option("--version", action="version", version=f"%(prog)s {VERSION}")

    given = parser.parse_args(argv)
    live = given.attach is not None or given.demo is not None
    if given.file is None and (given.goal or given.scenario or given.set):
        parser.error("--goal, --scenario and --set need a FILE")
    if given.view == "live" and not live:
        parser.error("--view live needs --attach or --demo")
    if given.step is not None and (given.step < 0 or given.view not in (None, "search")):
        parser.error("--step takes a number from 0 up, and goes with --view search")
    if given.file is None and not live and (given.view or given.step is not None):
        parser.error("--view and --step need a FILE, --attach or --demo")
    if given.screenshot and given.screenshot.suffix.lower() != ".png":
        parser.error("--screenshot writes a PNG: give a name that ends in .png")
    return given


def begin(session: Session, given: argparse.Namespace) -> None:
    """Open what was asked for. Bad input raises `GoapError` here, before there is a window."""
    if given.file is not None:
        domain = open_source(given.file)
        values = dict(_setting(domain, text) for text in given.set)
        domain.state(values, scenario=given.scenario)
        if given.goal is not None:
            domain.goal(given.goal)
        session.show(Document(given.file, domain, given.scenario, values, given.goal))
    elif given.attach is not None:
        session.attach(await_listing(given.attach))
    elif given.demo is not None:
        session.run_demo(given.demo)
    if given.view == "search" or given.step is not None:
        session.stepper.first_step = 1 if given.step is None else given.step
        session.turn_to(Page.SEARCH)


def _setting(domain: Domain, text: str) -> tuple[str, Value]:
    name, equals, value = text.partition("=")
    if not equals:
        raise GoapError(f"--set takes FACT=VALUE, not '{text}'")
    fact = domain.schema.fact(name.strip())
    return fact.name, parse_value(fact, value)
