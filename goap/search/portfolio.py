"""The anytime search: it finds a plan, then improves it. It takes over when A* takes long.

It gives turns to several runs, in four phases:

1. A* goes on for a while, unless only a first plan is wanted.
2. Greedy search finds a first plan. If that is slow, beam searches and A* get turns as well. So
   does, under a depth cap or a high limit, a greedy search that counts steps instead of cost.
3. Beam searches of growing width look for cheaper plans. Needless steps are dropped from each.
4. A* raises the lower bound, for as long as it is likely to reach the best plan's cost.

The last two alternate. Under a high limit, a blind A* also runs beside the informed one: LM-cut
can save a thousand expansions for each that it makes, or none at twenty times the price, and
nothing cheap tells which. Its expansions have a limit of their own. If it finds the answer, it
is reported as the whole search.

Every decision depends on counts alone and falls at the end of a turn. So the search is the same
on every machine, however it is sliced. Work is reckoned in expansions of a blind search.
"""

import math
from collections.abc import Generator, Iterator
from enum import StrEnum
from typing import Final, NamedTuple, TypeAlias, cast

from goap.search.heuristics.table import Heuristic
from goap.search.kernel import (
    AT_GOAL,
    DEAD_END,
    EXHAUSTED,
    RUNNING,
    AStarKernel,
    Beam,
    GuidedKernel,
    Kernel,
    Solution,
)
from goap.search.options import DEFAULT_MAX_EXPANSIONS
from goap.search.planner import MOST_OPENING, Planner, RunStart
from goap.search.result import fold_steps

# Work that is allowed for each expansion of the limit.
_OPENING_WORK: Final = 0.25  # A*, before greedy search begins.
_TRIAL_WORK: Final = 0.25  # A*, before its prospects of a proof are judged.
_IMPROVING_WORK: Final = 1.35  # All beam searches together.
_OVERRUN: Final = 0.1  # What the last of them may take beyond that, before it is stopped.
_MOST_IMPROVING_WORK: Final = 300_000
_SHORTENING_STEPS: Final = 3  # Actions that may be applied to find the needless steps of a plan.
_STEP_WORK: Final = 0.1  # The work of one repeat of an action.

_ASTAR_SHARE: Final = 0.5  # Its work for each unit of greedy work, above the default limit.
_FIRST_PLAN_WIDTHS: Final = (24, 96)
_FIRST_WIDTH: Final = 3
_WIDTH_GROWTH: Final = 8
_LAYERS: Final = 40
_LAYERS_PER_MOVE: Final = 0.75  # The layers that a beam fills, for each move of the best plan.
_LEAST_WEIGHT: Final = 1.25

_PROOF_WORK: Final = 1.0  # All of A*, with targets, where an expansion makes many more nodes.
_SHORT_LIMIT: Final = 10_000  # Above this limit, that allowance grows with its square.
_OPTIMISM: Final = 1.5  # How much faster than so far A* is trusted to raise its f.
_PROOF_SHARE: Final = 0.75  # The part of the limit that A* may use before the beams are done.
_CLOSE_ENOUGH: Final = 0.95  # A bound at this part of the best cost leaves beams little to gain.

_BLIND_TRIAL_WORK: Final = 300_000  # In place of the trial work, where a blind search runs.
_BLIND_HEAD_START: Final = 60_000  # The work of LM-cut before the blind search begins.
_BLIND_SHARE: Final = 2  # Its expansions for each further unit of that work.
_MOST_BLIND_EXPANSIONS: Final = 2_000_000


class Phase(StrEnum):
    """What a turn of the search is for."""

    ASTAR = "A*"
    FIRST_PLAN = "first plan"
    IMPROVE = "improve"
    PROVE = "prove"


