"""How soon an edit shows its plan: `python -m tests.benchmarks.editing`.

It changes a cost in the real window, with no display, and waits until the new plan is painted.
"""

import statistics
import sys
import time
from functools import partial

from tests.benchmarks.workbench import run_until  # It chooses Qt's platform.

# isort: split
from PySide6.QtWidgets import QApplication

from goap.editing.draft import Draft
from studio import app, theme
from studio.main_window import MainWindow
from studio.models.opening import open_source
from studio.models.session import Session
from studio.models.source import DomainSource

EDITS = 15


def milliseconds_to_plan(window, action, cost):
    session, document, answers = window.session, window.session.document, []
    began = time.perf_counter()
    edit = partial(Draft.set, path=("actions", action, "cost"), value=cost)
    document.apply("Set the cost", edit, done=answers.append)
    run_until(lambda: answers and document.is_planned)
    QApplication.processEvents()
    elapsed = time.perf_counter() - began
    assert answers == [""]
    run_until(lambda: not session.jobs.running)
    return 1000 * elapsed


def main():
    app.tune_interpreter()
    QApplication([]).setStyle("Fusion")
    window = MainWindow(session := Session())
    window.resize(*theme.WINDOW_SIZE)
    window.show()
    for name in sys.argv[1:] or ["woodcutter", "settlement", "smith"]:
        open_source(session, DomainSource.of(name))
        run_until(lambda: not session.jobs.running)
        action = next(iter(session.domain.actions))
        times = [milliseconds_to_plan(window, action, 2 + number) for number in range(EDITS)]
        print(f"{name:12} median {statistics.median(times):4.0f} ms, at most {max(times):4.0f}")
        session.document.editor.discard()
    window.close()


if __name__ == "__main__":
    main()
