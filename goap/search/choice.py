"""Chooses among goals by the domain's selection rule."""

from collections.abc import Generator, Iterable, Mapping
from dataclasses import replace
from typing import Any, Final

from goap.model.domain import Domain
from goap.model.errors import CancelledError
from goap.model.goals import Goal, Selection
from goap.model.printer import text
from goap.model.state import NO_CONTEXT, Context, State
from goap.model.terms import Term, reads
from goap.model.values import MICRO, UndefinedError, micro, show
from goap.search.decision import Decision, Row, Verdict
from goap.search.options import Options
from goap.search.search import Search

_DEFAULTS: Final = Options()


class Deliberation:
    """A choice among goals, which can be spread over several calls to `advance`.

    Goals are searched in order of the best score that they could have, so the rest can be pruned
    as soon as one cannot beat the leader; `exhaustive` searches them all the same. The goal that
    is `running` is judged by its `keep_while`, and it alone reads `start()` from `context`.
    """

    def __init__(
        self,
        domain: Domain,
        state: State,
        options: Options = _DEFAULTS,
        context: Context = NO_CONTEXT,
        *,
        goals: Iterable[str] | None = None,
        running: str | None = None,
        bias: Mapping[str, float] | None = None,
        exhaustive: bool = False,
    ) -> None:
        self._domain = domain
        self._state = state
        self._options = options
        self._context = context
        self._running = running
        self._bias = bias or {}
        self._exhaustive = exhaustive
        wanted = domain.goals if goals is None else {domain.goal(name).name for name in goals}
        self._work = self._deliberate(
            [goal for goal in domain.goals.values() if goal.name in wanted]
        )
        self._current: Search | None = None
        self.searches: dict[str, Search] = {}
        self.result: Decision | None = None

    @property
    def expanded(self) -> int:
        return sum(search.expanded for search in self.searches.values())

    def advance(self, expansions: int) -> Decision | None:
        """Expand at most this many more nodes in all. Gives the decision once it is made."""
        until = self.expanded + expansions
        while self.result is None:
            if self._current and self._current.advance(until - self.expanded) is None:
                return None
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

    def _deliberate(self, goals: list[Goal]) -> Generator[Search, None, Decision]:
        """Yields each search that it needs, and goes on once that has ended."""
        rows = [self._screen(goal) for goal in goals]
        candidates = [at for at, row in enumerate(rows) if row.verdict is Verdict.PRUNED]
        leader: int | None = None

        def rank(at: int) -> tuple[float, int]:
            sign = 1 if self._domain.selection is Selection.WEIGHTED else -1
            return sign * (rows[at].score or 0), at

        for at in sorted(candidates, key=rank):
            if leader is not None and rank(at) > rank(leader) and not self._exhaustive:
                break
            goal, row = goals[at], rows[at]
            search = Search(
                self._domain, self._state, goal.name, self._options, self._context_of(goal)
            )
            self.searches[goal.name] = search
            yield search
            plan = search.run()
            if plan.cost is None:
                rows[at] = replace(row, verdict=Verdict.NO_PLAN, plan=plan, score=None)
                continue
            score = self._score(goal, row.priority or 0, row.bias, plan.cost)
            rows[at] = replace(row, verdict=Verdict.OUTSCORED, plan=plan, score=score)
            leader = at if leader is None else min(leader, at, key=rank)
        if leader is not None:
            rows[leader] = replace(rows[leader], verdict=Verdict.CHOSEN)
        return Decision(self._domain.selection, tuple(rows))

    def _screen(self, goal: Goal) -> Row:
        """The goal's row before any search: one that is in the running starts out as pruned."""
        state, context = self._state, self._context_of(goal)
        for failed in state.unmet(goal.relevance(running=goal.name == self._running), context):
            return Row(goal.name, Verdict.IRRELEVANT, detail=needs(failed, state))
        try:
            priority = _rounded(state.evaluate(goal.priority, context))
        except UndefinedError as error:
            return Row(goal.name, Verdict.IRRELEVANT, detail=f"its priority has no value: {error}")
        bias = self._bias.get(goal.name, 0.0)
        if state.holds(goal.wants, context):
            return Row(goal.name, Verdict.SATISFIED, priority, bias)
        return Row(
            goal.name, Verdict.PRUNED, priority, bias, score=self._score(goal, priority, bias, 0)
        )

    def _score(self, goal: Goal, priority: float, bias: float, cost: float) -> float:
        match self._domain.selection:
            case Selection.UTILITY:
                return round(priority + bias - cost, 6)
            case Selection.PRIORITY:
                return round(priority + bias, 6)
            case Selection.WEIGHTED:
                return round(cost * goal.weight - bias, 6)

    def _context_of(self, goal: Goal) -> Context:
        taken_up = goal.name == self._running or self._context.start is None
        return self._context if taken_up else replace(self._context, start=None)


def decide(
    domain: Domain,
    state: State,
    options: Options = _DEFAULTS,
    context: Context = NO_CONTEXT,
    **choices: Any,
) -> Decision:
    """A whole `Deliberation`."""
    return Deliberation(domain, state, options, context, **choices).run()


def needs(condition: Term, state: State) -> str:
    """A failed condition with the values that failed it: `needs Energy < 45, is 75`."""
    names = reads(condition)
    if len(names) == 1 and text(condition) not in (names[0], f"not {names[0]}"):
        return f"needs {text(condition)}, is {show(state[names[0]])}"
    values = "".join(f", {name} is {show(state[name])}" for name in names if 1 < len(names) <= 3)
    return f"needs {text(condition)}{values}"


def _rounded(priority: float | None) -> float:
    if priority is None:
        raise UndefinedError("it is none")
    return micro(priority) / MICRO
