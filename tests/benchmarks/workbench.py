"""How fast the studio opens, draws and answers: `python -m tests.benchmarks.workbench`.

It works the real window, with no display, on generated crafting domains. Each figure is the best
of a few runs, since other processes can only slow one down. On a busy machine, `--cpu` counts the
time that this process ran for, on all its threads, in place of the time that passed.
"""

import argparse
import os
import random
import statistics
import tempfile
import time
from contextlib import contextmanager
from functools import partial
from itertools import pairwise
from pathlib import Path

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from PySide6.QtCore import QEventLoop, QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import goap
from goap.analysis.graph.flow import GraphFilter
from goap.analysis.graph.model import GraphNode, NodeKind
from goap.editing.draft import Draft
from studio import app, theme
from studio.main_window import MainWindow
from studio.models.graph_state import Arrangement
from studio.models.opening import open_source
from studio.models.session import Page, Session
from studio.models.source import DomainSource
from studio.views.graph.drawing import Drawing, LayoutRequest
from studio.widgets.canvas import ZOOM_STEP

TIERS = 6
FRAMES = 60
EDITS = 12
NEW_ACTION = "Trade: {requires: Item1x1, effects: Item3x1}"
clock = time.perf_counter


def crafting(nodes):
    """YAML with this many nodes: a recipe needs two items of the tier below."""
    rng = random.Random(nodes)
    goals = nodes // 30
    width = (nodes - goals - 1) // (2 * TIERS + 1)
    lines = ["facts:", "  Energy: {type: int, min: 0, max: 100, initial: 100}"]
    lines += [f"  Item{t}x{n}: {t == 0}" for t in range(TIERS + 1) for n in range(width)]
    lines.append("actions:")
    for tier in range(1, TIERS + 1):
        for n in range(width):
            near = range(max(n - 3, 0), min(n + 4, width))
            needs = ", ".join(f"Item{tier - 1}x{at}" for at in rng.sample(near, 2))
            tiring = rng.random() < 0.2
            lines += [
                f"  Make{tier}x{n}:",
                f"    requires: [{needs}{', Energy >= 5' * tiring}]",
                f"    effects: [Item{tier}x{n}{', Energy -= 5' * tiring}]",
                f"    cost: {rng.randint(1, 5)}",
            ]
    lines.append("goals:")
    for n in range(nodes - 1 - width * (2 * TIERS + 1)):
        wanted, when = (f"Item{TIERS}x{n % width}", "Energy < 5") if n else ("Item2x0", "true")
        lines.append(f"  Want{n}: {{wants: {wanted}, when: {when}, priority: 50}}")
    return "\n".join(lines)


def open_window():
    QApplication([]).setStyle("Fusion")
    window = MainWindow(Session())
    app.tune_interpreter(window)
    window.resize(*theme.WINDOW_SIZE)
    window.show()
    return window


def run_until(condition):
    loop = QEventLoop()
    timer = QTimer(interval=5)
    timer.timeout.connect(lambda: condition() and loop.quit())
    timer.start()
    loop.exec()
    timer.stop()


@contextmanager
def heartbeat(gaps):
    """Adds to `gaps` the longest time for which the UI thread answered no timer."""
    beats = [clock()]
    timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: beats.append(clock()))
    timer.start()
    yield
    timer.stop()
    gaps.append(1000 * max(b - a for a, b in pairwise([*beats, clock()])))


def frame_rate(frame):
    """Frames a second, at the 95th percentile of the times of those that `frame` causes."""
    times = []
    for number in range(FRAMES):
        began = clock()
        frame(number)
        QApplication.processEvents()
        times.append(clock() - began)
    return 1 / statistics.quantiles(times, n=20)[-1]


def panning(window):
    """A diagonal drag, there and back."""
    viewport = window.panels.graph.canvas.viewport()
    places = (QPoint(x, 4) for x in range(4, viewport.width()))
    start = next(at for at in places if window.panels.graph.canvas.key_at(at) is None)
    QTest.mousePress(viewport, Qt.MouseButton.LeftButton, pos=start)

    def drag(number):
        QTest.mouseMove(viewport, start + QPoint(12, 8) * (1 + min(number, FRAMES - number)))

    rate = frame_rate(drag)
    QTest.mouseRelease(viewport, Qt.MouseButton.LeftButton, pos=start + QPoint(24, 16))
    return rate


