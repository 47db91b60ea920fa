"""What callables have been seen to read. It serves only to draw the graph, never to search."""

from goap.model.actions import Action
from goap.model.domain import Domain
from goap.model.goals import Goal
from goap.model.terms import Callback, Lookup, Term, leaves, reads


def undeclared(domain: Domain) -> list[Callback]:
    """The callables that did not say what they read, and so are taken to read every fact."""

    def find() -> list[Callback]:
        users: list[Action | Goal] = [*domain.actions.values(), *domain.goals.values()]
        found = (leaf for user in users for term in user.terms for leaf in leaves(term))
        return [leaf for leaf in found if isinstance(leaf, Callback) and _is_vague(domain, leaf)]

    return domain.memo.keep(undeclared, find)


def sightings(domain: Domain) -> int:
    """A count that grows when one of them is seen to read another fact, once they are known."""
    return sum(len(callback.observed) for callback in domain.memo.get(undeclared, ()))


def apparent_reads(domain: Domain, term: Term) -> list[str]:
    """Like `reads`, but an undeclared callable counts only for what it has been seen to read."""
    names: dict[str, None] = {}
    for leaf in leaves(term):
        seen = leaf.observed if isinstance(leaf, Callback) and _is_vague(domain, leaf) else None
        names.update({name: None for name in reads(leaf) if seen is None or name in seen})
    return list(names)


def _is_vague(domain: Domain, callback: Callback) -> bool:
    return not isinstance(callback, Lookup) and len(callback.reads or ()) == len(domain.facts) > 1
