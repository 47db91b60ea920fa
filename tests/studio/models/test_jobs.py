"""Background jobs: their results, errors, cancellation and progress."""

import os
import threading
import time
from functools import partial

import pytest

from goap.errors import CancelledError, GoapError
from studio.models.jobs import Jobs, run_in_process


@pytest.fixture
def jobs():
    jobs = Jobs(pytest.fail)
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
    jobs.pump()
    jobs.start("job", lambda _: iter(["fresh"]), seen.append, seen.append)
    finish(jobs)
    jobs.close()
    jobs.pump()
    assert seen == ["fresh"]


def test_a_job_that_never_polls_its_token_is_stopped_by_its_callback(jobs):
    begun, stop = threading.Event(), threading.Event()

    def work(cancelled):
        cancelled.on_cancel(stop.set)
        begun.set()
        yield stop.wait(30)

    jobs.start("job", work, print, print)
    jobs.pump()
    assert begun.wait(30)
    jobs.close()
    assert stop.is_set()


def test_a_job_waits_for_those_that_it_comes_after(jobs):
    seen, go = [], threading.Event()
    jobs.start("first", lambda _: iter([go.wait(30) and "first"]), seen.append, print)
    jobs.start("second", lambda _: iter(["second"]), seen.append, print, after=["first"])
    jobs.start("third", lambda _: iter(["third"]), lambda _: go.set(), print)
    finish(jobs)
    assert seen == ["first", "second"]


def failure_of(jobs, error):
    seen = []

    def work(_):
        raise error

    jobs.start("job", work, print, seen.append)
    finish(jobs)
    [message] = seen
    return message


def test_bad_input_arrives_as_its_message_alone(jobs):
    assert failure_of(jobs, GoapError("bad")) == "bad"


@pytest.mark.parametrize("error", [AttributeError("oops"), SystemExit(3)])
def test_an_unforeseen_error_comes_with_its_traceback(jobs, error):
    summary, *rest = failure_of(jobs, error).splitlines()
    assert summary == f"job failed unexpectedly. {type(error).__name__}: {error}"
    assert any("test_jobs.py" in line and "in work" in line for line in rest)


def test_the_call_runs_in_another_process():
    assert run_in_process(os.getppid, lambda: False) != os.getppid()


def test_a_failure_comes_back_with_its_traceback():
    with pytest.raises(GoapError, match=r"(?s)Traceback.*ValueError"):
        run_in_process(partial(int, "x"), lambda: False)


def test_cancelling_ends_the_process(children):
    with pytest.raises(CancelledError):
        run_in_process(partial(time.sleep, 60), lambda: True)
    assert children[0].poll() is not None