def measure(window, path, text):
    path.write_text(text, encoding="utf-8")
    session, canvas = window.session, window.panels.graph.canvas
    found, stalls = {}, {}

    def settle():
        """The checks may still be running, as they would be for a user."""
        until = time.perf_counter() + 0.3
        run_until(
            lambda: (
                time.perf_counter() > until
                and not ({*session.jobs.running} - {"Checking"} or canvas.is_animating)
            )
        )

    def stall(name, act):
        with heartbeat(stalls.setdefault(name, [])):
            act()
            settle()

    def opening():
        began = clock()
        open_source(session, DomainSource.of(str(path)))
        run_until(lambda: canvas.drawing and canvas.drawing.domain is session.domain)
        canvas.viewport().repaint()
        found["open to a drawn graph, s"] = clock() - began

    def zooming():
        while canvas.zoom < 1:
            canvas.zoom_by(ZOOM_STEP)
            run_until(lambda: True)

    def editing():
        before = canvas.drawing
        path.write_text(text.replace("actions:", f"actions:\n  {NEW_ACTION}"), encoding="utf-8")
        session.document.reload()
        run_until(lambda: canvas.drawing is not before)
        moved = [n for n, at in before.centres.items() if canvas.drawing.centres[n] != at]
        found["nodes moved by an edit"] = len(moved)

    def setting_costs():
        """As a drag in the inspector does, long enough for any garbage to be collected."""
        session.navigation.select(GraphNode(NodeKind.ACTION, "Make3x2"))
        for cost in range(6, 6 + EDITS):
            edit = partial(Draft.set, path=("actions", "Make3x2", "cost"), value=cost)
            session.document.apply("Set the cost", edit, merge="drag")
            run_until(lambda: not {*session.jobs.running} - {"Checking"})
        session.document.editor.discard()

    stall("opening", opening)
    for name, zoom in (("as it opens", lambda: None), ("fitted", canvas.fit)):
        zoom()
        found[f"panning {name}, frames/s"] = panning(window)
        found[f"repainting all, {name}, frames/s"] = frame_rate(
            lambda _: canvas.viewport().update()
        )
    stall("selecting", lambda: session.navigation.select(GraphNode(NodeKind.ACTION, "Make3x2")))
    stall("selecting a hub", lambda: session.navigation.select(GraphNode(NodeKind.FACT, "Energy")))
    session.navigation.select(None)
    stall("zooming", zooming)
    stall(
        "dropping a node",
        lambda: canvas.nodes_dropped.emit({GraphNode(NodeKind.ACTION, "Make3x2"): (0, 0)}),
    )
    stall("adding an action", editing)
    stall(f"setting a cost {EDITS} times", setting_costs)
    stall("changing a fact", lambda: session.document.what_if.set_facts({"Energy": 50}))
    stall("finding", lambda: window.menus.view.find_anything.trigger())
    window.menus.view.palette.hide()
    stall("turning to columns", lambda: session.graph_state.set_filter(columns=True))
    stall("turning to the source", lambda: session.navigation.turn_to(Page.SOURCE))
    stall("reloading", session.document.reload)
    session.graph_state.set_filter(columns=False)
    session.graph_state.lay_out_afresh()
    session.close()
    settle()
    return found | {f"longest stall {name}, ms": gaps[0] for name, gaps in stalls.items()}


def redrawing(runs):
    """The milliseconds that a new drawing of the settlement takes after an action is added."""
    text = (
        Path(__file__).parents[2].joinpath("resources/samples/settlement.yaml").read_text("utf-8")
    )
    edited = text.replace(
        "\nactions:", "\nactions:\n  Fish: {requires: Ready, effects: Bread += 1}"
    )
    request = LayoutRequest((1000, 700), (), Arrangement({}))
    request = request._replace(previous=Drawing(goap.loads(text), GraphFilter(), request))
    times = []
    for domain in [goap.loads(edited) for _ in range(runs)]:
        began = clock()
        Drawing(domain, GraphFilter(), request)
        times.append(1000 * (clock() - began))
    return min(times)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nodes", type=int, nargs="*", default=[300, 3000])
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--cpu", action="store_true")
    given = parser.parse_args()
    if given.cpu:
        global clock
        clock = time.process_time
    window = open_window()
    table = {}
    with tempfile.TemporaryDirectory() as folder:
        for nodes in given.nodes:
            path = Path(folder, f"crafting{nodes}.yaml")
            runs = [measure(window, path, crafting(nodes)) for _ in range(given.runs)]
            for name in runs[0]:
                best = max if name.endswith("frames/s") else min
                table.setdefault(name, []).append(best(run[name] for run in runs))
    window.close()
    print(f"drawing an edit of the settlement: {redrawing(given.runs):.0f} ms")
    print(f"{'nodes':52}", *(f"{nodes:>8}" for nodes in given.nodes))
    for name, figures in table.items():
        print(f"{name:52}", *(f"{figure:8.{2 if figure < 10 else 0}f}" for figure in figures))


if __name__ == "__main__":
    main()
