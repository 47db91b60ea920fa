"""Chooses among goals by the domain's selection rule.

A goal is scored by the plan that was found for it, since that is the plan the agent would run. A
goal is pruned only if a free plan could not win, so pruning holds whether or not costs are proved.
"""

from collections.abc import Generator, Hashable, Iterable, Mapping
from dataclasses import replace
from types import MappingProxyType
from typing import Any, Final, NamedTuple, cast

from goap.model.casting import Scene, capped_roles, listed_scene
from goap.model.domain import Domain
from goap.model.errors import CancelledError, DomainError
from goap.model.goals import Selection
from goap.model.grounding import grounded
from goap.model.seating import Seating
from goap.model.state import NO_CONTEXT, Context, State
from goap.model.values import micro
from goap.search.cache import PlanCache
from goap.search.decision import Decision, Row, Verdict
from goap.search.goal_queries import GoalOverride, GoalQuery, goal_queries, needs
from goap.search.options import Options, agent_options, variants
from goap.search.record import SearchRecord
from goap.search.result import Plan, Status
from goap.search.search import Search

_DEFAULTS: Final = Options()
_NOTHING: Final[Mapping[str, Any]] = MappingProxyType({})
_PRUNED: Final = Verdict.PRUNED


class AgentOverrides(NamedTuple):
    """What a running agent brings to a choice. Goals are named as they are declared."""

    mode: str | None = None
    excused: Mapping[str, str] = _NOTHING
    """Goals that are out of the running, and why."""
    emphasis: Mapping[str, GoalOverride] = _NOTHING
    scene: Scene | None = None
    """Live targets, in place of those that the domain lists."""
    cache: PlanCache | None = None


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
        if overrides.scene is None and searches_as_agent(domain, options):
            overrides = overrides._replace(scene=_agent_scene(domain, options.disabled))
        self._options, self._overrides = options, overrides
        self._goal, self._asked = goal, [] if goal is None else variants(domain, goal)
        self._seating: Seating | None = None
        if overrides.scene is None:
            self._ground = grounded(domain)
        else:
            self._seating = Seating.for_scene(domain, overrides.scene)
            self._ground = self._seating.domain
            state, seats = self._seating.seat(state, overrides.scene)
            began = context.start and State(
                state.schema, context.start.row + state.row[len(context.start.row) :]
            )
            context = Context(context.owner, began, seats=seats)
        self._state, self._running = state, running
        fresh = Context(context.owner, None, context.answers, seats=context.seats)
        self._contexts = fresh, context
        """For a goal that is not running, and for the one that is."""
        self._records: dict[str, SearchRecord] = {}
        """Those that are in the cache. A search that asked a callable never is."""
        self._rows: list[Row] = []
        self._open: dict[int, GoalQuery] = {}
        self._filter_goals(
            None if goals is None else {domain.goal(g).name for g in goals}, bias or {}
        )
        self._work = self._select(exhaustive)
        self._current: Search | None = None
        self._spent = 0

    @property
    def expanded(self) -> int:
        return self._spent + (self._current.expanded if self._current else 0)

    @property
    def plan(self) -> Plan:
        """For `goal`, or the cheapest of its variants; without one, the decision's."""
        decision = self.run()
        if self._goal is None:
            return decision.plan
        plans = [self._labelled(self.searches[name].run()) for name in self._asked]
        return cheapest(self.domain, self._goal, plans)

    @property
    def inconclusive(self) -> list[str]:
        """The goals whose search has ended, and could give a better answer with a higher limit."""
        return [name for name, search in self.searches.items() if not _is_conclusive(search)]

    def advance(self, expansions: int) -> Decision | None:
        """Expand at most this many more nodes in all. Gives the decision once it is made."""
        until = self.expanded + expansions
        while self.result is None:
            if search := self._current:
                if search.advance(until - self._spent - search.expanded) is None:
                    return None
                self._spent, self._current = self._spent + search.expanded, None
            try:
                self._current = next(self._work)
            except StopIteration as done:
                if done.value is None:
                    raise CancelledError("an error has stopped this choice") from None
                self.result = done.value
        return self.result

    def run(self) -> Decision:
        while (decision := self.advance(2**62)) is None:
            pass
        return decision

    def records(self) -> dict[str, SearchRecord]:
        """By goal, once the decision is made. A cache hit repeats the original, from this state."""
        rest = {n: SearchRecord.of(s) for n, s in self.searches.items() if n not in self._records}
        records, seating = self._records | rest, self._seating
        for name in self._records.keys() - self.searches.keys():
            start = self._contexts[name == self._running].start
            records[name] = replace(records[name], state=self._state, start=start)
        return (
            {n: record.labelled(seating) for n, record in records.items()} if seating else records
        )

    def prospects(self) -> tuple[Hashable, ...]:
        """One item for each open goal. While they stay the same, so does having no plan."""
        return tuple(query.prospects(self._state) for query in self._open.values())

    def _queries(self, mode: str | None) -> list[GoalQuery]:
        scene = self._overrides.scene
        capped = capped_roles(self.domain) if scene is None else scene.capped
        return goal_queries(self.domain, self._ground, self._options, mode, capped)

    def _labelled(self, plan: Plan) -> Plan:
        """The plan with its variants named for their targets."""
        if self._seating is None:
            return plan
        label, state = self._seating.label, self._state
        steps = tuple([label(step, state) for step in plan.steps])
        return plan._replace(goal=label(plan.goal or "", state), steps=steps)

    def _filter_goals(self, wanted: set[str] | None, bias: Mapping[str, float]) -> None:
        state, seating, rows, contexts = self._state, self._seating, self._rows, self._contexts
        mode, excused, emphasis, _, _ = self._overrides
        mode = mode or self.domain.initial_mode
        for query in self._queries(mode):
            name, declared = query.name, query.declared
            if wanted is not None and declared not in wanted:
                continue
            if seating is not None and name != declared:
                if not state.row[seating.presence[name]]:
                    continue
                name = seating.label(name, state)
            if not query.in_mode:
                row = Row(name, Verdict.IRRELEVANT, detail=f"not a goal of the mode {mode}")
            elif excused and declared in excused:
                row = Row(name, Verdict.IRRELEVANT, detail=excused[declared])
            else:
                running = name == self._running
                leaning = bias.get(name, bias.get(declared, 0.0)) if bias else 0.0
                own = emphasis.get(declared) if emphasis else None
                row = query.filter.row(state, contexts[running], running, leaning, own)
                if row.verdict is _PRUNED:
                    self._open[len(rows)] = query
            rows.append(row if name is query.name else row._replace(goal=name))
        if self._ground is not self.domain:
            rows += self._without_candidates(wanted)

    def _without_candidates(self, wanted: set[str] | None) -> list[Row]:
        weighed = {self.domain.goal(row.goal).name for row in self._rows}
        return [
            Row(name, Verdict.IRRELEVANT, detail=f"no {' or '.join(goal.target)} is on offer")
            for name, goal in self.domain.goals.items()
            if name not in weighed and (wanted is None or name in wanted)
        ]

    def _select(self, exhaustive: bool) -> Generator[Search, None, Decision]:
        """Yields each search that it needs, and goes on once that has ended."""
        rows, selection = self._rows, self.domain.selection
        sign = 1 if selection is Selection.WEIGHTED else -1
        leader: tuple[float, int] | None = None
        for rank in sorted([(sign * (rows[at].score or 0), at) for at in self._open]):
            if leader is not None and rank > leader and not exhaustive:
                break
            at = rank[1]
            row = rows[at] = yield from self._weigh(self._open[at], rows[at])
            if row.score is not None and (leader is None or (sign * row.score, at) < leader):
                leader = sign * row.score, at
        if leader is not None:
            rows[leader[1]] = rows[leader[1]]._replace(verdict=Verdict.CHOSEN)
        for name in self._asked:
            if name not in self.searches or self.domain.modes:
                self.searches[name] = self._search_for(name)
                yield self.searches[name]
        return Decision(selection, tuple(rows))

    def _search_for(self, goal: str) -> Search:
        """Unless the domain is `given` a mode, the search is in the first that has the goal."""
        domain, state, seating = self.domain, self._state, self._seating
        declared = domain.goal(goal).name
        having = (mode for mode in domain.modes if declared not in domain.outside(mode)[1])
        queries = self._queries(domain.mode or next(having, None))
        query = next(
            q for q in queries if goal == (seating.label(q.name, state) if seating else q.name)
        )
        context = self._contexts[goal == self._running]
        return Search(self._ground, state, query.name, query.options, context)

    def _weigh(self, query: GoalQuery, row: Row) -> Generator[Search, None, Row]:
        state, cache, name = self._state, self._overrides.cache, row.goal
        context = self._contexts[name == self._running]
        problem = query.problem(state, context.start or state) if cache else None
        if cache and (hit := cache.find(problem)):
            self._records[name], plan = hit, cast(Plan, hit.result)
        else:
            search = Search(self._ground, state, query.name, query.options, context)
            self.searches[name] = search
            yield search
            plan = search.run()
            if cache and not (query.asks and search.trace.callbacks.answers):
                record = SearchRecord(query.name, state, context.start, search.options, {}, plan)
                cache.keep(problem, self._records.setdefault(name, record))
        cached = name not in self.searches
        plan = self._labelled(plan)
        if plan.cost is None:
            unmet = state.unmet(query.filter.goal.wants, context)
            detail = "; ".join(needs(condition, state) for condition in unmet)
            return Row(name, Verdict.NO_PLAN, row.priority, row.bias, plan, None, detail, cached)
        emphasis = self._overrides.emphasis.get(query.declared)
        score = query.filter.score(row.priority or 0, row.bias, plan.cost, emphasis)
        return Row(name, Verdict.OUTSCORED, row.priority, row.bias, plan, score, cached=cached)


