"""How soon an edit shows its plan: `python -m tests.benchmarks.editing`.

It changes a cost in the real window, with no display, and waits until the new plan is painted.
"""

import statistics
import sys
import time
from functools import partial

from tests.benchmarks.workbench import open_window, run_until  # It chooses Qt's platform.

# isort: split
from PySide6.QtWidgets import QApplication

from goap.editing.draft import Draft
from studio.models.opening import open_source
from studio.models.source import DomainSource

EDITS = 15


def milliseconds_to_plan(window, action, cost):
    session, document, answers = window.session, window.session.document, []
    began = time.perf_counter(), time.process_time()
    edit = partial(Draft.set, path=("actions", action, "cost"), value=cost)
    document.apply("Set the cost", edit, done=answers.append)
    run_until(lambda: answers and document.is_planned)
    QApplication.processEvents()
    elapsed, cpu = time.perf_counter() - began[0], time.process_time() - began[1]
    assert answers == [""]
    run_until(lambda: not session.jobs.running)
    return 1000 * elapsed, 1000 * cpu


def main():
    window = open_window()
    session = window.session
    for name in sys.argv[1:] or ["woodcutter", "settlement", "smith", "forester"]:
        open_source(session, DomainSource.of(name))
        run_until(lambda: not session.jobs.running)
        action = next(iter(session.domain.actions))
        times = [milliseconds_to_plan(window, action, 2 + number) for number in range(EDITS)]
        for clock, each in zip(("elapsed", "CPU"), zip(*times, strict=True), strict=True):
            print(f"{name}, {clock}: median {statistics.median(each):.0f} ms, most {max(each):.0f}")
        session.document.editor.discard()
    window.close()


if __name__ == "__main__":
    main()
