"""Compares an edited domain with the domain in a history, and counts where each edit would matter.

This covers the edits that replaying decisions cannot show, because they act between decisions:
a timeout, an effect, a cooldown, a replan rule. Renames are detected, and are not edits.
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
from goap.search.problem import Cancelled, never_cancelled
from goap.search.result import format_count

T = TypeVar("T", FactSpec, Action, Goal, Mode)
_Matcher: TypeAlias = Callable[[Moment, float, events.Event | None], Hashable]
"""A function of (moment, its end time, the next event) that finds what an edit affects there.

It returns a key for the affected thing, such as the running step, or None if there is none.
"""

_MIN_SIMILARITY: Final = 0.5
"""The share of their uses that a removed and an added fact must have in common to be a rename."""
_COSMETIC_KEYS: Final = {"description", "group", "use", "with"}
_DECISION_KEYS: Final = {
    "actions": {"cost", "target", "nearest"},
    "goals": {"priority", "weight", "heuristic", "within", "target", "nearest", "hold"},
    "modes": {"actions", "goals"},
    "facts": set(),
}
"""By section of a domain file, the keys whose edits show when decisions are replayed."""
_RUN_TIME_KEYS: Final = (
    *("replan", "reserve", "transitions", "mode", "remember"),
    *("targets", "position", "claims", "travel"),
)
_TIME_TOLERANCE: Final = 1e-6


@dataclass(slots=True)
class EditedKey:
    """One key that an edit changed, and how often the change would have mattered in the history."""

    subject: str
    """The action, goal, mode or fact; empty for a key of the domain itself."""
    key: str
    before: Any
    after: Any
    """`before` and `after` are as in a domain file; None where the key is not given."""
    unit: str
    """The unit in which `affected` is counted, such as `step`."""
    affected: int = 0
    first: tuple[str, float] | None = None
    """The agent and the time of the first case that is affected."""

    @property
    def change(self) -> str:
        """The change as text, such as `Drill's timeout: unset → 1`."""
        owner = f"{self.subject}'s " if self.subject else ""
        return f"{owner}{self.key}: {_format(self.before)} → {_format(self.after)}"

    def __str__(self) -> str:
        if self.first is None:
            return f"{self.change}; no recorded {self.unit} is affected"
        agent, t = self.first
        count = format_count(self.affected, self.unit)
        return f"{self.change}; affects {count}, first {agent} at {t:.2f} s"


class EditReport(NamedTuple):
    """What an edited domain changes that replayed decisions cannot show, and what it renames."""

    edits: list[EditedKey]
    renames: list[tuple[str, str]]
    """Each old name with its new one."""

    @property
    def affecting(self) -> list[EditedKey]:
        """The edits that would have mattered in the history."""
        return [edit for edit in self.edits if edit.affected]

    @property
    def renames_note(self) -> str:
        """A sentence on the renames; empty if there are none."""
        pairs = ", ".join(f"{old} → {new}" for old, new in self.renames)
        return pairs and f"Taken as renamed, and shown by the old name: {pairs}."


class EditAnalysis:
    """Counts how often each edit of a domain would have mattered in a history.

    Call `run` once, on any thread. If the history has several domains, only the one with the name
    of `edited` is compared. With `agent`, only that agent's events count.
    """

    def __init__(self, history: HistorySource, edited: Domain, agent: str | None = None) -> None:
        self._edited, self._entries, self._end = edited, history.entries(agent), history.now
        self._has_several = len({line.domain for line in history.roster()}) > 1
        self._counters: dict[int, list[_EditCounter]] = {}
        """By the `id` of each version of the recorded domain."""
        self._edits: dict[str, EditedKey] = {}
        self._renames: dict[tuple[str, str], None] = {}

    def run(self, cancelled: Cancelled = never_cancelled) -> EditReport:
        latest: dict[str, Moment] = {}
        for event, moment in self._entries:
            if cancelled():
                raise CancelledError("the comparison was cancelled")
            last = latest.pop(event.agent, None)
            # Within a tick, facts may be half written, so only the failure of a step counts.
            if last is not None and (event.t > last.t or isinstance(event, events.ActionFailed)):
                self._count(last, event.t, event)
            if not isinstance(event, events.AgentRemoved):
                latest[event.agent] = moment
        for moment in latest.values():
            self._count(moment, self._end, None)
        return EditReport([*self._edits.values()], [*self._renames])

    def _count(self, moment: Moment, until: float, event: events.Event | None) -> None:
        old = moment.domain
        if self._has_several and old.name != self._edited.name:
            return
        if id(old) not in self._counters:
            new, names = undo_renames(old, self._edited)
            self._renames |= dict.fromkeys(names)
            self._counters[id(old)] = [
                _EditCounter(self._edits.setdefault(edit.change, edit), matcher)
                for edit, matcher in _differences(old, new)
            ]
        for counter in self._counters[id(old)]:
            counter.count(moment, until, event)


class UndoneRenames(NamedTuple):
    """An edited domain in which everything that was renamed has its old name again."""

    domain: Domain
    names: tuple[tuple[str, str], ...]
    """Each old name with its new one."""


def undo_renames(old: Domain, edited: Domain) -> UndoneRenames:
    """Return `edited` with renamed items back under their names in `old`, and the name pairs.

    A removed and an added fact are a rename if they have the same type and similar uses. Actions,
    goals and modes are a rename if only their name differs.
    """
    # A domain is not hashable, so its schema is the key.
    cache = cache_of(undo_renames, edited)
    return cache.get_or_create((old.schema,), lambda: _find_and_undo(old, edited))


@dataclass(slots=True)
class _EditCounter:
    """Counts the cases in which one edit matters."""

    edit: EditedKey
    matcher: _Matcher
    latest: dict[str, Hashable] = field(default_factory=dict)
    """Each agent's latest match, so that a case which lasts several moments is counted once."""

    def count(self, moment: Moment, until: float, event: events.Event | None) -> None:
        agent, key = moment.agent or "", self.matcher(moment, until, event)
        if key is not None and key != self.latest.get(agent):
            self.edit.affected += 1
            self.edit.first = self.edit.first or (agent, moment.t)
        self.latest[agent] = key


