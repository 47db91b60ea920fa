"""The findings of a report: the figures that look wrong, and those that differ between two runs."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations
from typing import Final, NamedTuple

from goap.formats.document import join_names
from goap.history.counts import IDLE_WHILE_HELD, TOOK_OVER, WHILE_HELD, Figure, KindCounts, Measure
from goap.report.tables import FigureCell, ReportTable, format_number, format_share
from goap.search.result import format_count

_IDLE_SHARE, _FAILED_SHARE, _DROPPED_SHARE, _NO_PLAN_SHARE = 0.03, 0.1, 0.4, 0.8
"""The shares from which each is a finding."""
_CHANGED_SHARE: Final = 0.05
_COSTLY_EXPANSIONS: Final = 1000
"""The mean for a goal's searches from which it is a finding."""
_FEW: Final = 5
"""A rate among about this many cases or fewer says little, and ranks lower."""
_REPEAT_FACTOR: Final = 0.6
_MAX_NAMES: Final = 8


class ReportFinding(NamedTuple):
    """A sentence about one kind of agent."""

    severity: float
    """From 0 to 1: about the share of time, plans or steps that it spoils."""
    text: str
    cell: FigureCell
    """The figure behind it."""
    names: tuple[str, ...] = ()
    """The goals or actions that it is about."""
    kind: str = ""


def find_problems(kinds: Mapping[str, KindCounts]) -> list[ReportFinding]:
    """Return what looks wrong with these kinds of agent, the worst first.

    Each finding ranks lower for every worse one of its sort, so that one sort hides no other.
    """
    ranked = []
    for find in (_errors, _idling, _dithering, _dropped_plans, _failures, _planning, _unused):
        found = worst_first(
            each._replace(text=f"{name}: {each.text}", kind=name)
            for name, kind in kinds.items()
            for each in find(kind)
        )
        ranked += [(each.severity * _REPEAT_FACTOR**at, each) for at, each in enumerate(found)]
    return [each for _, each in sorted(ranked, key=lambda pair: -pair[0])]


def worst_first(findings: Iterable[ReportFinding]) -> list[ReportFinding]:
    return sorted(findings, key=lambda each: -each.severity)


def find_changes(name: str, tables: Iterable[ReportTable]) -> Iterator[ReportFinding]:
    """Yield the shares that differ most between the two runs in a kind's tables."""
    for table in tables:
        for row in table.rows:
            for at, (own, other) in enumerate(row.columns):
                if own.share is None or other.share is None:
                    continue
                if (change := abs(own.share - other.share)) >= _CHANGED_SHARE:
                    cases = min(own.whole, other.whole)
                    what = "of the time" if own.unit else f"({table.columns[at - 1].lower()})"
                    shares = f"{own.text} against {other.text} {what}"
                    yield ReportFinding(
                        _rate(change * cases, cases),
                        f"{name}: {table.title} › {row.name}: {shares}",
                        own if own.figure.count else other,
                        (row.subject,),
                        name,
                    )


def _errors(kind: KindCounts) -> Iterator[ReportFinding]:
    for error, figure in kind[Measure.ERRORS].ranked():
        yield _finding(
            1.0, f"{format_count(figure.count, 'error')} in the game’s code: {error}", figure
        )


def _idling(kind: KindCounts) -> Iterator[ReportFinding]:
    times = kind[Measure.IDLE_TIME]
    held = times[IDLE_WHILE_HELD].amount / (kind.seconds or 1)
    if (idle := kind.idle - held) >= _IDLE_SHARE:
        cause, figure = next(each for each in times.ranked() if each[0] != IDLE_WHILE_HELD)
        besides = f", besides {format_share(held)} {WHILE_HELD}" if held else ""
        text = f"idle for {format_share(idle)} of the time{besides}."
        text += f" Main cause: {cause} ({format_share(figure.amount / kind.seconds)})."
        yield _finding(idle**0.5, text, figure, unit="s")


