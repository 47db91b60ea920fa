"""Chooses among goals by the domain's selection rule.

A goal is scored by the plan that was found for it, since that is the plan the agent would run. A
goal is pruned only if a free plan could not win, so pruning holds whether or not costs are proved.
The one exception is `MOST_PLANNED_VARIANTS`.
"""

import math
from collections.abc import Container, Generator, Hashable, Iterable, Iterator, Mapping
from dataclasses import replace
from types import MappingProxyType
from typing import Any, Final, NamedTuple, cast

from goap.errors import CancelledError
from goap.expr.values import to_micro
from goap.model.declarations import SelectionRule
from goap.model.domain import Domain
from goap.model.state import NO_CONTEXT, Context, State
from goap.model.targets import Target, variant_name
from goap.search.cache import PlanCache
from goap.search.context import (
    goal_variants,
    held_against,
    holdable_goals,
    with_candidates,
)
from goap.search.decision import Decision, GoalRow, Verdict
from goap.search.goal_queries import (
    GoalOverride,
    GoalQueries,
    GoalQuery,
    GoalTable,
    describe_unmet,
    goal_queries,
)
from goap.search.options import Options
from goap.search.record import SearchRecord
from goap.search.result import Plan, Status, format_count
from goap.search.search import Search

MOST_PLANNED_VARIANTS: Final = 32
"""Once this many variants of one goal have plans, its other variants are not searched. They are
searched by their best possible scores, and then nearest first. They also stop once one has a plan
and they have used an eighth of `max_expansions` between them."""
_MANY_VARIANTS: Final = 256
"""With more open variants than this, each search is slower, and an eighth as many are planned."""

_DEFAULTS: Final = Options()
_NOTHING: Final[Mapping[str, Any]] = MappingProxyType({})
_PRUNED, _OUTSCORED, _CHOSEN = Verdict.PRUNED, Verdict.OUTSCORED, Verdict.CHOSEN
_WEIGHTED: Final = SelectionRule.WEIGHTED
_new_tuple: Final = tuple.__new__
"""Makes a `GoalRow` in a third of the time of `GoalRow(*fields)`."""


class AgentOverrides(NamedTuple):
    """What one running agent changes about a goal selection. Goals have their declared names."""

    mode: str | None = None
    excused: Mapping[str, str] = _NOTHING
    """The goals that may not be chosen, each with the reason."""
    emphasis: Mapping[str, GoalOverride] = _NOTHING
    """The agent's own priorities and weights."""
    cache: PlanCache | None = None
    plans_only: bool = False
    """Nobody will inspect the searches, so small ones may be left out of `searches`."""
    unheld: Container[str] = ()
    """The goals that the agent does not have, so that their `hold` does not apply."""


_NO_OVERRIDES: Final = AgentOverrides()


