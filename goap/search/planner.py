"""Resolves the options of a search for one task, and starts its runs on the right kernel."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Final, NamedTuple, TypeAlias

from goap.compiler.task import Task
from goap.errors import GoapError
from goap.expr.values import Value
from goap.model.cache import cached_per_domain
from goap.model.domain import Domain, Limits
from goap.model.state import NO_CONTEXT, State
from goap.search import compiled
from goap.search.heuristics.counting import counting_bound
from goap.search.heuristics.demand import DemandHeuristic
from goap.search.heuristics.table import HEURISTICS, Heuristic, suited_heuristic
from goap.search.kernel import (
    DEAD_END,
    FIRST_BATCH,
    MAX_TOTAL,
    AStarKernel,
    Beam,
    GuidedKernel,
    Script,
)
from goap.search.options import DEFAULT_MAX_EXPANSIONS, Options, ResolvedOptions, resolve_options
from goap.search.reference.astar import AStar
from goap.search.reference.backward import BackwardSpace, check_reversible
from goap.search.reference.candidates import PythonChangeSets
from goap.search.reference.forward import ForwardSpace, TargetSpace
from goap.search.reference.guided import GuidedSearch
from goap.search.reference.packed import PackedReader
from goap.search.result import Plan
from goap.search.search_data import SearchData

if TYPE_CHECKING or compiled.INSTALLED:
    from goap.search.compiled import kernel

_Values: TypeAlias = tuple[Value, ...]

MOST_OPENING: Final = 1000
"""The most expansions that the default search makes as plain A*, unless a goal has its own
heuristic: that is trusted for half of the limit."""
PROOF_AFTER: Final = MOST_OPENING + 250
"""Expansions after which a search with no plan tests whether its goal is provably out of reach.
It also does so before it blames a limit. Most searches end sooner, and never pay for the test."""
_LEAST_OPENING: Final = 32
_OPENING_WORK: Final = 600
_SCANS_PER_WORK: Final = 200
_LEAST_LIMIT_FOR_BLIND: Final = 100_000
"""Under a lower `max_expansions`, such as an agent's, expansions are what is scarce."""


class RunStart(NamedTuple):
    """The start state of a run, and the data of its search."""

    row: _Values
    start_row: _Values
    """The row that `start()` reads."""
    data: SearchData | None


