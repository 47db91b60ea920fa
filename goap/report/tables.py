"""The tables of a report: which figures of a kind of agent they show, and as what text."""

from collections.abc import Callable, Iterator, Sequence
from typing import Final, NamedTuple, TypeAlias

from goap.history.counts import Figure, KindCounts, Measure

_Path: TypeAlias = tuple[str, ...]
"""Names a row: a goal, an action or a cause, and perhaps a cause within that."""


class FigureCell(NamedTuple):
    """A figure as text. Its moments are those of `figure`."""

    text: str
    figure: Figure
    share: float | None = None
    """From 0 to 1, if the text is a percentage."""
    run: int = 0
    """1 for a figure of the run that the report compares with."""
    unit: str = ""
    """Of the amounts of its moments, if they have any."""
    whole: float = 0.0
    """What `share` is a share of."""


class Row(NamedTuple):
    """One row of a table."""

    name: str
    columns: list[tuple[FigureCell, ...]]
    """Each has a cell for each run."""
    subject: str
    """The goal, action or cause that `name` begins with."""


class ReportTable(NamedTuple):
    """One table about one kind of agent."""

    title: str
    columns: list[str]
    rows: list[Row]


class _Column(NamedTuple):
    """Shows a measure's count or amount, or else its share of what `whole` returns."""

    title: str
    measure: Measure
    whole: Callable[[KindCounts, _Path], float] | None = None
    unit: str = ""
    """If set, the column shows the amount."""

    def cell(self, kind: KindCounts, path: _Path, run: int) -> FigureCell:
        figure = kind[self.measure]
        for name in path:
            figure = figure[name]
        value = figure.amount if self.unit else figure.count
        if self.whole is None:
            return FigureCell(format_number(value), figure, None, run, self.unit)
        share = min(value / whole, 1.0) if (whole := self.whole(kind, path)) else None
        text = "–" if share is None else format_share(share)
        return FigureCell(text, figure, share, run, self.unit, whole)


def format_share(share: float) -> str:
    """Return a percentage that is 0% or 100% only if the share is."""
    if 1e-9 < share < 0.005 or 0.995 <= share < 1 - 1e-9:
        return "<1%" if share < 0.5 else ">99%"
    return f"{share:.0%}"


def format_number(number: float) -> str:
    if number >= 1e6:
        return f"{number / 1e6:,.1f}M"
    return f"{number:,.0f}" if number >= 10 else f"{round(number, 1):g}"


def build_tables(kinds: Sequence[KindCounts]) -> Iterator[ReportTable]:
    """Yield the tables that have rows. `kinds` has one kind of agent in one run, or in two."""
    for title, list_rows, columns in _TABLES:
        rows = [
            Row(
                ": ".join(path),
                [tuple(c.cell(kind, path, run) for run, kind in enumerate(kinds)) for c in columns],
                path[0],
            )
            for path in dict.fromkeys(path for kind in kinds for path in list_rows(kind))
        ]
        if rows:
            yield ReportTable(title, [column.title for column in columns], rows)


def _parts(*measures: Measure) -> Callable[[KindCounts], list[_Path]]:
    return lambda kind: [(name,) for measure in measures for name, _ in kind[measure].ranked()]


def _causes(measure: Measure, most: int | None = None) -> Callable[[KindCounts], list[_Path]]:
    def list_rows(kind: KindCounts) -> list[_Path]:
        paths = [
            (name, cause)
            for name, part in kind[measure].ranked()
            for cause, _ in part.ranked()[:most]
        ]
        return sorted(paths, key=lambda path: -kind[measure][path[0]][path[1]].count)

    return list_rows


def _goals(kind: KindCounts) -> list[_Path]:
    return [*_parts(Measure.GOAL_TIME)(kind), *((goal,) for goal in kind.goals)]


def _count_of(measure: Measure) -> Callable[[KindCounts, _Path], float]:
    return lambda kind, path: kind[measure][path[0]].count


def _time(measure: Measure) -> _Column:
    return _Column("Time", measure, lambda kind, _: kind.seconds, "s")


def _with_share(title: str, measure: Measure, of: Measure) -> list[_Column]:
    whole = "successes" if of is Measure.SUCCEEDED else of
    return [_Column(title, measure), _Column(f"Of {whole}", measure, _count_of(of))]


_STEPS: Final = _Column("Steps", Measure.STEPS)
_TABLES: Final[list[tuple[str, Callable[[KindCounts], list[_Path]], list[_Column]]]] = [
    (
        "Goals",
        _goals,
        [
            _time(Measure.GOAL_TIME),
            _Column("Plans", Measure.PLANS),
            *_with_share("Done", Measure.COMPLETED, Measure.PLANS),
        ],
    ),
    (
        "Idle time by cause",
        _parts(Measure.IDLE_TIME),
        [_time(Measure.IDLE_TIME), _Column("Seconds", Measure.IDLE_TIME, unit="s")],
    ),
    ("Failures", _causes(Measure.FAILED), _with_share("Steps", Measure.FAILED, Measure.STEPS)),
    (
        "Effects that did not happen",
        _causes(Measure.MISSED),
        _with_share("Steps", Measure.MISSED, Measure.SUCCEEDED),
    ),
    ("Errors in the game’s code", _parts(Measure.ERRORS), [_Column("Errors", Measure.ERRORS)]),
    (
        "Main causes of dropped plans",
        _causes(Measure.DROPPED, 2),
        _with_share("Plans", Measure.DROPPED, Measure.PLANS),
    ),
    ("Unused actions", lambda kind: [(action,) for action in kind.unused], [_STEPS]),
    (
        "Actions",
        _parts(Measure.ACTION_TIME, Measure.STEPS),
        [
            _time(Measure.ACTION_TIME),
            _STEPS,
            _Column("Failed", Measure.FAILED),
            _Column("Cancelled", Measure.CANCELLED),
        ],
    ),
    (
        "Planning cost",
        _parts(Measure.SEARCHES, Measure.CACHED),
        [
            _Column("Expanded", Measure.SEARCHES, unit="expansions"),
            _Column("Searches", Measure.SEARCHES),
            _Column("Cached", Measure.CACHED),
            _Column("No plan", Measure.NO_PLAN),
        ],
    ),
    ("Replans by reason", _parts(Measure.DECISIONS), [_Column("Replans", Measure.DECISIONS)]),
]
"""Each table's title, the function that lists its rows, and its columns."""
