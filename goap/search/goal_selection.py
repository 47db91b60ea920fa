"""Chooses among goals by the domain's selection rule.

A goal is scored by the plan that was found for it, since that is the plan the agent would run. A
goal is pruned only if a free plan could not win, so pruning holds whether or not costs are proved.
"""

from collections.abc import Generator, Hashable, Iterable, Mapping
from dataclasses import replace
from types import MappingProxyType
from typing import Any, Final, NamedTuple, cast

from goap.compiler.grounding import TargetSlots, capped_parameters, ground_listed, listed_candidates
from goap.errors import CancelledError, DomainError
from goap.expr.values import to_micro
from goap.model.cache import cached_per_domain
from goap.model.declarations import SelectionRule
from goap.model.domain import Domain
from goap.model.state import NO_CONTEXT, Context, State
from goap.model.targets import CandidateSet
from goap.search.cache import PlanCache
from goap.search.decision import Decision, GoalRow, Verdict
from goap.search.goal_queries import (
    GoalOverride,
    GoalQueries,
    GoalQuery,
    GoalTable,
    describe_unmet,
    goal_queries,
)
from goap.search.options import Options, agent_options, goal_variants
from goap.search.record import SearchRecord
from goap.search.result import Plan, Status
from goap.search.search import Search

_DEFAULTS: Final = Options()
_NOTHING: Final[Mapping[str, Any]] = MappingProxyType({})
_PRUNED, _OUTSCORED, _CHOSEN = Verdict.PRUNED, Verdict.OUTSCORED, Verdict.CHOSEN
_WEIGHTED: Final = SelectionRule.WEIGHTED
_new_tuple: Final = tuple.__new__
"""Makes a `GoalRow` in a third of the time of `GoalRow(*fields)`."""


class AgentOverrides(NamedTuple):
    """What a running agent brings to a choice. Goals are named as they are declared."""

    mode: str | None = None
    excused: Mapping[str, str] = _NOTHING
    """Goals that are out of the running, and why."""
    emphasis: Mapping[str, GoalOverride] = _NOTHING
    scene: CandidateSet | None = None
    """Live targets, in place of those that the domain lists."""
    cache: PlanCache | None = None
    plans_only: bool = False
    """Nobody will inspect the searches, so small ones may be left out of `searches`."""


_NO_OVERRIDES: Final = AgentOverrides()