def _differences(old: Domain, new: Domain) -> Iterator[tuple[EditedKey, _Matcher]]:
    before, after = to_document(old), to_document(new)
    for section, decision_keys in _DECISION_KEYS.items():
        for name in (name for name in before.get(section, ()) if name in after.get(section, ())):
            was, now = _keys(before[section][name]), _keys(after[section][name])
            for key in (key for key in was | now if key not in _COSMETIC_KEYS | decision_keys):
                if was.get(key) != now.get(key):
                    unit, matcher = _matcher_for(old, new, section, name, key)
                    yield EditedKey(name, key, was.get(key), now.get(key), unit), matcher
    for key in _RUN_TIME_KEYS:
        if before.get(key) != after.get(key):
            yield EditedKey("", key, before.get(key), after.get(key), "agent"), _always


def _keys(declared: Any) -> dict[str, Any]:
    """Return a declaration as a dict. A fact may be written as only its initial value."""
    return declared if isinstance(declared, dict) else {"initial": declared}


def _matcher_for(
    old: Domain, new: Domain, section: str, name: str, key: str
) -> tuple[str, _Matcher]:
    """Return the unit that counts an edit's effect, such as "step", and a function to find one."""
    match section, key:
        case "actions", "timeout":
            return "step", partial(_timed_step, name, new.actions[name].timeout)
        case "actions", "requires" | "abort_when":
            terms = getattr(old.actions[name], key), getattr(new.actions[name], key)
            return "step", lambda m, *_: _step(name, m) if _differ(m, key, *terms) else None
        case "actions", _:
            return "step", lambda moment, *_: _step(name, moment)
        case "goals", "when" | "keep_while" | "wants":
            return "moment", partial(_goal_condition_differs, old, new, name, key)
        case "goals", _:
            return "plan", lambda moment, *_: _plan(name, moment)
        case _:
            return "agent", _always


def _always(*_: object) -> bool:
    return True


def _step(action: str, moment: Moment) -> Hashable:
    """Return a value that identifies the running step if it takes `action`, or else None."""
    is_running = moment.action is not None and moment.domain.action(moment.action).name == action
    return (moment.step_started, moment.position) if is_running else None


def _plan(goal: str, moment: Moment) -> Hashable:
    """Return a value that identifies the running plan if it is for `goal`, or else None."""
    is_pursued = moment.goal is not None and moment.domain.goal(moment.goal).name == goal
    return moment.choice.t if is_pursued and moment.choice else None


def _timed_step(
    action: str, timeout: float | None, moment: Moment, until: float, event: events.Event | None
) -> Hashable:
    """Identify the running step of `action` if it outlasted `timeout` or timed out; else None."""
    ran_over = until - (moment.step_started or 0) > (timeout or math.inf) + _TIME_TOLERANCE
    timed_out = isinstance(event, events.ActionFailed) and event.detail.startswith("timed out")
    return _step(action, moment) if ran_over or timed_out else None


