"""The edits to a domain that act between decisions, and where a past would have met them.

Making decisions again cannot show these: a timeout, an effect, a cooldown, a replan rule.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import partial
from itertools import product
from typing import Any, Final, NamedTuple, TypeAlias, TypeVar

from goap.agent import events
from goap.errors import CancelledError
from goap.expr.callables import replace_nodes
from goap.expr.terms import Callback, Ref, TargetRead, Term, leaves, reads
from goap.expr.values import UndefinedError, format_value
from goap.formats.document import to_document
from goap.history.moment import Moment
from goap.history.source import HistorySource
from goap.model.cache import cache_of, cached_per_domain
from goap.model.declarations import Action, Goal, Mode, ModeTransition
from goap.model.domain import Domain
from goap.model.facts import FactSpec
from goap.model.state import Context
from goap.search.result import format_count

# MERGED: Finds what an edit merely renamed, so that a recording can be compared with it.

T = TypeVar("T", FactSpec, Action, Goal, Mode)

_LEAST_LIKENESS: Final = 0.5
"""The share of their uses that a removed and an added fact must have in common."""
_NOT_COMPARED: Final = "description", "group", "use", "with", "transitions"


class UndoneRenames(NamedTuple):
    domain: Domain
    """The edited domain, with the old names."""
    names: tuple[tuple[str, str], ...]
    """Each old name with its new one."""


def undo_renames(old: Domain, edited: Domain) -> UndoneRenames:
    """Pair what `edited` removes with what it adds.

    Facts pair up if they have one type and are used in the same places. Actions, goals and modes
    pair up if all else about them is the same.
    """
    # A domain is not hashable, so its schema is the key.
    return cache_of(undo_renames, edited).get_or_create(
        (old.schema,), lambda: _renaming(old, edited)
    )


def _renaming(old: Domain, edited: Domain) -> UndoneRenames:
    facts = _pairs(old.facts, edited.facts, _fact_likeness(old, edited))
    edited = _with_facts(edited, facts) if facts else edited
    actions = _pairs(old.actions, edited.actions, _sameness(old, edited, "actions"))
    goals = _pairs(old.goals, edited.goals, _sameness(old, edited, "goals"))
    edited = _with_actions_and_goals(edited, actions, goals) if actions or goals else edited
    modes = _pairs(old.modes, edited.modes, _sameness(old, edited, "modes"))
    edited = _with_modes(edited, modes) if modes else edited
    names = ((was, now) for each in (facts, actions, goals, modes) for now, was in each.items())
    return UndoneRenames(edited, tuple(names))


def _pairs(
    old: Mapping[str, T], new: Mapping[str, T], likeness: Callable[[str, str], float]
) -> dict[str, str]:
    """The old name for each new one. The most alike pair up first, and equals in their order."""
    removed, added = [n for n in old if n not in new], [n for n in new if n not in old]
    scores = {pair: likeness(*pair) for pair in product(removed, added)}
    found: dict[str, str] = {}
    for was, now in sorted(scores, key=lambda pair: -scores[pair]):
        if scores[was, now] >= _LEAST_LIKENESS and now not in found and was not in found.values():
            found[now] = was
    return found


def _fact_likeness(old: Domain, new: Domain) -> Callable[[str, str], float]:
    before, after = _uses(old), _uses(new)

    def likeness(was: str, now: str) -> float:
        if old.facts[was].type != new.facts[now].type:
            return 0
        every = before[was] | after[now]
        return len(before[was] & after[now]) / len(every) if every else _LEAST_LIKENESS

    return likeness


def _uses(domain: Domain) -> defaultdict[str, set[Hashable]]:
    """For each fact, where it occurs. A place counts once by name and once by position, so that
    it is still half the same if its owner was renamed or moved.
    """
    uses: defaultdict[str, set[Hashable]] = defaultdict(set)
    for section in ("facts", "actions", "goals", "modes"):
        for at, (name, item) in enumerate(getattr(domain, section).items()):
            for key in (each.name for each in fields(item)):
                for number, ref in enumerate(_refs_in(getattr(item, key))):
                    uses[ref.name] |= {(section, owner, key, number) for owner in (name, at)}
    return uses


def _refs_in(value: object) -> list[Ref]:
    found: list[Ref] = []

    def note(ref: Ref) -> Ref:
        found.append(ref)
        return ref

    replace_nodes(value, note, (Ref,))
    return found


@cached_per_domain
def _document_of(domain: Domain) -> dict[str, Any]:
    return to_document(domain)


def _sameness(old: Domain, new: Domain, section: str) -> Callable[[str, str], float]:
    def body(domain: Domain, name: str) -> dict[str, Any]:
        keys = _document_of(domain)[section][name]
        return {key: value for key, value in keys.items() if key not in _NOT_COMPARED}

    return lambda was, now: body(old, was) == body(new, now)


def _renamed(items: Mapping[str, T], names: Mapping[str, str]) -> dict[str, T]:
    return {names.get(n, n): replace(item, name=names.get(n, n)) for n, item in items.items()}


def _with_facts(domain: Domain, names: Mapping[str, str]) -> Domain:
    def rename(value: Any) -> Any:
        return replace_nodes(value, swap, (Ref, Callback, TargetRead))

    def swap(leaf: Ref | Callback) -> Ref | Callback:
        if isinstance(leaf, Ref):
            return replace(leaf, name=names.get(leaf.name, leaf.name))
        reads = leaf.reads and tuple(names.get(name, name) for name in leaf.reads)
        if isinstance(leaf, TargetRead):
            return replace(leaf, reads=reads, ends=rename(leaf.ends))
        return replace(leaf, reads=reads, stand_in=rename(leaf.stand_in))

    renamed: Domain = rename(replace(domain, scenarios={}, tests={}))
    return replace(renamed, facts=_renamed(renamed.facts, names))


def _with_actions_and_goals(
    domain: Domain, actions: Mapping[str, str], goals: Mapping[str, str]
) -> Domain:
    modes = {
        name: replace(
            mode,
            actions=tuple(actions.get(each, each) for each in mode.actions),
            goals=tuple(goals.get(each, each) for each in mode.goals),
        )
        for name, mode in domain.modes.items()
    }
    return replace(
        domain,
        actions=_renamed(domain.actions, actions),
        goals=_renamed(domain.goals, goals),
        modes=modes,
    )


def _with_modes(domain: Domain, names: Mapping[str, str]) -> Domain:
    def swap(transition: ModeTransition) -> ModeTransition:
        return replace(transition, to=names.get(transition.to, transition.to))

    renamed: Domain = replace_nodes(domain, swap, (ModeTransition,))
    first = domain.mode and names.get(domain.mode, domain.mode)
    return replace(renamed, modes=_renamed(renamed.modes, names), mode=first)


_NOT_RUN: Final = {"description", "group", "use", "with"}
_SEEN_IN_DECISIONS: Final = {
    "actions": {"cost", "target", "nearest"},
    "goals": {"priority", "weight", "heuristic", "within", "target", "nearest"},
    "modes": {"actions", "goals"},
    "facts": set(),
}
_RUN_TIME_KEYS: Final = "replan", "reserve", "transitions", "mode", "targets", "position", "claims"
_TIME_TOLERANCE: Final = 1e-6

_Matcher: TypeAlias = Callable[[Moment, float, events.Event | None], Hashable]
"""Given a moment, the time until which it lasted and the event that ended it: what the edit bears
on then, such as the running step, or else None."""


@dataclass(slots=True)
class DomainEdit:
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
        met = format_count(self.affected, self.unit)
        return f"{self.change}; affects {met}, first {agent} at {t:.2f} s"


class EditReport(NamedTuple):
    edits: list[DomainEdit]
    renames: list[tuple[str, str]]
    """Each old name with its new one. These are no change."""

    @property
    def affecting(self) -> list[DomainEdit]:
        """Those that the past would have met."""
        return [edit for edit in self.edits if edit.affected]

    @property
    def renames_note(self) -> str:
        """A sentence on the renames; empty if there are none."""
        pairs = ", ".join(f"{old} → {new}" for old, new in self.renames)
        return pairs and f"Taken as renamed, and shown by the old name: {pairs}."


@dataclass(slots=True)
class _EditCounter:
    edit: DomainEdit
    occasion: _Matcher
    latest: dict[str, Hashable] = field(default_factory=dict)
    """By agent, so that an occasion which lasts is counted once."""

    def see(self, moment: Moment, until: float, event: events.Event | None) -> None:
        agent, now = moment.agent or "", self.occasion(moment, until, event)
        if now is not None and now != self.latest.get(agent):
            self.edit.affected += 1
            self.edit.first = self.edit.first or (agent, moment.t)
        self.latest[agent] = now


class EditAnalysis:
    """Compares the domains of a past with an edited one. `run` it once, on any thread.

    Of several domains, only the one that `edited` is named after is compared.
    """

    def __init__(self, past: HistorySource, edited: Domain, agent: str | None = None) -> None:
        """With `agent`, only its events count."""
        self._edited, self._entries, self._end = edited, past.entries(agent), past.now
        self._has_several = len({line.domain for line in past.roster()}) > 1
        self._tallies: dict[int, list[_EditCounter]] = {}
        """By the id of each version of a domain."""
        self._edits: dict[str, DomainEdit] = {}
        self._renames: dict[tuple[str, str], None] = {}

    def run(self, cancelled: Callable[[], bool] = bool) -> EditReport:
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
        return EditReport([*self._edits.values()], [*self._renames])

    def _see(self, moment: Moment, until: float, event: events.Event | None) -> None:
        old = moment.domain
        if self._has_several and old.name != self._edited.name:
            return
        if id(old) not in self._tallies:
            new, names = undo_renames(old, self._edited)
            self._renames |= dict.fromkeys(names)
            self._tallies[id(old)] = [
                _EditCounter(self._edits.setdefault(edit.change, edit), occasion)
                for edit, occasion in _differences(old, new)
            ]
        for tally in self._tallies[id(old)]:
            tally.see(moment, until, event)


def _differences(old: Domain, new: Domain) -> Iterator[tuple[DomainEdit, _Matcher]]:
    before, after = to_document(old), to_document(new)
    for section, decided in _SEEN_IN_DECISIONS.items():
        for name in (name for name in before.get(section, ()) if name in after.get(section, ())):
            was, now = _keys(before[section][name]), _keys(after[section][name])
            for key in (key for key in was | now if key not in _NOT_RUN | decided):
                if was.get(key) != now.get(key):
                    unit, occasion = _occasion(old, new, section, name, key)
                    yield DomainEdit(name, key, was.get(key), now.get(key), unit), occasion
    for key in _RUN_TIME_KEYS:
        if before.get(key) != after.get(key):
            yield DomainEdit("", key, before.get(key), after.get(key), "agent"), _always


def _keys(declared: Any) -> dict[str, Any]:
    """A fact may be written as just its initial value."""
    return declared if isinstance(declared, dict) else {"initial": declared}


def _occasion(old: Domain, new: Domain, section: str, name: str, key: str) -> tuple[str, _Matcher]:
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
    ran_over = until - (moment.step_started or 0) > (timeout or math.inf) + _TIME_TOLERANCE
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
    return (
        _differ(moment, key, *(each.relevance_conditions(running=running) for each in versions))
        or None
    )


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
    return "unset" if value is None else value if isinstance(value, str) else format_value(value)
