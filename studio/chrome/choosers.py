"""The choices of the toolbar: scenario, goal, heuristic and simulation."""

from collections.abc import Iterator
from functools import partial

from PySide6.QtWidgets import QWidget

from goap.link.discovery import listings
from goap.simulation.demos import DEMOS
from studio.chrome.command import Chooser, Option
from studio.models.session import Page, Session
from studio.models.wording import heuristic_name


def scenario_chooser(window: QWidget, session: Session) -> Chooser:
    def options() -> Iterator[Option]:
        if document := session.document:
            for name in (None, *document.domain.scenarios):
                choose = partial(session.set_up, scenario=name, values={})
                yield Option(name or "initial", choose, name == document.scenario)

    def current() -> str:
        if not (document := session.document):
            return ""
        return (document.scenario or "initial") + (", changed" if document.values else "")

    return Chooser(
        window, "Scenario", "Ctrl+E", "tune-variant", options, lambda: session.document, current
    )


def goal_chooser(window: QWidget, session: Session) -> Chooser:
    def options() -> Iterator[Option]:
        if document := session.document:
            for name in (None, *document.domain.goals):
                choose = partial(session.set_up, goal=name)
                yield Option(name or "the agent’s choice", choose, name == document.goal)

    def current() -> str:
        return (session.document and session.document.goal) or "auto"

    return Chooser(
        window, "Goal", "Ctrl+G", "flag-outline", options, lambda: session.document, current
    )


def heuristic_chooser(window: QWidget, session: Session) -> Chooser:
    stepper = session.stepper

    def options() -> Iterator[Option]:
        for heuristic in stepper.heuristics:
            choose = partial(stepper.use, heuristic)
            yield Option(heuristic_name(heuristic), choose, heuristic is stepper.heuristic)

    def current() -> str:
        return heuristic_name(stepper.heuristic) if stepper.heuristic else ""

    def enabled() -> object:
        return session.page is Page.SEARCH and stepper.heuristic

    return Chooser(window, "Heuristic", "Ctrl+U", "compass-outline", options, enabled, current)


def simulation_chooser(window: QWidget, session: Session) -> Chooser:
    def options() -> Iterator[Option]:
        found = listings()
        for listing in found:
            attached = session.live is not None and session.live.client.listing == listing
            choose = partial(session.attach, listing)
            yield Option(f"{listing.name} at {listing.address}", choose, attached)
        if not found:
            yield Option("No simulation is listening", None)
        for name in DEMOS:
            yield Option(f"Start the {name} demo", partial(session.run_demo, name))

    return Chooser(window, "Attach", "Ctrl+L", "access-point", options)
