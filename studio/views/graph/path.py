"""The graph with no tools, to go beside another view: of the moment, or of a search's node."""

from dataclasses import replace
from typing import Final

from goap.analysis.graph import Node
from goap.history.moment import Moment
from goap.model.state import State
from goap.search.result import Plan, Status
from studio.models.debugger.tree import Tree
from studio.models.session import Session
from studio.views.graph.drawn import DrawnGraph
from studio.views.graph.looks import Looks
from studio.widgets.stage import Stage

_MOST_STEPS: Final = 999


class SideGraph(DrawnGraph):
    def __init__(self, session: Session, name: str = "the plan") -> None:
        super().__init__(session, f"The graph, with {name}", f"Laying out {name}")
        self.stage = Stage(self.canvas)
        self.column.addWidget(self.stage)

    def opening(self, looks: Looks) -> list[Node]:
        return looks.planned

    def refresh(self) -> None:
        self.stage.say(self.draw(self.session.moment))


class PathView(SideGraph):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "the path")

    def refresh(self) -> None:
        moment, stepper = self.session.moment, self.session.stepper
        if moment is not None and stepper.step is not None:
            self.stage.say(self.draw(_at_node(moment, stepper.step.tree, stepper.node)))


def _at_node(moment: Moment, tree: Tree, node: int) -> Moment:
    """The path stands in for the plan. Backward, it is the end of a plan, and the state stays."""
    if moment.choice is None:
        return moment
    trace, schema = tree.trace, moment.domain.schema
    steps = tuple(tree.actions_to(node)[-_MOST_STEPS:])
    row = (trace.start if trace.backward else tree.state(node)).row[: len(schema.facts)]
    plan = Plan(Status.FOUND, tree.goal, steps[::-1] if trace.backward else steps, 0)
    choice = replace(moment.choice, plan=plan)
    return Moment(moment.domain, State(schema, row), choice, 0, mode=moment.mode)