def _dithering(kind: KindCounts) -> Iterator[ReportFinding]:
    """Find pairs of goals that each took over from the other. The one dropped more comes first."""
    dropped = kind[Measure.DROPPED]
    for (goal, own), (rival, other) in combinations(dropped.ranked(), 2):
        lost, won = own[TOOK_OVER.format(rival)], other[TOOK_OVER.format(goal)]
        if min(lost.count, won.count) >= 2:
            plans = kind[Measure.PLANS][goal].count + kind[Measure.PLANS][rival].count
            switches = lost.count + won.count
            text = f"{goal} and {rival} took over from each other {switches:,} times."
            yield _finding(_rate(switches, max(plans, switches)) ** 0.5, text, lost, goal, rival)


def _dropped_plans(kind: KindCounts) -> Iterator[ReportFinding]:
    for goal, dropped in kind[Measure.DROPPED].ranked():
        completed = kind[Measure.COMPLETED][goal].count
        ended = completed + dropped.count
        if dropped.count >= max(2, _DROPPED_SHARE * ended):
            plans = format_count(kind[Measure.PLANS][goal].count, "plan")
            text = f"{goal} completed {completed:,} of its {plans}."
            yield _with_cause(_rate(dropped.count, ended), text, dropped.ranked(), goal)


def _failures(kind: KindCounts) -> Iterator[ReportFinding]:
    for action, failed in kind[Measure.FAILED].ranked():
        steps = max(kind[Measure.STEPS][action].count, failed.count)
        if failed.count >= max(2, _FAILED_SHARE * steps):
            text = f"{action} failed in {failed.count:,} of {steps:,} steps."
            yield _with_cause(_rate(failed.count, steps), text, failed.ranked(), action)
    for each in kind.unreliable_actions:
        yield _finding(_rate(each.missed.count, each.runs), str(each), each.missed, each.action)


def _planning(kind: KindCounts) -> Iterator[ReportFinding]:
    for goal, failed in kind[Measure.NO_PLAN].ranked():
        tries = kind[Measure.SEARCHES][goal].count + kind[Measure.CACHED][goal].count
        tries, count = tries - failed[WHILE_HELD].count, failed.count - failed[WHILE_HELD].count
        if count and count >= _NO_PLAN_SHARE * tries:
            text = f"{goal} had no plan in {count:,} of {format_count(tries, 'decision')}."
            # A goal that seldom has a plan is often intended; one that never has a plan is not.
            severity = _rate(count, tries) / 3 if count < tries else 0.8
            causes = (each for each in failed.ranked() if each[0] != WHILE_HELD)
            yield _with_cause(severity, text, causes, goal)
    for goal, searches in kind[Measure.SEARCHES].ranked():
        if (mean := searches.amount / searches.count) >= _COSTLY_EXPANSIONS:
            share = searches.amount / kind[Measure.SEARCHES].amount
            text = f"{goal} took {format_share(share)} of the planning"
            text += f", with {format_number(mean)} expansions a search."
            yield _finding(share / 3, text, searches, goal, unit="expansions")


def _unused(kind: KindCounts) -> Iterator[ReportFinding]:
    if unused := kind.unused:
        text = f"{format_count(len(unused), 'action')} never ran: {join_names(unused, _MAX_NAMES)}."
        # Its moments are those of the most used action, where one can ask why not another.
        instead = next((figure for _, figure in kind[Measure.ACTION_TIME].ranked()), Figure())
        yield _finding((len(unused) / len(kind.actions)) ** 0.5, text, instead, *unused, unit="s")


def _rate(bad: float, cases: float) -> float:
    return bad / (cases + _FEW)


def _with_cause(
    severity: float, text: str, causes: Iterable[tuple[str, Figure]], name: str
) -> ReportFinding:
    cause, part = next(iter(causes))
    return _finding(severity, f"{text} Main cause: {cause} ({part.count:,}).", part, name)


def _finding(
    severity: float, text: str, figure: Figure, *names: str, unit: str = ""
) -> ReportFinding:
    return ReportFinding(severity, text, FigureCell("", figure, unit=unit), names)
