"""Prepares each goal for goal selection: its filter, its planner and its cache key."""

import weakref
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from operator import itemgetter
from typing import Final, NamedTuple

from goap.expr.printer import to_source
from goap.expr.terms import Ref, TargetRead, Term, leaves, reads
from goap.expr.values import MICRO, Kind, UndefinedError, Value, format_value, to_micro
from goap.model.cache import cached_per_domain
from goap.model.declarations import Goal, SelectionRule
from goap.model.domain import Domain
from goap.model.state import Context, Schema, State
from goap.model.targets import Target
from goap.search.cache import CacheKey
from goap.search.decision import GoalRow, Verdict
from goap.search.options import Options, restrict_actions
from goap.search.planner import Planner

_MOST_ROWS_KEPT: Final = 256
_UTILITY, _PRIORITY = SelectionRule.UTILITY, SelectionRule.PRIORITY


class GoalOverride(NamedTuple):
    """One agent's own priority or weight for a goal. None keeps the domain's number."""

    priority: float | None = None
    weight: float | None = None


class GoalFilter:
    """Tests whether a goal is relevant and unmet, and scores it. Results are cached."""

    def __init__(self, goal: Goal, schema: Schema, selection: SelectionRule) -> None:
        self.goal = goal
        self._selection = selection
        terms = (*goal.wants, *goal.when, *(goal.keep_while or ()), goal.priority)
        self.is_cacheable = not goal.target and all(
            isinstance(leaf, Ref) and not leaf.at_start for term in terms for leaf in leaves(term)
        )
        """It reads nothing but the present state."""
        found = [
            leaf
            for term in terms
            for leaf in leaves(term)
            if not isinstance(leaf, Ref) or leaf.at_start
        ]
        names = [x.attribute for x in found if isinstance(x, TargetRead) and not x.ends]
        is_plain = goal.target and len(names) == len(found) and {"", "distance"}.isdisjoint(names)
        self._attributes = sorted(set(names)) if is_plain else None
        """The attributes of its target, if it reads nothing else besides the present state."""
        self.columns = [schema.index[name] for name in reads(*terms)]
        self._inputs = column_getter(self.columns)
        self._rows: dict[Hashable, GoalRow] = {}

    def row(
        self,
        state: State,
        context: Context,
        running: bool,
        bias: float,
        override: GoalOverride | None,
    ) -> GoalRow:
        """Return the goal's verdict, priority and best possible score, before any search.

        A relevant, unmet goal starts as `PRUNED`, with the best score that it could have.
        """
        key: Hashable = (self._inputs(state.row), running, bias, override)
        if context.target is not None and self._attributes is not None:
            changed = state.targets.apply_to(context.target)
            values = [*map(changed.attributes.get, self._attributes)]
            key = key, *values, *map(type, values)
        row = self._rows.get(key)
        if row is None:
            row = self._evaluate(state, context, running, bias, override)
            if len(self._rows) >= _MOST_ROWS_KEPT:
                self._rows = {}
            if self.is_cacheable or self._attributes is not None:
                self._rows[key] = row
        return row

    def score(
        self, priority: float, bias: float, cost: float, override: GoalOverride | None
    ) -> float:
        """Return the goal's score, by the selection rule, if its plan costs `cost`."""
        if self._selection is _UTILITY:
            score = priority + bias - cost
        elif self._selection is _PRIORITY:
            score = priority + bias
        else:
            score = cost * ((override and override.weight) or self.goal.weight) - bias
        return round(score, 6) if score % 1 else score  # Rounding takes longer than all the rest.

    def _evaluate(
        self,
        state: State,
        context: Context,
        running: bool,
        bias: float,
        override: GoalOverride | None,
    ) -> GoalRow:
        goal = self.goal
        for failed in state.unmet(goal.relevance_conditions(running=running), context):
            return GoalRow(goal.name, Verdict.IRRELEVANT, detail=describe_unmet(failed, state))
        try:
            given = override and override.priority
            priority = _round_priority(
                state.evaluate(goal.priority, context) if given is None else given
            )
        except UndefinedError as error:
            return GoalRow(
                goal.name, Verdict.IRRELEVANT, detail=f"its priority has no value: {error}"
            )
        if state.holds(goal.wants, context):
            return GoalRow(goal.name, Verdict.SATISFIED, priority, bias)
        best = self.score(priority, bias, 0, override)
        return GoalRow(goal.name, Verdict.PRUNED, priority, bias, score=best)


def column_getter(indices: Iterable[int]) -> Callable[[Sequence[Value]], Hashable]:
    """Return a function that picks these columns out of a row, for use as a key."""
    return itemgetter(*wanted) if (wanted := tuple(indices)) else len


def describe_unmet(condition: Term, state: State) -> str:
    """Describe a failed condition with the values that it read: `needs Energy < 45, is 75`."""
    names, source = reads(condition), to_source(condition)
    if len(names) == 1 and source.replace("`", "") not in (names[0], f"not {names[0]}"):
        return f"needs {source}, is {format_value(state[names[0]])}"
    values = "".join(
        f", {name} is {format_value(state[name])}" for name in names if 1 < len(names) <= 3
    )
    return f"needs {source}{values}"


