"""Spaces out the checks of goals that have no plan, where reading the targets makes them slow."""

from collections.abc import Hashable, Sequence
from typing import Final, NamedTuple

from goap.agent.compiled_brain import CompiledBrain
from goap.agent.targets import count_targets
from goap.agent.timers import FEW_TARGETS, POLL_SECONDS, Backoff, poll_interval
from goap.expr.values import Value
from goap.model.candidates import CandidateSet

_CHECKS_PER_BACKOFF: Final = 4


class RetryThrottle(NamedTuple):
    """Delays the next check of a goal with no plan until `until`, unless `outline` changes.

    `outline` has the facts that are not numbers, and which of the goals' conditions hold.
    """

    until: float
    outline: Hashable

    @classmethod
    def after_check(
        cls,
        brain: CompiledBrain,
        row: Sequence[Value],
        candidates: CandidateSet | None,
        retry: Backoff | None,
        t: float,
    ) -> "RetryThrottle | None":
        """Return the delay after a check of these facts and candidates; None if checks are cheap.

        The delay grows with the back-off `retry`.
        """
        targets = count_targets(candidates)
        if targets <= FEW_TARGETS and not (brain.go_actions or brain.changes_targets):
            return None
        share = (retry.until - retry.since) / _CHECKS_PER_BACKOFF if retry else 0.0
        wait = max(POLL_SECONDS, poll_interval(targets), share)
        return cls(round(t + wait, 6), brain.outline(row))

    def delays(self, brain: CompiledBrain, row: Sequence[Value], t: float) -> bool:
        return t < self.until and brain.outline(row) == self.outline
