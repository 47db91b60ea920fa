"""Runs a domain in many seeded worlds, and finds agents that go wrong. Call `soak`."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any, Final

from goap.analysis.checks import Finding, Severity
from goap.analysis.parallel import run_in_order
from goap.analysis.soak.reduction import reduce_run
from goap.analysis.soak.runs import Reproduction, SoakRun
from goap.analysis.soak.watcher import Symptom
from goap.errors import GoapError, look_up
from goap.expr.values import format_value
from goap.formats.document import join_names
from goap.model.domain import Domain
from goap.search.problem import Cancelled, WhatIf, never_cancelled
from goap.search.result import format_count

__all__ = ["SoakFinding", "soak"]

DEFAULT_RUNS: Final = 20
DEFAULT_SECONDS: Final = 600.0
_UNCHANGED: Final = WhatIf()
_CAUSES_LISTED: Final = 6
_CODES: Final[Mapping[str, tuple[Severity, str]]] = {
    "stuck": (Severity.ERROR, "Ask why it has no plan, and add an action that gets the agent out."),
    "dithering": (
        Severity.ERROR,
        "Give a goal `hold`, `keep_while` or a `cooldown`, or set a `switch_margin`.",
    ),
    "starved": (Severity.WARNING, "Raise its priority, or ask why it has no plan."),
    "never-used": (Severity.WARNING, "Add a rule to `world` that calls for it, or ask why not."),
}
"""The severity of each kind of finding, and advice."""


@dataclass(frozen=True, slots=True)
class SoakFinding(Finding):
    """A finding of a soak. `goap run --seed` shows it at the time `t`; `never-used` has neither."""

    seed: int | None = None
    runs: int = 0
    """How many runs have it."""
    shortest: Reproduction | None = field(default=None, compare=False, repr=False)
    """The same run with only the disturbances that cause it."""

    def to_data(self) -> dict[str, Any]:
        """Return the finding as the JSON object that `goap soak --json` prints."""
        causes = self.shortest.causes if self.shortest else ()
        listed = [{"t": c.t, "rule": c.rule, "target": c.target or None} for c in causes]
        return Finding.to_data(self) | {"seed": self.seed, "runs": self.runs, "causes": listed}


def soak(
    domain: Domain,
    start: WhatIf = _UNCHANGED,
    *,
    runs: int = DEFAULT_RUNS,
    seconds: float = DEFAULT_SECONDS,
    seed: int = 0,
    agents: int = 1,
    ignore: Iterable[str] = (),
    executor: Executor | None = None,
    cancelled: Cancelled = never_cancelled,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> list[SoakFinding]:
    """Simulate `runs` runs with the seeds from `seed` on, and return the findings, earliest first.

    Each run is one task for `executor`, or runs on the calling thread if there is none; the result
    is the same. Each entry of `ignore` is a code, or `code:Subject`. `progress(done, total)` counts
    the runs, and then the findings that are reduced. Raises `CancelledError` soon after
    `cancelled()` returns True.
    """
    if runs < 1 or agents < 1 or not 0 < seconds < math.inf:
        raise GoapError("a soak needs at least one run and one agent, and a finite, positive time")
    ignored = {entry.partition(":")[::2] for entry in ignore}
    for code, _ in ignored:
        look_up("finding", code, _CODES)

    def is_wanted(code: str, subject: str) -> bool:
        return ignored.isdisjoint([(code, ""), (code, subject)])

    first = SoakRun(domain, start, agents, seconds, seed)
    distinct = runs if any(rule.about_every for rule in domain.world.values()) else 1
    planned = [replace(first, seed=seed + number) for number in range(distinct)]
    found, used = list[Reproduction](), set(start.disabled)
    with closing(run_in_order([run.play for run in planned], executor, cancelled)) as results:
        for done, result in enumerate(results, 1):
            found += result.found
            used |= result.used
            progress(done, distinct)
    counts = Counter(each.symptom.key for each in found)
    wanted = [each for each in found if is_wanted(each.symptom.code, each.symptom.goal)]
    reported = list(_one_for_each_fault(wanted))
    findings = []
    for done, each in enumerate(reported, distinct):
        progress(done, distinct + len(reported))
        count = counts[each.symptom.key] * runs // distinct
        findings.append(_report(each, reduce_run(each, executor, cancelled), count, runs))
    for name, action in domain.actions.items():
        if name not in used and is_wanted("never-used", name):
            message = f"Action '{name}' never started in {format_count(runs, 'run')}."
            finding = SoakFinding("action", name, message, _CODES["never-used"][1], action.place)
            findings.append(replace(finding, code="never-used", runs=runs))
    return findings


def _one_for_each_fault(found: Sequence[Reproduction]) -> Iterator[Reproduction]:
    """Yield the earliest case of each symptom, except those that another one explains.

    Goals that are stuck together are reported once. So are two that dither, and all that one rival
    interrupts. The starved goals of an agent that is stuck or dithers are not reported.
    """
    broken = {(run.seed, symptom.agent) for run, symptom, *_ in found if symptom.code != "starved"}
    seen: set[tuple[str, str]] = set()
    for each in sorted(found, key=lambda each: each.symptom.t):
        symptom = each.symptom
        if symptom.code != "starved" or (each.run.seed, symptom.agent) not in broken:
            if (symptom.code, symptom.rival or symptom.goal) not in seen:
                yield each
            seen.update((symptom.code, g) for g in (symptom.goal, symptom.rival, *symptom.others))


def _report(found: Reproduction, shortest: Reproduction, count: int, runs: int) -> SoakFinding:
    run, symptom, *_ = found
    names = [f"{each.name} at {each.t:.1f} s" for each in shortest.causes]
    cause = f"Cause: {join_names(names, _CAUSES_LISTED)}" if names else "It needs no random rule"
    where = f"Seen in {count} of {format_count(runs, 'run')}, first with seed {run.seed}"
    severity, advice = _CODES[symptom.code]
    return SoakFinding(
        "goal",
        symptom.goal,
        f"{_describe(symptom)}. {where}. {cause}.",
        advice,
        run.domain.goals[symptom.goal].place,
        t=symptom.t,
        code=symptom.code,
        severity=severity,
        seed=run.seed,
        runs=count,
        shortest=shortest,
    )


def _describe(symptom: Symptom) -> str:
    goal, time = f"'{symptom.goal}'", f"{format_value(symptom.t)} s"
    if symptom.code == "stuck":
        return f"From {time} on, goal {goal} has no plan and the agent is idle: {symptom.detail}"
    if symptom.code == "dithering":
        return f"At {time}, the agent leaves {goal} for '{symptom.rival}' again, with no progress"
    return f"Goal {goal} is relevant and unmet for most of the run, and is never completed"
