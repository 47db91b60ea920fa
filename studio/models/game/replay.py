"""A past's decisions, made again with an edited domain."""

import time
from collections.abc import Iterator
from typing import Final

from goap.explain.decision_replay import DecisionReplay, ReplayedDecision
from goap.explain.edits import EditAnalysis, EditReport
from goap.history.source import HistorySource
from goap.model.domain import Domain
from goap.search.result import Plan
from studio.models.jobs import CancelToken
from studio.models.notifier import Notifier
from studio.models.wording import steps_text

REPLAY_JOB: Final = "Replaying"
_REPORT_EVERY_SECONDS: Final = 0.1


class ReplayModel:
    def __init__(self, host: Notifier, past: HistorySource, domain: Domain, title: str) -> None:
        """`title` names the file that `domain` came from."""
        self.domain, self.title = domain, title
        self._retrial = DecisionReplay(past, domain)
        self._comparison = EditAnalysis(past, domain)
        self.edits: EditReport | None = None
        """Those that act between decisions. They are known last."""
        self.replayed_count = 0
        self.changed: dict[tuple[str, float], ReplayedDecision] = {}
        """By agent and time."""
        self.groups: dict[tuple[str, str], list[ReplayedDecision]] = {}
        """The same, by the plan as it was and as it would be, whatever its targets."""
        self.assumed: set[str] = set()
        host.jobs.start(REPLAY_JOB, self._batches, self._take, host.show_error)

    @property
    def finished(self) -> bool:
        return self.edits is not None

    @property
    def remaining(self) -> int:
        return self._retrial.total - self._retrial.done

    def _batches(self, cancelled: CancelToken) -> Iterator[list[ReplayedDecision] | EditReport]:
        batch, due = [], 0.0
        for ruling in self._retrial:
            if cancelled():
                return
            batch.append(ruling)
            if time.monotonic() >= due:
                yield batch
                batch, due = [], time.monotonic() + _REPORT_EVERY_SECONDS
        yield batch
        yield self._comparison.run(cancelled)

    def _take(self, batch: list[ReplayedDecision] | EditReport) -> None:
        if isinstance(batch, EditReport):
            self.edits = batch
            return
        for ruling in batch:
            self.replayed_count += 1
            self.assumed.update(ruling.assumed)
            if ruling.changed:
                self.changed[ruling.agent, ruling.t] = ruling
                kind = _outline(ruling.before), _outline(ruling.after)
                kind = (kind[0], f"keeps to {ruling.after.goal}") if ruling.keeps_plan else kind
                self.groups.setdefault(kind, []).append(ruling)


def _outline(plan: Plan) -> str:
    steps = (step.partition("(")[0] or step for step in plan.steps)
    return f"{plan.goal}: {steps_text([*steps])}" if plan.steps else str(plan)
