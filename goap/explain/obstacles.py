"""Traces a condition that can never hold back to its cause. A search proves each claim."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from typing import Final, TypeAlias

from goap.compiler.actions import AnalysedEffect, DomainAnalysis, analyse_effect
from goap.compiler.conditions import Test, atoms
from goap.compiler.grounding import capped_parameters
from goap.explain.excluded_actions import why_no_target, why_target_missing
from goap.explain.limits import needed_candidates
from goap.explain.probe import Probe, action_variants
from goap.expr.printer import to_source
from goap.expr.terms import Const, Effect, Op, TargetRead, Term, leaves, reads
from goap.expr.values import Kind, format_value
from goap.model.declarations import Action, Goal
from goap.model.targets import split_variant, variant_name
from goap.search.replay import ActionResult, replay, try_action
from goap.search.result import Status

_EffectTest: TypeAlias = Callable[[AnalysedEffect], bool]

_EXPANSIONS_PER_PROOF: Final = 20_000
_MAX_OBSTACLES: Final = 40
_MAX_DISABLED_NAMED: Final = 5
_MAX_CAUSES_IN_SUMMARY: Final = 2


class ObstacleCause(StrEnum):
    """Why conditions can never hold, or what an action lacks. The values are shown to the user."""

    NO_PROVIDER = "no action provides it"
    NOT_ALLOWED = "what provides it is left out"
    NO_TARGET = "a target"
    WRONG_TARGET = "it is false for its target"
    UNAVAILABLE = "a value for its cost and effects"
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
    ObstacleCause.FALLS_SHORT: "needs {wanted}, which its actions never reach",
    ObstacleCause.CONFLICT: "needs {wanted}, which never hold together",
    ObstacleCause.CIRCULAR: "needs {wanted}, which is needed to get itself",
}


@dataclass(frozen=True, slots=True)
class Obstacle:
    """Conditions that are proved never to hold together, and why. Usually there is one condition.

    If there is none, `cause` is something else that an action lacks, such as a target.
    """

    conditions: tuple[Term, ...]
    cause: ObstacleCause
    providers: tuple[tuple[str, "Obstacle | None"], ...] = ()
    """The actions that could make the condition true, each with what keeps it from running."""
    detail: str = ""

    def lines(self, indent: str = "") -> Iterator[str]:
        """Yield this obstacle and those behind it, as an indented tree."""
        parts = " and ".join(map(to_source, self.conditions)), self.cause, self.detail
        yield indent + ": ".join(filter(None, parts))
        for action, obstacle in self.providers:
            yield f"{indent}  {action} {'needs' if obstacle else 'is not ruled out'}"
            yield from obstacle.lines(indent + "    ") if obstacle else ()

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
        """Yield the leaves of the tree, with their text. This obstacle stops `action`."""
        if self.cause is ObstacleCause.BLOCKED:
            for name, below in self.providers:
                yield from below._root_causes(name) if below else ()
        else:
            wanted = " and ".join(map(to_source, self.conditions))
            phrase = _PHRASES.get(self.cause, "needs {wanted}")
            yield self.cause, phrase.format(wanted=wanted, action=action, detail=self.detail)


def obstacle_summary(probe: Probe) -> str:
    """Return one line on why the goal is unreachable. Empty if that cannot be proved."""
    obstacle = obstacle_to_goal(probe)
    return obstacle.summary if obstacle else ""


def obstacle_to_goal(probe: Probe) -> Obstacle | None:
    """Return why the goal is unreachable with the offered targets, or None if that is not proved.

    If a candidate that `nearest` left out would give a plan, the obstacle names that candidate.
    """
    goal = probe.declared.goal(probe.goal)
    obstacle = _ObstacleFinder(probe).for_variant(probe.goal, goal, ())
    needed = needed_candidates(probe) if obstacle else {}
    if obstacle is None or not needed:
        return obstacle
    providers = [
        (n, Obstacle((), ObstacleCause.NO_TARGET, detail=why)) for n, why in needed.items()
    ]
    return Obstacle(obstacle.conditions, ObstacleCause.BLOCKED, tuple(providers))


def obstacle_to_action(probe: Probe, action: str) -> Obstacle | None:
    """Return why `action` can never run, or None if that cannot be proved."""
    return _ObstacleFinder(probe).for_action(action, ())


class _ObstacleFinder:
    """Builds one tree of obstacles. `above` is always the conditions on the path from its root."""

    def __init__(self, probe: Probe) -> None:
        self._probe = probe.with_offered_only().with_limits(_EXPANSIONS_PER_PROOF).with_first_plan()
        self._rules_out = cache(self._probe.rules_out)
        self._analysis = DomainAnalysis.of(probe.domain)
        self._traced: set[Term] = set()

    def for_variant(
        self, name: str, declared: Action | Goal, above: tuple[Term, ...]
    ) -> Obstacle | None:
        """Explain the conditions of a grounded action or goal, if they can never hold together.

        Trace the first that can never hold by itself; or else find a minimal conflict.
        """
        ground = self._probe.domain
        if isinstance(declared, Action):
            conditions, written = ground.actions[name].requires, declared.requires
        else:
            conditions, written = ground.goals[name].wants, declared.wants
        if target := split_variant(name, {declared.name: declared})[1]:
            for condition, source in zip(conditions, written, strict=True):
                # Grounding has turned `target.ripe` into `false`, which would explain nothing.
                is_constant = next(leaves(condition), None) is None
                if is_constant and not self._probe.state.holds([condition]):
                    detail = target + self._cap_note(declared)
                    return Obstacle((source,), ObstacleCause.WRONG_TARGET, detail=detail)
        for condition in conditions:
            if self._rules_out((condition,)):
                return self._trace(condition, above)
        core = conditions
        if not self._rules_out(core):
            return None
        for condition in conditions:
            if self._rules_out(rest := tuple(term for term in core if term is not condition)):
                core = rest
        return Obstacle(core, ObstacleCause.CONFLICT)

    def for_action(self, name: str, above: tuple[Term, ...]) -> Obstacle | None:
        """Find a precondition that can never hold, or a cost or effect that never has a value."""
        probe, action = self._probe, self._probe.domain.actions[name]
        if obstacle := self.for_variant(name, probe.declared.action(name), above):
            return obstacle
        approach = probe.with_wants(action.requires).plan
        state = replay(probe.domain, approach.steps, probe.state, context=probe.context).states[-1]
        outcome = try_action(probe.domain, action, state, probe.context)
        if not approach or isinstance(outcome, ActionResult):
            return None
        if probe.with_wants(()).with_required([name]).plan.status is not Status.UNREACHABLE:
            return None
        inputs = reads(action.cost, *(effect.result for effect in action.effects))
        values = "".join(f", {fact} is {format_value(state[fact])}" for fact in inputs[:3])
        return Obstacle((), ObstacleCause.UNAVAILABLE, detail=f"it is {outcome.reason}{values}")

    def _cap_note(self, declared: Action | Goal) -> str:
        """Return a note if a game may have had more candidates than `nearest` let the agent see."""
        domain = self._probe.declared
        is_capped = any(each.declaration is declared for each in capped_parameters(domain))
        note = f"; `nearest: {declared.nearest}` may have left out others"
        return note if is_capped and domain.excluded_variants is not None else ""

    def _trace(self, condition: Term, above: tuple[Term, ...]) -> Obstacle:
        """Explain a condition that can never hold, by the actions that could provide it."""
        helps, probe = self._effect_test(condition), self._probe
        helpful = [each.name for each in self._analysis.actions if any(map(helps, each.writes))]
        enabled = [name for name in helpful if name not in probe.options.disabled]
        disabled = (name for name in helpful if name in probe.options.disabled)
        reasons = {probe.declared.action(name).name: probe.why_excluded(name) for name in disabled}
        left_out = ", ".join([f"{n} ({why})" for n, why in reasons.items()][:_MAX_DISABLED_NAMED])
        without_target = tuple(self._providers_without_target(condition, helps))
        if not enabled and not without_target:
            cause = ObstacleCause.NOT_ALLOWED if left_out else ObstacleCause.NO_PROVIDER
            return Obstacle((condition,), cause, detail=left_out)
        if condition in self._traced:
            cause = ObstacleCause.CIRCULAR if condition in above else ObstacleCause.EXPLAINED
            return Obstacle((condition,), cause)
        if len(self._traced) >= _MAX_OBSTACLES:
            return Obstacle((condition,), ObstacleCause.UNTRACED)
        self._traced.add(condition)
        providers = tuple((name, self.for_action(name, (*above, condition))) for name in enabled)
        blocked = all(obstacle for _, obstacle in providers)
        cause = ObstacleCause.BLOCKED if blocked else ObstacleCause.FALLS_SHORT
        detail = left_out and f"left out: {left_out}"
        return Obstacle((condition,), cause, (*providers, *without_target), detail)

    def _providers_without_target(
        self, condition: Term, helps: _EffectTest
    ) -> Iterator[tuple[str, Obstacle]]:
        """Yield the actions that could provide `condition` if they had a target, or another one."""
        domain, game, named = (
            self._probe.declared,
            self._probe.exclusions,
            [*_targets_in(condition)],
        )
        for action in domain.actions.values():
            effects = (e for e in action.effects if action.target and helps(self._analyse(e)))
            if (effect := next(effects, None)) is None:
                continue
            variants = action_variants(self._probe.domain, action.name)
            if named and _reads_target(effect):
                missing = (
                    name for name in named if variant_name(action.name, name) not in variants
                )
                reasons = [why_target_missing(domain, action, name, game) for name in missing]
            else:
                reasons = [] if variants else [why_no_target(domain, action, game)]
            if detail := "; ".join(filter(None, reasons)):
                yield action.name, Obstacle((), ObstacleCause.NO_TARGET, detail=detail)

    def _analyse(self, effect: Effect) -> AnalysedEffect:
        """Analyse an ungrounded effect. One that reads or names a target may give any value."""
        analysis = self._analysis
        variable = analysis.variable(effect.fact)
        if _reads_target(effect) or any(_targets_in(effect.result)):
            return AnalysedEffect(variable, effect.result, ((0, variable.top),), fallible=False)
        result = analysis.simplify(effect.result)
        return analyse_effect(variable, result, analysis.declared_interval)

    def _effect_test(self, condition: Term) -> _EffectTest:
        """Return a test of whether an effect could turn `condition` from false to true."""
        parts = self._analysis.conditions([condition])
        tests = [a for part in parts for a in atoms(part.formula) if isinstance(a, Test)]
        inputs = {v for part in parts if not part.exact for v in self._analysis.inputs(part.term)}

        def helps(effect: AnalysedEffect) -> bool:
            own = (test for test in tests if test.variable is effect.variable)
            return effect.variable in inputs or any(effect.can_enter(test.spans) for test in own)

        return helps


def _reads_target(effect: Effect) -> bool:
    return any(isinstance(leaf, TargetRead) for leaf in leaves(effect.result))


def _targets_in(term: Term) -> Iterator[str]:
    """Yield the targets that `term` names as constants."""
    if isinstance(term, Const) and term.type.kind is Kind.TARGET and term.value is not None:
        yield str(term.value)
    for arg in term.args if isinstance(term, Op) else ():
        yield from _targets_in(arg)
