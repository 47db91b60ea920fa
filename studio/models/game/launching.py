"""Attaches the session to a running game, or starts a simulation and attaches to that."""

from collections.abc import Iterator
from functools import partial

from goap.errors import GoapError
from goap.formats.load import sample_names
from goap.link.discovery import Endpoint
from goap.model.domain import Domain
from goap.simulation.demos import DEMOS
from goap.simulation.process import DemoProcess, DomainProcess, SimulationProcess
from studio.models.game.connection import Connection, wait_for_game, wait_for_process
from studio.models.jobs import CancelToken
from studio.models.opening import open_beside_game
from studio.models.session import START_JOB, Session
from studio.models.source import DomainSource


def attach(session: Session, endpoint: Endpoint) -> None:
    """Attach to the game at `endpoint`, unless the session is attached to it already."""
    client = session.live.client if session.live else None
    if client is None or client.endpoint != endpoint:
        session.prepare_attach()
        _connect(session, endpoint)


def attach_to_address(session: Session, address: str) -> None:
    """Wait in a job for the game at `address`, and attach to it."""

    def work(cancelled: CancelToken) -> Iterator[Endpoint]:
        yield wait_for_game(address, cancelled)

    session.jobs.start("Looking for the game", work, partial(attach, session))
    session.notifier.show_status("")


def run_demo(session: Session, name: str) -> None:
    """Close what is open, start a demo, and open its sample beside it to be edited and pushed."""

    def start() -> None:
        process, sample = DemoProcess(name), DEMOS[name].sample or name
        source = DomainSource((sample,)) if sample in sample_names() else None
        _attach_when_ready(session, process, source)

    session.close(start)


def run_document(session: Session) -> None:
    """Start the open domain as a simulation, from the scenario, facts and mode of its what-if."""
    if (document := session.document) is None:
        return

    def start(domain: Domain) -> None:
        session.detach(keep_runs=True)
        source = document.source.arguments if document.source.runs_code else domain
        setup = document.what_if.changes.fit_to(domain)
        try:
            process = DomainProcess(
                source, scenario=setup.scenario, facts=setup.state, mode=setup.mode
            )
            _attach_when_ready(session, process)
        except GoapError as error:
            session.notifier.show_error(str(error))

    document.load_latest(start)


def _attach_when_ready(
    session: Session, process: SimulationProcess, file: DomainSource | None = None
) -> None:
    """Attach to `process` once it listens, and then open `file` beside it."""

    def on_started(endpoint: Endpoint) -> None:
        _connect(session, endpoint)
        if file is not None:
            open_beside_game(session, file)

    session.process = process
    session.jobs.start(START_JOB, partial(wait_for_process, process), on_started)


def _connect(session: Session, endpoint: Endpoint) -> None:
    session.attach(connection := Connection(session.notifier, endpoint))
    session.notifier.show_error(connection.client.error or "")
