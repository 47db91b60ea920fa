"""A domain opened with no game, and the state and goal that it is looked at in."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from goap.formats.sources import open_source
from goap.history.moment import Choice, Moment
from goap.model.domain import Domain
from goap.model.state import State
from goap.model.values import Value
from goap.search.choice import Deliberation
from goap.search.record import SearchRecord
from goap.search.search import Search
from studio.models.jobs import SLICE, Cancelled


@dataclass(frozen=True, slots=True)
class Document:
    source: str
    domain: Domain
    scenario: str | None = None
    values: Mapping[str, Value] = field(default_factory=dict)
    """Laid over the scenario."""
    goal: str | None = None
    """None leaves it to the domain's selection rule."""

    @property
    def state(self) -> State:
        return self.domain.state(self.values, scenario=self.scenario)

    def reloaded(self) -> "Document":
        """The source as it is now, in as much of this set-up as still applies."""
        domain = open_source(self.source)
        scenario = self.scenario if self.scenario in domain.scenarios else None
        values = {name: value for name, value in self.values.items() if name in domain.facts}
        domain.state(values)  # Refuses a value that its fact can no longer hold.
        goal = self.goal if self.goal in domain.goals else None
        return Document(self.source, domain, scenario, values, goal)

    def planned(self, cancelled: Cancelled) -> Iterator[Moment]:
        """Search every open goal, and the chosen one, in slices that can be called off."""
        state, goal = self.state, self.goal
        deliberation = Deliberation(self.domain, state, exhaustive=True)
        while (decision := deliberation.advance(SLICE)) is None:
            if cancelled():
                return
        searches, plan = deliberation.searches, decision.plan
        if goal is not None:
            search = searches.setdefault(goal, Search(self.domain, state, goal))
            while search.advance(SLICE) is None:
                if cancelled():
                    return
            plan = search.run()
        records = {name: SearchRecord.of(search) for name, search in searches.items()}
        yield Moment(
            self.domain, state, Choice(state, decision, plan, records), 0 if plan else None
        )
