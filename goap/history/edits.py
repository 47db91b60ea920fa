"""The edits to a domain that act between decisions, and where a past would have met them.

Making decisions again cannot show these: a timeout, an effect, a cooldown, a replan rule.
"""

import math
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Final, NamedTuple, TypeAlias

from goap.agent import events
from goap.explain.phrases import counted
from goap.formats.document import to_document
from goap.history.moment import Moment
from goap.history.past import Past
from goap.history.renames import with_old_names
from goap.model.domain import Domain
from goap.model.errors import CancelledError
from goap.model.state import Context
from goap.model.terms import Callback, Term, leaves, reads
from goap.model.values import UndefinedError, show

_NOT_RUN: Final = {"description", "group", "use", "with"}
_SEEN_IN_DECISIONS: Final = {
    "actions": {"cost", "target", "nearest"},
    "goals": {"priority", "weight", "heuristic", "within", "target", "nearest"},
    "modes": {"actions", "goals"},
    "facts": set(),
}
_RUN_TIME_KEYS: Final = "replan", "reserve", "transitions", "mode", "targets", "position", "claims"
_TOLERANCE: Final = 1e-6

Occasion: TypeAlias = Callable[[Moment, float, events.Event | None], Hashable]
"""Given a moment, the time until which it lasted and the event that ended it: what the edit bears
on then, such as the running step, or else None."""


@dataclass(slots=True)
class Edit:
    """One key that differs, and how often the past would have met the difference."""

    subject: str
    """The action, goal, mode or fact; empty for a key of the domain itself."""
    key: str
    before: Any
    after: Any
    """As in a domain file; None where the key is not given."""
    unit: str
    """What `affected` counts."""
    affected: int = 0
    first: tuple[str, float] | None = None
    """The agent and the time."""

    @property
    def change(self) -> str:
        """`Drill's timeout: unset → 1`."""
        owner = f"{self.subject}'s " if self.subject else ""
        return f"{owner}{self.key}: {_said(self.before)} → {_said(self.after)}"

    def __str__(self) -> str:
        if self.first is None:
            return f"{self.change}; no recorded {self.unit} is affected"
        agent, t = self.first
        met = counted(self.affected, self.unit)
        return f"{self.change}; affects {met}, first {agent} at {t:.2f} s"


class Edits(NamedTuple):
    edits: list[Edit]
    renames: list[tuple[str, str]]
    """Each old name with its new one. These are no change."""

    @property
    def met(self) -> list[Edit]:
        """Those that the past would have met."""
        return [edit for edit in self.edits if edit.affected]

    @property
    def renaming(self) -> str:
        """A sentence on the renames; empty if there are none."""
        pairs = ", ".join(f"{old} → {new}" for old, new in self.renames)
        return pairs and f"Taken as renamed, and shown by the old name: {pairs}."


@dataclass(slots=True)
class _Tally:
    edit: Edit
    occasion: Occasion
    latest: dict[str, Hashable] = field(default_factory=dict)
    """By agent, so that an occasion which lasts is counted once."""

    def see(self, moment: Moment, until: float, event: events.Event | None) -> None:
        agent, now = moment.agent or "", self.occasion(moment, until, event)
        if now is not None and now != self.latest.get(agent):
            self.edit.affected += 1
            self.edit.first = self.edit.first or (agent, moment.t)
        self.latest[agent] = now


class Comparison:
    """Compares the domains of a past with an edited one. `run` it once, on any thread.

    Of several domains, only the one that `edited` is named after is compared.
    """

    def __init__(self, past: Past, edited: Domain, agent: str | None = None) -> None:
        """With `agent`, only its events count."""
        self._edited, self._entries, self._end = edited, past.entries(agent), past.now
        self._has_several = len({line.domain for line in past.roster()}) > 1
        self._tallies: dict[int, list[_Tally]] = {}
        """By the id of each version of a domain."""
        self._edits: dict[str, Edit] = {}
        self._renames: dict[tuple[str, str], None] = {}

    def run(self, cancelled: Callable[[], bool] = bool) -> Edits:
        latest: dict[str, Moment] = {}
        for event, moment in self._entries:
            if cancelled():
                raise CancelledError("the comparison was cancelled")
            last = latest.pop(event.agent, None)
            # Within a tick, only the end of a step counts: its facts may be half written.
            if last is not None and (event.t > last.t or isinstance(event, events.ActionFailed)):
                self._see(last, event.t, event)
            if not isinstance(event, events.AgentRemoved):
                latest[event.agent] = moment
        for moment in latest.values():
            self._see(moment, self._end, None)
        return Edits([*self._edits.values()], [*self._renames])

    def _see(self, moment: Moment, until: float, event: events.Event | None) -> None:
        old = moment.domain
        if self._has_several and old.name != self._edited.name:
            return
        if id(old) not in self._tallies:
            new, names = with_old_names(old, self._edited)
            self._renames |= dict.fromkeys(names)
            self._tallies[id(old)] = [
                _Tally(self._edits.setdefault(edit.change, edit), occasion)
                for edit, occasion in _differences(old, new)
            ]
        for tally in self._tallies[id(old)]:
            tally.see(moment, until, event)


