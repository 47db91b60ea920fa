"""Counts what the agents of a run did, by kind of agent. Reports are made from these counts.

The counter reads events as JSON data, which a recording gives many times faster than events and
moments. Its memory depends on the domains and the agents, and not on the length of the run.
"""

import threading
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto
from heapq import nlargest
from math import inf
from operator import itemgetter
from typing import Any, Final, NamedTuple, TypeAlias

from goap.agent import events
from goap.errors import plain_message
from goap.history.codec import Encoder
from goap.model.domain import Domain
from goap.model.targets import split_variant

MAX_EXAMPLES: Final = 50
_MAX_CAUSES: Final = 20
"""A game words its failures freely. For each action, any more are counted as `other causes`."""
TOOK_OVER: Final = "{} took over"
"""Why a plan was dropped for another goal."""
WHILE_HELD: Final = "while a goal was held"
"""Why a goal had no plan, if a more urgent one with `hold` was met. That is often intended."""
IDLE_WHILE_HELD: Final = f"no plan {WHILE_HELD}"
_WAITING: Final = "waiting for its next step or plan"
_STOPPED: Final = "stopped by the game"
_RESTRICTIONS: Final = {
    events.RestrictionKind.FAULT: "an error in the game’s code",
    events.RestrictionKind.QUEUE: "waiting for the planning budget",
}


class Measure(StrEnum):
    """What is counted. Variants count under their goal or action."""

    # By goal.
    PLANS = auto()
    COMPLETED = auto()
    DROPPED = auto()
    """Plans that ended before their goal was met; then by cause."""
    GOAL_TIME = auto()
    SEARCHES = auto()
    """The amount is expansions."""
    CACHED = auto()
    NO_PLAN = auto()
    """Then by the status of the search, or as `WHILE_HELD`."""
    # By action.
    STEPS = auto()
    SUCCEEDED = auto()
    FAILED = auto()
    """Then by cause."""
    CANCELLED = auto()
    MISSED = auto()
    """Steps that succeeded without their predicted effects; then by the facts that differed."""
    ACTION_TIME = auto()
    # By cause.
    IDLE_TIME = auto()
    DECISIONS = auto()
    ERRORS = auto()


class Example(NamedTuple):
    """One of the moments behind a figure."""

    amount: float
    t: float
    agent: str


class Figure:
    """How often something happened, its total amount, and its parts, such as one for each goal."""

    __slots__ = ("_examples", "amount", "count", "parts")

    def __init__(self) -> None:
        self.count = 0
        self.amount = 0.0
        """Seconds or expansions; 0 for what is only counted."""
        self.parts: dict[str, Figure] = {}
        self._examples: list[tuple[float, float, str]] = []

    def __getitem__(self, name: str) -> "Figure":
        """Return a part, which is empty if nothing was counted in it."""
        return self.parts.get(name) or Figure()

    def ranked(self) -> list[tuple[str, "Figure"]]:
        """Return the parts with their names, the largest first."""
        return sorted(self.parts.items(), key=lambda part: (-part[1].amount, -part[1].count))

    def examples(self, limit: int = MAX_EXAMPLES) -> list[Example]:
        """Return the moments with the largest amounts, or else the latest."""
        return [*map(Example._make, nlargest(limit, self._examples))]

    def add(self, t: float, agent: str, amount: float = 0.0) -> None:
        self.count += 1
        self.amount += amount
        examples = self._examples
        examples.append((amount, t, agent))
        if len(examples) > 2 * MAX_EXAMPLES:
            examples.sort()
            del examples[:-MAX_EXAMPLES]

    def include(self, other: "Figure", path: Sequence[str]) -> None:
        """Add `other` to this figure, to its part `path[0]`, to that one's part `path[1]`, ..."""
        self.count += other.count
        self.amount += other.amount
        self._examples += other._examples
        if path:
            self.parts.setdefault(path[0], Figure()).include(other, path[1:])


class UnreliableAction(NamedTuple):
    """An action whose effects often fail to appear."""

    action: str
    missed: Figure
    runs: int

    def __str__(self) -> str:
        facts = dict.fromkeys(f for some, _ in self.missed.ranked() for f in some.split(", "))
        share = f"{self.missed.count:,} of {self.runs:,} runs"
        return f"{self.action} did not have its predicted effect on {', '.join(facts)} in {share}."