class Planner:
    """Starts the search algorithms for one compiled goal. Searches with equal options share it."""

    def __init__(self, task: Task, options: Options) -> None:
        self.task = task
        self.goal = task.goal_name
        limits = options.limits.with_defaults(task.domain.limits).with_defaults(
            Limits(DEFAULT_MAX_EXPANSIONS)
        )
        self.max_expansions = min(limits.max_expansions or 0, MAX_TOTAL)
        self.max_depth = limits.max_depth
        if min(self.max_expansions, self.max_depth or 0) < 0:
            raise GoapError("max_expansions and max_depth cannot be negative")
        self.longest_plan = min(self.max_expansions, self.max_depth or self.max_expansions)
        self.backward = options.backward
        if self.backward:
            check_reversible(task)
        self.options = replace(options, limits=limits)
        self.heuristic = _resolve_heuristic(task, options)
        """The heuristic that the A* search uses."""
        self.proves = self.heuristic.admissible
        """A plan that its A* finds is the cheapest, among the candidates on offer."""
        self.runs_blind = (
            self.heuristic is Heuristic.LMCUT
            and self.max_expansions >= _LEAST_LIMIT_FOR_BLIND
            and not task.needs_data
        )
        """Whether the anytime search runs a blind A* beside the informed one."""
        self.compiled = compiled.INSTALLED and not (options.reference or options.backward)
        self.start: Callable[[_Values, _Values, SearchData | None], AStarKernel] = (
            self._start_in_python
        )
        """Starts an A* search from (row, start_row, data); see `RunStart`."""
        if self.compiled:
            self._program = _program_of(task.domain, task)
            self.start = partial(kernel.AStar, self._program, self.heuristic.value, self.max_depth)
        self.most_opening = min(max(self.max_expansions * 3 // 4, _LEAST_OPENING), MOST_OPENING)
        """The most expansions of the first A*. Under a low limit, it leaves a quarter unused."""
        self.opening = self._opening()
        """The expansions after which its A* hands over to the anytime search."""
        self.first_pause = min(self.opening, PROOF_AFTER, self.max_expansions)
        self.shortcut: Callable[[State], Plan | AStarKernel | None] = lambda _: None
        """Gives the plan if a search is small and needs no context; else any A* that it began."""
        if self.compiled and self.proves and not (task.needs_data or task.counters):
            settings = self.heuristic.value, self.max_depth, self.first_pause
            self.shortcut = kernel.Shortcut(self._program, *settings).run

    @staticmethod
    @cached_per_domain
    def of(domain: Domain, goal: str, options: Options) -> "Planner":
        resolved, name = resolve_options(domain, goal, options), domain.goal(goal).name
        if resolved is not options or name != goal:
            return Planner.of(domain, name, ResolvedOptions.of(resolved, resolved.disabled))
        return Planner(_masked_task(domain, Task.of(domain, goal), options.disabled), options)

    @cached_property
    def plain_options(self) -> Options:
        """The options with the heuristic named, so that a search runs only A*."""
        return replace(self.options, heuristic=self.heuristic)

    @cached_property
    def with_counters(self) -> "Planner":
        """A planner that also tracks numbers which could overflow, for states near their limits."""
        task = Task.of(self.task.domain, self.goal, keep_counters=True)
        return Planner(_masked_task(task.domain, task, self.task.disabled), self.options)

    def compile(self) -> None:
        """Compile everything that a search would otherwise compile when it first needs it."""
        if self.compiled:
            self._program.compile()
        elif not self.task.needs_data:
            _ = self._shared_space, self._shared_demand
        task = self.task
        _ = task.has_arithmetic, task.resources
        if not task.keeps_counters and not task.counters_have_room(
            task.domain.initial.row, self.longest_plan
        ):
            self.with_counters.compile()

    def start_astar(self, start: RunStart, heuristic: Heuristic) -> AStarKernel:
        """Start a forward A* with another heuristic."""
        options = replace(self.options, heuristic=heuristic, backward=False, optimal=False)
        return _planner_of(self.task.domain, self.task, options).start(*start)

    def start_guided(
        self,
        start: RunStart,
        beam: Beam | None,
        *,
        unit_costs: bool = False,
        script: Script | None = None,
    ) -> GuidedKernel:
        """Start a beam search, a run that follows a `script`, or else a greedy search."""
        limits = max_depth, longest = self.max_depth, self.longest_plan
        if self.compiled:
            return kernel.GuidedSearch(
                self._program, max_depth, longest, beam, unit_costs, script, *start
            )
        if start.data is None and not unit_costs:
            demand = self._shared_demand
        else:
            demand = DemandHeuristic(self.task, self._reader(start.data), unit_costs=unit_costs)
        return GuidedSearch(
            self._space(start.data), demand, self._pack(start), *limits, beam, script
        )

    def counting_bound(self, start: RunStart) -> int:
        """Return a lower bound on cost, in millionths, from counting the resources a plan needs."""
        packed, reader = self._pack(start), PackedReader(self.task, start.data or self._no_data)
        true_atoms = reader.true_atoms(self.task.relaxation)(packed)
        return counting_bound(self.task, packed, set(true_atoms))

    def scan_work(self, start: RunStart) -> float:
        """Estimate the time to rank one state's candidates, in expansions with no heuristic."""
        table, uses = start.data and start.data.table, self.task.uses
        scanning = (uses[at] for at in self.task.enabled if at in uses and uses[at].pin is None)
        return (
            sum(len(table.offered(use.action)) for use in scanning) / _SCANS_PER_WORK
            if table
            else 0
        )

    def node_work(self, heuristic: Heuristic) -> float:
        """Estimate the time to make and estimate one node, in expansions with no heuristic."""
        generating, estimating = self._expressions
        work = 0.25 + generating / 16
        if heuristic not in (Heuristic.HMAX, Heuristic.LMCUT, Heuristic.DEMAND):
            return work
        rules, atoms = len(self.task.relaxation.rules), self.task.relaxation.atom_count
        if heuristic is Heuristic.LMCUT:
            return work + 0.75 + rules * atoms // 400
        if heuristic is Heuristic.HMAX:
            return work + (rules + atoms) / 64
        return work + (rules + atoms) / 32 + estimating / 4

    @cached_property
    def _expressions(self) -> tuple[float, int]:
        """About how many expressions are evaluated to make a node, and to estimate it."""
        task = self.task
        terms = sum(len(task.operators[index].terms) for index in task.enabled)
        if not task.uses:
            return terms, terms
        flows = sum(flow.computed is not None for flows in task.resources.flows for flow in flows)
        costs = sum(cost is not None for cost in task.resources.costs)
        return 8 * terms / max(len(task.enabled), 1), flows + costs + len(task.relaxation.terms)

    def _opening(self) -> int:
        """Return the number of expansions after which A* hands over to the anytime search."""
        if self.options.heuristic != Heuristic.AUTO or self.backward:
            return DEAD_END
        if self.heuristic is Heuristic.OWN and not self.options.first:
            return max(self.max_expansions // 2, _LEAST_OPENING)
        uses = self.task.uses
        steps = sum(
            FIRST_BATCH if at in uses and not uses[at].pin else 1 for at in self.task.enabled
        )
        work = self.node_work(self.heuristic) * (1 + steps // 4)
        opening = min(max(int(_OPENING_WORK / work), _LEAST_OPENING), self.most_opening)
        return opening // 3 if self.options.first else opening

    def _start_in_python(
        self, row: _Values, start_row: _Values, data: SearchData | None
    ) -> AStarKernel:
        task, packed = self.task, self._pack(RunStart(row, start_row, data))
        if self.backward:
            reader = self._reader(data)
            space = BackwardSpace(task, self.heuristic, row, packed, reader, self.longest_plan)
            return AStar(space, task.formula, self.max_depth)
        return AStar(self._space(data), packed, self.max_depth)

    def _pack(self, start: RunStart) -> int:
        row, start_row, data = start
        return self.task.layout.pack(row, start_row, data.names if data else ())

    def _space(self, data: SearchData | None) -> ForwardSpace:
        if data is None:
            return self._shared_space
        return (TargetSpace if self.task.uses else ForwardSpace)(self.heuristic, self._reader(data))

    def _reader(self, data: SearchData | None) -> PackedReader:
        if data is not None and data.change_sets is None:
            data.change_sets = PythonChangeSets()
        return PackedReader(self.task, data or self._no_data)

    @cached_property
    def _shared_space(self) -> ForwardSpace:
        return ForwardSpace(self.heuristic, self._reader(None))

    @cached_property
    def _shared_demand(self) -> DemandHeuristic:
        return DemandHeuristic(self.task, self._reader(None))

    @cached_property
    def _no_data(self) -> SearchData:
        """Stands in for the data of a search, if the task needs none."""
        return SearchData(self.task, self.task.domain.initial, NO_CONTEXT)


@cached_per_domain
def _planner_of(_: Domain, task: Task, options: Options) -> Planner:
    return Planner(task, options)


@cached_per_domain
def _masked_task(_: Domain, task: Task, disabled: frozenset[str]) -> Task:
    return task.without(disabled)


@cached_per_domain
def _program_of(domain: Domain, task: Task) -> "kernel.Program":
    unmasked = None if task is task.unmasked else _program_of(domain, task.unmasked)
    return kernel.Program(task, unmasked)


def _resolve_heuristic(task: Task, options: Options) -> Heuristic:
    """Return the heuristic of the search's A*. Raise `GoapError` if the options conflict."""
    if options.first and options.optimal:
        raise GoapError("a search cannot both stop at its first plan and prove it the cheapest")
    heuristic = Heuristic(options.heuristic)
    if heuristic is Heuristic.AUTO:
        if task.estimate is not None and not (options.backward or options.optimal):
            return Heuristic.OWN
        return suited_heuristic(task, backward=options.backward)
    if heuristic is Heuristic.OWN and task.estimate is None:
        raise GoapError(f"goal '{task.goal_name}' has no heuristic of its own")
    subject = "a goal's own heuristic" if heuristic is Heuristic.OWN else f"'{heuristic}'"
    if options.backward and not HEURISTICS[heuristic].backward:
        raise GoapError(f"{subject} estimates a state, so it cannot search backward")
    if options.optimal and not heuristic.admissible:
        raise GoapError(f"{subject} can overestimate, so it cannot prove a plan the cheapest")
    return heuristic
