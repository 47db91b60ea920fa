"""What the World tab shows: markers, targets and a route, from a game, a recording or a file."""

from collections.abc import Sequence
from typing import Final, NamedTuple

from goap.history.moment import Moment
from goap.history.samples import Marker
from goap.model.candidates import CandidateSet
from goap.model.targets import Point
from studio.models.route import Route, route_legs
from studio.models.session import Session
from studio.models.variants import candidates_of

FILE_AGENT: Final = "the agent"
"""The name of the agent on the map of a file. It is not shown."""


class WorldScene(NamedTuple):
    """Everything on the map at one time."""

    markers: Sequence[Marker] = ()
    agent: str | None = None
    """The agent that the route belongs to."""
    candidates: CandidateSet | None = None
    route: Route = Route()
    node: str = ""
    """The search node that the route leads to. It is empty if the route is the plan's."""


class WorldModel:
    """Builds what the map shows for a session, and caches the markers and the route."""

    def __init__(self, session: Session, *, follows_search: bool) -> None:
        """With `follows_search` the route is the debugger's path, even with no node selected."""
        self._session, self._follows_search = session, follows_search
        self._source: object = None
        self._markers: tuple[object, Sequence[Marker]] = None, ()
        self._route: tuple[object, Route] = None, Route()

    def scene(self) -> WorldScene:
        live, moment = self._session.live, self._session.moment
        if self._source != (source := live and (live.history, live.agent)):
            self._source, self._markers = source, (None, ())
        markers: Sequence[Marker] = live.history.markers(live.time) if live else ()
        agent = live.agent if live else FILE_AGENT
        if moment is None or (candidates := candidates_of(moment)) is None:
            # An idle agent's decision has no targets, so those of its last search stay in view.
            return WorldScene(markers or (self._markers[1] if live and moment else ()), agent)
        if not markers:
            markers = self._target_markers(candidates, agent)
        elif (what_if := self._session.what_if) and what_if.changes.position:
            markers = [
                _moved(marker, what_if.changes.position) if marker.agent == agent else marker
                for marker in markers
            ]
        return WorldScene(markers, agent, candidates, *self._shown_route(moment, candidates))

    def _target_markers(self, candidates: CandidateSet, agent: str | None) -> Sequence[Marker]:
        """Return a marker for the agent, and one for each target that has a position."""
        if self._markers[0] != (key := (candidates, agent)):
            markers = [
                Marker(target.position, name, kind)
                for kind, some in candidates.targets.items()
                for name, target in some.items()
                if target.position
            ]
            own = Marker(
                candidates.position, "" if agent == FILE_AGENT else agent or "", agent=agent
            )
            self._markers = key, [*markers, own] if markers else ()
        return self._markers[1]

    def _shown_route(self, moment: Moment, candidates: CandidateSet) -> tuple[Route, str]:
        """Return (the route to the search debugger's node, its name), or (the plan's, "")."""
        stepper, choice = self._session.stepper, moment.choice
        if choice is None:
            return Route(), ""
        steps, node = moment.plan.steps if moment.plan else (), ""
        if (problem := stepper.problem) and (step := stepper.step) and not problem.backward:
            is_wanted = self._follows_search or stepper.selected_node is not None
            if is_wanted and choice.searches.get(problem.record.goal) is problem.record:
                steps = (*problem.prior_actions, *step.tree.actions_to(stepper.node))
                node = step.tree.name(stepper.node)
        if self._route[0] != (key := (candidates, steps, choice.state)):
            self._route = key, Route(route_legs(moment.domain, candidates, choice.state, steps))
        if node:
            return self._route[1], node
        return Route(self._route[1].legs, moment.position or 0, moment.action is not None), ""


def _moved(marker: Marker, position: Point) -> Marker:
    return Marker(position, marker.label, marker.kind, agent=marker.agent)
