"""The result type of the checks."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal

from goap.errors import Place
from goap.expr.values import Value


class Severity(StrEnum):
    """How serious a finding is."""

    ERROR = "error"
    """Something that the domain declares can never work."""
    WARNING = "warning"
    """It looks like a mistake, but the author may have meant it."""


@dataclass(frozen=True, slots=True)
class Finding:
    """One mistake that a check found in a domain, with advice on how to fix it."""

    kind: Literal["action", "fact", "goal", "mode", "test", "domain"]
    """The kind of thing that `subject` names."""
    subject: str
    message: str
    """A full sentence that says what is wrong. It names the subject and shows `state`."""
    advice: str
    place: Place | None = None
    """The place in the file. None for a domain that was built in Python."""
    state: Mapping[str, Value] | None = field(default=None, hash=False)
    """A state in which the mistake shows, as the facts that differ from the initial state."""
    mode: str | None = None
    """The mode in which the mistake shows."""
    sampled: bool = False
    """True if `state` was found by sampling, so a game may never reach it."""
    t: float | None = None
    """The time at which it shows, if it was found in a run."""
    code: str = ""
    """The check's name, such as `unused-fact`. `check` fills in this and `severity`."""
    severity: Severity = Severity.WARNING

    @property
    def line(self) -> int | None:
        return (self.place.line or None) if self.place else None

    def to_data(self) -> dict[str, Any]:
        """Return the finding as the JSON object that `goap check --json` prints."""
        return {
            "severity": self.severity.value,
            "code": self.code,
            "subject": self.subject,
            "message": self.message,
            "line": self.line,
            "file": self.place and self.place.file,
            "kind": self.kind,
            "advice": self.advice,
            "state": None if self.state is None else dict(self.state),
            "mode": self.mode,
            "sampled": self.sampled,
            "t": self.t,
        }

    def __str__(self) -> str:
        where = f"{self.place}: " if self.place else ""
        lines = [f"{where}{self.severity}: {self.message} [{self.code}]"]
        if self.sampled:
            lines.append("  note: found by sampling; a game may never be in this state")
        return "\n".join((*lines, f"  try: {self.advice}"))
