"""The `goap-studio` command: reads its arguments, then opens the window or takes a screenshot."""

import argparse
import math
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Final, NoReturn

from goap.errors import DomainError, GoapError, look_up
from goap.formats.scalars import parse_setting
from goap.history.recording import Recording
from goap.search.problem import WhatIf
from goap.version import VERSION
from studio.crash_handler import handle_crashes
from studio.display import start_qt
from studio.models.game import launching
from studio.models.game.connection import wait_for_game
from studio.models.opening import open_recording
from studio.models.session import Page, Session
from studio.models.settings import Theme, settings_folder
from studio.models.source import DomainSource, load_source

if TYPE_CHECKING:
    from studio.main_window import MainWindow

_VIEWS: Final = {
    "graph": Page.GRAPH,
    "search": Page.SEARCH,
    "why": Page.WHY,
    "map": Page.DECISION_MAP,
    "source": Page.SOURCE,
    "live": Page.GRAPH,
    "world": Page.WORLD,
    "report": Page.REPORT,
}
_SWITCH_SECONDS: Final = 0.0005
"""How long a searching thread may keep the interpreter from the UI thread, which needs it often."""


def main(argv: Sequence[str] | None = None) -> int:
    """Run the studio, and return its exit status: 2 for bad input, or if Qt cannot start."""
    args = parse_arguments(argv)
    if args.screenshot:
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
        if sys.platform == "win32":  # There, the offscreen platform finds no fonts by itself.
            fonts = Path(os.environ.get("WINDIR", "C:/Windows"), "Fonts")
            os.environ.setdefault("QT_QPA_FONTDIR", str(fonts))
    session = Session(None if args.screenshot else settings_folder())
    try:
        open_from_arguments(session, args)
        return _run_window(session, args.screenshot, force=args.force)
    except GoapError as error:
        print(f"goap-studio: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    finally:
        session.shut_down()


def parse_arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    """Parse and check the command line. A recording's path is put in `recording`, not `file`."""
    parser = argparse.ArgumentParser(
        prog="goap-studio",
        description="See a GOAP domain, follow a running game, and step a search.",
    )
    option = parser.add_argument
    files = "a domain file or folder, DOMAIN.pddl PROBLEM.pddl, module.py:name, sample or recording"
    option("file", nargs="*", default=[], metavar="FILE", help=files)
    attach = "follow the simulation with this name, port, or [token@]host:port; alone, the only one"
    option("--attach", nargs="?", const="", metavar="ADDRESS", help=attach)
    option("--demo", metavar="NAME", help="start a bundled simulation and follow it")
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

    args = parser.parse_args(argv)
    recorded = bool(args.file) and DomainSource(tuple(args.file)).is_recording
    args.recording, args.file = (args.file[0], []) if recorded else (None, args.file)
    live = recorded or args.attach is not None or args.demo is not None
    if (args.demo is not None) + recorded + (args.attach is not None or bool(args.file)) > 1:
        parser.error("a RECORDING or --demo is not allowed with another thing to open")
    if not recorded and (args.agent or args.at is not None):
        parser.error("--agent and --at need a RECORDING")
    if args.at is not None and not math.isfinite(args.at):
        parser.error("--at takes a time in seconds")
    if not args.file and (args.goal or args.scenario or args.mode or args.set):
        parser.error("--goal, --scenario, --mode and --set need a FILE")
    if args.view == "source" and not args.file:
        parser.error("--view source needs a FILE")
    if args.view in ("live", "report") and not live:
        parser.error(f"--view {args.view} needs --attach or --demo, or a RECORDING")
    if args.step is not None and (args.step < 0 or args.view not in (None, "search")):
        parser.error("--step takes a number from 0 up, and goes with --view search")
    if not args.file and not live and (args.view or args.step is not None):
        parser.error("--view and --step need a FILE, --attach or --demo")
    if args.screenshot and args.screenshot.suffix.lower() != ".png":
        parser.error("--screenshot writes a PNG: give a name that ends in .png")
    if args.force and not args.screenshot:
        parser.error("--force goes with --screenshot")
    return args


def open_from_arguments(session: Session, args: argparse.Namespace) -> None:
    """Open what the command line names, before there is a window. Bad input raises `GoapError`."""
    if args.theme:
        session.preferences.theme = Theme(args.theme)
    if args.file:
        loaded = load_source(DomainSource.of(*args.file))
        if (domain := loaded.domain) is None:
            raise DomainError(*loaded.errors)
        values = dict(parse_setting(domain, text) for text in args.set)
        what_if = WhatIf(args.scenario, values, goal=args.goal, mode=args.mode)
        what_if.apply(domain)
        session.open_document(loaded, what_if)
    elif args.recording:
        recording = Recording(Path(args.recording).absolute())
        try:
            agent = args.agent and look_up("agent", args.agent, {n: n for n in recording.agents})
        except GoapError:
            recording.close()
            raise
        open_recording(session, recording, agent, args.at)
    elif args.demo is not None:
        launching.run_demo(session, args.demo)
    if args.attach is not None:
        launching.attach(session, wait_for_game(args.attach))
    if args.view == "search" or args.step is not None:
        session.stepper.initial_step = 1 if args.step is None else args.step
        session.navigation.turn_to(Page.SEARCH)
    elif args.view:
        session.navigation.turn_to(_VIEWS[args.view])


def tune_interpreter(window: "MainWindow") -> None:
    """Set Python's thread switching and garbage collection so that jobs do not stall the UI."""
    from studio.garbage import GarbageCollector

    sys.setswitchinterval(_SWITCH_SECONDS)
    GarbageCollector(window)


def _run_window(session: Session, picture: Path | None, *, force: bool) -> int:
    """Show the window until it is closed, or only save its screenshot to `picture`."""

    def abort(message: str) -> NoReturn:
        print(f"goap-studio: {message}", file=sys.stderr, flush=True)
        session.shut_down()
        os._exit(2)

    application = start_qt(abort)
    application.setStyle("Fusion")
    # These import Qt, which is only now known to load.
    from studio import screenshot
    from studio.main_window import MainWindow

    window = MainWindow(session)
    tune_interpreter(window)
    if picture is not None:
        screenshot.take(window, picture, force=force)
        return 0
    signals = [signal.SIGINT, signal.SIGTERM]
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup
        signals.append(signal.SIGHUP)
    for number in signals:
        signal.signal(number, lambda *_: application.exit())
    with handle_crashes(session, settings_folder(), window.error_banner.refresh):
        window.show()
        return application.exec()