def _goal_condition_differs(
    old: Domain, new: Domain, goal: str, key: str, moment: Moment, *_: object
) -> Hashable:
    """Return True if a goal's old and new `key` conditions disagree at `moment`, or else None."""
    running = _plan(goal, moment) is not None
    versions = old.goals[goal], new.goals[goal]
    if key == "wants":
        return (running and _differ(moment, key, *(each.wants for each in versions))) or None
    if key == "keep_while" and not running:
        return None
    conditions = (each.relevance_conditions(running=running) for each in versions)
    return _differ(moment, key, *conditions) or None


def _differ(moment: Moment, key: str, old: tuple[Term, ...], new: tuple[Term, ...]) -> bool:
    """Return True if two versions of a condition disagree at `moment`, or need the game to tell."""
    state, context = moment.state, Context(start=moment.choice.state if moment.choice else None)

    def is_known(term: Term) -> bool:
        asks = any(isinstance(leaf, Callback) for leaf in leaves(term))
        return not asks and all(name in state for name in reads(term))

    def holds(terms: tuple[Term, ...]) -> bool:
        is_never = key == "abort_when" and not terms
        return not is_never and state.holds(filter(is_known, terms), context)

    try:
        return not all(map(is_known, set(old) ^ set(new))) or holds(old) != holds(new)
    except UndefinedError:
        return True


def _format(value: Any) -> str:
    """Format the value of a key in a domain file, on one line."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key}: {_format(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_format, value))}]"
    return "unset" if value is None else value if isinstance(value, str) else format_value(value)


def _find_and_undo(old: Domain, edited: Domain) -> UndoneRenames:
    facts = _match_names(old.facts, edited.facts, _fact_similarity(old, edited))
    edited = _rename_facts(edited, facts) if facts else edited
    actions = _match_names(old.actions, edited.actions, _equality(old, edited, "actions"))
    goals = _match_names(old.goals, edited.goals, _equality(old, edited, "goals"))
    edited = _rename_actions_and_goals(edited, actions, goals) if actions or goals else edited
    modes = _match_names(old.modes, edited.modes, _equality(old, edited, "modes"))
    edited = _rename_modes(edited, modes) if modes else edited
    names = ((was, now) for each in (facts, actions, goals, modes) for now, was in each.items())
    return UndoneRenames(edited, tuple(names))


def _match_names(
    old: Mapping[str, T], new: Mapping[str, T], similarity: Callable[[str, str], float]
) -> dict[str, str]:
    """Return {new name: old name} for the renamed items. The most similar are matched first."""
    removed, added = [n for n in old if n not in new], [n for n in new if n not in old]
    scores = {pair: similarity(*pair) for pair in product(removed, added)}
    found: dict[str, str] = {}
    for was, now in sorted(scores, key=lambda pair: -scores[pair]):
        if scores[was, now] >= _MIN_SIMILARITY and now not in found and was not in found.values():
            found[now] = was
    return found


def _fact_similarity(old: Domain, new: Domain) -> Callable[[str, str], float]:
    before, after = _fact_uses(old), _fact_uses(new)

    def similarity(was: str, now: str) -> float:
        if old.facts[was].type != new.facts[now].type:
            return 0
        every = before[was] | after[now]
        return len(before[was] & after[now]) / len(every) if every else _MIN_SIMILARITY

    return similarity


def _fact_uses(domain: Domain) -> defaultdict[str, set[Hashable]]:
    """Return the places where each fact is used.

    A place is listed once by its owner's name and once by its owner's position, so half of it
    stays the same if the owner was renamed or moved.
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


def _equality(old: Domain, new: Domain, section: str) -> Callable[[str, str], float]:
    def body(domain: Domain, name: str) -> dict[str, Any]:
        keys = _document_of(domain)[section][name]
        return {
            key: value for key, value in keys.items() if key not in _COSMETIC_KEYS | {"transitions"}
        }

    return lambda was, now: body(old, was) == body(new, now)


def _rename_items(items: Mapping[str, T], names: Mapping[str, str]) -> dict[str, T]:
    return {names.get(n, n): replace(item, name=names.get(n, n)) for n, item in items.items()}


def _rename_facts(domain: Domain, names: Mapping[str, str]) -> Domain:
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
    return replace(renamed, facts=_rename_items(renamed.facts, names))


def _rename_actions_and_goals(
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
        actions=_rename_items(domain.actions, actions),
        goals=_rename_items(domain.goals, goals),
        modes=modes,
    )


def _rename_modes(domain: Domain, names: Mapping[str, str]) -> Domain:
    def swap(transition: ModeTransition) -> ModeTransition:
        return replace(transition, to=names.get(transition.to, transition.to))

    renamed: Domain = replace_nodes(domain, swap, (ModeTransition,))
    first = domain.mode and names.get(domain.mode, domain.mode)
    return replace(renamed, modes=_rename_items(renamed.modes, names), mode=first)
