"""The options of a search, and how a mode or a goal's `within` narrows them."""

from dataclasses import dataclass, field, fields, replace
from typing import Final

from goap.compiler.grounding import capped_parameters, ground_listed
from goap.model.cache import cached_per_domain
from goap.model.declarations import Action, in_group
from goap.model.domain import Domain, Limits
from goap.model.targets import TargetParameter
from goap.search.heuristics.table import Heuristic

DEFAULT_MAX_EXPANSIONS: Final = 200_000
AGENT_MAX_EXPANSIONS: Final = 10_000
_NO_LIMITS: Final = Limits()


@dataclass(frozen=True, slots=True)
class Options:
    """The settings of a search: its heuristic, direction, limits and disabled actions."""

    heuristic: Heuristic = Heuristic.AUTO
    backward: bool = False
    limits: Limits = field(default_factory=Limits)
    """Laid over the domain's own."""
    disabled: frozenset[str] = frozenset()
    """Actions that the plan may not use."""
    reference: bool = False
    """Use the reference kernel even where the compiled one is installed."""
    first: bool = False
    """Stop at the first plan."""
    optimal: bool = False
    """Accept only a plan that is proved the cheapest."""

    def __hash__(self) -> int:
        """Hash only the fields that differ most, since every goal selection looks options up."""
        return hash((self.limits.max_expansions, self.disabled))


@dataclass(frozen=True, slots=True)
class GroundedOptions(Options):
    """Options for a grounded domain: `disabled` already holds all that the mode leaves out."""

    live_targets: bool = False
    """The domain's candidates are described by extra facts, as they are in a game."""
    capped_facts: frozenset[str] = frozenset()
    """The facts that actions could write with the candidates that `nearest` left out."""

    @classmethod
    def of(cls, options: Options, disabled: frozenset[str]) -> "GroundedOptions":
        values = {each.name: getattr(options, each.name) for each in fields(options)}
        return replace(cls(**values), disabled=disabled)


def agent_options(domain: Domain, limits: Limits = _NO_LIMITS) -> Options:
    """Return an agent's options: its `limits`, else the domain's, else the default for agents."""
    return _agent_options(domain, limits)


@cached_per_domain
def _agent_options(domain: Domain, limits: Limits) -> Options:
    layered = limits.with_defaults(domain.limits).with_defaults(Limits(AGENT_MAX_EXPANSIONS))
    return Options(limits=layered)


def ground_goal(domain: Domain, goal: str, options: Options) -> tuple[Domain, Options]:
    """Return the grounded domain and the options for searching `goal` with no game.

    Unless the domain is `given` a mode, the mode is the first that has the goal.
    """
    name = domain.goal(goal).name
    modes = (mode for mode in domain.modes if name not in domain.excluded_by_mode(mode)[1])
    ground = ground_listed(domain)
    mode = domain.mode or next(modes, None)
    return ground, restrict_actions(domain, ground, name, options, mode, capped_parameters(domain))


def restrict_actions(
    domain: Domain,
    ground: Domain,
    goal: str,
    options: Options,
    mode: str | None,
    capped: frozenset[TargetParameter],
) -> Options:
    """Return `options` with every action disabled that may not serve `goal` in `mode`."""
    within = domain.goals[goal].within
    if ground is domain and mode is None and not within:
        return options
    for name in options.disabled:
        domain.action(name)
    off = options.disabled | domain.excluded_by_mode(mode)[0]

    def is_off(action: Action) -> bool:
        outside = bool(within) and not in_group(action.group, within)
        return outside or action.name in off or domain.action(action.name).name in off

    disabled = frozenset(name for name, action in ground.actions.items() if is_off(action))
    cut = [
        parameter.declaration
        for parameter in capped
        if isinstance(parameter.declaration, Action) and not is_off(parameter.declaration)
    ]
    return replace(
        GroundedOptions.of(options, disabled),
        live_targets=len(ground.facts) > len(domain.facts),
        capped_facts=frozenset(effect.fact.name for action in cut for effect in action.effects),
    )


def goal_variants(domain: Domain, goal: str) -> list[str]:
    """Return the grounded names of a goal: its own, or one for each of its candidates."""
    if goal in ground_listed(domain).goals or goal not in domain.goals:
        ground_listed(domain).goal(goal)
        return [goal]
    return [name for name in ground_listed(domain).goals if domain.goal(name).name == goal]