def _differences(old: Domain, new: Domain) -> Iterator[tuple[Edit, Occasion]]:
    before, after = to_document(old), to_document(new)
    for section, decided in _SEEN_IN_DECISIONS.items():
        for name in (name for name in before.get(section, ()) if name in after.get(section, ())):
            was, now = _keys(before[section][name]), _keys(after[section][name])
            for key in (key for key in was | now if key not in _NOT_RUN | decided):
                if was.get(key) != now.get(key):
                    unit, occasion = _occasion(old, new, section, name, key)
                    yield Edit(name, key, was.get(key), now.get(key), unit), occasion
    for key in _RUN_TIME_KEYS:
        if before.get(key) != after.get(key):
            yield Edit("", key, before.get(key), after.get(key), "agent"), _always


def _keys(declared: Any) -> dict[str, Any]:
    """A fact may be written as just its initial value."""
    return declared if isinstance(declared, dict) else {"initial": declared}


def _occasion(old: Domain, new: Domain, section: str, name: str, key: str) -> tuple[str, Occasion]:
    """What an edit of this key bears on, and the noun for one such occasion."""
    match section, key:
        case "actions", "timeout":
            return "step", partial(_timed_step, name, new.actions[name].timeout)
        case "actions", "requires" | "abort_when":
            terms = getattr(old.actions[name], key), getattr(new.actions[name], key)
            return "step", lambda m, *_: _step(name, m) if _differ(m, key, *terms) else None
        case "actions", _:
            return "step", lambda moment, *_: _step(name, moment)
        case "goals", "when" | "keep_while" | "wants":
            return "moment", partial(_judged_otherwise, old, new, name, key)
        case "goals", _:
            return "plan", lambda moment, *_: _plan(name, moment)
        case _:
            return "agent", _always


def _always(*_: object) -> bool:
    return True


def _step(action: str, moment: Moment) -> Hashable:
    is_running = moment.action is not None and moment.domain.action(moment.action).name == action
    return (moment.step_started, moment.position) if is_running else None


def _plan(goal: str, moment: Moment) -> Hashable:
    is_pursued = moment.goal is not None and moment.domain.goal(moment.goal).name == goal
    return moment.choice.t if is_pursued and moment.choice else None


def _timed_step(
    action: str, timeout: float | None, moment: Moment, until: float, event: events.Event | None
) -> Hashable:
    """A step that ran for longer than the new timeout, or that the old one cut short."""
    ran_over = until - (moment.step_started or 0) > (timeout or math.inf) + _TOLERANCE
    timed_out = isinstance(event, events.ActionFailed) and event.detail.startswith("timed out")
    return _step(action, moment) if ran_over or timed_out else None


def _judged_otherwise(
    old: Domain, new: Domain, goal: str, key: str, moment: Moment, *_: object
) -> Hashable:
    running = _plan(goal, moment) is not None
    versions = old.goals[goal], new.goals[goal]
    if key == "wants":
        return (running and _differ(moment, key, *(each.wants for each in versions))) or None
    if key == "keep_while" and not running:
        return None
    return _differ(moment, key, *(each.relevance(running=running) for each in versions)) or None


def _differ(moment: Moment, key: str, old: tuple[Term, ...], new: tuple[Term, ...]) -> bool:
    """Whether two versions of a condition disagree at `moment`, or only the game could tell."""
    state, context = moment.state, Context(start=moment.choice.state if moment.choice else None)

    def is_known(term: Term) -> bool:
        asks = any(isinstance(leaf, Callback) for leaf in leaves(term))
        return not asks and all(name in state for name in reads(term))

    def holds(terms: tuple[Term, ...]) -> bool:
        return (bool(terms) or key != "abort_when") and state.holds(
            filter(is_known, terms), context
        )

    try:
        return not all(map(is_known, set(old) ^ set(new))) or holds(old) != holds(new)
    except UndefinedError:
        return True


def _said(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key}: {_said(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_said, value))}]"
    return "unset" if value is None else value if isinstance(value, str) else show(value)
