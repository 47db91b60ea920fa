"""Choosing: when an agent without a plan should think again, and which goal it then holds."""

from dataclasses import dataclass
from typing import Final

from goap.agent.backoff import Backoff, Setbacks
from goap.agent.concerns import concerns
from goap.model.domain import Domain, Limits
from goap.model.state import Context, State
from goap.search.choice import Deliberation
from goap.search.decision import Decision
from goap.search.options import Options
from goap.search.search import Search

AGENT_LIMITS: Final = Limits(max_expansions=10_000)


@dataclass(frozen=True, slots=True)
class _Impasse:
    """The circumstances of a choice that gave no plan."""

    state: State
    open_goals: tuple[str, ...]
    barred: frozenset[str]


class Chooser:
    __slots__ = ("_domain", "_impasse", "_retry", "context", "goal", "setbacks")

    def __init__(self, domain: Domain, owner: object) -> None:
        self.goal: str | None = None
        """Held across replans, until it is completed, dropped or beaten."""
        self.context = Context(owner)
        """Its `start` is the state in which `goal` was taken up."""
        self.setbacks = Setbacks()
        self._domain = domain
        self._impasse: _Impasse | None = None
        self._retry = Backoff()

    def due(self, state: State, t: float) -> bool:
        """False while choosing would only repeat the last choice, which gave no plan."""
        last = self._impasse
        if last is None or self._open_goals(state) != last.open_goals:
            return True
        if not last.open_goals:
            return False
        if t >= self._retry.until or self.setbacks.barred(t) != last.barred:
            return True
        changed = () if state is last.state else state.changes(last.state)
        return any(not concerns(self._domain, goal).isdisjoint(changed) for goal in last.open_goals)

    def choose(self, state: State, t: float) -> tuple[Decision, dict[str, Search]]:
        """The table of the choice, and the searches behind it."""
        barred = self.setbacks.barred(t)
        options = Options(limits=self._domain.limits.over(AGENT_LIMITS), disabled=barred)
        deliberation = Deliberation(self._domain, state, options, self.context, running=self.goal)
        decision = deliberation.run()
        if decision.chosen is None:
            self.drop_goal()
            self._impasse = _Impasse(state, self._open_goals(state), barred)
            if self._impasse.open_goals:
                self._retry.extend(t)
        else:
            self.reconsider()
            if decision.chosen.goal != self.goal:
                self.goal, self.context = decision.chosen.goal, Context(self.context.owner, state)
        return decision, dict(deliberation.searches)

    def drop_goal(self) -> None:
        self.goal, self.context = None, Context(self.context.owner)

    def reconsider(self) -> None:
        """Make a choice due, whatever came of the last one."""
        self._impasse, self._retry = None, Backoff()

    def _open_goals(self, state: State) -> tuple[str, ...]:
        return tuple(
            goal.name
            for goal in self._domain.goals.values()
            if state.holds(goal.when, self.context) and not state.holds(goal.wants, self.context)
        )
