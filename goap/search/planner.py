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
from goap.search.callbacks import CallbackCache
from goap.search.heuristics.counting import counting_bound
from goap.search.heuristics.demand import DemandHeuristic
from goap.search.heuristics.table import HEURISTICS, Heuristic, suited_heuristic
from goap.search.kernel import DEAD_END, MAX_TOTAL, AStarKernel, Beam, GuidedKernel
from goap.search.options import DEFAULT_MAX_EXPANSIONS, GroundedOptions, Options, ground_goal
from goap.search.reference.astar import AStar
from goap.search.reference.backward import BackwardSpace, check_reversible
from goap.search.reference.forward import ForwardSpace
from goap.search.reference.guided import GuidedSearch
from goap.search.reference.packed import PackedReader
from goap.search.result import Plan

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
_LEAST_LIMIT_FOR_BLIND: Final = 100_000
"""Under a lower `max_expansions`, such as an agent's, expansions are what is scarce."""


class RunStart(NamedTuple):
    """The start state of a run, and the cache that answers its callables."""

    row: _Values
    start_row: _Values
    """The row that `start()` reads."""
    callbacks: CallbackCache | None


class Planner:
    """A task with its options resolved. It is reused by every search with the same options."""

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
        """That of its A*."""
        capped = options.capped_facts if isinstance(options, GroundedOptions) else frozenset()
        self.capped = any(variable.fact.name in capped for variable in task.variables)
        """`nearest` left out a candidate that could matter, so a cheaper plan may exist."""
        if self.capped and options.optimal:
            raise GoapError("no plan can be proved the cheapest while `nearest` drops candidates")
        self.proves = self.heuristic.admissible and not self.capped
        """A plan that its A* finds is the cheapest."""
        self.runs_blind = (
            self.heuristic is Heuristic.LMCUT
            and self.max_expansions >= _LEAST_LIMIT_FOR_BLIND
            and not task.needs_callbacks
        )
        """Whether the anytime search runs a blind A* beside the informed one."""
        self.compiled = compiled.INSTALLED and not (options.reference or options.backward)
        self.start: Callable[[_Values, _Values, CallbackCache | None], AStarKernel] = (
            self._start_in_python
        )
        """Starts its A* from the fields of a `RunStart`."""
        if self.compiled:
            self._program = _program_of(task.domain, task)
            self.start = partial(kernel.AStar, self._program, self.heuristic.value, self.max_depth)
        self.opening = self._opening()
        """The expansions after which its A* hands over to the anytime search."""
        self.first_pause = min(self.opening, PROOF_AFTER, self.max_expansions)
        self.shortcut: Callable[[State], Plan | AStarKernel | None] = lambda _: None
        """Gives the plan if a search is small and needs no context; else any A* that it began."""
        if self.compiled and self.proves and not (task.needs_callbacks or task.counters):
            settings = self.heuristic.value, self.max_depth, self.first_pause
            self.shortcut = kernel.Shortcut(self._program, *settings).run

    @staticmethod
    @cached_per_domain
    def of(domain: Domain, goal: str, options: Options) -> "Planner":
        if not isinstance(options, GroundedOptions):
            ground, restricted = ground_goal(domain, goal, options)
            if restricted is not options:
                return Planner.of(ground, goal, restricted)
        for name in options.disabled:
            domain.action(name)
        return Planner(_masked_task(domain, Task.of(domain, goal), options.disabled), options)

    @cached_property
    def plain_options(self) -> Options:
        """The options that ask for its A* alone."""
        return replace(self.options, heuristic=self.heuristic)

    @cached_property
    def with_counters(self) -> "Planner":
        """The same planner, for a start state in which a counter could overflow."""
        task = Task.of(self.task.domain, self.goal, keep_counters=True)
        return Planner(_masked_task(task.domain, task, self.task.disabled), self.options)

    def compile(self) -> None:
        """Compile everything that a search would otherwise compile when it first needs it."""
        if self.compiled:
            self._program.compile()
        else:
            _ = self._shared_space, self._shared_demand
        _ = self.task.has_arithmetic

    def start_astar(self, start: RunStart, heuristic: Heuristic) -> AStarKernel:
        """Start a forward A* with another heuristic."""
        options = replace(self.options, heuristic=heuristic, backward=False, optimal=False)
        return _planner_of(self.task.domain, self.task, options).start(*start)

    def start_guided(
        self, start: RunStart, beam: Beam | None, *, unit_costs: bool = False
    ) -> GuidedKernel:
        """Start a beam search, or without `beam` a greedy search."""
        if self.compiled:
            return kernel.GuidedSearch(
                self._program, self.max_depth, self.longest_plan, beam, unit_costs, *start
            )
        task, callbacks = self.task, start.callbacks
        space = self._space(callbacks)
        demand = (
            DemandHeuristic(
                task, PackedReader(task, callbacks or self._no_callbacks), unit_costs=unit_costs
            )
            if callbacks or unit_costs
            else self._shared_demand
        )
        return GuidedSearch(
            space, demand, self._pack(start), task.names, self.max_depth, self.longest_plan, beam
        )

    def counting_bound(self, start: RunStart) -> int:
        """Return the counting lower bound on the cost of a plan from `start`, in millionths."""
        packed, reader = (
            self._pack(start),
            PackedReader(self.task, start.callbacks or self._no_callbacks),
        )
        true_atoms = reader.true_atoms(self.task.relaxation)(packed)
        return counting_bound(self.task, packed, set(true_atoms))

    def node_work(self, heuristic: Heuristic) -> float:
        """Return about how many blind expansions take as long as estimating one node."""
        work = 0.25 + self._expressions / 16
        if heuristic not in (Heuristic.HMAX, Heuristic.LMCUT, Heuristic.DEMAND):
            return work
        rules, atoms = len(self.task.relaxation.rules), self.task.relaxation.atom_count
        if heuristic is Heuristic.LMCUT:
            return work + 0.75 + rules * atoms // 400
        if heuristic is Heuristic.HMAX:
            return work + (rules + atoms) / 64
        return work + (rules + atoms) / 32 + self._expressions / 4

    @cached_property
    def _expressions(self) -> int:
        return sum(len(self.task.operators[index].terms) for index in self.task.enabled)

    def _opening(self) -> int:
        """Return the number of expansions after which A* hands over to the anytime search."""
        if self.options.heuristic != Heuristic.AUTO or self.backward:
            return DEAD_END
        if self.heuristic is Heuristic.OWN and not self.options.first:
            return max(self.max_expansions // 2, _LEAST_OPENING)
        work = self.node_work(self.heuristic) * (1 + len(self.task.enabled) // 4)
        opening = min(max(int(_OPENING_WORK / work), _LEAST_OPENING), MOST_OPENING)
        return opening // 3 if self.options.first else opening

    def _start_in_python(
        self, row: _Values, start_row: _Values, callbacks: CallbackCache | None
    ) -> AStarKernel:
        task, packed = self.task, self._pack(RunStart(row, start_row, callbacks))
        if self.backward:
            reader = PackedReader(task, callbacks or self._no_callbacks)
            space = BackwardSpace(task, self.heuristic, row, packed, reader, self.longest_plan)
            return AStar(space, task.formula, task.names, self.max_depth)
        return AStar(self._space(callbacks), packed, task.names, self.max_depth)

    def _pack(self, start: RunStart) -> int:
        row, start_row, callbacks = start
        return self.task.layout.pack(row, start_row, callbacks.names if callbacks else ())

    def _space(self, callbacks: CallbackCache | None) -> ForwardSpace:
        if callbacks is None:
            return self._shared_space
        return ForwardSpace(self.task, self.heuristic, callbacks)

    @cached_property
    def _shared_space(self) -> ForwardSpace:
        return ForwardSpace(self.task, self.heuristic, self._no_callbacks)

    @cached_property
    def _shared_demand(self) -> DemandHeuristic:
        return DemandHeuristic(self.task, PackedReader(self.task, self._no_callbacks))

    @cached_property
    def _no_callbacks(self) -> CallbackCache:
        """An empty cache, for a task that calls no callable."""
        return CallbackCache(self.task, self.task.domain.initial, NO_CONTEXT)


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
        if isinstance(options, GroundedOptions) and options.live_targets:
            # Costs that depend on the candidates are hidden from LM-cut, so it is only dearer.
            return Heuristic.HMAX
        return suited_heuristic(task, backward=options.backward)
    if heuristic is Heuristic.OWN and task.estimate is None:
        raise GoapError(f"goal '{task.goal_name}' has no heuristic of its own")
    subject = "a goal's own heuristic" if heuristic is Heuristic.OWN else f"'{heuristic}'"
    if options.backward and not HEURISTICS[heuristic].backward:
        raise GoapError(f"{subject} estimates a state, so it cannot search backward")
    if options.optimal and not heuristic.admissible:
        raise GoapError(f"{subject} can overestimate, so it cannot prove a plan the cheapest")
    return heuristic
