"""What a check reports."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal

from goap.errors import Place
from goap.expr.values import Value


class Severity(StrEnum):
    ERROR = "error"
    """Something that the domain declares can never work."""
    WARNING = "warning"
    """True, but it may be what the author meant."""


class Code(StrEnum):
    NO_EFFECTS = "no-effects"
    NO_CONDITIONS = "no-conditions"
    CONTRADICTION = "contradiction"
    UNREACHABLE_GOAL = "unreachable-goal"
    DEAD_ACTION = "dead-action"
    TEST_FAILED = "test-failed"
    USELESS_ACTION = "useless-action"
    DOMINATED_ACTION = "dominated-action"
    NEVER_PROVIDED = "never-provided"
    UNUSED_FACT = "unused-fact"
    UNBOUNDED_GROWTH = "unbounded-growth"
    OVERESTIMATING_HEURISTIC = "overestimating-heuristic"
    NEGATIVE_COST = "negative-cost"
    GOAL_GAP = "goal-gap"
    GOAL_DROPS_ITSELF = "goal-drops-itself"
    UNREACHABLE_MODE = "unreachable-mode"
    SHORT_TIMEOUT = "short-timeout"


_ERRORS = {
    Code.NO_EFFECTS,
    Code.NO_CONDITIONS,
    Code.CONTRADICTION,
    Code.UNREACHABLE_GOAL,
    Code.DEAD_ACTION,
    Code.TEST_FAILED,
}


@dataclass(frozen=True, slots=True)
class Finding:
    code: Code
    kind: Literal["action", "fact", "goal", "mode", "test", "domain"]
    """What `subject` is the name of."""
    subject: str
    message: str
    """What is wrong: a whole sentence, which names the subject and shows `state`."""
    advice: str
    """What to try."""
    place: Place | None = None
    """None for a domain that was built in Python."""
    state: Mapping[str, Value] | None = field(default=None, hash=False)
    """The state that it rests on, as the facts that differ from the initial ones."""
    mode: str | None = None
    """The mode that it rests on."""
    sampled: bool = False
    """`state` was found by sampling: the finding is true there, but a game may never get there."""

    @property
    def severity(self) -> Severity:
        return Severity.ERROR if self.code in _ERRORS else Severity.WARNING

    @property
    def line(self) -> int | None:
        return (self.place.line or None) if self.place else None

    def to_data(self) -> dict[str, Any]:
        """As `goap check --json` prints it."""
        return {
            "severity": self.severity.value,
            "code": self.code.value,
            "subject": self.subject,
            "message": self.message,
            "line": self.line,
            "file": self.place and self.place.file,
            "kind": self.kind,
            "advice": self.advice,
            "state": None if self.state is None else dict(self.state),
            "mode": self.mode,
            "sampled": self.sampled,
        }

    def __str__(self) -> str:
        where = f"{self.place}: " if self.place else ""
        lines = [f"{where}{self.severity}: {self.message} [{self.code}]"]
        if self.sampled:
            lines.append("  note: found by sampling; a game may never be in this state")
        return "\n".join((*lines, f"  try: {self.advice}"))
