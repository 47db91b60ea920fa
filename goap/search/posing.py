"""Poses a goal to the kernels, which know nothing of targets, modes or groups."""

from goap.model.domain import Domain
from goap.model.grounding import grounded
from goap.model.merging import in_group
from goap.search.options import Options, Posed


def posed(domain: Domain, goal: str, options: Options) -> tuple[Domain, Options]:
    """The domain and the options with which `goal` is searched when there is no game.

    Unless the domain is `given` a mode, the mode is the first that has the goal.
    """
    name = domain.goal(goal).name
    having = (mode for mode in domain.modes if name not in domain.outside(mode)[1])
    ground = grounded(domain)
    return ground, narrowed(domain, ground, name, options, domain.mode or next(having, None))


def narrowed(
    domain: Domain, ground: Domain, goal: str, options: Options, mode: str | None
) -> Options:
    """`options`, with every action of `ground` disabled that may not serve `goal` in `mode`."""
    within = domain.goals[goal].within
    if ground is domain and mode is None and not within:
        return options
    for name in options.disabled:
        domain.action(name)
    off = options.disabled | domain.outside(mode)[0]
    disabled = (
        name
        for name, action in ground.actions.items()
        if name in off
        or domain.action(name).name in off
        or (within and not in_group(action.group, within))
    )
    return Posed.of(options, frozenset(disabled))


def variants(domain: Domain, goal: str) -> list[str]:
    """The goals that `goal` stands for: itself, or one for each of its candidates."""
    if goal in grounded(domain).goals or goal not in domain.goals:
        grounded(domain).goal(goal)
        return [goal]
    return [name for name in grounded(domain).goals if domain.goal(name).name == goal]