def _round_priority(priority: float | None) -> float:
    if priority is None:
        raise UndefinedError("it is none")
    return to_micro(priority) / MICRO


class GoalQuery:
    """A goal prepared for goal selection in one mode: its filter, planner and cache keys."""

    def __init__(self, domain: Domain, goal: Goal, options: Options, mode: str | None) -> None:
        self.name = goal.name
        self.in_mode = goal.name not in domain.excluded_by_mode(mode)[1]
        self.filter = _goal_filter(domain, goal.name)
        self.options = restrict_actions(domain, goal.name, options, mode)
        self._domain = domain

    @cached_property
    def planner(self) -> Planner:
        return Planner.of(self._domain, self.name, self.options)

    @cached_property
    def is_cacheable(self) -> bool:
        """Whether its search is decided by facts alone, unless it calls a callable."""
        task = self.planner.task
        return not (task.reads_targets or task.hidden or self.filter.goal.target)

    @cached_property
    def reads_start(self) -> bool:
        return any(variable.at_start for variable in self.planner.task.variables)

    @cached_property
    def _planner_key(self) -> "weakref.ref[Planner]":
        """A weak reference, so that a crowd's cache does not keep a domain alive."""
        return weakref.ref(self.planner)

    @cached_property
    def _key_getters(self) -> tuple[Callable[[Sequence[Value]], Hashable], ...]:
        """Getters of the declared facts that matter: now, and at the goal's start."""
        task = self.planner.task
        variables = [variable for variable in task.variables if variable not in task.hidden]
        return (
            column_getter(variable.index for variable in variables if not variable.at_start),
            column_getter(variable.index for variable in variables if variable.at_start),
        )

    def cache_key(self, state: State, start: State | None) -> CacheKey:
        """Return the plan cache's key, which is equal if states agree in all facts that matter."""
        now, at_start = self._key_getters
        task, row = self.planner.task, state.row
        has_room = not task.counters or task.counters_have_room(row, self.planner.longest_plan)
        return self._planner_key, now(row), at_start(row if start is None else start.row), has_room

    def retry_key(self, state: State, context: Context) -> Hashable:
        """Return a key that changes when a failed search is worth another try.

        Every waiting agent keeps its keys, so candidates are only hashed. A collision does no more
        than leave the retry to the end of the back-off.
        """
        task, candidates = self.planner.task, context.candidates
        key = self.planner, self._key_getters[0](state.row), context.held
        if candidates is None or not task.reads_targets:
            return key
        names = discrete_attributes(self._domain)
        offers = (
            candidates.actions.get(task.names[at], ()) for at in task.enabled if at in task.uses
        )
        distinct = {id(offered): offered for offered in offers}.values()
        return key, tuple(
            hash(frozenset([(each.name, *map(each.attributes.get, names)) for each in offered]))
            for offered in distinct
        )


class GoalTable(NamedTuple):
    """The rows of all goals before any search, and the order in which to search them."""

    rows: tuple[GoalRow, ...]
    open: tuple[tuple[tuple[float, int], GoalQuery, Target | None], ...]
    """Each goal to search, best first, after its rank: its best score, signed so that the least
    wins, and its place in `rows`. A variant comes with its target."""


class GoalQueries(list[GoalQuery]):
    """A query for each goal, and a cache of `GoalTable`s by the facts that the goals read."""

    def __init__(self, queries: Iterable[GoalQuery]) -> None:
        super().__init__(queries)
        self.is_cacheable = all(query.filter.is_cacheable for query in self)
        """The goals read nothing but the present state."""
        self.has_holds = any(query.filter.goal.hold for query in self)
        self._inputs = column_getter({column for query in self for column in query.filter.columns})
        self._tables: dict[Hashable, GoalTable] = {}

    def find(self, state: State, running: str | None) -> GoalTable | None:
        return self._tables.get((self._inputs(state.row), running))

    def keep(self, state: State, running: str | None, table: GoalTable) -> None:
        if len(self._tables) >= _MOST_ROWS_KEPT:
            self._tables = {}
        self._tables[self._inputs(state.row), running] = table


@cached_per_domain
def goal_queries(domain: Domain, options: Options, mode: str | None) -> GoalQueries:
    """Return a query for each goal of the domain."""
    return GoalQueries(GoalQuery(domain, goal, options, mode) for goal in domain.goals.values())


@cached_per_domain
def discrete_attributes(domain: Domain) -> list[str]:
    """Return the attributes that the domain reads, except floats that only the game changes."""
    changed = {c.attribute.attribute for a in domain.actions.values() for c in a.changes}
    terms = (term for each in domain.actions_and_goals for term in each.terms)
    found = (x for term in terms for x in leaves(term) if isinstance(x, TargetRead))
    discrete = {x.attribute for x in found if x.attribute and x.type.kind is not Kind.FLOAT}
    return sorted(discrete | changed)


@cached_per_domain
def _goal_filter(domain: Domain, goal: str) -> GoalFilter:
    return GoalFilter(domain.goals[goal], domain.schema, domain.selection)
