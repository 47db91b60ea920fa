"""Traces a condition that can never hold back to its cause. A search proves each claim."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cache
from typing import Final, TypeAlias

from goap.compiler.actions import AnalysedEffect, DomainAnalysis
from goap.compiler.conditions import Test, atoms
from goap.compiler.hidden import Count, all_leaves, is_own_attribute, is_the_target
from goap.explain.excluded_actions import describe_no_match, format_first_few, why_target_missing
from goap.explain.limits import needed_candidates
from goap.explain.probe import Probe
from goap.expr.printer import to_source
from goap.expr.terms import Callback, Const, Op, Ref, TargetRead, Term, conjuncts, constant, reads
from goap.expr.values import BOOL, Kind, UndefinedError, format_value
from goap.model.declarations import Action
from goap.model.state import State
from goap.model.targets import Target
from goap.search.context import undone_goal
from goap.search.offers import beyond_nearest
from goap.search.replay import ActionResult, replay, step_target, try_action
from goap.search.result import Status

_EffectTest: TypeAlias = Callable[[AnalysedEffect], bool]

_EXPANSIONS_PER_PROOF: Final = 20_000
_MAX_OBSTACLES: Final = 40
_MAX_DISABLED_NAMED: Final = 5
_MAX_CAUSES_IN_SUMMARY: Final = 2
_MAX_TARGETS_NAMED: Final = 3
_MAX_SUSPECTS: Final = 3


class ObstacleCause(StrEnum):
    """Why conditions can never hold, or what an action lacks. The values are shown to the user."""

    NO_PROVIDER = "no action provides it"
    NOT_ALLOWED = "what provides it is left out"
    NO_TARGET = "a target"
    WRONG_TARGET = "it is false for its target"
    UNAVAILABLE = "a value for its cost and effects"
    HELD = "a held goal forbids it"
    BLOCKED = "it takes an action that can never run"
    FALLS_SHORT = "actions change it, but never to that"
    CONFLICT = "they can never hold together"
    CIRCULAR = "it is needed to get itself"
    EXPLAINED = "see above"
    UNTRACED = "it is out of reach too"


_INDIRECT: Final = ObstacleCause.CIRCULAR, ObstacleCause.EXPLAINED, ObstacleCause.UNTRACED
_PHRASES: Final = {
    ObstacleCause.NO_PROVIDER: "needs {wanted}, which no action provides",
    ObstacleCause.NOT_ALLOWED: "needs {wanted}, from {detail}",
    ObstacleCause.NO_TARGET: "needs a target for {action}: {detail}",
    ObstacleCause.WRONG_TARGET: "needs {wanted}, which is false for {detail}",
    ObstacleCause.UNAVAILABLE: "needs {action}, but {detail}",
    ObstacleCause.HELD: "{detail}",
    ObstacleCause.FALLS_SHORT: "needs {wanted}, which its actions never reach",
    ObstacleCause.CONFLICT: "needs {wanted}, which never hold together",
    ObstacleCause.CIRCULAR: "needs {wanted}, which is needed to get itself",
}


@dataclass(frozen=True, slots=True)
class Obstacle:
    """A proved reason why a goal or an action is impossible: conditions that never hold together.

    Usually there is one condition. With none, an action lacks something else, such as a target.
    """

    conditions: tuple[Term, ...]
    cause: ObstacleCause
    providers: tuple[tuple[str, "Obstacle | None"], ...] = ()
    """The actions that could make the condition true, each with what keeps it from running."""
    detail: str = ""
    suspects: tuple[tuple[str, str], ...] = ()
    """A guess at the actions that lack the effect which is needed, each with the reason."""

    def lines(self, indent: str = "") -> Iterator[str]:
        """Yield lines of text that show this obstacle and its causes as an indented tree."""
        parts = " and ".join(map(to_source, self.conditions)), self.cause, self.detail
        yield indent + ": ".join(filter(None, parts))
        for action, obstacle in self.providers:
            yield f"{indent}  {action} {'needs' if obstacle else 'is not ruled out'}"
            yield from obstacle.lines(indent + "    ") if obstacle else ()
        if not indent:
            yield from (f"Does {name} lack an effect? {why}" for name, why in self.all_suspects)

    @property
    def all_suspects(self) -> list[tuple[str, str]]:
        """Its suspects and those of the obstacles below it, each once."""
        below = (each for _, other in self.providers if other for each in other.all_suspects)
        return [*dict.fromkeys((*self.suspects, *below))]

    @property
    def summary(self) -> str:
        """The root causes in one line, such as `needs not Watched, which no action provides`."""
        roots = list(self._root_causes(""))
        direct = [text for cause, text in roots if cause not in _INDIRECT] or [roots[0][1]]
        texts = list(dict.fromkeys(direct))
        if (more := len(texts) - _MAX_CAUSES_IN_SUMMARY) > 0:
            texts[-more:] = [f"{more} more"]
        return "; or ".join(texts)

    def _root_causes(self, action: str) -> Iterator[tuple[ObstacleCause, str]]:
        """Yield (cause, text) for each root cause. `action` is the one that this obstacle stops."""
        if self.cause is ObstacleCause.BLOCKED and not self.suspects:
            for name, below in self.providers:
                yield from below._root_causes(name) if below else ()
        else:
            wanted = " and ".join(map(to_source, self.conditions))
            phrase = _PHRASES.get(self.cause, "needs {wanted}")
            text = phrase.format(wanted=wanted, action=action, detail=self.detail)
            suspects = " or ".join(name for name, _ in self.suspects)
            yield self.cause, f"{text} ({suspects} may lack an effect)" if suspects else text


def obstacle_summary(probe: Probe) -> str:
    """Return one line on why the goal is unreachable. Empty if that cannot be proved."""
    obstacle = obstacle_to_goal(probe)
    return obstacle.summary if obstacle else ""


def obstacle_to_goal(probe: Probe) -> Obstacle | None:
    """Return why the goal is unreachable with the offered targets, or None if that is not proved.

    If a candidate that `nearest` left out would give a plan, the obstacle names that candidate.
    """
    finder = _ObstacleFinder(probe)
    obstacle = finder.for_held_goal(probe.wants) or finder.for_conditions(probe.wants, None, ())
    needed = needed_candidates(probe) if obstacle else {}
    if obstacle is None or not needed:
        return obstacle
    providers = [
        (n, Obstacle((), ObstacleCause.NO_TARGET, detail=why)) for n, why in needed.items()
    ]
    return Obstacle(obstacle.conditions, ObstacleCause.BLOCKED, tuple(providers))


def obstacle_to_action(probe: Probe, step: str) -> Obstacle | None:
    """Return why an action or a variant can never run, or None if that cannot be proved."""
    finder = _ObstacleFinder(probe)
    return finder.for_held_goal((), step) or finder.for_action(step, ())


class _ObstacleFinder:
    """Finds why conditions can never hold, and then why the actions that provide them cannot run.

    In its methods, `step` is the action or the variant whose conditions are explained, or None for
    the goal. `above` lists the conditions that are already being explained, to detect a cycle.
    """

    def __init__(self, probe: Probe) -> None:
        self._candidates = probe.candidates
        self._probe = probe.with_offered_only().with_limits(_EXPANSIONS_PER_PROOF).with_first_plan()
        self._wanting = cache(self._make_probe)
        self._analysis = DomainAnalysis.of(probe.domain)
        self._traced: set[tuple[Term, tuple[str, ...]]] = set()

    def for_held_goal(self, wants: tuple[Term, ...], step: str | None = None) -> Obstacle | None:
        """Return an obstacle if only a goal with `hold` forbids a plan for `wants` with `step`."""
        if not (context := self._probe.context).held:
            return None
        probe = self._probe.with_wants(wants)
        probe = probe.with_required(step) if step else probe
        free = replace(probe, context=replace(probe.context, held=()))
        if not probe.is_ruled_out or not free.plan:
            return None
        domain, steps = self._probe.domain, free.plan.steps
        states = replay(domain, steps, self._probe.state, context=replace(context, held=())).states
        for name, before, after in zip(steps, states, states[1:], strict=False):
            if goal := undone_goal(domain, before, after, context):
                return Obstacle(
                    wants, ObstacleCause.HELD, detail=f"{name} would undo {goal}, which is held"
                )
        return None

    def for_conditions(
        self, conditions: tuple[Term, ...], step: str | None, above: tuple[Term, ...]
    ) -> Obstacle | None:
        """Return why conditions can never hold together, or None if that is not proved.

        Trace the first that can never hold by itself, or the part of a belief that cannot; or else
        find a minimal conflict.
        """
        for condition in sorted(conditions, key=lambda term: not _reads_only_the_target(term)):
            if self._rules_out((condition,), step):
                parts = (p for p in self._belief_parts(condition) if self._rules_out((p,), step))
                obstacle = self._trace(next(parts, condition), step, above)
                if obstacle.cause in (ObstacleCause.NO_PROVIDER, ObstacleCause.BLOCKED):
                    return replace(obstacle, suspects=self._suspects(obstacle))
                return obstacle
        core = conditions
        if not self._rules_out(core, step):
            return None
        for condition in conditions:
            if self._rules_out(rest := tuple(term for term in core if term is not condition), step):
                core = rest
        return Obstacle(core, ObstacleCause.CONFLICT)

    def for_action(self, step: str, above: tuple[Term, ...]) -> Obstacle | None:
        """Return why a step can never run, such as a missing target; None if that is not proved."""
        probe, action = self._probe, self._probe.domain.action(step)
        if reason := replace(
            probe, context=replace(probe.context, candidates=self._candidates)
        ).why_no_target(step):
            return Obstacle((), ObstacleCause.NO_TARGET, detail=reason)
        if obstacle := self.for_conditions(action.requires, step, above):
            return obstacle
        if (ready := self._ready_state(step)) is None:
            return None
        state, target = ready
        outcome = try_action(probe.domain, action, state, replace(probe.context, target=target))
        if (
            isinstance(outcome, ActionResult)
            or not probe.with_wants(()).with_required(step).is_ruled_out
        ):
            return None
        if outcome.reason.startswith("would undo"):
            return Obstacle((), ObstacleCause.HELD, detail=f"{step} {outcome.reason}")
        if target is not None and action.go and not self._has_way(state, target):
            others = len(probe.targets_of(step)) > 1
            detail = f"there is no way to {target.name}" + ", and no other will do" * others
            return Obstacle((), ObstacleCause.NO_TARGET, detail=detail)
        inputs = reads(action.cost, *(effect.result for effect in action.effects))
        values = "".join(f", {fact} is {format_value(state[fact])}" for fact in inputs[:3])
        return Obstacle((), ObstacleCause.UNAVAILABLE, detail=f"it is {outcome.reason}{values}")

    def _belief_parts(self, condition: Term) -> Iterator[Term]:
        """If `condition` is a belief, yield the conditions that it joins with `and`."""
        beliefs = self._probe.domain.schema.beliefs
        if isinstance(condition, Ref) and not condition.at_start and condition.name in beliefs:
            for part in conjuncts(beliefs[condition.name]):
                yield from self._belief_parts(part)
                yield part

    def _suspects(self, obstacle: Obstacle) -> tuple[tuple[str, str], ...]:
        """Return the actions that may lack an effect on an obstacle's facts, with reasons.

        They need the value that such a fact is stuck at; or nothing provides the condition, and
        they have no effect at all. There are none if an action that needs the value changes it.
        """
        probe, facts, found = self._probe, set(reads(*obstacle.conditions)), []
        for action in probe.domain.actions.values():
            needs = (term for term in action.requires if not facts.isdisjoint(reads(term)))
            met = next((term for term in needs if self._hold_at_start((term,), None)), None)
            effects = (*action.effects, *action.then)
            if met is not None:
                if any(effect.fact.name in facts for effect in effects):
                    return ()
                stuck = " or ".join(name for name in reads(met) if name in facts)
                why = f"It needs {to_source(met)}, and does not change {stuck}."
                found.append((action.name, why))
            elif not (obstacle.providers or effects or action.changes or action.go):
                found.append((action.name, "It has none."))
        return tuple(found[:_MAX_SUSPECTS])

    def _rules_out(self, conditions: tuple[Term, ...], step: str | None) -> bool:
        """Return True if a search proves that no plan makes all of `conditions` true."""
        on_target = self._is_about_target(conditions, step)
        if self._hold_at_start(conditions, step if on_target else None):
            return False
        return (
            self._wanting(conditions, step if on_target else None).plan.status is Status.UNREACHABLE
        )

    def _make_probe(self, conditions: tuple[Term, ...], step: str | None) -> Probe:
        probe = self._probe
        return (
            probe.with_wants(conditions) if step is None else probe.with_wants_on(step, conditions)
        )

    def _is_about_target(self, conditions: tuple[Term, ...], step: str | None) -> bool:
        found = (leaf for term in conditions for leaf in all_leaves(term))
        has_target = step is not None and bool(self._probe.domain.action(step).target)
        return has_target and any(isinstance(leaf, Callback) for leaf in found)

    def _hold_at_start(self, conditions: tuple[Term, ...], step: str | None) -> bool:
        state, context = self._probe.state, self._probe.context
        targets = self._probe.targets_of(step) if step else [context.target]
        return any(state.holds(conditions, replace(context, target=each)) for each in targets)

    def _ready_state(self, step: str) -> tuple[State, Target | None] | None:
        """Return a reachable state in which a step's preconditions hold, and its target there."""
        probe, requires = self._probe, self._probe.domain.action(step).requires
        on_target = self._is_about_target(requires, step)
        approach = self._wanting(requires, step if on_target else None)
        if not approach.plan:
            return None
        steps, target = approach.plan.steps, next(iter(probe.targets_of(step)), None)
        if on_target:
            steps, target = steps[:-1], step_target(approach.domain, steps[-1], approach.context)
        return replay(probe.domain, steps, probe.state, context=probe.context).states[-1], target

    def _has_way(self, state: State, target: Target) -> bool:
        here = self._candidates.locate(None, state.targets.location)
        try:
            self._candidates.distance(here, target.position or here)
        except UndefinedError:
            return False
        return True

    def _trace(self, condition: Term, step: str | None, above: tuple[Term, ...]) -> Obstacle:
        """Explain a condition that can never hold, by the actions that could provide it."""
        helps, probe = self._effect_test(condition), self._probe
        helpful = [a.lifted.declared for a in self._analysis.actions if any(map(helps, a.writes))]
        misses = {action.name: self._why_it_misses(action, condition, step) for action in helpful}
        helpful = [action for action in helpful if misses[action.name] != ""]
        enabled = [action for action in helpful if action.name not in probe.options.disabled]
        disabled = (action.name for action in helpful if action.name in probe.options.disabled)
        left_out = ", ".join(
            [f"{n} ({probe.why_excluded(n)})" for n in disabled][:_MAX_DISABLED_NAMED]
        )
        if not helpful and _reads_only_the_target(condition):
            return self._wrong_target(condition, step)
        if not enabled:
            cause = ObstacleCause.NOT_ALLOWED if left_out else ObstacleCause.NO_PROVIDER
            return Obstacle((condition,), cause, detail=left_out)
        on_target = self._is_about_target((condition,), step)
        key = condition, probe.domain.action(step).target if step and on_target else ()
        if key in self._traced:
            cause = ObstacleCause.CIRCULAR if condition in above else ObstacleCause.EXPLAINED
            return Obstacle((condition,), cause)
        if len(self._traced) >= _MAX_OBSTACLES:
            return Obstacle((condition,), ObstacleCause.UNTRACED)
        self._traced.add(key)
        providers = tuple(
            (name, Obstacle((), ObstacleCause.NO_TARGET, detail=why))
            if (why := misses[name])
            else (name, self.for_action(name, (*above, condition)))
            for name in (action.name for action in enabled)
        )
        running = [probe.domain.actions[name] for name, obstacle in providers if not obstacle]
        notes = [left_out and f"left out: {left_out}", *map(self._supply_note, running)]
        cause = ObstacleCause.FALLS_SHORT if running else ObstacleCause.BLOCKED
        return Obstacle((condition,), cause, providers, "; ".join(filter(None, notes)))

    def _wrong_target(self, condition: Term, step: str | None) -> Obstacle:
        """Explain a condition on attributes that no target meets, and that no action can help."""
        probe, candidates = self._probe, self._candidates
        declared = probe.domain.action(step) if step else probe.domain.goal(probe.goal)
        targets = probe.targets_of(step) if step else [*filter(None, [probe.context.target])]
        if isinstance(declared, Action) and len(targets) > 1:
            detail = describe_no_match(candidates, declared, condition)
            return Obstacle((), ObstacleCause.NO_TARGET, detail=detail)
        detail = ", ".join(target.name for target in targets)
        is_capped = step in candidates.capped_actions
        if is_capped and not beyond_nearest(candidates, declared):  # An older record lacks them.
            detail += f"; `nearest: {declared.nearest}` may have left out others"
        return Obstacle((condition,), ObstacleCause.WRONG_TARGET, detail=detail)

    def _supply_note(self, action: Action) -> str:
        """Return text on how many targets meet a precondition that the action uses up, or ""."""
        changed = {change.attribute.attribute for change in action.changes}
        for condition in filter(_reads_only_the_target, action.requires):
            if any(
                isinstance(x, TargetRead) and x.attribute in changed for x in all_leaves(condition)
            ):
                state, context = self._probe.state, self._probe.context
                own = (
                    replace(context, target=each) for each in self._probe.targets_of(action.name)
                )
                count = sum(state.holds([condition], each) for each in own)
                met = f"true of only {count:,} at the start"
                return f"{action.name} needs {to_source(condition)}, {met}"
        return ""

    def _why_it_misses(self, action: Action, condition: Term, step: str | None) -> str | None:
        """Return why `action`, which stores its target in a fact, lacks the one `condition` needs.

        Return None if it may have that target, and "" if its targets are of another kind.
        """
        probe, pointers = (
            self._probe,
            {e.fact.name for e in action.effects if is_the_target(e.value)},
        )
        match condition:
            case Op("==", (Ref(fact), other)) | Op("==", (other, Ref(fact))) if fact in pointers:
                needed = list(_targets_in(other))
                if is_the_target(other):
                    own = probe.targets_of(step) if step else [probe.context.target]
                    needed = [target.name for target in own if target]
            case _:
                return None
        if not needed or any(probe.candidates.offered(action.name, name) for name in needed):
            return None
        reasons = (
            why_target_missing(self._candidates, action, name, probe.exclusions)
            for name in needed[:_MAX_TARGETS_NAMED]
        )
        return format_first_few(filter(None, reasons), "; ")

    def _effect_test(self, condition: Term) -> _EffectTest:
        """Return a test of whether an effect could turn `condition` from false to true."""
        analysis, hidden = self._analysis, self._analysis.lifted.hidden
        # If the targets that meet it are counted, the count tells which changes help.
        count = next(
            (
                name
                for name, each in hidden.sources.items()
                if isinstance(each, Count) and each.condition == condition
            ),
            None,
        )
        if count is not None:
            condition = Op(">=", (hidden.facts[count].ref, constant(1)), type=BOOL)
        parts = analysis.conditions([condition])
        tests = [a for part in parts for a in atoms(part.formula) if isinstance(a, Test)]
        inputs = {v for part in parts if not part.exact for v in analysis.inputs(part.term)}

        def helps(effect: AnalysedEffect) -> bool:
            own = (test for test in tests if test.variable is effect.variable)
            return effect.variable in inputs or any(effect.can_enter(test.spans) for test in own)

        return helps


def _reads_only_the_target(condition: Term) -> bool:
    found = list(all_leaves(condition))
    return bool(found) and all(map(is_own_attribute, found))


def _targets_in(term: Term) -> Iterator[str]:
    """Yield the targets that `term` names as constants."""
    if isinstance(term, Const) and term.type.kind is Kind.TARGET and term.value is not None:
        yield str(term.value)
    for arg in term.args if isinstance(term, Op) else ():
        yield from _targets_in(arg)