@dataclass(slots=True)
class KindCounts:
    """The figures of the agents whose domains have one name, or of all agents."""

    agents: int = 0
    goals: list[str] = field(default_factory=list)
    actions: list[str] = field(default_factory=list)
    """Those of every version of the domain."""
    figures: Figure = field(default_factory=Figure)

    def __getitem__(self, measure: Measure) -> Figure:
        return self.figures[measure]

    @property
    def seconds(self) -> float:
        """The time of all its agents together."""
        return self[Measure.ACTION_TIME].amount + self[Measure.IDLE_TIME].amount

    @property
    def idle(self) -> float:
        """The share of that time in which no action was running."""
        return self[Measure.IDLE_TIME].amount / (self.seconds or 1)

    @property
    def unused(self) -> list[str]:
        """The actions that never ran."""
        ran = self[Measure.STEPS].parts | self[Measure.ACTION_TIME].parts
        return [action for action in self.actions if action not in ran]

    @property
    def unreliable_actions(self) -> list[UnreliableAction]:
        """The actions that missed their effects twice, and in a quarter of runs; worst first."""
        missing = (
            UnreliableAction(name, missed, max(self[Measure.SUCCEEDED][name].count, missed.count))
            for name, missed in self[Measure.MISSED].ranked()
        )
        often = (each for each in missing if each.missed.count >= max(2, each.runs / 4))
        return sorted(often, key=lambda each: -each.missed.count / each.runs)


@dataclass(frozen=True, slots=True, eq=False)
class RunCounts:
    """The figures of a run up to one time."""

    seconds: float
    total: KindCounts
    kinds: Mapping[str, KindCounts]
    """By the name of the domain."""


_Key: TypeAlias = tuple[str, ...]
"""A kind of agent, a `Measure`, and the names of a part and perhaps of its part."""


@dataclass(slots=True)
class _Agent:
    """What one agent is doing, and since when."""

    name: str
    domain: Domain
    goal: str | None = None
    goal_since: float = 0.0
    action: str | None = None
    cause: str = _WAITING
    """Why no action is running, if none is."""
    since: float = 0.0
    """When `action` or `cause` last changed."""
    decided: str = _WAITING
    """The cause of idling that follows from its latest decision."""
    restriction: str = ""
    """A cause of idling that comes before that one."""


