"""The model of the Replay tab: a game's past decisions, made again with an edited domain."""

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
    """Replays a history's decisions in a job, and collects those that would change."""

    def __init__(
        self, notifier: Notifier, history: HistorySource, domain: Domain, title: str
    ) -> None:
        """`title` names the file that `domain` came from."""
        self.domain, self.title = domain, title
        self._decisions = DecisionReplay(history, domain)
        self._edit_analysis = EditAnalysis(history, domain)
        self.edits: EditReport | None = None
        """The report on edits that take effect between decisions. It arrives last."""
        self.replayed_count = 0
        self.changed: dict[tuple[str, float], ReplayedDecision] = {}
        """The decisions that would change, by agent and time."""
        self.groups: dict[tuple[str, str], list[ReplayedDecision]] = {}
        """The same decisions, grouped by the old plan and the new plan, ignoring targets."""
        self.assumed: set[str] = set()
        """The callables that the game never answered, so that their answers were assumed."""
        notifier.jobs.start(REPLAY_JOB, self._run, self._add_results)

    @property
    def finished(self) -> bool:
        return self.edits is not None

    @property
    def remaining(self) -> int:
        return self._decisions.total - self._decisions.done

    def _run(self, cancelled: CancelToken) -> Iterator[list[ReplayedDecision] | EditReport]:
        batch, due = [], 0.0
        for decision in self._decisions:
            if cancelled():
                return
            batch.append(decision)
            if time.monotonic() >= due:
                yield batch
                batch, due = [], time.monotonic() + _REPORT_EVERY_SECONDS
        yield batch
        yield self._edit_analysis.run(cancelled)

    def _add_results(self, batch: list[ReplayedDecision] | EditReport) -> None:
        if isinstance(batch, EditReport):
            self.edits = batch
            return
        for decision in batch:
            self.replayed_count += 1
            self.assumed.update(decision.assumed)
            if decision.changed:
                self.changed[decision.agent, decision.t] = decision
                key = _outline(decision.before), _outline(decision.after)
                key = (key[0], f"keeps to {decision.after.goal}") if decision.keeps_plan else key
                self.groups.setdefault(key, []).append(decision)


def _outline(plan: Plan) -> str:
    """Return a plan as text, without the targets of its steps."""
    steps = (step.partition("(")[0] or step for step in plan.steps)
    return f"{plan.goal}: {steps_text([*steps])}" if plan.steps else str(plan)