class GoalSelection:
    """A choice among goals, which can be spread over several calls to `advance`.

    Goals are searched in order of the best score that they could have, so the rest can be pruned
    as soon as one cannot beat the leader; `exhaustive` searches them all the same. The goal that
    is `running` is judged by its `keep_while`, and it alone reads `start()` from `context`.
    A `goal` is searched as well, relevant or not, and gives `plan`.
    """

    def __init__(
        self,
        domain: Domain,
        state: State,
        options: Options = _DEFAULTS,
        context: Context = NO_CONTEXT,
        *,
        goals: Iterable[str] | None = None,
        goal: str | None = None,
        running: str | None = None,
        bias: Mapping[str, float] | None = None,
        exhaustive: bool = False,
        overrides: AgentOverrides = _NO_OVERRIDES,
    ) -> None:
        self.domain, self.state = domain, state
        self.context = (
            with_candidates(domain, context, options.disabled) if domain.has_targets else context
        )
        self.searches: dict[str, Search] = {}
        """By goal; a goal that was answered from the cache has none."""
        self.result: Decision | None = None
        self.searched = self.cache_hits = self.failed = 0
        """How many goals have been searched, answered from the cache, and left with no plan."""
        self._options, self._overrides, self._running = options, overrides, running
        self._goal = goal
        self._asked = [] if goal is None else goal_variants(domain, goal, self.context)
        self._records: dict[str, SearchRecord] = {}
        """The records that are in the plan cache. Searches that used a callable are not cached."""
        self._small: list[tuple[GoalQuery, Plan]] = []
        """The searches that ended without a `Search` being made."""
        self._unsearched_bound = math.inf
        """A lower bound on the cost of the variants of `goal` that were not searched."""
        self._holdable: Mapping[str, float] = _NOTHING
        self._table = self._goal_table(goals, bias)
        self._work = self._select(exhaustive)
        self._current: Search | None = None
        self._spent = self._until = 0

    @property
    def expanded(self) -> int:
        return self._spent + (self._current.expanded if self._current else 0)

    @property
    def plan(self) -> Plan:
        """The plan for `goal` or its cheapest variant; with no `goal`, the decision's plan."""
        decision, candidates = self.run(), self.context.candidates
        if self._goal is None:
            return decision.plan
        is_capped = candidates is not None and self._goal in candidates.capped_goals
        plans = [self.searches[name].run() for name in self._asked if name in self.searches]
        best = cheapest_plan(self.domain, plans, is_capped=is_capped)
        if best.bound is None or best.bound <= self._unsearched_bound:
            return best
        return best._replace(bound=self._unsearched_bound, optimal=False)

    @property
    def inconclusive(self) -> list[str]:
        """The goals whose search has ended, but could do better with a higher limit."""
        return [name for name, search in self.searches.items() if not _is_conclusive(search)]

    def advance(self, expansions: int) -> Decision | None:
        """Expand at most this many more nodes. Return the decision once it is made."""
        self._until = until = (self.expanded if self._current else self._spent) + expansions
        while self.result is None:
            if search := self._current:
                if search.advance(until - self._spent - search.expanded) is None:
                    return None
                self._spent, self._current = self._spent + search.expanded, None
            self._current = next(self._work, None)
            if self._current is None and self.result is None:
                raise CancelledError("an error has stopped this choice")
        return self.result

    def run(self) -> Decision:
        """Finish the selection, and return the decision."""
        while (decision := self.advance(2**62)) is None:
            pass
        return decision

    def records(self) -> dict[str, SearchRecord]:
        """Return what is needed to repeat each goal's search, once the decision is made.

        For a cache hit, this is the original record with this selection's state.
        """
        candidates, records = self.context.candidates, dict(self._records)
        for query, plan in self._small:
            records[query.name] = self._record(query, query.planner.plain_options, plan)
        for name, record in records.items():
            if record.state is not self.state or candidates is not None:
                start = self.context.start if name == self._running else None
                records[name] = replace(
                    record, state=self.state, start=start, candidates=candidates
                )
        return records | {
            n: SearchRecord.of(s) for n, s in self.searches.items() if n not in records
        }

    def held_for(self, priority: float) -> tuple[str, ...]:
        """Return the goals that a plan for a goal of this priority may not undo."""
        return held_against(self._holdable, priority)

    def retry_keys(self) -> tuple[Hashable, ...]:
        """Return a key for each relevant, unmet goal. A retry is pointless until a key changes."""
        rows, keys = self._table.rows, {}
        in_order = sorted(self._table.open, key=lambda each: each[0][1])
        for (_, at), query, _ in in_order:
            if query not in keys:
                keys[query] = query.retry_key(self.state, self._search_context(rows[at], None))
        return tuple((rows[at].goal, keys[query]) for (_, at), query, _ in in_order)

    def _context_of(self, goal: str, target: Target | None) -> Context:
        """Return the context for a goal's expressions. Only the running goal has a `start`."""
        context = self.context
        start = context.start if goal == self._running else None
        if start is context.start and target is context.target:
            return context
        return Context(context.owner, start, context.answers, target, context.candidates)

    def _search_context(self, row: GoalRow, target: Target | None) -> Context:
        context = self._context_of(row.goal, target)
        return (
            replace(context, held=self.held_for(row.priority or 0)) if self._holdable else context
        )

    def _goal_table(
        self, goals: Iterable[str] | None, bias: Mapping[str, float] | None
    ) -> GoalTable:
        """Return the goals' rows before any search, from the cache if only facts decide them."""
        domain, overrides = self.domain, self._overrides
        mode = overrides.mode or (domain.initial_mode if domain.modes else None)
        queries = goal_queries(domain, self._options, mode)
        wanted = None if goals is None else {domain.goal(goal).name for goal in goals}
        if queries.has_holds:
            self._holdable = self._find_holdable(queries)
        own = goals is not None or bias or overrides.excused or overrides.emphasis
        reusable = queries.is_cacheable and not own
        if reusable and (known := queries.find(self.state, self._running)):
            return known
        table = self._filter_goals(queries, mode, wanted, bias or {})
        if reusable:
            queries.keep(self.state, self._running, table)
        return table

    def _find_holdable(self, queries: GoalQueries) -> dict[str, float]:
        emphasis, unheld = self._overrides.emphasis, self._overrides.unheld
        excluded = {query.name for query in queries if not query.in_mode or query.name in unheld}
        priorities = {
            name: own.priority for name, own in emphasis.items() if own.priority is not None
        }
        return holdable_goals(self.domain, self.state, self.context, excluded, priorities)

    def _filter_goals(
        self,
        queries: GoalQueries,
        mode: str | None,
        wanted: set[str] | None,
        bias: Mapping[str, float],
    ) -> GoalTable:
        excused, emphasis = self._overrides.excused, self._overrides.emphasis
        sign = 1 if self.domain.selection is _WEIGHTED else -1
        rows: list[GoalRow] = []
        without_candidates, ranked = [], []
        for query in queries:
            if wanted is not None and query.name not in wanted:
                continue
            excuse = excused.get(query.name) if query.in_mode else f"not a goal of the mode {mode}"
            own, count = emphasis.get(query.name), len(rows)
            for name, target in self._variants(query):
                if excuse is not None:
                    rows.append(GoalRow(name, Verdict.IRRELEVANT, detail=excuse))
                    continue
                goal_bias = bias.get(name, bias.get(query.name, 0.0)) if bias else 0.0
                context, running = self._context_of(name, target), name == self._running
                row = query.filter.row(self.state, context, running, goal_bias, own)
                if row.verdict is _PRUNED:
                    ranked.append(((sign * (row.score or 0), len(rows)), query, target))
                rows.append(row if target is None else _new_tuple(GoalRow, (name, *row[1:])))
            if len(rows) == count:
                detail = f"no {' or '.join(query.filter.goal.target)} is on offer"
                without_candidates.append(GoalRow(query.name, Verdict.IRRELEVANT, detail=detail))
        return GoalTable((*rows, *without_candidates), tuple(sorted(ranked)))

    def _variants(self, query: GoalQuery) -> Iterable[tuple[str, Target | None]]:
        candidates = self.context.candidates
        if not query.filter.goal.target or candidates is None:
            return ((query.name, None),)
        offered = candidates.goals.get(query.name, ())
        return [(variant_name(query.name, target.name), target) for target in offered]

    def _select(self, exhaustive: bool) -> Generator[Search, None, None]:
        """Search the relevant, unmet goals and set `result`. Yield each search to be advanced."""
        rows, selection = list(self._table.rows), self.domain.selection
        sign = 1 if selection is _WEIGHTED else -1
        leader: tuple[float, int] | None = None
        planned: dict[GoalQuery, tuple[int, int]] = {}
        """For a goal with a target: how many variants have plans, and their expansions."""
        most = MOST_PLANNED_VARIANTS // (8 if len(self._table.open) > _MANY_VARIANTS else 1)
        for rank, query, target in self._table.open:
            if leader is not None and rank > leader and not exhaustive:
                break
            at, hits = rank[1], self.cache_hits
            count, spent = (0, 0) if target is None else planned.get(query, (0, 0))
            if count and (count >= most or spent * 8 >= query.planner.max_expansions):
                detail = f"not searched, after {format_count(count, 'other target')} with a plan"
                rows[at] = _new_tuple(GoalRow, (*rows[at][:6], detail, False))
                continue
            plan = self._plan_or_search(rows[at], query, target)
            if isinstance(plan, Search):
                yield plan
                plan = self._finish(query, plan)
            row = rows[at] = self._score(rows[at], query, target, plan, self.cache_hits > hits)
            if row.score is None:
                continue
            if target is not None:
                planned[query] = count + 1, spent + plan.expanded
            if leader is None or (sign * row.score, at) < leader:
                leader = sign * row.score, at
        if leader is not None:
            row = rows[leader[1]]
            rows[leader[1]] = _new_tuple(GoalRow, (row.goal, _CHOSEN, *row[2:]))
        if self._asked:
            yield from self._asked_searches()
        self.result = Decision(selection, tuple(rows))

    def _asked_searches(self) -> Iterator[Search]:
        """Yield the searches for the goal that the caller named, for the caller to advance.

        Its variants are searched by their lower bounds, until none can be cheaper than the best
        plan, or there is a plan and they have used `max_expansions` between them.
        """
        searches = [
            self.searches[name]
            if name in self.searches and not self.domain.modes
            else Search(self.domain, self.state, name, self._options, self._context_of(name, None))
            for name in self._asked
        ]
        best, spent = math.inf, 0
        for search in sorted(searches, key=lambda each: each.first_bound):
            is_spent = spent >= (search.options.limits.max_expansions or 0)
            if best < math.inf and (search.first_bound > best or is_spent):
                self._unsearched_bound = search.first_bound
                return
            self.searches[search.goal] = search
            if search.result is None:
                yield search
            plan = search.run()
            best, spent = (
                min(best, math.inf if plan.cost is None else plan.cost),
                spent + plan.expanded,
            )

    def _plan_or_search(
        self, row: GoalRow, query: GoalQuery, target: Target | None
    ) -> Plan | Search:
        """Return a goal's plan if it is cached or found at once; else its unfinished search."""
        state, overrides, name = self.state, self._overrides, row.goal
        if query.options.backward:
            self.searched += 1
            context = replace(self._context_of(name, None), held=self.held_for(row.priority or 0))
            return self.searches.setdefault(
                name, Search(self.domain, state, name, query.options, context)
            )
        start = self.context.start if query.reads_start and name == self._running else None
        cache = overrides.cache if query.is_cacheable else None
        if cache and (hit := cache.find(query.cache_key(state, start))) and hit.result is not None:
            self._records[name] = hit
            self.cache_hits += 1
            return hit.result
        self.searched += 1
        planner, begun = query.planner, None
        affordable = planner.first_pause <= self._until - self._spent
        if overrides.plans_only and affordable and start is None and target is None:
            begun = planner.shortcut(state)
        if not isinstance(begun, Plan):
            search = Search.of(planner, state, self._search_context(row, target), begun)
            return self.searches.setdefault(name, search)
        self._spent += begun.expanded
        self._small.append((query, begun))
        if cache:
            self._keep(cache, query, self._record(query, planner.plain_options, begun))
        return begun

    def _finish(self, query: GoalQuery, search: Search) -> Plan:
        plan, cache = search.run(), self._overrides.cache
        if cache and query.is_cacheable and not (search.data and search.data.callbacks.answers):
            record = self._records[query.name] = self._record(query, search.options, plan)
            self._keep(cache, query, record)
        return plan

    def _record(self, query: GoalQuery, options: Options, plan: Plan) -> SearchRecord:
        start = self.context.start if query.name == self._running else None
        return SearchRecord(query.name, self.state, start, options, {}, plan)

    def _keep(self, cache: PlanCache, query: GoalQuery, record: SearchRecord) -> None:
        cache.add(query.cache_key(self.state, cast(State | None, record.start)), record)

    def _score(
        self, row: GoalRow, query: GoalQuery, target: Target | None, plan: Plan, cached: bool
    ) -> GoalRow:
        """Return a goal's row, scored by the plan that its search gave."""
        name, priority, bias = row.goal, row.priority, row.bias
        if plan.cost is None:
            self.failed += 1
            unmet = self.state.unmet(query.filter.goal.wants, self._context_of(name, target))
            detail = "; ".join(describe_unmet(condition, self.state) for condition in unmet)
            return GoalRow(name, Verdict.NO_PLAN, priority, bias, plan, None, detail, cached)
        emphasis = self._overrides.emphasis
        own = emphasis.get(query.name) if emphasis else None
        score = query.filter.score(priority or 0, bias, plan.cost, own)
        return _new_tuple(GoalRow, (name, _OUTSCORED, priority, bias, plan, score, "", cached))


