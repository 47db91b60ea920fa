"""Reduces a run to the few disturbances that cause its symptom, by delta debugging."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from itertools import islice
from typing import Final

from goap.analysis.parallel import run_in_order
from goap.analysis.soak.runs import Reproduction, SoakRun
from goap.search.problem import Cancelled
from goap.simulation.world import RuleOccurrence

_MAX_TRIALS: Final = 100
"""The most sets of disturbances that are tried for one symptom."""
_SPARE_SECONDS: Final = 90.0
"""How much later the symptom may show in a trial."""


def reduce_run(
    found: Reproduction, executor: Executor | None, cancelled: Cancelled
) -> Reproduction:
    """Return a run with the same symptom and as few causes as can be found.

    Trials are judged in a fixed order, so the result does not depend on the executor.
    """

    def attempt(runs: Sequence[SoakRun]) -> Iterator[tuple[SoakRun, Reproduction | None]]:
        results = run_in_order([run.play for run in runs], executor, cancelled)
        for run, result in zip(runs, results, strict=True):
            yield run, next((each for each in result.found if {*each.causes} <= {*run.only}), None)

    code, trial = found.symptom.code, replace(found.run, key=found.symptom.key)
    if code != "starved":  # The others do not depend on the length of the run.
        trial = replace(trial, seconds=min(trial.seconds, found.symptom.t + _SPARE_SECONDS))
    tried: set[tuple[RuleOccurrence, ...]] = set()
    while True:
        untried = (each for each in _subsets(found.causes) if each not in tried)
        subsets = islice(untried, _MAX_TRIALS - len(tried))
        for run, smaller in attempt([replace(trial, only=only) for only in subsets]):
            tried.add(run.only)
            if smaller:
                found = smaller
                break
        else:
            # An agent that only waits for a storm to end may get stuck for good in the meantime.
            rules = dict.fromkeys(each.rule for each in found.later if code == "stuck")
            runs = [replace(trial, only=found.causes, banned=(*trial.banned, r)) for r in rules]
            cured = next((run for run, same in attempt(runs) if not same), None)
            if cured is None:
                return found
            trial = replace(trial, banned=cured.banned)
            late = (each for each in found.later if each.rule in cured.banned)
            found = found._replace(causes=(*found.causes, *late), later=())


def _subsets(causes: tuple[RuleOccurrence, ...]) -> list[tuple[RuleOccurrence, ...]]:
    """Return the causes without each rule, half, quarter and so on; the smallest sets first."""
    rules = dict.fromkeys(each.rule for each in causes)
    subsets = [tuple(each for each in causes if each.rule != rule) for rule in rules]
    size = len(causes)
    while size and len(subsets) < _MAX_TRIALS:
        subsets += (causes[:at] + causes[at + size :] for at in range(0, len(causes), size))
        size = (size + 1) // 2 if size > 1 else 0
    return sorted(dict.fromkeys(subsets), key=len)
