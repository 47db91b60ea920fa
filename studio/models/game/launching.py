"""The ways to come to a running game: attaching to one, or starting one."""

from collections.abc import Iterator
from functools import partial

from goap.errors import GoapError
from goap.formats.load import sample_names
from goap.link.discovery import Endpoint
from goap.model.domain import Domain
from goap.simulation.process import DemoProcess, DomainProcess, SimulationProcess
from studio.models.game.connection import Connection, wait_for_game, wait_for_process
from studio.models.jobs import CancelToken
from studio.models.opening import open_beside_game
from studio.models.session import START_JOB, Session
from studio.models.source import DomainSource


def attach(session: Session, listing: Endpoint) -> None:
    client = session.live.client if session.live else None
    if client is None or client.endpoint != listing:
        session.prepare_attach()
        _connect(session, listing)


def attach_to_address(session: Session, address: str) -> None:
    def work(cancelled: CancelToken) -> Iterator[Endpoint]:
        yield wait_for_game(address, cancelled)

    session.jobs.start(
        "Looking for the game", work, partial(attach, session), session.notifier.show_error
    )
    session.notifier.show_status("")


def run_demo(session: Session, name: str) -> None:
    """Its sample is opened beside it, to be edited and pushed."""

    def start() -> None:
        _await(
            session, DemoProcess(name), DomainSource((name,)) if name in sample_names() else None
        )

    session.close(start)


def run_document(session: Session) -> None:
    """Start the open domain as a simulation, from the facts and the mode that are being tried."""
    if (document := session.document) is None:
        return

    def start(domain: Domain) -> None:
        session.detach(keep_runs=True)
        source = document.source.arguments if document.source.runs_code else domain
        tried = document.what_if.changes.fit_to(domain)
        try:
            _await(
                session,
                DomainProcess(source, scenario=tried.scenario, facts=tried.state, mode=tried.mode),
            )
        except GoapError as error:
            session.notifier.show_error(str(error))

    document.load_latest(start)


def _await(session: Session, process: SimulationProcess, file: DomainSource | None = None) -> None:
    def started(listing: Endpoint) -> None:
        _connect(session, listing)
        if file is not None:
            open_beside_game(session, file)

    session.process = process
    session.jobs.start(
        START_JOB, partial(wait_for_process, process), started, session.notifier.show_error
    )


def _connect(session: Session, listing: Endpoint) -> None:
    session.attach(connection := Connection(session.notifier, listing))
    session.notifier.show_error(connection.client.error or "")