class RunCounter:
    """Adds up a run's events, which must come in order. Threads may share it."""

    def __init__(self, gaps: Sequence[tuple[float, float]]) -> None:
        """Time within `gaps`, which may grow, is not counted."""
        self._gaps = gaps
        self._lock = threading.Lock()
        self._encoder = Encoder(lambda domain: domain)
        self._figures: defaultdict[_Key, Figure] = defaultdict(Figure)
        self._causes: defaultdict[_Key, set[str]] = defaultdict(set)
        self._agents: dict[str, _Agent] = {}
        self._names: defaultdict[str, set[str]] = defaultdict(set)
        self._goals: defaultdict[str, dict[str, None]] = defaultdict(dict)
        self._actions: defaultdict[str, dict[str, None]] = defaultdict(dict)
        """By kind: the names of its agents, goals and actions."""

    def add(self, event: events.Event) -> None:
        if event.kind in COUNTED_KINDS:
            if isinstance(event, events.Decided):
                event = replace(event, facts={}, searches={})
            elif isinstance(event, events.AgentSnapshot) and event.decided:
                event = replace(event, decided=replace(event.decided, searches={}))
            self.add_data([self._encoder.encode(event)])

    def add_data(self, some: Iterable[Any]) -> None:
        """Add the JSON data of events. A snapshot's `domain` must be the `Domain` itself."""
        with self._lock:
            agents = self._agents
            for data in some:
                if (kind := data["event"]) == "snapshot":
                    self._snapshot(data["t"], data)
                elif (handle := _HANDLERS.get(kind)) and (agent := agents.get(data["agent"])):
                    handle(self, agent, data["t"], data)

    def counts(self, start: float, now: float) -> RunCounts:
        """Return the figures so far. What the agents are doing counts until `now`."""
        with self._lock:
            running: defaultdict[_Key, Figure] = defaultdict(Figure)
            for agent in self._agents.values():
                self._count_goal_time(agent, now, running)
                self._count_step_time(agent, now, running)
            kinds = {name: self._empty_counts([name]) for name in self._names}
            total = self._empty_counts([*kinds])
            for (kind, *path), figure in (*self._figures.items(), *running.items()):
                for counts in (kinds[kind], total):
                    counts.figures.include(figure, [*map(str, path)])
        return RunCounts(now - start, total, kinds)

    def _empty_counts(self, kinds: list[str]) -> KindCounts:
        agents, goals, actions = (
            [*dict.fromkeys(name for kind in kinds for name in names[kind])]
            for names in (self._names, self._goals, self._actions)
        )
        return KindCounts(len(agents), goals, actions)

    # The events.

    def _snapshot(self, t: float, data: Any) -> None:
        name, domain = data["agent"], data["domain"]
        agent = self._agents.setdefault(name, _Agent(name, domain, since=t))
        if is_new_domain := domain is not agent.domain:
            self._end_plan(agent, t)
        if is_new_domain or name not in self._names[domain.name]:
            agent.domain = domain
            self._names[domain.name].add(name)
            self._goals[domain.name] |= dict.fromkeys(domain.goals)
            self._actions[domain.name] |= dict.fromkeys(domain.actions)
        decided, position, goal, action = data.get("decided"), data.get("position"), None, None
        if decided and position is not None and (chosen := _main_row(decided)):
            goal = split_variant(chosen["plan"]["goal"], domain.goals)[0]
            if data.get("step_started") is not None:
                action = split_variant(chosen["plan"]["steps"][position], domain.actions)[0]
        agent.decided = _idle_cause(decided, domain) if decided else _WAITING
        agent.restriction = _STOPPED if data.get("stopped") else _restriction(data)
        self._set_goal(agent, t, goal)
        self._set_action(agent, t, action)

    def _decided(self, agent: _Agent, t: float, data: Any) -> None:
        self._count(agent, t, Measure.DECISIONS, data["reason"].replace("_", " "))
        for row in data["decision"]["rows"]:
            if plan := row.get("plan"):
                goal = split_variant(row["goal"], agent.domain.goals)[0]
                if row.get("cached"):
                    self._count(agent, t, Measure.CACHED, goal)
                else:
                    searches = self._figures[agent.domain.name, Measure.SEARCHES, goal]
                    searches.add(t, agent.name, plan.get("expanded", 0))
                if row["verdict"] == "no_plan":
                    is_held = _is_under_hold(row, data, agent.domain)
                    cause = WHILE_HELD if is_held else plan["status"].replace("_", " ")
                    self._count(agent, t, Measure.NO_PLAN, goal, cause)
        agent.decided, agent.restriction = _idle_cause(data, agent.domain), ""
        self._end_plan(agent, t)

    def _plan_started(self, agent: _Agent, t: float, data: Any) -> None:
        goal = split_variant(data["goal"], agent.domain.goals)[0]
        self._count(agent, t, Measure.PLANS, goal)
        self._set_goal(agent, t, goal)

    def _plan_ended(self, agent: _Agent, t: float, data: Any) -> None:
        goals, reason = agent.domain.goals, data.get("reason")
        goal = split_variant(data["goal"], goals)[0]
        if reason is None:
            self._count(agent, t, Measure.COMPLETED, goal)
        else:
            rival = reason == "higher_priority_goal" and split_variant(data["detail"], goals)[0]
            cause = TOOK_OVER.format(rival) if rival else reason.replace("_", " ")
            self._count_cause(agent, t, (Measure.DROPPED, goal), cause)
        self._end_plan(agent, t)

    def _action_started(self, agent: _Agent, t: float, data: Any) -> None:
        action = split_variant(data["action"], agent.domain.actions)[0]
        self._count(agent, t, Measure.STEPS, action)
        self._set_action(agent, t, action)

    def _action_ended(self, agent: _Agent, t: float, data: Any) -> None:
        action = agent.action or split_variant(data["action"], agent.domain.actions)[0]
        if outcome := _OUTCOMES.get(data["event"]):
            self._count(agent, t, outcome, action)
        else:
            cause = f" {plain_message(data.get('detail') or 'no cause given')} "
            cause = cause.replace(f" {data.get('target')} ", " its target ").strip()
            self._count_cause(agent, t, (Measure.FAILED, action), cause)
        self._set_action(agent, t, None)

    def _step_checked(self, agent: _Agent, t: float, data: Any) -> None:
        if missed := data.get("missed"):
            action = split_variant(data["action"], agent.domain.actions)[0]
            self._count_cause(agent, t, (Measure.MISSED, action), ", ".join(missed))

    def _callable_failed(self, agent: _Agent, t: float, data: Any) -> None:
        self._count_cause(agent, t, (Measure.ERRORS,), plain_message(data["detail"]))

    def _restrictions_changed(self, agent: _Agent, t: float, data: Any) -> None:
        if agent.restriction != _STOPPED:
            agent.restriction = _restriction(data)
            self._set_action(agent, t, agent.action)

    def _agent_removed(self, agent: _Agent, t: float, _: Any) -> None:
        self._count_goal_time(agent, t, self._figures)
        self._count_step_time(agent, t, self._figures)
        del self._agents[agent.name]

    # The counting.

    def _count(self, agent: _Agent, t: float, *path: str) -> None:
        self._figures[(agent.domain.name, *path)].add(t, agent.name)

    def _count_cause(self, agent: _Agent, t: float, path: tuple[str, ...], cause: str) -> None:
        known = self._causes[(agent.domain.name, *path)]
        if len(known) < _MAX_CAUSES:
            known.add(cause)
        self._count(agent, t, *path, cause if cause in known else "other causes")

    def _end_plan(self, agent: _Agent, t: float) -> None:
        self._set_goal(agent, t, None)
        self._set_action(agent, t, None)

    def _set_goal(self, agent: _Agent, t: float, goal: str | None) -> None:
        if goal != agent.goal:
            self._count_goal_time(agent, t, self._figures)
            agent.goal, agent.goal_since = goal, t

    def _set_action(self, agent: _Agent, t: float, action: str | None) -> None:
        cause = "" if action else agent.restriction or agent.decided
        if action != agent.action or cause != agent.cause:
            self._count_step_time(agent, t, self._figures)
            agent.action, agent.cause, agent.since = action, cause, t

    def _count_goal_time(self, agent: _Agent, t: float, into: Mapping[_Key, Figure]) -> None:
        if agent.goal is not None and t > (since := agent.goal_since):
            figure = into[agent.domain.name, Measure.GOAL_TIME, agent.goal]
            figure.add(since, agent.name, self._seconds(since, t))

    def _count_step_time(self, agent: _Agent, t: float, into: Mapping[_Key, Figure]) -> None:
        if t > (since := agent.since):
            measure = Measure.ACTION_TIME if agent.action else Measure.IDLE_TIME
            figure = into[agent.domain.name, measure, agent.action or agent.cause]
            figure.add(since, agent.name, self._seconds(since, t))

    def _seconds(self, start: float, end: float) -> float:
        """Return the length of a period, without the gaps in it."""
        gaps, seconds = self._gaps, end - start
        if gaps:
            at = bisect_right(gaps, start, key=itemgetter(1))
            while at < len(gaps) and gaps[at][0] < end:
                seconds -= min(gaps[at][1], end) - max(gaps[at][0], start)
                at += 1
        return max(seconds, 0.0)


