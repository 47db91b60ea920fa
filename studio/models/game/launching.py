"""The ways to come to a running game: attaching to one, or starting one."""

from collections.abc import Iterator
from functools import partial

from goap.formats.sources import sample_names
from goap.link.discovery import Listing
from goap.model.domain import Domain
from goap.model.errors import GoapError
from goap.simulation.launch import DemoProcess, DomainProcess, SimulationProcess
from studio.models.game.connection import Connection, await_listing, await_process
from studio.models.jobs import Cancelled
from studio.models.opening import take_file
from studio.models.session import STARTING, Session
from studio.models.source import Source


def attach(session: Session, listing: Listing) -> None:
    client = session.live.client if session.live else None
    if client is None or client.listing != listing:
        session.make_way()
        _connect(session, listing)


def attach_to(session: Session, address: str) -> None:
    def work(cancelled: Cancelled) -> Iterator[Listing]:
        yield await_listing(address, cancelled)

    session.jobs.start("Looking for the game", work, partial(attach, session), session.fail)
    session.say("")


def run_demo(session: Session, name: str) -> None:
    """Its sample is opened beside it, to be edited and pushed."""

    def start() -> None:
        _await(session, DemoProcess(name), Source((name,)) if name in sample_names() else None)

    session.close(start)


def run(session: Session) -> None:
    """Start the open domain as a simulation, from the facts and the mode that are being tried."""
    if (document := session.document) is None:
        return

    def start(domain: Domain) -> None:
        session.detach(keep_runs=True)
        source = document.source.words if document.source.runs_code else domain
        tried = document.trial.what_if.fitted_to(domain)
        try:
            _await(
                session,
                DomainProcess(source, scenario=tried.scenario, facts=tried.state, mode=tried.mode),
            )
        except GoapError as error:
            session.fail(str(error))

    document.with_latest(start)


def _await(session: Session, process: SimulationProcess, file: Source | None = None) -> None:
    def started(listing: Listing) -> None:
        _connect(session, listing)
        if file is not None:
            take_file(session, file)

    session.process = process
    session.jobs.start(STARTING, partial(await_process, process), started, session.fail)


def _connect(session: Session, listing: Listing) -> None:
    session.enter(connection := Connection(session, listing))
    session.fail(connection.client.error or "")
