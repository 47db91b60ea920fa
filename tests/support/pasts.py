"""Simulations whose past is kept twice: in a history, and in a recording."""

import random
from contextlib import contextmanager
from dataclasses import replace

import goap
from goap.history.history import History
from goap.history.recording import Recording
from goap.simulation.headless import HeadlessSimulation, ScheduledChange
from tests.support.records import encode_record


@contextmanager
def kept(crowd, path, **options):
    """Gives the history. The recording is complete after the block."""
    history = History()
    crowd.subscribe(history.add)
    with goap.record(crowd, path, **options) as recorder:
        yield history
    assert recorder.error is None


def rehearsed(path, domain="woodcutter", seconds=20, agents=1, at=()):
    domain = goap.sample(domain) if isinstance(domain, str) else domain
    rehearsal = HeadlessSimulation(
        domain, agents=agents, changes=[ScheduledChange(*each) for each in at]
    )
    with kept(rehearsal.crowd, path) as history:
        rehearsal.run(seconds)
    return history


def times_to_try(past, count=40):
    """Both ends and beyond, the very times of events, and others; in no order."""
    chance = random.Random(7)
    exact = [event.t for event in past.events()]
    times = [past.start - 1, past.start, past.now, past.now + 1]
    times += [chance.uniform(past.start, past.now) for _ in range(count)]
    times += chance.choices(exact, k=count)
    chance.shuffle(times)
    return times


def told(moment):
    """All of a moment that can be compared between processes, but for its sampled progress.

    A moment that is read from a keyframe does not know its last change.
    """
    if choice := moment.choice:
        searches = {goal: encode_record(record) for goal, record in choice.searches.items()}
        moment = replace(moment, choice=replace(choice, searches=searches))
    names = set(moment.__dataclass_fields__) - {"domain", "last_change", "progress"}
    return moment.domain.name, {name: getattr(moment, name) for name in names}


def assert_reads_as(path, history):
    with Recording(path) as recording:
        assert list(recording.agents) == list(history.agents)
        assert list(recording.events()) == list(history.events())
        for number, t in enumerate(times_to_try(history)):
            agent = list(history.agents)[number % len(history.agents)]
            assert told(recording.moment(agent, t)) == told(history.moment(agent, t))
            assert recording.roster(t) == history.roster(t)