def decide(
    domain: Domain,
    state: State,
    options: Options = _DEFAULTS,
    context: Context = NO_CONTEXT,
    **choices: Any,
) -> Decision:
    """A whole `GoalSelection`."""
    return GoalSelection(domain, state, options, context, **choices).run()


def searches_as_agent(domain: Domain, options: Options) -> bool:
    """Whether `options` ask for the default search, with the limit of a default agent."""
    agent = agent_options(domain)
    same_limit = options.limits.max_expansions == agent.limits.max_expansions
    return same_limit and replace(options, limits=agent.limits, disabled=agent.disabled) == agent


def _agent_scene(domain: Domain, disabled: frozenset[str]) -> Scene | None:
    """The listed targets as an agent sees them. None if there are none, or too many for one."""

    def scene() -> Scene | None:
        listed = listed_scene(domain, nearest_first=True, barred=disabled)
        try:
            Seating.for_scene(domain, listed)
        except DomainError:
            return None
        return listed

    return domain.memo.keep((_agent_scene, disabled), scene) if domain.has_targets else None


def _is_conclusive(search: Search) -> bool:
    plan = search.run()
    if plan.cost is None:
        return plan.status is not Status.EXPANSION_LIMIT
    return len(search.turns) == 1 or search.bounds[-1][1] >= micro(plan.cost)


