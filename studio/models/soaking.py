"""Soaks the open domain, and opens the run behind a finding or a failed test as a recording."""

import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Final, NamedTuple

from goap.analysis.checks import Finding
from goap.analysis.parallel import process_pool
from goap.analysis.soak import DEFAULT_RUNS, SoakFinding, soak
from goap.analysis.soak.runs import WatchedRun
from goap.errors import GoapError
from goap.history.recording import SUFFIX, Recording, record
from goap.model.domain import Domain
from goap.search.result import format_count
from goap.simulation.headless import HeadlessSimulation, quiet_log
from studio.models.diagnostics import SoakResult
from studio.models.jobs import CancelToken
from studio.models.opening import open_recording
from studio.models.session import Session

_SECONDS_AFTER: Final = 30.0
"""How long a recording goes on after the moment of its finding."""


class _TemporaryRecording(NamedTuple):
    """A recording, and what deletes its file. That also happens if it is never shown."""

    recording: Recording
    delete: Callable[[], object]


def soak_document(session: Session) -> None:
    """Soak the open domain from its what-if, and list the findings under its problems."""
    if (document := session.document) is None:
        return
    start = document.what_if.changes

    def work(domain: Domain, cancelled: CancelToken) -> Iterator[SoakResult]:
        def report(done: int, total: int) -> None:
            cancelled.report(f"{done} of {total}")

        cancelled.report("starting")
        with process_pool(domain) as pool:
            found = soak(
                domain, start.fit_to(domain), executor=pool, cancelled=cancelled, progress=report
            )
        yield SoakResult(domain, tuple(found))

    def show(result: SoakResult) -> None:
        document.diagnostics.soak = result
        what = format_count(DEFAULT_RUNS, "run") if result.domain.world else "a run with no world"
        found = f"Problems lists {format_count(len(result.findings), 'finding')}"
        session.notifier.show_status(f"{found if result.findings else '✓ No findings'} in {what}")

    document.load_latest(lambda d: session.notifier.start_job("Soaking", partial(work, d), show))


def open_run(session: Session, finding: Finding) -> None:
    """Open the run in which a soak's finding shows, or a test fails, at that moment."""
    if (document := session.document) is None:
        return
    shortest = finding.shortest if isinstance(finding, SoakFinding) else None
    agent, t = (shortest.symptom.agent, shortest.symptom.t) if shortest else (None, finding.t or 0)
    domain = document.domain

    def work(cancelled: CancelToken) -> Iterator[_TemporaryRecording]:
        if shortest is not None:
            run = WatchedRun(shortest.run)
            yield _record(run.simulation, partial(run.play, cancelled, t + _SECONDS_AFTER))
        elif test := domain.tests.get(finding.subject):
            simulation = HeadlessSimulation.from_test(domain, test)
            seconds = min(test.run or 0, t + _SECONDS_AFTER)
            yield _record(simulation, partial(simulation.run, seconds, cancelled))

    def show(made: _TemporaryRecording) -> None:
        open_recording(session, made.recording, agent, t, delete=made.delete)

    session.notifier.start_job("Recording the run", work, show)


def _record(simulation: HeadlessSimulation, play: Callable[[], object]) -> _TemporaryRecording:
    folder = Path(tempfile.mkdtemp(prefix="goap-"))
    with ExitStack() as on_failure:
        on_failure.callback(shutil.rmtree, folder, ignore_errors=True)
        path = folder / f"run{SUFFIX}"
        with record(simulation.crowd, path, markers=simulation.markers) as recorder, quiet_log():
            play()
        if recorder.error is not None:
            raise GoapError(recorder.error)
        recording = Recording(path)
        delete = weakref.finalize(recording, on_failure.pop_all().close)
    return _TemporaryRecording(recording, delete)
