"""Plays a script with Python's agents, as tests/csharp/Script does with those of C#.

A script has a `domain`, the numbers of `agents` and `ticks`, and `commands`, each of which is
`[tick, agent, verb, *arguments]`. Without a `game`, it runs as `goap run` does. A transcript has
the events, the planning of each tick, and the saves. If the script is `observed`, it has all
the events that a link would send.
"""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, fields, is_dataclass, replace
from functools import partial
from unittest.mock import patch

import goap
from goap.agent import events
from goap.agent.saving import TARGETS_KEY
from goap.export.file import export_text
from goap.expr.callables import find_callbacks
from goap.formats.writer import to_file_document
from goap.history import stored_searches
from goap.history.codec import Decoder, Encoder
from goap.model.cache import cached_per_domain
from goap.model.candidates import CandidateSet
from goap.model.state import Context
from goap.search.result import Plan
from tests.support import dotnet


def play_in_csharp(host, scripts):
    """Return the transcript of each script."""
    program = dotnet.build_program(dotnet.ROOT / "tests/csharp/Script")
    lines = [json.dumps(s | {"export": s["domain"], "domain": 0}, default=_export) for s in scripts]
    return [_parse(line) for line in dotnet.run(host, program, stdin="\n".join(lines)).splitlines()]


def play_in_python(script):
    return _parse(json.dumps(_Player(script).play()))


_export = cached_per_domain(export_text)
_DECODER = Decoder(read_domain=dict)


@cached_per_domain
def _document(domain):
    return to_file_document(domain, domain.name)


def _parse(text):
    """Read a transcript, and sort the lists in a save whose order has no meaning."""

    def in_order(data):
        lists = [key for key in data if isinstance(data[key], list) and key != "position"]
        return data | {key: sorted(data[key], key=str) for key in lists if "version" in data}

    return [*map(_as_read, json.loads(text, object_hook=in_order))]


class Accident(Exception):  # noqa: N818 - Events have its name, which is the same in C#.
    pass


@dataclass
class _Body:
    values: dict
    position: tuple = (0.0, 0.0)
    works: int = 0
    is_stunned: bool = False

    def read(self, fact):
        if self.is_stunned:
            raise Accident("stunned")
        return self.values[fact]


class _Game:
    """A game for any domain: it binds and senses facts, provides targets, walks, and fails."""

    def __init__(self, domain, *, facts, fails_every, measures, biases, refills):
        answers = {call.name: partial(_answer, call.type.kind) for call in find_callbacks(domain)}
        self.brain = brain = goap.Brain(domain.given(callables=answers))
        self.initial = {name: domain.initial[name] for name in facts}
        self.things = {kind: dict(targets) for kind, targets in domain.targets.items()}
        self.fails_every = fails_every
        brain.behaviour("*")(self._work)
        if any(action.go for action in domain.actions.values()) or measures:
            brain.travel(move=_walk, distance=_by_streets if measures else None, patience=1)
        if biases:
            brain.policy(bias=lambda agent, goal: len(goal) % 3 * agent.owner.works % 4)
        for name, source in facts.items():
            self._connect(name, source)
        for kind, targets in self.things.items():
            brain.provider(kind)(lambda _, targets=targets: list(targets.values()))

    def obey(self, body, verb, *given):
        if verb == "stun":
            [body.is_stunned] = given
        elif verb == "vanish":
            self.things[given[0]].pop(given[1], None)
        elif target := self.things[given[0]].get(given[1]):
            self.things[given[0]][given[1]] = goap.Target(given[1], given[2], **target.attributes)

    def _connect(self, name, source):
        def sense(body, agent):
            agent.facts[name] = body.read(name)

        def write(body, value):
            body.values[name] = value

        if source == "sensed":
            self.brain.sensor(name, every=0.3, name=name)(sense)
        else:
            two_way = {} if source == "read" else {"write": write}
            self.brain.bind(name, read=lambda body: body.values[name], **two_way)

    async def _work(self, body, step):
        await step.wait(step.action.duration)
        body.works += 1
        if body.works % self.fails_every == 0:
            if body.works % 2:
                raise Accident("ouch")
            step.fail("bad luck")
        for things in self.things.values() if step.action.changes else ():
            if thing := things.get(step.target.name):
                context = Context(target=thing, candidates=CandidateSet(body.position, self.things))
                values = step.facts.state.attribute_values(step.action.changes, context)
                things[thing.name] = thing.with_attributes(values)


def _answer(kind, state, body, target):
    return body.works % 3 > 0 if kind == "bool" else 1 + body.works % 2