class GoalSelection:
    """A choice among goals, which can be spread over several calls to `advance`.

    Goals are searched in order of the best score that they could have, so the rest can be pruned
    as soon as one cannot beat the leader; `exhaustive` searches them all the same. The goal that
    is `running` is judged by its `keep_while`, and it alone reads `start()` from `context`.
    A `goal` is searched as well, relevant or not, and gives `plan`.

    Under an agent's options, listed targets are searched as an agent searches live ones, so that
    the plan is the very same.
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
        self.searches: dict[str, Search] = {}
        """By goal; a goal that was answered from the cache has none."""
        self.result: Decision | None = None
        self.searched = self.cache_hits = self.failed = 0
        """How many goals have been searched, answered from the cache, and left with no plan."""
        if domain.has_targets and overrides.scene is None and searches_as_agent(domain, options):
            overrides = overrides._replace(scene=_agent_candidates(domain, options.disabled))
        self._options, self._overrides = options, overrides
        self._goal, self._asked = goal, [] if goal is None else goal_variants(domain, goal)
        self._slots: TargetSlots | None = None
        if overrides.scene is None:
            self._ground = ground_listed(domain) if domain.has_targets else domain
        else:
            self._slots = TargetSlots.for_candidates(domain, overrides.scene)
            self._ground = self._slots.domain
            state, slot_targets = self._slots.fill(state, overrides.scene)
            start = context.start and State(
                state.schema, context.start.row + state.row[len(context.start.row) :]
            )
            context = Context(context.owner, start, slot_targets=slot_targets)
        self._state, self._running = state, running
        self._context = context
        self._records: dict[str, SearchRecord] = {}
        """Those that are in the cache. A search that asked a callable never is."""
        self._small: list[tuple[str, GoalQuery, Plan]] = []
        """The searches that ended without a `Search` being made."""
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
        decision = self.run()
        if self._goal is None:
            return decision.plan
        plans = [self._name_targets(self.searches[name].run()) for name in self._asked]
        return cheapest_plan(self.domain, self._goal, plans)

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
        """Return the record of each goal's search, once the decision is made.

        For a cache hit, this is the original record with this selection's state.
        """
        rest = {n: SearchRecord.of(s) for n, s in self.searches.items() if n not in self._records}
        records, slots = self._records | rest, self._slots
        for name in self._records.keys() - self.searches.keys():
            start = self._context_of(name).start
            records[name] = replace(records[name], state=self._state, start=start)
        for name, query, plan in self._small:
            records[name] = self._record(name, query, query.planner.plain_options, plan)
        return (
            {n: record.with_target_names(slots) for n, record in records.items()}
            if slots
            else records
        )

    def retry_keys(self) -> tuple[Hashable, ...]:
        """Return a key for each open goal. A failed selection fails again until one changes."""
        in_order = sorted(self._table.open, key=lambda each: each[0][1])
        return tuple(query.retry_key(self._state) for _, query in in_order)

    def _queries(self, mode: str | None) -> GoalQueries:
        scene = self._overrides.scene
        capped = capped_parameters(self.domain) if scene is None else scene.capped
        return goal_queries(self.domain, self._ground, self._options, mode, capped)

    def _name_targets(self, plan: Plan) -> Plan:
        """Return the plan with its variants named for their targets."""
        if self._slots is None:
            return plan
        label, state = self._slots.label, self._state
        steps = tuple([label(step, state) for step in plan.steps])
        return plan._replace(goal=label(plan.goal or "", state), steps=steps)

    def _context_of(self, goal: str) -> Context:
        """Return the context for a goal's expressions. Only the running goal has a `start`."""
        context = self._context
        if goal == self._running or context.start is None:
            return context
        return Context(context.owner, None, context.answers, slot_targets=context.slot_targets)

    def _goal_table(
        self, goals: Iterable[str] | None, bias: Mapping[str, float] | None
    ) -> GoalTable:
        """Return the goals' rows before any search, from the cache if only facts decide them."""
        domain, overrides = self.domain, self._overrides
        mode = overrides.mode or (domain.initial_mode if domain.modes else None)
        queries = self._queries(mode)
        own = goals is not None or bias or overrides.excused or overrides.emphasis
        reusable = queries.is_cacheable and not own and self._slots is None
        if reusable and (known := queries.find(self._state, self._running)):
            return known
        wanted = None if goals is None else {domain.goal(goal).name for goal in goals}
        table = self._filter_goals(queries, mode, wanted, bias or {})
        if reusable:
            queries.keep(self._state, self._running, table)
        return table

    def _filter_goals(
        self,
        queries: GoalQueries,
        mode: str | None,
        wanted: set[str] | None,
        bias: Mapping[str, float],
    ) -> GoalTable:
        state, slots, contexts = self._state, self._slots, (self._context_of(""), self._context)
        excused, emphasis = self._overrides.excused, self._overrides.emphasis
        sign = 1 if self.domain.selection is _WEIGHTED else -1
        rows: list[GoalRow] = []
        ranked = []
        for query in queries:
            name, declared = query.name, query.declared
            if wanted is not None and declared not in wanted:
                continue
            if slots is not None and name != declared:
                if not state.row[slots.presence[name]]:
                    continue
                name = slots.label(name, state)
            if not query.in_mode:
                row = GoalRow(name, Verdict.IRRELEVANT, detail=f"not a goal of the mode {mode}")
            elif excused and declared in excused:
                row = GoalRow(name, Verdict.IRRELEVANT, detail=excused[declared])
            else:
                running = name == self._running
                goal_bias = bias.get(name, bias.get(declared, 0.0)) if bias else 0.0
                own = emphasis.get(declared) if emphasis else None
                row = query.filter.row(state, contexts[running], running, goal_bias, own)
                if row.verdict is _PRUNED:
                    ranked.append(((sign * (row.score or 0), len(rows)), query))
            rows.append(row if name is query.name else row._replace(goal=name))
        if self._ground is not self.domain:
            rows += self._without_candidates(rows, wanted)
        return GoalTable(tuple(rows), tuple(sorted(ranked)))

    def _without_candidates(self, rows: list[GoalRow], wanted: set[str] | None) -> list[GoalRow]:
        weighed = {self.domain.goal(row.goal).name for row in rows}
        return [
            GoalRow(name, Verdict.IRRELEVANT, detail=f"no {' or '.join(goal.target)} is on offer")
            for name, goal in self.domain.goals.items()
            if name not in weighed and (wanted is None or name in wanted)
        ]

    def _select(self, exhaustive: bool) -> Generator[Search, None, None]:
        """Search the open goals and set `result`. Yield each search that must be advanced."""
        rows, selection = list(self._table.rows), self.domain.selection
        sign = 1 if selection is _WEIGHTED else -1
        leader: tuple[float, int] | None = None
        for rank, query in self._table.open:
            if leader is not None and rank > leader and not exhaustive:
                break
            at = rank[1]
            name, hits = rows[at].goal, self.cache_hits
            plan = self._plan_or_search(name, query)
            if isinstance(plan, Search):
                yield plan
                plan = self._finish(name, query, plan)
            row = rows[at] = self._score_row(rows[at], query, plan, cached=self.cache_hits > hits)
            if row.score is not None and (leader is None or (sign * row.score, at) < leader):
                leader = sign * row.score, at
        if leader is not None:
            row = rows[leader[1]]
            rows[leader[1]] = _new_tuple(GoalRow, (row.goal, _CHOSEN, *row[2:]))
        for name in self._asked:
            if name not in self.searches or self.domain.modes:
                self.searches[name] = self._search_for(name)
                yield self.searches[name]
        self.result = Decision(selection, tuple(rows))

    def _search_for(self, goal: str) -> Search:
        """Create the search for a goal that was asked for by name.

        Unless the domain is `given` a mode, the search is in the first mode that has the goal.
        """
        domain, state, slots = self.domain, self._state, self._slots
        declared = domain.goal(goal).name
        modes = (mode for mode in domain.modes if declared not in domain.excluded_by_mode(mode)[1])
        queries = self._queries(domain.mode or next(modes, None))
        query = next(
            q for q in queries if goal == (slots.label(q.name, state) if slots else q.name)
        )
        return Search(self._ground, state, query.name, query.options, self._context_of(goal))

    def _plan_or_search(self, name: str, query: GoalQuery) -> Plan | Search:
        """Return a goal's plan if it is cached or found at once; else its unfinished search."""
        state, overrides = self._state, self._overrides
        start = self._context.start if query.reads_start and name == self._running else None
        cache = overrides.cache
        if cache and (hit := cache.find(query.cache_key(state, start))) and hit.result is not None:
            self._records[name] = hit
            self.cache_hits += 1
            return hit.result
        self.searched += 1
        planner, begun = query.planner, None
        affordable = planner.first_pause <= self._until - self._spent
        if overrides.plans_only and affordable and start is None:
            begun = planner.shortcut(state)
        if not isinstance(begun, Plan):
            search = self.searches[name] = Search.of(planner, state, self._context_of(name), begun)
            return search
        self._spent += begun.expanded
        self._small.append((name, query, begun))
        if cache:
            self._keep(cache, query, self._record(name, query, planner.plain_options, begun))
        return begun

    def _finish(self, name: str, query: GoalQuery, search: Search) -> Plan:
        plan, cache = search.run(), self._overrides.cache
        if cache and not (query.uses_callbacks and search.trace.callbacks.answers):
            record = self._records[name] = self._record(name, query, search.options, plan)
            self._keep(cache, query, record)
        return plan

    def _record(self, name: str, query: GoalQuery, options: Options, plan: Plan) -> SearchRecord:
        start = self._context.start if name == self._running else None
        return SearchRecord(query.name, self._state, start, options, {}, plan)

    def _keep(self, cache: PlanCache, query: GoalQuery, record: SearchRecord) -> None:
        cache.add(query.cache_key(self._state, cast(State | None, record.start)), record)

    def _score_row(self, row: GoalRow, query: GoalQuery, plan: Plan, *, cached: bool) -> GoalRow:
        """Return a goal's row, scored by the plan that its search gave."""
        name, priority, bias = row.goal, row.priority, row.bias
        if self._slots is not None:
            plan = self._name_targets(plan)
        if plan.cost is None:
            self.failed += 1
            state = self._state
            unmet = state.unmet(query.filter.goal.wants, self._context_of(name))
            detail = "; ".join(describe_unmet(condition, state) for condition in unmet)
            return GoalRow(name, Verdict.NO_PLAN, priority, bias, plan, None, detail, cached)
        emphasis = self._overrides.emphasis
        own = emphasis.get(query.declared) if emphasis else None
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


