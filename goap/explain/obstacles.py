"""Follows conditions that cannot be met down to what nothing provides. Each claim is a search."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Final

from goap.compiler.actions import AnalysedEffect, DomainAnalysis, analyse_effect
from goap.compiler.conditions import Test, atoms
from goap.explain.excluded_actions import why_no_target, why_target_missing
from goap.explain.probe import Probe, action_variants
from goap.expr.printer import to_source
from goap.expr.terms import Const, Effect, Op, TargetRead, Term, leaves, reads
from goap.expr.values import Kind, format_value
from goap.model.declarations import Action
from goap.model.targets import variant_name
from goap.search.replay import ActionResult, replay, try_action
from goap.search.result import Status

_PROBE_EXPANSIONS: Final = 20_000
_MOST_OBSTACLES: Final = 40
_MOST_LEFT_OUT: Final = 5
_MOST_SUMMARISED: Final = 2


class ObstacleCause(StrEnum):
    NO_PROVIDER = "no action provides it"
    NOT_ALLOWED = "what provides it is left out"
    NO_TARGET = "a target"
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
    ObstacleCause.UNAVAILABLE: "needs {action}, but {detail}",
    ObstacleCause.FALLS_SHORT: "needs {wanted}, which its actions never reach",
    ObstacleCause.CONFLICT: "needs {wanted}, which never hold together",
    ObstacleCause.CIRCULAR: "needs {wanted}, which is needed to get itself",
}


@dataclass(frozen=True, slots=True)
class Obstacle:
    """Conditions that are proved never to hold together; most often there is just one.

    With none, `cause` is what an action needs besides its conditions.
    """

    conditions: tuple[Term, ...]
    cause: ObstacleCause
    providers: tuple[tuple[str, "Obstacle | None"], ...] = ()
    """The actions that could bring it about, each with what keeps it from ever running."""
    detail: str = ""

    def lines(self, indent: str = "") -> Iterator[str]:
        parts = " and ".join(map(to_source, self.conditions)), self.cause, self.detail
        yield indent + ": ".join(filter(None, parts))
        for action, obstacle in self.providers:
            yield f"{indent}  {action} {'needs' if obstacle else 'is not ruled out'}"
            yield from obstacle.lines(indent + "    ") if obstacle else ()

    @property
    def summary(self) -> str:
        """The ends of the chain, in one line: `needs not Watched, which no action provides`."""
        ends = list(self._ends(""))
        firm = [said for cause, said in ends if cause not in _INDIRECT] or [ends[0][1]]
        distinct = list(dict.fromkeys(firm))
        more = len(distinct) - _MOST_SUMMARISED
        return "; or ".join(distinct[:_MOST_SUMMARISED]) + (f"; or {more} more" if more > 0 else "")

    def _ends(self, action: str) -> Iterator[tuple[ObstacleCause, str]]:
        """`action` is the one that this obstacle keeps from running."""
        if self.cause is ObstacleCause.BLOCKED:
            for name, below in self.providers:
                yield from below._ends(name) if below else ()
        else:
            wanted = " and ".join(map(to_source, self.conditions))
            phrase = _PHRASES.get(self.cause, "needs {wanted}")
            yield self.cause, phrase.format(wanted=wanted, action=action, detail=self.detail)


def obstacle_summary(case: Probe) -> str:
    """What keeps an unreachable goal out of reach, in one line; empty if that is not proved."""
    obstacle = obstacle_to(case, case.wants)
    return obstacle.summary if obstacle else ""


def obstacle_to(case: Probe, conditions: Sequence[Term]) -> Obstacle | None:
    """What keeps `conditions` from ever holding; None if they can, or if it cannot be proved."""
    return _Tracer(case).obstacle(conditions, ())


def obstacle_to_action(case: Probe, action: str) -> Obstacle | None:
    """What keeps `action` from ever running, if that can be proved."""
    return _Tracer(case).hindrance(action, ())


class _Tracer:
    def __init__(self, case: Probe) -> None:
        self._case = case.with_limits(_PROBE_EXPANSIONS).with_first_plan()
        self._analysis = DomainAnalysis.of(case.domain)
        self._ruled_out: dict[tuple[Term, ...], bool] = {}
        self._traced: set[Term] = set()

    def obstacle(self, conditions: Sequence[Term], above: tuple[Term, ...]) -> Obstacle | None:
        for condition in conditions:
            if self._rules_out((condition,)):
                return self._trace(condition, above)
        core = tuple(conditions)
        if not self._rules_out(core):
            return None
        for condition in conditions:
            if self._rules_out(rest := tuple(term for term in core if term is not condition)):
                core = rest
        return Obstacle(core, ObstacleCause.CONFLICT)

    def hindrance(self, name: str, above: tuple[Term, ...]) -> Obstacle | None:
        case, action = self._case, self._case.domain.actions[name]
        if obstacle := self.obstacle(action.requires, above):
            return obstacle
        approach = case.with_wants(action.requires).plan
        state = replay(case.domain, approach.steps, case.state, context=case.context).states[-1]
        outcome = try_action(case.domain, action, state, case.context)
        if not approach or isinstance(outcome, ActionResult):
            return None
        if case.with_wants(()).with_required([name]).plan.status is not Status.UNREACHABLE:
            return None
        inputs = reads(action.cost, *(effect.result for effect in action.effects))
        values = "".join(f", {fact} is {format_value(state[fact])}" for fact in inputs[:3])
        return Obstacle((), ObstacleCause.UNAVAILABLE, detail=f"it is {outcome.reason}{values}")

    def _trace(self, condition: Term, above: tuple[Term, ...]) -> Obstacle:
        helps, case = self._helpfulness(condition), self._case
        able = [move.name for move in self._analysis.actions if any(map(helps, move.writes))]
        names = [name for name in able if name not in case.options.disabled]
        left_out = {
            case.declared.action(n).name: case.why_excluded(n) for n in able if n not in names
        }
        off = ", ".join([f"{name} ({why})" for name, why in left_out.items()][:_MOST_LEFT_OUT])
        aimless = tuple(self._aimless(condition, helps))
        if not names and not aimless:
            cause = ObstacleCause.NOT_ALLOWED if off else ObstacleCause.NO_PROVIDER
            return Obstacle((condition,), cause, detail=off)
        if condition in self._traced:
            return Obstacle(
                (condition,),
                ObstacleCause.CIRCULAR if condition in above else ObstacleCause.EXPLAINED,
            )
        if len(self._traced) >= _MOST_OBSTACLES:
            return Obstacle((condition,), ObstacleCause.UNTRACED)
        self._traced.add(condition)
        providers = tuple((name, self.hindrance(name, (*above, condition))) for name in names)
        blocked = all(obstacle for _, obstacle in providers)
        cause = ObstacleCause.BLOCKED if blocked else ObstacleCause.FALLS_SHORT
        return Obstacle((condition,), cause, (*providers, *aimless), off and f"left out: {off}")

    def _aimless(
        self, condition: Term, helps: Callable[[AnalysedEffect], bool]
    ) -> Iterator[tuple[str, Obstacle]]:
        """The actions that could provide `condition`, if they had a target, or another one."""
        case, named = self._case, [*_targets_in(condition)]
        for action in case.declared.actions.values():
            effects = (e for e in action.effects if action.target and self._may_help(e, helps))
            if (effect := next(effects, None)) is None:
                continue
            variants = action_variants(case.domain, action.name)
            if named and _is_aimed(effect):
                reasons = [self._omission(action, target, variants) for target in named]
            else:
                reasons = (
                    [] if variants else [why_no_target(case.declared, action, case.exclusions)]
                )
            if said := "; ".join(filter(None, reasons)):
                yield action.name, Obstacle((), ObstacleCause.NO_TARGET, detail=said)

    def _omission(self, action: Action, target: str, variants: set[str]) -> str:
        offered = variant_name(action.name, target) in variants
        return (
            ""
            if offered
            else why_target_missing(self._case.declared, action, target, self._case.exclusions)
        )

    def _may_help(self, effect: Effect, helps: Callable[[AnalysedEffect], bool]) -> bool:
        """Of a declared effect. One that reads its target is taken to give any value."""
        analysis = self._analysis
        variable = analysis.variable(effect.fact)
        if _is_aimed(effect) or any(_targets_in(effect.result)):
            return helps(
                AnalysedEffect(variable, effect.result, ((0, variable.top),), fallible=False)
            )
        return helps(
            analyse_effect(variable, analysis.simplify(effect.result), analysis.declared_interval)
        )

    def _helpfulness(self, condition: Term) -> Callable[[AnalysedEffect], bool]:
        """Whether an effect could turn `condition` from false to true."""
        parts = self._analysis.conditions([condition])
        tests = [a for part in parts for a in atoms(part.formula) if isinstance(a, Test)]
        inputs = {v for part in parts if not part.exact for v in self._analysis.inputs(part.term)}
        return lambda write: (
            write.variable in inputs
            or any(
                test.variable is write.variable and write.can_enter(test.spans) for test in tests
            )
        )

    def _rules_out(self, conditions: tuple[Term, ...]) -> bool:
        if conditions not in self._ruled_out:
            self._ruled_out[conditions] = self._case.rules_out(conditions)
        return self._ruled_out[conditions]


def _is_aimed(effect: Effect) -> bool:
    return any(isinstance(leaf, TargetRead) for leaf in leaves(effect.result))


def _targets_in(term: Term) -> Iterator[str]:
    """Those that it names outright."""
    if isinstance(term, Const) and term.type.kind is Kind.TARGET and term.value is not None:
        yield str(term.value)
    for arg in term.args if isinstance(term, Op) else ():
        yield from _targets_in(arg)
