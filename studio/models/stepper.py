"""The cursor of the search debugger.

The recorded search is run again to its end, off the UI thread, and reported as ever larger
snapshots. Stepping either way then only moves a number.
"""

import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Final

from goap.history.moment import Choice
from goap.model.domain import Domain
from goap.search.options import Heuristic
from goap.search.record import SearchRecord
from studio.models.jobs import Cancelled, Jobs
from studio.models.tree import Step, Tree

_JOB: Final = "Searching"
_FIRST_SNAPSHOT, _GROWTH = 500, 3
"""A snapshot costs as much as the trace is long, so each is this many times the last."""
_END: Final = sys.maxsize


class Stepper:
    def __init__(
        self, jobs: Jobs, changed: Callable[[], None], fail: Callable[[str], None]
    ) -> None:
        self._jobs, self._changed, self._fail = jobs, changed, fail
        self.step: Step | None = None
        self.picked: int | None = None
        """A node that the user chose to look at, in place of the step's own."""
        self.heuristic: Heuristic | None = None
        """None while there is no search to step."""
        self.first_step = 1
        """Where the cursor starts on the next search."""
        self._subject: tuple[Domain, SearchRecord] | None = None
        self._wanted = 0
        """Where the cursor is to be, once the search has got that far."""

    @property
    def node(self) -> int:
        return self.picked if self.picked is not None else self.step.node if self.step else 0

    @property
    def heuristics(self) -> list[Heuristic]:
        if self._subject is None:
            return []
        domain, record = self._subject
        lacking = {Heuristic.AUTO} | (
            set() if domain.goal(record.goal).heuristic else {Heuristic.OWN}
        )
        return [heuristic for heuristic in Heuristic if heuristic not in lacking]

    @property
    def faithful(self) -> bool | None:
        """Whether this search ended as the recorded one did; None until it has ended."""
        result = self.step.tree.result if self.step else None
        return None if result is None or self._subject is None else self._subject[1].matches(result)

    def take_up(self, domain: Domain, choice: Choice | None) -> None:
        """Step the search that made `choice`, unless it is being stepped already."""
        record = choice.search if choice else None
        if record is None:
            self.drop()
        elif self._subject is None or self._subject[1] is not record:
            self._subject = domain, record
            self._run(record.options.heuristic)

    def drop(self) -> None:
        self._jobs.cancel(_JOB)
        self.step = self.picked = self.heuristic = self._subject = None

    def use(self, heuristic: Heuristic) -> None:
        self._run(heuristic)
        self._changed()

    def can_move(self, direction: int) -> bool:
        if self.step is None:
            return False
        return not self.step.is_last if direction > 0 else self.step.number > 0

    def move(self, steps: int) -> None:
        if self.step is not None:
            self.go_to(self.step.number + steps)

    def run_to_end(self) -> None:
        self.go_to(_END)

    def go_to(self, number: int) -> None:
        if self.step is not None:
            self._wanted, self.picked = max(number, 0), None
            self._show(self.step.tree)
            self._changed()

    def pick(self, node: object) -> None:
        self.picked = node if isinstance(node, int) else None
        self._changed()

    def _run(self, heuristic: Heuristic) -> None:
        if self._subject is not None:
            domain, record = self._subject
            options = replace(record.options, heuristic=heuristic, backward=False)
            self.step, self.picked, self.heuristic = None, None, heuristic
            self._wanted, self.first_step = self.first_step, 1
            work = partial(_snapshots, domain, replace(record, options=options))
            self._jobs.start(_JOB, work, self._show, self._fail)

    def _show(self, tree: Tree) -> None:
        self.step = Step(tree, min(self._wanted, len(tree.order)))


def _snapshots(domain: Domain, record: SearchRecord, cancelled: Cancelled) -> Iterator[Tree]:
    search, due = record.rerun(domain), _FIRST_SNAPSHOT
    cancelled.then(search.cancel)
    while search.result is None:
        search.advance(due - search.expanded)
        yield Tree(search)
        due *= _GROWTH
