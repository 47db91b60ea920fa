"""Simulations that are recorded twice: in a `History`, and in a file."""

import random
from contextlib import contextmanager
from dataclasses import replace

import goap
from goap.history.history import History
from goap.history.recording import Recording
from goap.history.stored_candidates import are_listed, pack_candidates
from goap.simulation.headless import HeadlessSimulation, ScheduledChange
from tests.support.records import encode_record


@contextmanager
def record_both(crowd, path, **options):
    """Yield the history. The recording is complete after the block."""
    history = History()
    crowd.subscribe(history.add)
    with goap.record(crowd, path, **options) as recorder:
        yield history
    assert recorder.error is None


def record_simulation(path, domain="woodcutter", seconds=20, agents=1, at=()):
    domain = goap.sample(domain) if isinstance(domain, str) else domain
    simulation = HeadlessSimulation(
        domain, agents=agents, changes=[ScheduledChange(*each) for each in at]
    )
    with record_both(simulation.crowd, path) as history:
        simulation.run(seconds)
    return history


def times_to_try(source, count=40):
    """Both ends and beyond, the very times of events, and others; in no order."""
    chance = random.Random(7)
    exact = [event.t for event in source.events()]
    times = [source.start - 1, source.start, source.now, source.now + 1]
    times += [chance.uniform(source.start, source.now) for _ in range(count)]
    times += chance.choices(exact, k=count)
    chance.shuffle(times)
    return times


def as_stored(record, domain):
    """A record's data. Of its candidates, only what `domain` reads and does not list is stored."""
    candidates = record.candidates
    is_stored = candidates is not None and not are_listed(candidates, domain)
    return encode_record(replace(record, candidates=None)), is_stored and pack_candidates(
        candidates, domain
    )


def comparable(moment):
    """All of a moment that can be compared between processes, but for its sampled progress.

    A moment that is read from a keyframe does not know its last change.
    """
    if choice := moment.choice:
        searches = {goal: as_stored(each, moment.domain) for goal, each in choice.searches.items()}
        moment = replace(moment, choice=replace(choice, searches=searches, candidates=None))
    names = set(moment.__dataclass_fields__) - {"domain", "last_change", "progress"}
    return moment.domain.name, {name: getattr(moment, name) for name in names}


def assert_reads_as(path, history):
    with Recording(path) as recording:
        assert list(recording.agents) == list(history.agents)
        assert list(recording.events()) == list(history.events())
        for number, t in enumerate(times_to_try(history)):
            agent = list(history.agents)[number % len(history.agents)]
            assert comparable(recording.moment(agent, t)) == comparable(history.moment(agent, t))
            assert recording.roster(t) == history.roster(t)