def _by_streets(body, start, end):
    return math.inf if end[0] == 7 else abs(start[0] - end[0]) + abs(start[1] - end[1])


def _walk(body, step):
    pairs = zip(body.position, goal := step.target.position[:2], strict=True)
    if not body.is_stunned:
        body.position = tuple(start + max(min(end - start, 0.75), -0.75) for start, end in pairs)
    return body.position == goal


class _Player:
    def __init__(self, script):
        budget = {key: script.get(key) for key in ("expansions_per_tick", "agents_per_tick")}
        self.script, self.crowd = script, goap.Crowd(**budget)
        self.transcript, self.encoder, self.saved = [], Encoder(_document), "nothing"
        self.game = script.get("game") and _Game(script["domain"], **script["game"])
        if self.game:
            brain = self.game.brain
        else:
            brain = goap.Brain(script["domain"], keep_promises=True)
            brain.behaviour("*")(lambda _, step: step.wait(step.action.duration))
        owners = [self.game and _Body({**self.game.initial}) for _ in range(script["agents"])]
        self.agents = [self.crowd.add(brain, each, every=script.get("every", 0)) for each in owners]
        self.crowd.subscribe(self._report)
        self.transcript.clear()

    def play(self):
        for tick in range(self.script["ticks"] + 1):
            for _, agent, *command in (c for c in self.script["commands"] if c[0] == tick):
                try:
                    self._obey(self.agents[agent], *command)
                except goap.GoapError:
                    self.transcript.append("refused")
            self.crowd.tick(self.script["dt"] if tick else 0)
            load = self.crowd.load
            if any(work := [load.expansions, load.searches, load.cache_hits, load.waiting]):
                self.transcript.append(work)
        for snapshot in self.crowd.snapshots():
            self._report(snapshot)
        return self.transcript

    def _obey(self, agent, *command):
        match command:
            case "set", fact, value if self.game and fact in self.game.initial:
                agent.owner.values[fact] = value
            case "set", fact, value:
                agent.facts[fact] = value
            case "replan", limit:
                agent.replan(max_expansions=limit)
            case "action", name, is_on:
                (agent.enable if is_on else agent.disable)(name)
            case "goal", name, is_on:
                (agent.add_goal if is_on else agent.remove_goal)(name)
            case "group", name, is_on:
                (agent.enable_group if is_on else agent.disable_group)(name)
            case "reweigh", goal, priority, weight:
                agent.reweigh(goal, priority=priority, weight=weight)
            case ["stop" | "resume" as verb]:
                getattr(agent, verb)()
            case ["remove"]:
                self.crowd.remove(agent)
            case "reload", domain:
                self.crowd.reload(domain)
            case ["save"]:
                self.saved = {TARGETS_KEY: {}} | self.crowd.save()
                self.transcript.append(self.saved)
            case ["restore"]:
                self.crowd.restore(self.saved)
            case "notice", *stimulus:
                agent.memory.notice(*stimulus)
            case _:
                self.game.obey(agent.owner, *command)

    def _report(self, event):
        if self.script.get("observed") or not isinstance(event, events.DebugEvent):
            with patch.object(stored_searches, "are_listed", lambda *_: False):
                self.transcript.append(self.encoder.encode(event))


def _as_read(entry):
    """Return a debugger's event as the studio reads it, as the protocol has many spellings."""
    event = _DECODER.event(entry) if isinstance(entry, dict) else None
    return {"event": event.kind} | _plain(event) if isinstance(event, events.DebugEvent) else entry


def _plain(value):
    """Return a value as plain data, without any order or field that has no meaning for both."""
    match value:
        case Plan():
            value = value._replace(compiled=False)
        case events.Decided():  # From its cache, Python may get a start that nothing reads.
            cached = {row.goal for row in value.decision.rows if row.cached}
            searches = {
                goal: replace(each, start=None if goal in cached else each.start or each.state)
                for goal, each in value.searches.items()
            }
            value = replace(value, searches=searches)
        case events.AgentSnapshot() | events.RestrictionsChanged():
            value = replace(value, restraints=sorted(value.restraints, key=repr))
        case goap.Target():
            return [value.name, value.position, dict(value.attributes)]
        case CandidateSet():
            value = replace(value, blocked=sorted(value.blocked))
    if isinstance(value, events.AgentSnapshot | events.MemoryChanged):
        value = replace(value, memory=sorted(value.memory, key=repr))
    if is_dataclass(value):
        return {each.name: _plain(getattr(value, each.name)) for each in fields(value) if each.init}
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items() if item != {}}
    return [*map(_plain, value)] if isinstance(value, list | tuple) else value
