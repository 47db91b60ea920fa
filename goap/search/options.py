"""The options of a search, and how a mode or a goal's `within` narrows them."""

from dataclasses import dataclass, field, fields, replace
from typing import Final

from goap.compiler.grounding import ground
from goap.model.cache import cached_per_domain
from goap.model.declarations import in_group
from goap.model.domain import Domain, Limits
from goap.model.state import Context
from goap.search.context import mode_of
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
    """Each limit that is set here overrides the domain's."""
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
class ResolvedOptions(Options):
    """Search options after the mode is applied: `disabled` names every excluded action."""

    @classmethod
    def of(cls, options: Options, disabled: frozenset[str]) -> "ResolvedOptions":
        values = {each.name: getattr(options, each.name) for each in fields(options)}
        return replace(cls(**values), disabled=disabled)


def agent_options(domain: Domain, limits: Limits = _NO_LIMITS) -> Options:
    """Return an agent's options: its `limits`, else the domain's, else the default for agents."""
    return _agent_options(domain, limits)


@cached_per_domain
def _agent_options(domain: Domain, limits: Limits) -> Options:
    layered = limits.with_defaults(domain.limits).with_defaults(Limits(AGENT_MAX_EXPANSIONS))
    return Options(limits=layered)


def restrict_actions(domain: Domain, goal: str, options: Options, mode: str | None) -> Options:
    """Return `options` with every action disabled that may not serve `goal` in `mode`.

    Disabled variants are dropped, since `with_candidates` takes those out of the candidates.
    """
    for name in options.disabled:
        domain.action(name)
    within, disabled = domain.goals[goal].within, options.disabled.intersection(domain.actions)
    if mode is None and not within and disabled == options.disabled:
        return options
    outside = (a.name for a in domain.actions.values() if within and not in_group(a.group, within))
    return ResolvedOptions.of(options, disabled.union(domain.excluded_by_mode(mode)[0], outside))


def resolve_options(domain: Domain, goal: str, options: Options) -> Options:
    """Return `options` with the actions disabled that the goal's mode or `within` excludes."""
    if isinstance(options, ResolvedOptions):
        return options
    name = domain.goal(goal).name
    return restrict_actions(domain, name, options, mode_of(domain, name))


def ground_goal(
    domain: Domain, goal: str, options: Options, context: Context
) -> tuple[Domain, Options]:
    """Return (the domain with one action per variant, the options for searching `goal` in it).

    `context` must be the result of `goal_context`.
    """
    options = resolve_options(domain, goal, options)
    if context.candidates is None or not domain.has_targets:
        return domain, options
    grounded = ground(domain, context.candidates)
    disabled = (name for name in grounded.actions if domain.action(name).name in options.disabled)
    return grounded, ResolvedOptions.of(options, frozenset(disabled))
