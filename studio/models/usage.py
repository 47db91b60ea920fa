"""How much a run used each action and goal, for shading the graph."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from goap.analysis.graph.model import GraphNode, NodeKind
from goap.history.counts import Measure, RunCounts
from goap.report.tables import format_number
from studio.models.session import Session


class Usage(NamedTuple):
    """The use of one action or goal by the agents of one kind."""

    text: str
    shade: float
    """From 0 if it was never used, to 1 for the one of its sort that was started most often."""


def node_usage(session: Session) -> Mapping[GraphNode, Usage]:
    """Return the use of the nodes of the followed agent's kind, if the graph is shaded."""
    live, domain = session.live, session.domain
    if session.graph_state.is_shaded and live and domain and (report := live.report):
        return _usage(report.runs[0].counts, domain.name)
    return {}


@lru_cache(maxsize=1)
def _usage(counts: RunCounts, name: str) -> dict[GraphNode, Usage]:
    if (kind := counts.kinds.get(name)) is None:
        return {}
    found = {}
    for sort, names, started in (
        (NodeKind.ACTION, kind.actions, kind[Measure.STEPS]),
        (NodeKind.GOAL, kind.goals, kind[Measure.PLANS]),
    ):
        most = max((part.count for part in started.parts.values()), default=1)
        for each in names:
            count, done = started[each].count, kind[Measure.COMPLETED][each].count
            text = f"× {format_number(count)}"
            if sort is NodeKind.GOAL:
                text = f"{format_number(done)} of {format_number(count)} done"
            found[GraphNode(sort, each)] = Usage(text if count else "unused", (count / most) ** 0.5)
    return found
