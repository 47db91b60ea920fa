"""`goap-studio`: checks the input and the display, then opens the window or takes its picture."""

import argparse
import gc
import math
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Final

from goap.errors import DomainError, GoapError, look_up
from goap.formats.scalars import parse_setting
from goap.history.recording import Recording
from goap.search.problem import WhatIf
from goap.version import VERSION
from studio.crash_handler import handle_crashes
from studio.display import check_display
from studio.models.game import launching
from studio.models.game.connection import wait_for_game
from studio.models.opening import open_recording
from studio.models.session import Page, Session
from studio.models.settings import Theme, settings_folder
from studio.models.source import DomainSource, load_source

# MERGED: The command line of `goap-studio`, and what it asks to have open. No Qt.

_VIEWS: Final = {
    "graph": Page.GRAPH,
    "search": Page.SEARCH,
    "why": Page.WHY,
    "map": Page.MAP,
    "source": Page.SOURCE,
    "live": Page.GRAPH,
    "world": Page.WORLD,
}


def parse_arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="goap-studio",
        description="See a GOAP domain, follow a running game, and step a search.",
    )
    source = parser.add_mutually_exclusive_group().add_argument
    files = "a domain file, DOMAIN.pddl PROBLEM.pddl, module.py:name, a sample, or a recording"
    source("file", nargs="*", default=[], metavar="FILE", help=files)
    attach = "follow the simulation with this name, port, or [token@]host:port; alone, the only one"
    source("--attach", nargs="?", const="", metavar="ADDRESS", help=attach)
    source("--demo", metavar="NAME", help="start a bundled simulation and follow it")
    option = parser.add_argument
    option("--view", choices=_VIEWS, help="the view to begin on")
    option("--goal", metavar="G", help="plan for this goal, relevant or not")
    option("--step", type=int, metavar="N", help="show the search after N expansions")
    option("--scenario", metavar="NAME", help="begin in one of the domain's scenarios")
    option("--mode", metavar="NAME", help="begin in one of the domain's modes")
    option("--set", action="append", default=[], metavar="FACT=VALUE", help="set a fact; repeats")
    option("--agent", metavar="NAME", help="begin on this agent of a recording")
    option("--at", type=float, metavar="T", help="begin at this time of a recording")
    option("--screenshot", type=Path, metavar="OUT.png", help="write a picture, with no display")
    option("--force", action="store_true", help="let --screenshot replace any picture")
    option("--theme", choices=("dark", "light"), help="choose a theme")
    option("--version", action="version", version=f"%(prog)s {VERSION}")

    given = parser.parse_args(argv)
    recorded = bool(given.file) and DomainSource(tuple(given.file)).is_recording
    given.recording, given.file = (given.file[0], []) if recorded else (None, given.file)
    live = recorded or given.attach is not None or given.demo is not None
    if not recorded and (given.agent or given.at is not None):
        parser.error("--agent and --at need a RECORDING")
    if given.at is not None and not math.isfinite(given.at):
        parser.error("--at takes a time in seconds")
    if not given.file and (given.goal or given.scenario or given.mode or given.set):
        parser.error("--goal, --scenario, --mode and --set need a FILE")
    if given.view == "source" and not given.file:
        parser.error("--view source needs a FILE")
    if given.view in ("live", "world") and not live:
        parser.error(f"--view {given.view} needs --attach or --demo, or a RECORDING")
    if given.step is not None and (given.step < 0 or given.view not in (None, "search")):
        parser.error("--step takes a number from 0 up, and goes with --view search")
    if not given.file and not live and (given.view or given.step is not None):
        parser.error("--view and --step need a FILE, --attach or --demo")
    if given.screenshot and given.screenshot.suffix.lower() != ".png":
        parser.error("--screenshot writes a PNG: give a name that ends in .png")
    if given.force and not given.screenshot:
        parser.error("--force goes with --screenshot")
    return given


def open_from_arguments(session: Session, given: argparse.Namespace) -> None:
    """Open what was asked for. Bad input raises `GoapError` here, before there is a window."""
    if given.theme:
        session.preferences.theme = Theme(given.theme)
    if given.file:
        reading = load_source(DomainSource.of(*given.file))
        if (domain := reading.domain) is None:
            raise DomainError(*reading.errors)
        values = dict(parse_setting(domain, text) for text in given.set)
        what_if = WhatIf(given.scenario, values, goal=given.goal, mode=given.mode)
        what_if.apply(domain)
        session.open_document(reading, what_if)
    elif given.recording:
        open_recording(session, recording := Recording(Path(given.recording).absolute()))
        if given.agent:
            session.navigation.follow(
                look_up("agent", given.agent, {name: name for name in recording.agents})
            )
        session.navigation.seek(given.at)
    elif given.attach is not None:
        launching.attach(session, wait_for_game(given.attach))
    elif given.demo is not None:
        launching.run_demo(session, given.demo)
    if given.view == "search" or given.step is not None:
        session.stepper.initial_step = 1 if given.step is None else given.step
        session.navigation.turn_to(Page.SEARCH)
    elif given.view:
        session.navigation.turn_to(_VIEWS[given.view])


_SWITCH_SECONDS: Final = 0.0005
"""How long a searching thread may keep the interpreter from the UI, which asks for it often."""
_COLLECT_AFTER: Final = 10_000, 5, 200
"""A full collection stops every thread, and by default loading a large domain causes dozens."""


def main(argv: Sequence[str] | None = None) -> int:
    given = parse_arguments(argv)
    if given.screenshot:
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
        if sys.platform == "win32":  # There that platform finds no fonts by itself.
            fonts = Path(os.environ.get("WINDIR", "C:/Windows"), "Fonts")
            os.environ.setdefault("QT_QPA_FONTDIR", str(fonts))
    tune_interpreter()
    session = Session(None if given.screenshot else settings_folder())
    try:
        open_from_arguments(session, given)
        check_display()
        return _run(session, given.screenshot, force=given.force)
    except GoapError as error:
        print(f"goap-studio: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    finally:
        session.shut_down()


def tune_interpreter() -> None:
    """So that work on other threads does not hold up the UI's."""
    sys.setswitchinterval(_SWITCH_SECONDS)
    gc.set_threshold(*_COLLECT_AFTER)


def _run(session: Session, picture: Path | None, *, force: bool) -> int:
    # Qt is imported only now that it is known to load.
    from PySide6.QtWidgets import QApplication

    from studio import screenshot
    from studio.main_window import MainWindow

    application = QApplication(["goap-studio"])
    application.setStyle("Fusion")
    window = MainWindow(session)
    if picture is not None:
        screenshot.take(window, picture, force=force)
        return 0
    endings = [signal.SIGINT, signal.SIGTERM]
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup
        endings.append(signal.SIGHUP)
    for number in endings:
        signal.signal(number, lambda *_: application.exit())
    with handle_crashes(session, settings_folder(), window.notice.refresh):
        window.show()
        return application.exec()
