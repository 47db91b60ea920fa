"""A past's decisions, made again with an edited domain."""

import time
from collections.abc import Iterator
from typing import Final

from goap.history.edits import Comparison, Edits
from goap.history.past import Past
from goap.history.retrial import Retrial, Ruling
from goap.model.domain import Domain
from goap.search.result import Plan
from studio.models.host import Host
from studio.models.jobs import Cancelled
from studio.models.wording import steps_text

JOB: Final = "Replaying"
_REPORT_EVERY_SECONDS: Final = 0.1


class Replay:
    def __init__(self, host: Host, past: Past, domain: Domain, title: str) -> None:
        """`title` names the file that `domain` came from."""
        self.domain, self.title = domain, title
        self._retrial = Retrial(past, domain)
        self._comparison = Comparison(past, domain)
        self.edits: Edits | None = None
        """Those that act between decisions. They are known last."""
        self.tried = 0
        self.changed: dict[tuple[str, float], Ruling] = {}
        """By agent and time."""
        self.kinds: dict[tuple[str, str], list[Ruling]] = {}
        """The same, by the plan as it was and as it would be, whatever its targets."""
        self.assumed: set[str] = set()
        host.jobs.start(JOB, self._batches, self._take, host.fail)

    @property
    def finished(self) -> bool:
        return self.edits is not None

    @property
    def remaining(self) -> int:
        return self._retrial.total - self._retrial.done

    def _batches(self, cancelled: Cancelled) -> Iterator[list[Ruling] | Edits]:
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

    def _take(self, batch: list[Ruling] | Edits) -> None:
        if isinstance(batch, Edits):
            self.edits = batch
            return
        for ruling in batch:
            self.tried += 1
            self.assumed.update(ruling.assumed)
            if ruling.changed:
                self.changed[ruling.agent, ruling.t] = ruling
                kind = _outline(ruling.before), _outline(ruling.after)
                kind = (kind[0], f"keeps to {ruling.after.goal}") if ruling.kept else kind
                self.kinds.setdefault(kind, []).append(ruling)


def _outline(plan: Plan) -> str:
    steps = (step.partition("(")[0] or step for step in plan.steps)
    return f"{plan.goal}: {steps_text([*steps])}" if plan.steps else str(plan)