_OUTCOMES: Final = {
    events.ActionSucceeded.kind: Measure.SUCCEEDED,
    events.ActionCancelled.kind: Measure.CANCELLED,
}
_HANDLERS: Final = {
    events.Decided.kind: RunCounter._decided,
    events.PlanStarted.kind: RunCounter._plan_started,
    events.PlanCompleted.kind: RunCounter._plan_ended,
    events.PlanInvalidated.kind: RunCounter._plan_ended,
    events.ActionStarted.kind: RunCounter._action_started,
    events.ActionSucceeded.kind: RunCounter._action_ended,
    events.ActionFailed.kind: RunCounter._action_ended,
    events.ActionCancelled.kind: RunCounter._action_ended,
    events.StepChecked.kind: RunCounter._step_checked,
    events.CallableFailed.kind: RunCounter._callable_failed,
    events.RestrictionsChanged.kind: RunCounter._restrictions_changed,
    events.AgentRemoved.kind: RunCounter._agent_removed,
}
COUNTED_KINDS: Final = frozenset((events.AgentSnapshot.kind, *_HANDLERS))


def _main_row(decided: Any) -> Any:
    """Return the row of `Decision.plan`: the chosen one, or the most urgent that was searched."""
    tried = [row for row in decided["decision"]["rows"] if "plan" in row]
    chosen = [row for row in tried if row["verdict"] == "chosen"]
    return chosen[0] if chosen else max(tried, key=lambda r: r.get("priority") or 0, default=None)


def _idle_cause(decided: Any, domain: Domain) -> str:
    """Return why an agent runs no action after a decision."""
    if (row := _main_row(decided)) is None:
        return "no goal to pursue"
    if row["verdict"] == "chosen":
        return _WAITING
    if _is_under_hold(row, decided, domain):
        return IDLE_WHILE_HELD
    return f"no plan for {split_variant(row['goal'], domain.goals)[0]}"


def _is_under_hold(row: Any, decided: Any, domain: Domain) -> bool:
    """Return True if a decision has a relevant, met goal with `hold` above the goal of `row`."""
    return any(goal.hold for goal in domain.goals.values()) and any(
        other["verdict"] == "satisfied"
        and domain.goal(other["goal"]).hold
        and other.get("priority", inf) > row.get("priority", 0)
        for other in decided["decision"]["rows"]
    )


def _restriction(data: Any) -> str:
    """Return the cause of idling among an event's restrictions, or ""."""
    bars = [each["bar"] for each in data.get("restraints", ())]
    return next((cause for bar, cause in _RESTRICTIONS.items() if bar in bars), "")