def decide(
    domain: Domain,
    state: State,
    options: Options = _DEFAULTS,
    context: Context = NO_CONTEXT,
    **choices: Any,
) -> Decision:
    """Run a whole `GoalSelection`, and return its decision."""
    return GoalSelection(domain, state, options, context, **choices).run()


def compile_goals(domain: Domain, options: Options) -> None:
    """Compile every goal now, so that no later choice among them has to."""
    for mode in domain.modes or (None,):
        for query in goal_queries(domain, options, mode):
            if query.in_mode:
                query.planner.compile()


def cheapest_plan(domain: Domain, plans: list[Plan], *, is_capped: bool = False) -> Plan:
    """Return the best of the plans for a goal's variants, with a bound that covers them all.

    `is_capped` says that the goal's `nearest` left some variants out.
    """
    best = min(plans, key=lambda plan: (not plan, plan.cost or 0), default=Plan(Status.NO_GOAL))
    if is_capped and best.status is Status.UNREACHABLE:
        return best._replace(status=Status.NEAREST_LIMIT)
    if not best.steps:
        return best
    least = min(domain.min_cost, best.cost or 0)
    unsettled = Status.EXPANSION_LIMIT, Status.NEAREST_LIMIT
    bounds = [
        plan.bound or 0 if plan else least for plan in plans if plan or plan.status in unsettled
    ]
    bound = least if is_capped else min(bounds)
    return best._replace(bound=bound, optimal=best.optimal and bound == best.cost)


def _is_conclusive(search: Search) -> bool:
    plan = search.run()
    if plan.cost is None:
        return plan.status is not Status.EXPANSION_LIMIT
    return len(search.turns) == 1 or search.bounds[-1][1] >= to_micro(plan.cost)