def searches_as_agent(domain: Domain, options: Options) -> bool:
    """Return True if `options` ask for the default search, with a default agent's limit."""
    agent = agent_options(domain)
    same_limit = options.limits.max_expansions == agent.limits.max_expansions
    return same_limit and replace(options, limits=agent.limits, disabled=agent.disabled) == agent


@cached_per_domain
def _agent_candidates(domain: Domain, disabled: frozenset[str]) -> CandidateSet | None:
    """Return the listed targets as an agent would see them; None if there are none or too many."""
    if not domain.has_targets:
        return None
    listed = listed_candidates(domain, nearest_first=True, barred=disabled)
    try:
        TargetSlots.for_candidates(domain, listed)
    except DomainError:
        return None
    return listed


def _is_conclusive(search: Search) -> bool:
    plan = search.run()
    if plan.cost is None:
        return plan.status is not Status.EXPANSION_LIMIT
    return len(search.turns) == 1 or search.bounds[-1][1] >= to_micro(plan.cost)


def compile_goals(domain: Domain, options: Options) -> None:
    """Compile every goal now, so that no later choice among them has to.

    Live targets get the slots that the listed ones need. A scene with more is compiled when met.
    """
    ground = domain
    if domain.has_targets:
        try:
            ground = TargetSlots.for_candidates(domain, listed_candidates(domain)).domain
        except DomainError:
            return  # The game's own candidates may fit where the listed ones do not.
    for mode in domain.modes or (None,):
        for query in goal_queries(domain, ground, options, mode, capped_parameters(domain)):
            if query.in_mode:
                query.planner.compile()


def cheapest_plan(domain: Domain, goal: str, plans: list[Plan]) -> Plan:
    """Return the best of the plans for the variants of `goal`, with a bound that covers all."""
    best = min(plans, key=lambda plan: (not plan, plan.cost or 0), default=Plan(Status.NO_GOAL))
    if not best.steps:
        return best
    least = min(domain.min_cost, best.cost or 0)
    bounds = [
        plan.bound or 0 if plan else least
        for plan in plans
        if plan or plan.status is Status.EXPANSION_LIMIT
    ]
    if any(
        parameter.declaration is domain.goals.get(goal) for parameter in capped_parameters(domain)
    ):
        bounds.append(least)
    return best._replace(bound=min(bounds), optimal=best.optimal and min(bounds) == best.cost)
