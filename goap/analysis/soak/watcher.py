"""Watches one agent of a run for the symptoms `stuck`, `dithering` and `starved`.

A symptom is first *suspected*. It is confirmed if it lasts until its time `due`, so that a wait for
the end of a storm, or three interruptions by bad luck, is not reported.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sized
from dataclasses import dataclass, replace
from typing import Final, TypeAlias

from goap.agent import events
from goap.agent.context import AgentContext
from goap.agent.targets import LiveCandidates, TargetTracker, provided_targets
from goap.history.roster import OSCILLATION_SWITCHES
from goap.model.state import Context
from goap.search.decision import Decision, Verdict

SymptomKey: TypeAlias = tuple[str, str, str]

SAMPLES: Final = 97
"""How many times a run is sampled. It is a prime, so that no periodic rule has the same period."""
_MIN_IDLE_SECONDS: Final = 60.0
_WITHOUT_PLAN: Final = {Verdict.NO_PLAN, Verdict.PRUNED}
_WITH_PLAN: Final = {Verdict.CHOSEN, Verdict.OUTSCORED}


@dataclass(frozen=True, slots=True)
class Symptom:
    """Something that is wrong with one goal in a run, from the time `t` on."""

    code: str
    goal: str
    agent: str
    t: float
    due: float
    disturbances: int
    """How many disturbances came before it."""
    rival: str = ""
    """For `dithering`, the goal for which the agent keeps leaving this one."""
    detail: str = ""
    """For `stuck`, what the goal still wants."""
    others: tuple[str, ...] = ()
    """For `stuck`, all the goals that have no plan."""

    @property
    def key(self) -> SymptomKey:
        """What is equal for the same symptom in another run."""
        return self.code, self.goal, self.rival


@dataclass(slots=True)
class _Switches:
    """The times that the agent left one goal for one rival, and came no closer to that goal."""

    count: int = 0
    undisturbed: int = 0
    """Those that no disturbance can have caused, since a third goal was last completed."""
    preempted: bool = False
    """Whether the goal was still wanted, the last time."""
    symptom: Symptom | None = None


class AgentWatcher:
    """Finds the symptoms of one agent, in a run of `seconds`. Give it events, and take samples.

    A goal in `focus` is known to go wrong, and the question is only since when. No other goal is
    then stuck, and that one stays stuck while the agent does other things.
    """

    def __init__(
        self, agent: AgentContext, seconds: float, disturbances: Sized, focus: str | None
    ) -> None:
        self._agent = agent
        self._domain = agent.brain.domain
        self._seconds = seconds
        self._disturbances = disturbances
        self._focus = focus
        self._stuck: Symptom | None = None
        self._last_stuck_goal = ""
        self._starved: dict[str, Symptom] = {}
        self._open_samples = Counter(dict.fromkeys(self._domain.goals, 0))
        """For each goal that was never completed, how often it was relevant and unmet."""
        self._switches: dict[tuple[str, str], _Switches] = {}
        self._dithering: dict[tuple[str, str], Symptom] = {}
        """The dithering that no disturbance caused, which is confirmed at once."""
        self._least_cost: dict[str, float] = {}
        """The cost of each variant's cheapest plan, since it was last completed."""
        self._drop: tuple[events.PlanInvalidated, bool] | None = None
        """The end of the last plan if it was unfinished, and whether it had been disturbed."""
        self._disturbances_before_plan = 0

    def suspected(self) -> Iterator[Symptom]:
        """Yield the symptoms that the agent has now."""
        yield from filter(None, [self._stuck, *self._dithering.values(), *self._starved.values()])
        yield from filter(None, (switches.symptom for switches in self._switches.values()))

    def may_have(self, key: SymptomKey) -> bool:
        """Return False if the agent can no longer get this symptom."""
        code, goal, _ = key
        return code != "starved" or goal in self._open_samples

    def update(self, event: events.Event) -> None:
        match event:
            case events.Decided():
                self._note_decision(event.decision, event.t)
            case events.PlanInvalidated():
                self._drop = event, len(self._disturbances) > self._disturbances_before_plan
            case events.PlanStarted():
                self._note_plan(event)
            case events.PlanCompleted():
                self._note_completion(event.goal)

    def sample(self, t: float) -> None:
        """Note which goals are relevant and unmet. Call it `SAMPLES` times in the run."""
        for goal in filter(self._is_open, self._open_samples):
            self._open_samples[goal] += 1
            if self._open_samples[goal] == SAMPLES // 2 + 1:
                self._starved[goal] = self._symptom("starved", goal, t, self._seconds)

    def _symptom(self, code: str, goal: str, t: float, due: float, rival: str = "") -> Symptom:
        return Symptom(code, goal, self._agent.name, t, due, len(self._disturbances), rival)

    def _name(self, variant: str) -> str:
        return self._domain.goal(variant).name

    def _is_open(self, name: str) -> bool:
        agent, public = self._agent, self._agent.public
        if public.goal is not None and self._name(public.goal) == name:
            return True
        if name in self._domain.excluded_by_mode(public.mode)[1]:
            return False
        goal = agent.brain.goals[name]
        candidates = LiveCandidates.of(agent, TargetTracker(agent), {})
        sources = (source for source in agent.brain.sources if source.kind in goal.goal.target)
        targets = (each for source in sources for each in provided_targets(agent, source).values())
        return any(
            goal.is_open(agent.facts.frame(Context(target=target, candidates=candidates)))
            for target in (targets if goal.goal.target else [None])
        )

    def _note_decision(self, decision: Decision, t: float) -> None:
        if self._stuck is not None and self._stays_stuck(self._stuck, decision, t):
            return
        rows = () if decision.chosen else decision.rows
        lacking = {self._name(row.goal): row for row in rows if row.verdict is Verdict.NO_PLAN}
        goals = [goal for goal in lacking if self._focus in (None, goal)]
        self._stuck = None
        if goals:
            goal = max(goals, key=lambda g: (g == self._last_stuck_goal, lacking[g].priority or 0))
            symptom = self._symptom("stuck", goal, t, t + self._seconds)
            self._stuck = replace(symptom, detail=lacking[goal].detail, others=tuple(lacking))
            self._last_stuck_goal = goal

    def _stays_stuck(self, stuck: Symptom, decision: Decision, t: float) -> bool:
        """Return True if the goal still has no plan, and the agent does nothing else in the run.

        A goal that was never completed is rather `starved`, unless the agent is idle for long.
        """
        verdicts = {row.verdict for row in decision.rows if self._name(row.goal) == stuck.goal}
        if verdicts & _WITH_PLAN or not verdicts & _WITHOUT_PLAN:
            return False
        idle_until = stuck.t + _MIN_IDLE_SECONDS * (stuck.goal in self._open_samples)
        return not decision.chosen or bool(self._focus) or t > max(self._seconds, idle_until)

    def _note_plan(self, event: events.PlanStarted) -> None:
        least = self._least_cost.setdefault(event.goal, event.cost)
        if event.cost < least:
            self._least_cost[event.goal] = event.cost
            self._note_progress(self._name(event.goal))
        if self._drop is not None and self._drop[0].goal != event.goal:
            self._note_switch(*self._drop, self._name(event.goal), event.t)
        self._drop, self._disturbances_before_plan = None, len(self._disturbances)

    def _note_completion(self, variant: str) -> None:
        goal = self._name(variant)
        self._open_samples.pop(goal, None)
        self._starved.pop(goal, None)
        self._least_cost.pop(variant, None)
        self._note_progress(goal)
        for (_, rival), switches in self._switches.items():
            if rival != goal:
                switches.undisturbed = 0

    def _note_progress(self, goal: str) -> None:
        """Forget the switches away from a goal, and those to it from one that had ended anyway."""
        self._switches = {
            (left, rival): switches
            for (left, rival), switches in self._switches.items()
            if left != goal and (rival != goal or switches.preempted)
        }

    def _note_switch(
        self, drop: events.PlanInvalidated, was_disturbed: bool, rival: str, t: float
    ) -> None:
        goal = self._name(drop.goal)
        switches = self._switches.setdefault((goal, rival), _Switches())
        switches.count += 1
        switches.undisturbed += not was_disturbed
        switches.preempted = drop.reason is events.Reason.HIGHER_PRIORITY_GOAL
        if switches.count == OSCILLATION_SWITCHES:
            switches.symptom = self._symptom("dithering", goal, t, math.inf, rival)
        elif first := switches.symptom:  # It goes on, so the goal has not just lost its purpose.
            switches.symptom = replace(first, due=first.t + self._seconds)
        if switches.symptom and switches.undisturbed == OSCILLATION_SWITCHES:
            self._dithering.setdefault((goal, rival), replace(switches.symptom, due=t))
