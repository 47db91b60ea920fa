"""Makes the pictures in docs/images with the real studio: `python docs/screenshots.py`.

Each function in `SCENES` sets up the picture that has its name. Pass names, such as `search why`,
to make only those pictures.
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
from studio.models.document import Document
from studio.models.game import launching
from studio.models.game.live import LiveModel
from studio.models.opening import open_source
from studio.models.session import Page, Session
from studio.models.source import DomainSource
from studio.screenshot import save, wait_until

IMAGES = Path(__file__).parent / "images"
STOCK_UP_GOAL = "  StockUp: {wants: [TimberStored, StoneStored, IronStored], when: false}\n"


def graph(session: Session) -> None:
    _open(session, "soldier")


def form(session: Session) -> None:
    _open(session, "woodcutter")
    session.navigation.select(GraphNode(NodeKind.ACTION, "ChopWood"))


def what_if(session: Session) -> None:
    model = _open(session, "guard_post").what_if
    model.set_from_text(GraphNode(NodeKind.FACT, "Stamina"), "15")
    model.set_from_text(GraphNode(NodeKind.ACTION, "Lean"), "9")


def decision_map(session: Session) -> None:
    _open(session, "village")
    session.navigation.turn_to(Page.DECISION_MAP)
    for axis, fact in enumerate(("Hunger", "Energy")):
        session.decision_map.set_axis(axis, fact)


def source(session: Session) -> None:
    """Show an edit that leaves an action unable to run."""
    _edit(_open(session, "woodcutter"), "Energy >= 25", "Energy >= 125")
    session.navigation.turn_to(Page.SOURCE)


def search(session: Session) -> None:
    _open(session, "woodcutter")
    _show_search(session)
    session.stepper.go_to(2)


def long_search(session: Session) -> None:
    """Show greedy search as it expands its first repeated action."""
    _open(session, str(IMAGES.with_name("shipyard.yaml")))
    _show_search(session)
    assert session.stepper.position is not None
    search = session.stepper.position.search
    greedy = search.stages[1]
    tree = search.trees[greedy.run]
    step = next(n for n, node in enumerate(tree.order, 1) if tree.trace.node(node).repeats > 1)
    session.stepper.go_to(step + greedy.offset)


def whole_tree(session: Session) -> None:
    document = _open(session, "village")
    _edit(document, "\ngoals:\n", f"\ngoals:\n{STOCK_UP_GOAL}")
    _wait(session)
    document.what_if.update(goal="StockUp")
    _show_search(session)
    session.stepper.vary(heuristic=Heuristic.HMAX)
    _wait(session)
    assert session.stepper.step is not None
    session.stepper.go_to(len(session.stepper.step.tree.order) // 3)
    session.stepper.set_overview(shown=True)


def why(session: Session) -> None:
    model = _open(session, "soldier").what_if
    model.update(scenario="no weapon")
    model.toggle_action("Melee")
    session.navigation.turn_to(Page.WHY)


def live(session: Session) -> None:
    """Show the woodcutter gathering branches, after his axe broke on his third trip."""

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


def route(session: Session) -> None:
    live = _run_settlement(session, seconds=0)
    session.navigation.turn_to(Page.WORLD)
    _pause_on_the_way(session, live, steps_done=5)


def settlement(session: Session) -> None:
    _pause_on_the_way(session, _run_settlement(session, seconds=70), steps_done=3)


def report(session: Session) -> None:
    _run_settlement(session, seconds=120).play_or_pause()
    session.navigation.turn_to(Page.REPORT)


SCENES = (
    graph,
    form,
    what_if,
    decision_map,
    source,
    search,
    long_search,
    whole_tree,
    why,
    live,
    route,
    settlement,
    report,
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
            for scene in SCENES:
                if sys.argv[1:] and scene.__name__ not in sys.argv[1:]:
                    continue
                scene(window.session)
                _wait(window.session)
                if window.session.navigation.page is Page.WORLD:
                    window.panels.zoom_to_route()
                save(window, IMAGES / f"{scene.__name__}.png", force=True)
                if document := window.session.document:
                    document.editor.discard()
        finally:
            window.close()


def _open(session: Session, source: str) -> Document:
    open_source(session, DomainSource.of(source))
    _wait(session)
    assert session.document is not None
    return session.document


def _run_settlement(session: Session, seconds: float) -> LiveModel:
    """Start the settlement, follow a smith, and let `seconds` of game time pass quickly."""
    launching.run_demo(session, "settlement")
    wait_until(lambda: session.live and "Smith 1" in session.live.history.agents)
    live = session.live
    assert live is not None
    assert live.client is not None
    session.navigation.follow("Smith 1")
    live.client.set_speed(8)
    wait_until(lambda: live.history.now >= seconds)
    live.client.set_speed(1)
    return live


def _pause_on_the_way(session: Session, live: LiveModel, steps_done: int) -> None:
    """Pause while the followed agent travels, part of the way through a long plan."""
    wait_until(
        lambda: (now := session.moment) and now.travelling and (now.position or 0) >= steps_done
    )
    live.play_or_pause()


def _edit(document: Document, old: str, new: str) -> None:
    editor = document.editor
    editor.edit(editor.main_file, editor.buffers[editor.main_file].text.replace(old, new))
    document.reload()


def _show_search(session: Session) -> None:
    session.navigation.turn_to(Page.SEARCH)
    _wait(session)


def _wait(session: Session) -> None:
    wait_until(lambda: not session.jobs.running)


if __name__ == "__main__":
    main()