class SearchRun(NamedTuple):
    """One algorithm's search from the start state: A*, greedy search, or a beam search."""

    kernel: Kernel
    heuristic: Heuristic
    guided: bool = False
    """Its kernel is a `GuidedKernel`."""
    beam: Beam | None = None
    unit_costs: bool = False
    """Its estimate counts steps instead of cost."""
    is_scripted: bool = False
    """Whether the run only replays the previous plan, without that plan's needless steps."""


class Turn(NamedTuple):
    """Consecutive expansions of one run. It lasts until the next turn begins."""

    phase: Phase
    run: int
    steps_before: int
    """The number of expansions that all runs made before this turn."""
    run_steps_before: int


class Improvement(NamedTuple):
    """A plan that was cheaper than all earlier ones, with the expansion and run that found it."""

    step: int
    run: int
    steps: tuple[str, ...]
    cost: int
    """In millionths."""


_Turns: TypeAlias = Generator[int, int, None]
"""Yields the count that the current run is to reach, and is sent the outcome."""


class PortfolioSearch:
    """Finds a plan and then improves it, by giving turns to several search algorithms.

    `astar` is the run that the search began with.
    """

    def __init__(self, planner: Planner, start: RunStart, astar: AStarKernel) -> None:
        self.runs = [SearchRun(astar, planner.heuristic)]
        self.turns = [Turn(Phase.ASTAR, 0, 0, 0)]
        self.improvements: list[Improvement] = []
        self.bounds = [(0, 0)]
        """Each (step, lower bound in millionths) at which the bound rose."""
        self._planner, self._start, self._astar = planner, start, astar
        self._limit = planner.max_expansions
        self._improving_work = min(_IMPROVING_WORK * self._limit, _MOST_IMPROVING_WORK)
        """The work that the beam searches may still do, in expansions with no heuristic."""
        self._most_proof_work = _PROOF_WORK * self._limit * max(self._limit / _SHORT_LIMIT, 1)
        self._scan_work = planner.scan_work(start)
        self._interrupted = False
        self._astar_ended = False
        self._f_by_count: list[tuple[int, int]] = []
        self._blind: AStarKernel | None = None
        self._blind_limit = min(self._limit, _MOST_BLIND_EXPANSIONS) if planner.runs_blind else 0
        self._failure: int | None = None
        """`EXHAUSTED` or `CUT_SHORT`, once it is proved that there is no plan."""
        self._schedule = self._phases()
        self._target: int | None = next(self._schedule, None)

    @property
    def expanded(self) -> int:
        turn = self.turns[-1]
        return turn.steps_before + self.runs[turn.run].kernel.expanded - turn.run_steps_before

    @property
    def interrupted(self) -> bool:
        return self._interrupted

    @interrupted.setter
    def interrupted(self, value: bool) -> None:
        self._interrupted = value
        for kernel in filter(None, (self._blind, *(run.kernel for run in self.runs))):
            kernel.interrupted = value

    @property
    def is_plain(self) -> bool:
        """Whether the whole search so far is one run of A*."""
        return len(self.turns) == 1

    @property
    def bound(self) -> int:
        return self.bounds[-1][1]

    @property
    def proved(self) -> bool:
        return bool(self.improvements) and self.bound >= self._best

    @property
    def _best(self) -> int:
        return self.improvements[-1].cost if self.improvements else DEAD_END

    @property
    def _finished(self) -> bool:
        enough = self._planner.options.first and bool(self.improvements)
        return enough or self.proved or self._failure is not None or self.expanded >= self._limit

    def solution(self) -> Solution:
        return self.improvements[-1].steps, self._best

    def advance(self, until: int) -> int:
        while self._target is not None:
            kernel = self.runs[self.turns[-1].run].kernel
            kernel.interrupted |= self._interrupted
            outcome = kernel.advance(min(self._target, kernel.expanded + until - self.expanded))
            if outcome == RUNNING and kernel.expanded < self._target:
                return RUNNING
            try:
                self._target = self._schedule.send(outcome)
            except StopIteration:
                self._target = None
        if self._interrupted:
            return RUNNING
        if self.proved or (self.improvements and not self._planner.options.optimal):
            return AT_GOAL
        return RUNNING if self._failure is None else self._failure

    def _phases(self) -> _Turns:
        planner = self._planner
        self._note_astar_bound()
        if not planner.options.first:
            yield from self._continue_opening()
        if not self._finished:
            yield from self._find_first_plan()
        if self.improvements and not self.proved:
            travel = self._astar.node(0)[3] - self._astar.relaxed_estimate()
            self._raise_bound(planner.counting_bound(self._start) + travel)
        yield from self._drop_needless_steps()
        if self._finished:
            return
        for beam in self._beams():
            yield from self._improve(beam)
            yield from self._prove(beams_to_come=True)
            if self._finished:
                return
        yield from self._prove(beams_to_come=False)

    def _continue_opening(self) -> _Turns:
        astar, most_work = self._astar, _OPENING_WORK * self._limit
        most = self._planner.most_opening
        while astar.expanded < most and self._work(0) < most_work and not self._finished:
            expansions = min(astar.expanded // 4, most - astar.expanded)
            yield from self._astar_turn(Phase.ASTAR, expansions)

    def _find_first_plan(self) -> _Turns:
        expansions = max(MOST_OPENING, min(self._limit, DEFAULT_MAX_EXPANSIONS) // 32)
        ended: set[int] = set()
        for run, share in self._first_plan_turns(expansions, ended):
            if run == 0:
                yield from self._astar_turn(Phase.FIRST_PLAN, share)
            elif run not in ended:
                outcome = yield from self._turn(Phase.FIRST_PLAN, run, share)
                if outcome != RUNNING:
                    ended.add(run)
                if outcome == EXHAUSTED:
                    self._failure = EXHAUSTED
            if self.improvements or self._finished:
                return

    def _first_plan_turns(self, expansions: int, ended: set[int]) -> Iterator[tuple[int, int]]:
        """Yield (run, expansions) for each turn of the first-plan phase, starting runs as needed.

        Greedy search is complete, but can lose itself where the estimate is flat. A beam cannot.
        Free actions make an estimate of the cost flat, so where there are any, steps are counted.
        """
        planner, is_long = self._planner, self._limit > DEFAULT_MAX_EXPANSIONS
        actions = planner.task.enabled_actions
        counts_steps = any(action.least_cost == 0 and not action.cost for action in actions)
        greedy = [self._add_guided(None, unit_costs=counts_steps)]
        yield greedy[0], expansions
        costs_differ = len({action.cost or action.least_cost for action in actions}) > 1
        if not counts_steps and (planner.max_depth is not None or (is_long and costs_differ)):
            greedy.append(self._add_guided(None, unit_costs=True))
            yield greedy[1], expansions
        layer_size = max(self.runs[greedy[0]].kernel.node(0)[3] // _LAYERS, 1)
        for width in _FIRST_PLAN_WIDTHS:
            beam = Beam(width, 2 * _LEAST_WEIGHT, layer_size, False)
            yield self._add_guided(beam, unit_costs=counts_steps), 2 * expansions
        while True:
            share = expansions // 8 if planner.options.first else expansions
            if is_long:  # Time is what is scarce, and one expansion of A* can take very long.
                allowed = _ASTAR_SHARE * sum(map(self._work, greedy)) - self._work(0)
                share = int(allowed * max(self._astar.expanded, 1) / self._work(0))
            if share > 0:
                yield 0, share
            elif ended.issuperset(greedy):  # No other run is left to earn A* its share.
                yield 0, expansions
            yield from ((run, expansions) for run in greedy)

    def _add_guided(self, beam: Beam | None, *, unit_costs: bool = False) -> int:
        """Start a beam search or a greedy search, and return the number of its run."""
        kernel = self._planner.start_guided(self._start, beam, unit_costs=unit_costs)
        self.runs.append(SearchRun(kernel, Heuristic.DEMAND, True, beam, unit_costs))
        return len(self.runs) - 1

    @property
    def _root_estimate(self) -> int:
        """The demand estimate of the start state's cost, once greedy search has begun."""
        run = self.runs[1]
        kernel = self._planner.start_guided(self._start, None) if run.unit_costs else run.kernel
        return kernel.node(0)[3]

    def _beams(self) -> Iterator[Beam]:
        """Yield settings for beam searches of two kinds, each as wide as the work left allows.

        One kind keeps to the shopping list, and weighs h by how far it fell short of the best
        plan's cost. The other tries every action, so it can find what the estimate overlooks. The
        kind that last improved the plan goes first.
        """
        root_h = self._root_estimate
        most_width, work_per_width, favourite = _FIRST_WIDTH, {True: 1.0, False: 1.0}, True
        while True:
            runs_before = len(self.runs)
            for listed_only in (favourite, not favourite):
                width = min(most_width, int(self._improving_work / work_per_width[listed_only]))
                if width < max(most_width // _WIDTH_GROWTH + 1, _FIRST_WIDTH):
                    continue
                best, run = self._best, len(self.runs)
                weight = max(best / max(root_h, 1) if listed_only else 0.0, _LEAST_WEIGHT)
                layers = _LAYERS if listed_only else 2 * _LAYERS
                yield Beam(width, weight, max(root_h // layers, 1), listed_only)
                work_per_width[listed_only] = self._work_per_width(run, width)
                favourite = listed_only if self._best < best else favourite
            if len(self.runs) == runs_before:
                return
            most_width *= _WIDTH_GROWTH

    def _work_per_width(self, run: int, width: int) -> float:
        """Estimate a beam's work for each unit of width, from one that has run.

        A wider beam may reach the goal where that one ran out of nodes.
        """
        expanded = max(self.runs[run].kernel.expanded, 1)
        moves = len(fold_steps(self.improvements[-1].steps))
        return self._work(run) / expanded * max(expanded / width, _LAYERS_PER_MOVE * moves)

    def _improve(self, beam: Beam) -> _Turns:
        run = self._add_guided(beam)
        allowed = self._improving_work + _OVERRUN * self._limit
        while self._work(-1) < allowed and not self._finished:
            if (yield from self._turn(Phase.IMPROVE, run, 4 * beam.width)) != RUNNING:
                break
        self._improving_work -= self._work(-1)
        if self.improvements[-1].run == run:
            yield from self._drop_needless_steps()

    def _drop_needless_steps(self) -> _Turns:
        """Improve the latest plan by leaving out steps, if a guided run found it."""
        if self._finished or not (found_by := self.runs[self.improvements[-1].run]).guided:
            return
        script = cast(GuidedKernel, found_by.kernel).shortened(_SHORTENING_STEPS * self._limit)
        if script is not None and self.expanded + len(script) < self._limit:
            kernel = self._planner.start_guided(self._start, None, script=script)
            self.runs.append(SearchRun(kernel, Heuristic.DEMAND, guided=True, is_scripted=True))
            yield from self._turn(Phase.IMPROVE, len(self.runs) - 1, len(script) + 1)

    def _prove(self, *, beams_to_come: bool) -> _Turns:
        """Run A* while it may prove the best plan optimal, but save expansions for later beams."""
        proof_required = self._planner.options.optimal
        while not self._finished and not self._astar_ended:
            if not proof_required and not self._may_prove():
                self._advance_blind(self._blind_limit)
                return
            can_gain = beams_to_come and self.bound < self._best * _CLOSE_ENOUGH
            if can_gain and not proof_required and self.expanded > self._limit * _PROOF_SHARE:
                return
            yield from self._astar_turn(Phase.PROVE, max(self._astar.expanded // 8, 16))

    def _may_prove(self) -> bool:
        """Return True if A* may reach the best cost within the limit, as its f has risen so far.

        The effort of A* grows about exponentially with f, so each doubling adds about as much.
        """
        trial = _BLIND_TRIAL_WORK if self._planner.runs_blind else _TRIAL_WORK * self._limit
        if self._work(0) < trial:
            return True
        if self._planner.task.uses and self._work(0) > self._most_proof_work:
            return False
        (count, f), first = self._f_by_count[-1], self._f_by_count[0]
        then, f_then = max(
            (each for each in self._f_by_count if each[0] * 4 <= count), default=first
        )
        doublings = max((count // max(then, 1)).bit_length() - 1, 1)
        step_cost = self._best // len(self.improvements[-1].steps)
        gain = max((f - f_then) // doublings, step_cost // 2)
        doublings_left = (self._limit // count).bit_length()
        return f + math.ceil(_OPTIMISM * gain * doublings_left) >= self._best

    def _work(self, run: int) -> float:
        """Estimate a run's time so far, in blind expansions. Guided runs estimate nodes twice."""
        kernel, heuristic, guided = self.runs[run][:3]
        node_work = self._planner.node_work(heuristic)
        work = kernel.size * node_work + kernel.expanded * (1 + self._scan_work)
        if guided:
            steps = cast(GuidedKernel, kernel).steps_tried
            work += kernel.expanded * node_work + steps * _STEP_WORK
        return work

    def _turn(self, phase: Phase, run: int, expansions: int) -> Generator[int, int, int]:
        """Give a run this many expansions, note any cheaper plan, and return the run's outcome."""
        kernel = self.runs[run].kernel
        kernel.ceiling = self._best
        if self.turns[-1][:2] != (phase, run):
            self.turns.append(Turn(phase, run, self.expanded, kernel.expanded))
        outcome = yield kernel.expanded + min(expansions, self._limit - self.expanded)
        if outcome == AT_GOAL and (solution := kernel.solution())[1] < self._best:
            self.improvements.append(Improvement(self.expanded, run, *solution))
        return outcome

    def _astar_turn(self, phase: Phase, expansions: int) -> _Turns:
        outcome = yield from self._turn(phase, 0, expansions)
        if outcome == RUNNING:
            self._note_astar_bound()
            self._advance_blind(int(_BLIND_SHARE * (self._work(0) - _BLIND_HEAD_START)))
            return
        self._astar_ended = True
        if not self.improvements:
            self._failure = outcome
        elif self._planner.heuristic.admissible:
            self._raise_bound(self._best)

    def _advance_blind(self, until: int) -> None:
        """Advance the A* that has no heuristic. If it finds the answer, it replaces all runs."""
        until = min(until, self._blind_limit)
        if until <= 0:
            return
        blind = self._blind = self._blind or self._planner.start_astar(self._start, Heuristic.BLIND)
        blind.ceiling, blind.interrupted = self._best, self._interrupted
        outcome = blind.advance(until)
        if outcome == RUNNING:
            self._raise_bound(blind.lowest_f())
        elif outcome != AT_GOAL and self.improvements:
            self._raise_bound(self._best)
        else:
            # Another thread may be reading, so nothing is left that points past the new runs.
            self.turns, self.improvements = [Turn(Phase.ASTAR, 0, 0, 0)], []
            self.runs, self.bounds = [SearchRun(blind, Heuristic.BLIND)], [(0, 0)]
            if outcome == AT_GOAL:
                self.improvements.append(Improvement(blind.expanded, 0, *blind.solution()))
                self._raise_bound(self._best)
            else:
                self._failure = outcome
        if outcome != RUNNING or blind.expanded >= self._blind_limit:
            self._blind, self._blind_limit = None, 0

    def _note_astar_bound(self) -> None:
        f = self._astar.lowest_f()
        self._f_by_count.append((self._astar.expanded, f))
        if self._planner.heuristic.admissible:
            self._raise_bound(f)

    def _raise_bound(self, bound: int) -> None:
        if (bound := min(bound, self._best)) > self.bound:
            self.bounds.append((self.expanded, bound))
