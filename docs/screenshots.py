"""Makes the pictures in docs/images by working the real studio: `python docs/screenshots.py`.

Given names, such as `search afar`, it makes only those.
"""

import os
import sys
import tempfile
from pathlib import Path

from PySide6.QtWidgets import QApplication

from goap.analysis.graph.model import GraphNode, NodeKind
from goap.search.heuristics.table import Heuristic
from studio import theme
from studio.main_window import MainWindow
from studio.models.debugger.snapshot import SearchSnapshot
from studio.models.document import Document
from studio.models.game import launching
from studio.models.opening import open_source
from studio.models.session import Page, Session
from studio.models.source import DomainSource
from studio.screenshot import save, wait_until

IMAGES = Path(__file__).parent / "images"
EVERYTHING = "  StockUp: {wants: [TimberStored, StoneStored, IronStored], when: false}\n"


def opened(session: Session, source: str) -> Document:
    open_source(session, DomainSource.of(source))
    wait_until(lambda: not session.jobs.running)
    assert session.document is not None
    return session.document


def graph(session: Session) -> None:
    opened(session, "soldier")


def columns(session: Session) -> None:
    opened(session, "woodcutter")
    session.graph_state.set_filter(columns=True)


def what_if(session: Session) -> None:
    trial = opened(session, "guard_post").what_if
    trial.set_from_text(GraphNode(NodeKind.FACT, "Stamina"), "15")
    trial.set_from_text(GraphNode(NodeKind.ACTION, "Lean"), "9")


def decision_map(session: Session) -> None:
    opened(session, "village")
    session.navigation.turn_to(Page.MAP)
    for axis, fact in enumerate(("Hunger", "Energy")):
        session.decision_map.set_axis(axis, fact)


def source(session: Session) -> None:
    """An edit that leaves an action unable to run."""
    document = opened(session, "woodcutter")
    editor = document.editor
    text = editor.buffers[editor.main_file].text.replace("Energy >= 25", "Energy >= 125")
    editor.edit(editor.main_file, text)
    document.reload()
    session.navigation.turn_to(Page.SOURCE)


def search(session: Session) -> None:
    opened(session, "woodcutter")
    session.navigation.turn_to(Page.SEARCH)
    wait_until(lambda: not session.jobs.running)
    session.stepper.go_to(2)


def long_search(session: Session) -> None:
    """Greedy search, as it takes its first repeated step."""
    search = shipyard(session)
    greedy = search.stages[1]
    tree = search.trees[greedy.run]
    step = next(n for n, node in enumerate(tree.order, 1) if tree.trace.node(node).repeats > 1)
    session.stepper.go_to(step + greedy.offset)


def cheaper_plan(session: Session) -> None:
    session.stepper.go_to(shipyard(session).plans[1].step)


def shipyard(session: Session) -> SearchSnapshot:
    opened(session, str(IMAGES.with_name("shipyard.yaml")))
    session.navigation.turn_to(Page.SEARCH)
    wait_until(lambda: not session.jobs.running)
    assert session.stepper.position is not None
    return session.stepper.position.search


def afar(session: Session) -> None:
    document = opened(session, "village")
    editor = document.editor
    text = editor.buffers[editor.main_file].text.replace("\ngoals:\n", f"\ngoals:\n{EVERYTHING}")
    editor.edit(editor.main_file, text)
    document.reload()
    wait_until(lambda: not session.jobs.running)
    document.what_if.update(goal="StockUp")
    session.navigation.turn_to(Page.SEARCH)
    wait_until(lambda: not session.jobs.running)
    session.stepper.vary(heuristic=Heuristic.HMAX)
    wait_until(lambda: not session.jobs.running)
    assert session.stepper.step is not None
    session.stepper.go_to(len(session.stepper.step.tree.order) // 3)
    session.stepper.set_overview(shown=True)


def why(session: Session) -> None:
    trial = opened(session, "soldier").what_if
    trial.update(scenario="no weapon")
    trial.toggle_action("Melee")
    session.navigation.turn_to(Page.WHY)


def live(session: Session) -> None:
    """Two deliveries go well; then the axe breaks, and he turns to branches."""

    def reach(action: str, deliveries: int, progress: float) -> None:
        wait_until(
            lambda: (
                (now := session.moment)
                and (now.action, now.state["Deliveries"]) == (action, deliveries)
                and (now.progress or 0) >= progress
            )
        )

    launching.run_demo(session, "woodcutter")
    reach("ChopWood", deliveries=2, progress=0.5)
    assert session.live is not None
    assert session.live.client is not None
    session.live.client.command("Break axe")
    reach("GatherBranches", deliveries=2, progress=0.75)


STAGES = (
    graph,
    columns,
    what_if,
    decision_map,
    source,
    search,
    long_search,
    cheaper_plan,
    afar,
    why,
    live,
)


def main() -> None:
    with tempfile.TemporaryDirectory() as links:
        os.environ.update(QT_QPA_PLATFORM="offscreen", GOAP_LINK_DIR=links)
        application = QApplication([])
        application.setStyle("Fusion")
        window = MainWindow(Session())
        window.resize(*theme.WINDOW_SIZE)
        window.show()
        try:
            for stage in STAGES:
                if sys.argv[1:] and stage.__name__ not in sys.argv[1:]:
                    continue
                stage(window.session)
                wait_until(lambda: not window.session.jobs.running)
                save(window, IMAGES / f"{stage.__name__}.png", force=True)
                window.session.graph_state.set_filter(columns=False)
                if document := window.session.document:
                    document.editor.discard()
        finally:
            window.close()


if __name__ == "__main__":
    main()
