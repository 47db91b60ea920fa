"""A property test: agents whose code misbehaves at random harm no other agent, and no owner."""

import asyncio
import logging
import math
import random
from collections import Counter
from contextlib import ExitStack
from decimal import Decimal

import numpy as np
import pytest

import goap
from goap import events
from tests.support.linked import Linked
from tests.support.seeds import seeds

DOMAIN = """
facts:
  Gold: {min: 0, max: 100, initial: 0}
  Hp: {min: 0, max: 100, step: 25, initial: 100.0}
  Stage: 0
  Light: 0.0
  Safe: true
  Day: true
  Heard: {type: target}
  At: {type: target}
callables:
  fare: {reads: [], stand_in: 1}
  allowed: {reads: [Stage], stand_in: true}
  urge: {reads: [], stand_in: 50}
  bonus: {reads: [], stand_in: 0.0}
actions:
  Buy:
    target: Shop
    requires: [Stage == 0, allowed(), target.open]
    cost: distance(At, target) + target.price + fare()
    effects: [Gold -= 10, Hp -= 1, Stage = 1, At = target]
  Work: {requires: Stage == 1, effects: [Gold += 3, Stage = 2], timeout: 1}
  Rest: {requires: Stage == 2, effects: [Hp += 0.5, Stage = 3], timeout: 1}
goals:
  Live: {wants: Stage == 3, priority: urge() + bonus(), then: Stage = 0}
"""
CHANGES = {"Buy": (-10, -1), "Work": (3, 0), "Rest": (0, 0.5)}
GOLD, HP = 5000, 63.0


class Hostile:
    """Raises at whatever is done with it."""

    def refuse(self, *_):
        raise RuntimeError("hostile")

    __bool__ = __eq__ = __hash__ = __repr__ = __str__ = __float__ = __iter__ = refuse


class UnprintableError(Exception):
    __str__ = Hostile.refuse


ERRORS = [
    ValueError("\ud800\0"), StopIteration(), KeyError(1), AttributeError(), OverflowError(),
    RecursionError(), MemoryError(), OSError(), UnprintableError(), goap.GoapError("own"),
    goap.DomainError(), goap.CallbackError("own"), goap.CancelledError(), asyncio.CancelledError(),
]  # fmt: skip
NOT_NUMBERS = [
    None, "\ud800", b"x", [], [None], (1,), {"Day": 3}, object(), Hostile(), [Hostile()], 1j,
    np.zeros(3), np.True_, math.nan, Decimal(1), (math.nan, 0), goap.Report.FAILURE, False,
]  # fmt: skip
NUMBERS = [0, -1, 10**400, 1e300, -1e300, math.inf, -math.inf, np.float32(2.5), np.uint8(3)]


class Owner:
    """Every value that it gives the runtime passes through `odd`."""

    def __init__(self, seed, rate):
        self.luck, self.rate = random.Random(seed), rate
        self.own = {"gold": GOLD, "hp": HP}
        self.undoing = False

    def odd(self, value, among=(*NOT_NUMBERS, *NUMBERS)):
        if self.luck.random() >= self.rate:
            return value
        if self.luck.random() < 0.4:
            raise self.luck.choice(ERRORS).with_traceback(None)
        return self.luck.choice(among)

    @property
    def position(self):
        return self.odd((0, 0))

    def read(self, name):
        """A wrong number would be a true reading, for all that the runtime can know."""
        return self.odd(self.own[name], NOT_NUMBERS)

    def write(self, name, value):
        """Undoing a write succeeds: nothing could mend an owner that refuses that too."""
        if not self.undoing:
            self.undoing = name == "hp"
            result = self.odd(None)
        else:
            result = None
        self.own[name], self.undoing = value, False
        return result


