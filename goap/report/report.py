"""A report on one run, or on two side by side."""

import os
import shlex
import subprocess
from typing import Final, NamedTuple

from goap.history.counts import Example, KindCounts, Measure, RunCounts
from goap.report.findings import ReportFinding, find_changes, find_problems, worst_first
from goap.report.tables import FigureCell, ReportTable, build_tables, format_number, format_share
from goap.search.result import format_count

_MAX_CHANGES: Final = 10


class Run(NamedTuple):
    """A run that a report is about."""

    name: str
    counts: RunCounts
    path: str = ""
    """Its recording, if it has one."""

    def command(self, example: Example) -> str:
        """Return the command that opens one of its moments in the studio; "" with no recording."""
        return self.path and studio_command(self.path, example.agent, example.t)

    @property
    def summary(self) -> str:
        total = self.counts.total
        plans, steps = total[Measure.PLANS].count, total[Measure.STEPS].count
        unused = format_count(len(total.unused), "action")
        return (
            f"{format_count(total.agents, 'agent')} for {format_number(self.counts.seconds)} s"
            f" · idle {format_share(total.idle)}"
            f" · {total[Measure.COMPLETED].count:,} of {format_count(plans, 'plan')} completed"
            f" · {total[Measure.FAILED].count:,} of {format_count(steps, 'step')} failed"
            f" · {unused} unused{' by all kinds of agent' * (len(self.counts.kinds) > 1)}"
        )


class Section(NamedTuple):
    """The part of a report about one kind of agent."""

    kind: str
    counts: list[KindCounts]
    """One for each run."""
    tables: list[ReportTable]

    @property
    def summary(self) -> str:
        agents = " | ".join(format_count(each.agents, "agent") for each in self.counts)
        return f"{agents} · idle {' | '.join(format_share(each.idle) for each in self.counts)}"


class RunReport:
    """The findings and tables of a run. With a second run, each column has a cell for both."""

    def __init__(self, *runs: Run) -> None:
        self.runs = runs
        self.sections = []
        for name in dict.fromkeys(name for run in runs for name in run.counts.kinds):
            kinds = [run.counts.kinds.get(name) or KindCounts() for run in runs]
            self.sections.append(Section(name, kinds, [*build_tables(kinds)]))
        self.problems = find_problems(runs[0].counts.kinds)
        """Those of the first run."""
        compared = self.sections if len(runs) > 1 else []
        changes = (each for s in compared for each in find_changes(s.kind, s.tables))
        self.changes = worst_first(changes)[:_MAX_CHANGES]

    @property
    def run_labels(self) -> tuple[str, ...]:
        """What tells the runs apart in headings."""
        return ("A", "B") if len(self.runs) > 1 else ("",)

    @property
    def run_titles(self) -> list[str]:
        pairs = zip(self.run_labels, self.runs, strict=True)
        return [f"{label}: {run.name}" if label else run.name for label, run in pairs]

    @property
    def findings(self) -> dict[str, list[ReportFinding]]:
        """The lists of findings, by their headings."""
        if len(self.runs) == 1:
            return {"Findings": self.problems}
        return {"Largest changes, A against B": self.changes, "Findings in A": self.problems}


def studio_command(path: str, agent: str, t: float) -> str:
    """Return the shell command that opens a recording on one agent at one time."""
    option = [f"--agent={agent}"] if agent.startswith("-") else ["--agent", agent]
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return join(["goap-studio", path, *option, "--at", repr(t)])


def describe_example(example: Example, cell: FigureCell) -> str:
    """Return text such as `Ada at 12.5 s (3 s)`."""
    amount = f" ({format_number(example.amount)} {cell.unit})" * bool(cell.unit)
    return f"{example.agent} at {example.t:,.1f} s{amount}"


def to_json(counts: RunCounts) -> dict[str, object]:
    """Return the data that `goap report --json` prints."""
    kinds = {name: _kind_json(kind) for name, kind in counts.kinds.items()}
    return {"seconds": round(counts.seconds, 6), **_kind_json(counts.total), "kinds": kinds}


def _kind_json(kind: KindCounts) -> dict[str, object]:
    def count(name: str, **measures: Measure) -> dict[str, int]:
        return {key: kind[measure][name].count for key, measure in measures.items()}

    def seconds(measure: Measure, name: str) -> float:
        return round(kind[measure][name].amount, 6)

    def causes(measure: Measure, name: str) -> dict[str, int]:
        return {cause: part.count for cause, part in kind[measure][name].ranked()}

    m = Measure
    return {
        "agents": kind.agents,
        "idle": round(kind.idle, 6),
        "goals": {
            name: {
                **count(name, started=m.PLANS, completed=m.COMPLETED),
                "seconds": seconds(m.GOAL_TIME, name),
            }
            for name in kind.goals
        },
        "actions": {
            name: {
                **count(name, started=m.STEPS, succeeded=m.SUCCEEDED),
                **count(name, failed=m.FAILED, cancelled=m.CANCELLED),
                "seconds": seconds(m.ACTION_TIME, name),
            }
            for name in kind.actions
        },
        "unused": kind.unused,
        "idle_seconds": {
            name: seconds(m.IDLE_TIME, name) for name, _ in kind[m.IDLE_TIME].ranked()
        },
        "failures": {name: causes(m.FAILED, name) for name in kind[m.FAILED].parts},
        "dropped": {name: causes(m.DROPPED, name) for name in kind[m.DROPPED].parts},
        "planning": {
            name: {
                **count(name, searches=m.SEARCHES, cached=m.CACHED, no_plan=m.NO_PLAN),
                "expanded": round(kind[m.SEARCHES][name].amount),
            }
            for name in kind.goals
        },
    }
