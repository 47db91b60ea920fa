import threading

import pytest

from goap.model.errors import GoapError
from studio.models.jobs import Jobs


@pytest.fixture
def jobs():
    jobs = Jobs()
    yield jobs
    jobs.close()


def finish(jobs):
    while jobs.running:
        jobs.pump()


def test_work_runs_elsewhere_and_results_arrive_on_the_pumping_thread(jobs):
    seen = []

    def work(_):
        yield threading.current_thread()

    jobs.start("job", work, lambda worker: seen.extend([worker, threading.current_thread()]), print)
    finish(jobs)
    assert [thread is threading.current_thread() for thread in seen] == [False, True]


def test_a_newer_job_of_the_same_name_silences_the_older(jobs):
    seen = []

    def stubborn(cancelled):
        while not cancelled():
            pass
        yield "stale"

    jobs.start("job", stubborn, seen.append, seen.append)
    jobs.start("job", lambda _: iter(["fresh"]), seen.append, seen.append)
    finish(jobs)
    jobs.close()
    jobs.pump()
    assert seen == ["fresh"]


@pytest.mark.parametrize(
    ("error", "message"), [(GoapError("bad"), "bad"), (SystemExit(3), "SystemExit: 3")]
)
def test_a_failure_arrives_as_a_message(jobs, error, message):
    seen = []

    def work(_):
        raise error

    jobs.start("job", work, print, seen.append)
    finish(jobs)
    assert seen == [message]