def wired():
    answers = {"fare": 1, "allowed": True, "urge": 50, "bonus": 0.0}
    functions = {name: lambda _, owner, v=v: owner.odd(v) for name, v in answers.items()}
    brain = goap.Brain(goap.loads(DOMAIN).given(callables=functions))
    for fact, name in (("Gold", "gold"), ("Hp", "hp")):
        brain.bind(fact, read=lambda o, n=name: o.read(n), write=lambda o, v, n=name: o.write(n, v))
    brain.bind("Safe", read=lambda owner: owner.odd(True))
    brain.global_sensor("Day", every=1)(lambda: {"Day": True})
    brain.remember("noise", seconds=1, source="Heard")
    brain.policy(bias=lambda a, _: a.owner.odd(0), abandon=lambda a: a.owner.odd(None))
    brain.after("Live")(lambda owner, agent: agent.note(owner.odd("done")))
    brain.command("Work")(lambda owner, step: owner.odd(None if step.elapsed else "work"))

    @brain.sensor("Light", every=0.2)
    def look(owner, agent):
        agent.facts["Light"] = owner.odd(0.5)
        agent.memory.notice("noise", owner.odd(1), owner.odd((1, 1)), owner.odd(1))

    @brain.provider("Shop", valid=lambda owner, _: owner.odd(True))
    def shops(owner):
        keys = {"price": owner.odd(1), "open": owner.odd(True), "unread": owner.odd(0)}
        return owner.odd([owner.odd(goap.Target(owner.odd(7), owner.odd((1, 0)), **keys))])

    @brain.behaviour("Buy")
    def buy(owner, step):
        try:
            step.progress(owner.odd(0.5))
            yield owner.odd(None)
        finally:
            owner.odd(None)
        return owner.odd(None)

    @brain.ticket("Rest", cancel=lambda owner, _: owner.odd(None))
    def rest(owner, ticket):
        ticket.report(owner.odd(goap.Report.SUCCESS), owner.odd(""))

    return brain


BRAIN = wired()


def play(seed, rate, folder=None):
    """Agents 1 and 3 are sound. With `folder`, a recorder and a client watch."""
    crowd, log = goap.Crowd(), []
    crowd.subscribe(log.append)
    for n in range(4):
        crowd.add(BRAIN, Owner(seed * 4 + n, 0 if n % 2 else rate), name=n)
    with ExitStack() as stack:
        if folder:
            recorder = stack.enter_context(goap.record(crowd, folder / "run.goaprec"))
            game = stack.enter_context(Linked(crowd))
        for _ in range(150):
            crowd.tick(0.25)
        told = list(log)
        if folder:
            client = game.attach()
            assert not game.settle(client)
            assert not client.closed
            assert client.history.moment("1").state == crowd.agents[1].facts.state
    assert not folder or recorder.error is None
    return crowd, told, log


def of_sound_agents(log):
    return [e for e in log if e.agent in ("1", "3") and not isinstance(e, events.DebugEvent)]


@pytest.fixture(scope="module")
def undisturbed():
    return of_sound_agents(play(0, 0)[1])


@pytest.fixture(autouse=True)
def _log_in_ascii(monkeypatch):
    """A worker of pytest-xdist cannot send a report whose log holds a lone surrogate."""

    def escape(record):
        record.msg, record.args, record.exc_info = ascii(record.getMessage()), (), None
        return True

    monkeypatch.setattr(logging.getLogger("goap"), "filters", [escape])


@pytest.mark.parametrize("seed", seeds(60))
def test_misbehaving_code_harms_only_its_own_agent(seed, undisturbed, tmp_path):
    rate = (0.01, 0.03, 0.1)[seed % 3]
    crowd, told, log = play(seed, rate, tmp_path if seed % 4 == 0 else None)
    assert any(isinstance(event, events.CallableFailed) for event in log)
    assert of_sound_agents(told) == undisturbed
    succeeded = [event for event in log if isinstance(event, events.ActionSucceeded)]
    for name, agent in crowd.agents.items():
        done = Counter(e.action.partition("(")[0] for e in succeeded if e.agent == str(name))
        gold, hp = (sum(CHANGES[action][n] * done[action] for action in done) for n in (0, 1))
        assert agent.owner.own == {"gold": GOLD + gold, "hp": HP + hp}