def compile_goals(domain: Domain, options: Options) -> None:
    """Compile every goal now, so that no later choice among them has to.

    Live targets get the slots that the listed ones need. A scene with more is compiled when met.
    """
    ground = domain
    if domain.has_targets:
        try:
            ground = Seating.for_scene(domain, listed_scene(domain)).domain
        except DomainError:
            return  # The game's own candidates may fit where the listed ones do not.
    for mode in domain.modes or (None,):
        for query in goal_queries(domain, ground, options, mode, capped_roles(domain)):
            if query.in_mode:
                query.planner.compile()


def cheapest(domain: Domain, goal: str, plans: list[Plan]) -> Plan:
    """The best of the plans for the variants of `goal`, with a bound that covers them all."""
    best = min(plans, key=lambda plan: (not plan, plan.cost or 0), default=Plan(Status.NO_GOAL))
    if not best.steps:
        return best
    least = min(domain.min_cost, best.cost or 0)
    bounds = [
        plan.bound or 0 if plan else least
        for plan in plans
        if plan or plan.status is Status.EXPANSION_LIMIT
    ]
    if any(role.user is domain.goals.get(goal) for role in capped_roles(domain)):
        bounds.append(least)
    return best._replace(bound=min(bounds), optimal=best.optimal and min(bounds) == best.cost)
