"""How many frames a second the studio holds beside a large game: `python -m tests.benchmarks.live`.

The real window, with no display, follows a demo in a second process. A frame takes in
what the game has sent, and redraws what has changed. Frames begin 30 times a second, and are timed
by this process's CPU clock, so that the game and other processes do not count. The pace is the
game's seconds for each real second, so 1 is real time.
"""

import argparse
import os
import statistics
import tempfile
import time

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from goap.link.discovery import DIRECTORY_VARIABLE
from goap.simulation.process import DemoProcess
from studio.models.game import launching
from studio.models.session import Page
from tests.benchmarks.workbench import open_window

FRAME_SECONDS = 1 / 30
WARM_UP_SECONDS = 12
"""Of the game's time: by then every agent has planned, and some have planned again."""


def frame(session, act=lambda: None):
    """Its CPU time. What is left of the frame is slept."""
    began, spent = time.monotonic(), time.process_time()
    act()
    session.pump()
    QApplication.processEvents()
    spent = time.process_time() - spent
    time.sleep(max(began + FRAME_SECONDS - time.monotonic(), 0))
    return spent


def measure(name, session, frames, act=lambda: None):
    before, began = session.live.history.now, time.monotonic()
    times = sorted(1000 * frame(session, act) for _ in range(frames))
    mean, late = statistics.fmean(times), times[len(times) * 95 // 100]
    pace = (session.live.history.now - before) / (time.monotonic() - began)
    print(f"{name:<28}{mean:>8.1f}{late:>8.1f}{times[-1]:>8.1f}{1000 / mean:>10.0f}{pace:>8.2f}")


def work_the_window(session, frames):
    live = session.live

    def scrub():
        earlier = live.time - 0.05
        session.navigation.seek(earlier if earlier > live.history.start else live.history.now)

    print(f"{'':<28}{'mean ms':>8}{'95%':>8}{'worst':>8}{'frames/s':>10}{'pace':>8}")
    measure("graph, timeline, events", session, frames)
    session.navigation.turn_to(Page.WORLD)
    measure("world, timeline, events", session, frames)
    live.shows_all_agents = True
    live.show_tab("Flags")
    measure("world, all agents, flags", session, frames)
    live.shows_all_agents = False
    live.show_tab("Events")
    session.navigation.turn_to(Page.GRAPH)
    measure("scrubbing", session, frames, scrub)
    print(f"gaps in the stream: {len(live.history.gaps)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--demo", default="village")
    parser.add_argument("--agents", type=int, default=2000)
    parser.add_argument("--frames", type=int, default=200)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as links:
        os.environ[DIRECTORY_VARIABLE] = links
        window = open_window()
        session = window.session
        window.findChild(QTimer, "frames").stop()
        with DemoProcess(given.demo, given.agents) as demo:
            while demo.endpoint() is None:
                frame(session)
            launching.attach(session, demo.endpoint())
            while session.live.history.now < WARM_UP_SECONDS or session.jobs.blocking:
                frame(session)
                if session.notifier.error:
                    raise SystemExit(session.notifier.error)
            print(f"{len(session.live.history.agents):,} agents")
            work_the_window(session, given.frames)
            window.close()


if __name__ == "__main__":
    main()
