"""Makes the pictures in docs/images by working the real studio: `python docs/screenshots.py`."""

import os
import tempfile
from pathlib import Path

from PySide6.QtWidgets import QApplication

from goap.analysis.graph import Node, Role
from studio import theme
from studio.models.session import Page, Session
from studio.screenshot import save, wait_until
from studio.window import Window

IMAGES = Path(__file__).parent / "images"


def graph(session: Session) -> None:
    session.open("soldier")
    wait_until(lambda: not session.jobs.running)
    session.select(Node(Role.ACTION, "PickUpWeapon"))


def search(session: Session) -> None:
    session.open("woodcutter")
    wait_until(lambda: not session.jobs.running)
    session.turn_to(Page.SEARCH)
    wait_until(lambda: not session.jobs.running)
    session.stepper.go_to(2)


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

    session.run_demo("woodcutter")
    reach("ChopWood", deliveries=2, progress=0.5)
    assert session.live is not None
    session.live.client.command("Break axe")
    reach("GatherBranches", deliveries=2, progress=0.6)


def main() -> None:
    with tempfile.TemporaryDirectory() as links:
        os.environ.update(QT_QPA_PLATFORM="offscreen", GOAP_LINK_DIR=links)
        application = QApplication([])
        application.setStyle("Fusion")
        window = Window(Session())
        window.resize(*theme.WINDOW_SIZE)
        window.show()
        try:
            for stage in (graph, search, live):
                stage(window.session)
                wait_until(lambda: not window.session.jobs.running)
                save(window, IMAGES / f"{stage.__name__}.png")
        finally:
            window.close()


if __name__ == "__main__":
    main()
