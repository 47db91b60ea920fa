"""Explains why the steps of a plan use their targets, and not others nearby.

Each other target is put in the step's place, and the plan is replayed. That takes no search, so
it does not find a different plan around the other target; `why_not_action` does.
"""

import heapq
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Final, NamedTuple

from goap.explain.excluded_actions import describe_failed
from goap.explain.probe import Probe
from goap.expr.printer import to_source
from goap.expr.values import MICRO, to_micro
from goap.model.targets import Point, Target, distance, split_variant, variant_name
from goap.search.replay import ActionRefusal, replay, step_target, try_step
from goap.search.result import format_rounded

_MOST_TRIED: Final = 8
"""How many of the nearest other targets are tried for a step."""
_MOST_SHOWN: Final = 2
"""How many that would work, and how many that would not, are reported for a step."""
_MAX_WORK: Final = 12_000
"""How many steps are replayed in all. In a very long plan, the later steps get no answer."""


class OtherTarget(NamedTuple):
    """A target that a step does not use, and what the plan would do with it."""

    name: str
    extra: float | None
    """How much more the plan would cost; None if it would fail."""
    reason: str = ""
    """Why it would fail, or why it costs more if that is a reservation."""

    def __str__(self) -> str:
        if self.extra is None:
            return self.reason
        if self.extra <= 0:
            saving = f"would save {format_rounded(-self.extra)}, which the search did not find"
            return saving if self.extra else "costs the same"
        return ", as ".join(filter(None, (f"costs {format_rounded(self.extra)} more", self.reason)))


def other_targets(probe: Probe, steps: Sequence[str]) -> dict[int, tuple[OtherTarget, ...]]:
    """Return {step index: a few targets that it could have had, with their extra cost or fault}.

    Of repeated steps, only the first has an entry.
    """
    if not probe.domain.has_targets:
        return {}
    swapper, found = _TargetSwapper(probe, steps), {}
    for at, step in enumerate(steps):
        is_repeat = at > 0 and steps[at - 1] == step
        if not is_repeat and swapper.work < _MAX_WORK and (others := swapper.others(at)):
            found[at] = others
    return found


class _TargetSwapper:
    """Finds what a valid plan would cost, or why it would fail, if a step had another target."""

    def __init__(self, probe: Probe, steps: Sequence[str]) -> None:
        self._probe, self._steps = probe, list(steps)
        self._context = replace(probe.context, start=probe.context.start or probe.state)
        self._original = replay(probe.domain, steps, probe.state, context=self._context)
        self._parts = [split_variant(step, probe.domain.actions) for step in steps]
        self.work = 0

    def others(self, at: int) -> tuple[OtherTarget, ...]:
        """Return the cheapest other targets for one step, then the nearest that would not work."""
        (action, own), candidates = self._parts[at], self._probe.candidates
        if own is None or at >= len(self._original.costs):
            return ()
        here = candidates.locate(None, self._original.states[at].targets.location)
        # A walk may take any kind, but only the kinds that its later steps take can stand in.
        users = [self._probe.domain.actions[name] for name, target in self._parts if target == own]
        shared = (
            k
            for k in self._probe.domain.actions[action].target
            if all(k in each.target for each in users)
        )
        kinds = (candidates.targets.get(kind, {}) for kind in shared)
        targets = (target for some in kinds for target in some.values() if target.name != own)
        nearest = heapq.nsmallest(_MOST_TRIED, targets, key=lambda each: _remoteness(each, here))
        tried = [self._try(at, target.name) for target in nearest]
        working = sorted(
            (each for each in tried if each.extra is not None), key=lambda each: each[1] or 0
        )
        failing = [each for each in tried if each.extra is None]
        return *working[:_MOST_SHOWN], *failing[:_MOST_SHOWN]

    def _try(self, at: int, other: str) -> OtherTarget:
        """Return the extra cost of using the target `other` in step `at`, or why that fails."""
        probe, variant = self._probe, variant_name(self._parts[at][0], other)
        if reason := probe.why_excluded(variant) or probe.why_no_target(variant):
            return OtherTarget(other, None, reason.removeprefix(f"{other} is "))
        fault = ""
        for steps in dict.fromkeys(map(tuple, self._plans_with(at, other))):
            outcome = self._replay(steps, at)
            if not isinstance(outcome, str):
                is_claimed = other in probe.candidates.penalties
                return OtherTarget(other, outcome, "another agent has claimed it" * is_claimed)
            fault = outcome
        return OtherTarget(other, None, fault)

    def _plans_with(self, at: int, other: str) -> Iterator[list[str]]:
        """Yield edits of the plan that take `other` in the step `at`, the smallest first."""
        (action, own), steps = self._parts[at], self._steps
        variant, end = variant_name(action, other), self._end_of_repeats(at)
        # In place of this step and its repeats.
        yield [*steps[:at], *[variant] * (end - at), *steps[end:]]
        # In this step alone, as `other` may not last for the repeats.
        yield [*steps[:at], variant, *steps[at + 1 :]]
        # In another order, if the plan comes to it later.
        if variant in steps[end:]:
            start = steps.index(variant, end)
            stop = self._end_of_repeats(start)
            yield steps[:at] + steps[start:stop] + steps[end:start] + steps[at:end] + steps[stop:]
        # In every step on this target. Later steps on `other` get this one in exchange.
        everywhere = list(steps)
        for index, (name, target) in enumerate(self._parts):
            new = other if target == own else own if target == other and index > at else None
            if new is not None and self._probe.candidates.offered(name, new):
                everywhere[index] = variant_name(name, new)
        yield everywhere

    def _end_of_repeats(self, at: int) -> int:
        steps = self._steps
        return next((i for i in range(at, len(steps)) if steps[i] != steps[at]), len(steps))

    def _replay(self, steps: Sequence[str], asked: int) -> float | str:
        """Return how much more `steps` cost than the plan, or why they fail."""
        domain, context = self._probe.domain, self._context
        first = next(at for at, step in enumerate(steps) if step != self._steps[at])
        state, units = (
            self._original.states[first],
            -sum(map(to_micro, self._original.costs[first:])),
        )
        for at in range(first, len(steps)):
            self.work += 1
            result = try_step(domain, steps[at], state, context)
            if isinstance(result, ActionRefusal):
                own = replace(context, target=step_target(domain, steps[at], context))
                why = (
                    describe_failed(result.condition, state, own)
                    if result.condition
                    else result.reason
                )
                return why if at == asked else f"step {at + 1}, {steps[at]}, {why}"
            state, units = result.state, units + result.units
        for condition in state.unmet(self._probe.wants, context):
            return f"{self._probe.goal} would still want {to_source(condition)}"
        return units / MICRO


def _remoteness(target: Target, here: Point) -> float:
    return math.inf if target.position is None else distance(here, target.position)
