"""Each goal as a choice among goals sees it: its filter, its planner and its cache key."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from operator import itemgetter
from typing import Final, NamedTuple

from goap.model.casting import Role
from goap.model.domain import Domain
from goap.model.goals import Goal, Selection
from goap.model.printer import text
from goap.model.state import Context, Schema, State
from goap.model.terms import Callback, Ref, Term, leaves, reads
from goap.model.values import MICRO, UndefinedError, Value, micro, show
from goap.search.decision import Row, Verdict
from goap.search.options import Options, restrict_actions
from goap.search.planner import Planner

_MOST_ROWS_KEPT: Final = 256


class GoalOverride(NamedTuple):
    """One agent's own view of a goal. None leaves a number as the domain has it."""

    priority: float | None = None
    weight: float | None = None


class GoalFilter:
    """Gives a goal's row before any search. Rows are cached by the facts that the goal reads."""

    def __init__(self, goal: Goal, schema: Schema, selection: Selection) -> None:
        self.goal = goal
        self._selection = selection
        terms = (*goal.wants, *goal.when, *(goal.keep_while or ()), goal.priority)
        self.steady = all(
            isinstance(leaf, Ref) and not leaf.at_start for term in terms for leaf in leaves(term)
        )
        """It reads nothing but the present state."""
        self._inputs = columns(schema.index[name] for name in reads(*terms))
        self._rows: dict[Hashable, Row] = {}

    def row(
        self,
        state: State,
        context: Context,
        running: bool,
        bias: float,
        override: GoalOverride | None,
    ) -> Row:
        """A goal that is in the running starts out as pruned, with the best score it could have."""
        key = (self._inputs(state.row), running, bias, override)
        row = self._rows.get(key)
        if row is None:
            row = self._judge(state, context, running, bias, override)
            if len(self._rows) >= _MOST_ROWS_KEPT:
                self._rows = {}
            if self.steady:
                self._rows[key] = row
        return row

    def score(
        self, priority: float, bias: float, cost: float, override: GoalOverride | None
    ) -> float:
        if self._selection is Selection.UTILITY:
            return round(priority + bias - cost, 6)
        if self._selection is Selection.PRIORITY:
            return round(priority + bias, 6)
        return round(cost * ((override and override.weight) or self.goal.weight) - bias, 6)

    def _judge(
        self,
        state: State,
        context: Context,
        running: bool,
        bias: float,
        override: GoalOverride | None,
    ) -> Row:
        goal = self.goal
        for failed in state.unmet(goal.relevance(running=running), context):
            return Row(goal.name, Verdict.IRRELEVANT, detail=needs(failed, state))
        try:
            given = override and override.priority
            priority = _rounded(state.evaluate(goal.priority, context) if given is None else given)
        except UndefinedError as error:
            return Row(goal.name, Verdict.IRRELEVANT, detail=f"its priority has no value: {error}")
        if state.holds(goal.wants, context):
            return Row(goal.name, Verdict.SATISFIED, priority, bias)
        best = self.score(priority, bias, 0, override)
        return Row(goal.name, Verdict.PRUNED, priority, bias, score=best)


def columns(indices: Iterable[int]) -> Callable[[Sequence[Value]], Hashable]:
    """A function that picks these values out of a row, to use them as a key."""
    return itemgetter(*wanted) if (wanted := tuple(indices)) else len


def needs(condition: Term, state: State) -> str:
    """A failed condition with the values that failed it: `needs Energy < 45, is 75`."""
    names, source = reads(condition), text(condition)
    if len(names) == 1 and source.replace("`", "") not in (names[0], f"not {names[0]}"):
        return f"needs {source}, is {show(state[names[0]])}"
    values = "".join(f", {name} is {show(state[name])}" for name in names if 1 < len(names) <= 3)
    return f"needs {source}{values}"


def _rounded(priority: float | None) -> float:
    if priority is None:
        raise UndefinedError("it is none")
    return micro(priority) / MICRO


class GoalQuery:
    """One goal of a grounded domain, under one mode and one set of options."""

    def __init__(
        self,
        domain: Domain,
        ground: Domain,
        goal: Goal,
        options: Options,
        mode: str | None,
        capped: frozenset[Role],
    ) -> None:
        self.name = goal.name
        self.declared = domain.goal(goal.name).name
        self.in_mode = self.declared not in domain.outside(mode)[1]
        self.filter = ground.memo.keep(
            (GoalFilter, goal.name), lambda: GoalFilter(goal, ground.schema, domain.selection)
        )
        self.options = restrict_actions(domain, ground, self.declared, options, mode, capped)
        self._ground = ground
        self._declared_facts = len(domain.facts)

    @cached_property
    def planner(self) -> Planner:
        return Planner.of(self._ground, self.name, self.options)

    @cached_property
    def asks(self) -> bool:
        """Whether its search can call a user's callable."""
        actions = (self._ground.actions[each.name] for each in self.planner.task.enabled_actions)
        terms = (*self.filter.goal.terms, *(term for each in actions for term in each.terms))
        return any(isinstance(leaf, Callback) for term in terms for leaf in leaves(term))

    @cached_property
    def _matter(self) -> tuple[Callable[[Sequence[Value]], Hashable], ...]:
        variables = self.planner.task.variables
        now = [variable for variable in variables if not variable.at_start]
        firm = (v for v in now if v.index < self._declared_facts or not v.fact.type.numeric)
        return (
            columns(variable.index for variable in now),
            columns(variable.index for variable in variables if variable.at_start),
            columns(variable.index for variable in firm),
        )

    def problem(self, state: State, start: State) -> Hashable:
        """Equal for two searches that are identical in all that can matter to the goal."""
        now, began, _ = self._matter
        planner = self.planner
        roomy = planner.task.counters_have_room(state.row, planner.longest_plan)
        return planner, now(state.row), began(start.row), roomy

    def prospects(self, state: State) -> Hashable:
        """Likewise, but blind to the numbers of live targets, which drift all the time."""
        return self.planner, self._matter[2](state.row)


def goal_queries(
    domain: Domain, ground: Domain, options: Options, mode: str | None, capped: frozenset[Role]
) -> list[GoalQuery]:
    """A query for each goal of `ground`, which is `domain` without its targets."""
    return domain.memo.keep(
        (goal_queries, ground.schema, options, mode, capped),
        lambda: [
            GoalQuery(domain, ground, goal, options, mode, capped) for goal in ground.goals.values()
        ],
    )
