"""Which facts can decide whether a goal has a plan."""

from goap.model.domain import Domain
from goap.model.terms import reads


def concerns(domain: Domain, goal: str) -> frozenset[str]:
    """The facts that `goal` wants, and those that the actions and beliefs behind them read."""
    return domain.memo.keep((concerns, goal), lambda: _closure(domain, goal))


def _closure(domain: Domain, goal: str) -> frozenset[str]:
    inputs = {name: set(reads(term)) for name, term in domain.schema.beliefs.items()}
    for action in domain.actions.values():
        needed = reads(*action.requires, action.cost, *(e.result for e in action.effects))
        for effect in action.effects:
            inputs.setdefault(effect.fact.name, set()).update(needed)
    found: set[str] = set()
    frontier = set(reads(*domain.goals[goal].wants))
    while frontier:
        found |= frontier
        frontier = {name for fact in frontier for name in inputs.get(fact, ())} - found
    return frozenset(found)
