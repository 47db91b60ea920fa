"""The target attributes that a search node has changed, and the candidates that it tries."""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from typing import Final, NamedTuple

from goap.explain.excluded_actions import format_first_few
from goap.expr.values import Value
from goap.model.targets import Target, variant_name
from goap.search.replay import ActionRefusal, try_step
from goap.search.result import format_rounded
from studio.models.debugger.tree import SearchTree

_MAX_NAMED: Final = 4
_MAX_EXAMINED: Final = 24
"""Only this many of an action's candidates, the nearest, are tested for why they are not tried."""


class AttributeChange(NamedTuple):
    """An attribute of one target that the path to a node has changed."""

    name: str
    """The target and the attribute, such as `oak.logs`."""
    old: Value
    """The value before the node's own step if that changed it, and otherwise the first value."""
    new: Value
    is_latest: bool
    """Whether the node's own step changed it."""


class CandidateChoice(NamedTuple):
    """How many of one action's candidates an expansion tried, and why it skipped the others."""

    action: str
    offered: int
    tried: int
    reasons: list[str]
    """Sentences on why the other candidates are not tried."""


def candidate_choices(tree: SearchTree, node: int) -> Iterator[CandidateChoice]:
    """For each action with candidates that `node` does not try, yield the counts and reasons."""
    if (candidates := tree.trace.context.candidates) is None or tree.trace.is_scripted:
        return
    for action, batch in (pair for pair in tree.batches(node).items() if pair[1].variants):
        declared, offered = tree.trace.task.domain.actions[action], candidates.actions[action]
        earlier, reasons = _tried_before(tree, node), []
        if earlier:
            reasons.append(f"The {len(earlier):,} cheapest were tried before.")
        if unusable := len(offered) - batch.eligible:
            reasons.append(f"Ruled out for the whole search: {unusable:,}.")
        reasons += _refusals(tree, node, action, offered, {*batch.variants, *earlier})
        if batch.next_cost is not None:
            cost = format_rounded(batch.next_cost)
            fate = "a beam search omits them" if tree.trace.beam else "they wait in the open list"
            reasons.append(f"The others cost {cost} or more, so {fate}.")
        if barred := [each.target for each in candidates.blocked if each.kind in declared.target]:
            reasons.append(f"{format_first_few(barred)}: reserved by other agents.")
        if action in candidates.capped_actions:
            reasons.append(f"Only the nearest {declared.nearest} are on offer.")
        if reasons:
            yield CandidateChoice(action, len(offered), len(batch.variants), reasons)


def continuation_texts(tree: SearchTree, node: int) -> tuple[str, str]:
    """Return two labels for a node that takes no step, but tries more of an action's candidates.

    For example, `992 more Tree for Fell` and `from cost 14.2`.
    """
    action = tree.action_name(node)
    batch = tree.batches(tree.parent_of(node) or 0)[action]
    count = batch.eligible - len(_tried_before(tree, node))
    kinds = " or ".join(tree.trace.task.domain.actions[action].target)
    return f"{count:,} more {kinds} for {action}", f"from cost {format_rounded(batch.next_cost)}"


def attribute_changes(tree: SearchTree, node: int) -> list[AttributeChange]:
    """Return the attributes that the path to a forward node has changed."""
    if (candidates := tree.trace.context.candidates) is None:
        return []
    before, after = (tree.state(at).targets for at in (tree.parent_of(node) or 0, node))
    changed = (*before.changes.items(), *after.changes.items())
    found = []
    for name, attribute in dict.fromkeys((name, key) for name, keys in changed for key in keys):
        target = candidates.known[name]
        first, old, new = (
            each.attributes.get(attribute)
            for each in (target, before.apply_to(target), after.apply_to(target))
        )
        label = f"{name}.{attribute}"
        found.append(AttributeChange(label, first if old == new else old, new, old != new))
    return found


def _tried_before(tree: SearchTree, node: int) -> set[str]:
    """Return the variants tried before `node`, if it is a node that tries more candidates."""
    action, tried = tree.action_name(node), set[str]()
    while tree.is_continuation(node):
        node = tree.parent_of(node) or 0
        tried.update(tree.batches(node)[action].variants)
    return tried


def _refusals(
    tree: SearchTree, node: int, action: str, offered: Sequence[Target], tried: Container[str]
) -> list[str]:
    """Say why the nearest untried candidates cannot be used, in one sentence for each reason."""
    trace, by_reason = tree.trace, defaultdict[str, list[str]](list)
    steps = ((each.name, variant_name(action, each.name)) for each in offered[:_MAX_EXAMINED])
    for name, step in (pair for pair in steps if pair[1] not in tried):
        result = try_step(trace.task.domain, step, tree.state(node), trace.context)
        if isinstance(result, ActionRefusal):
            by_reason[result.reason].append(name)
        elif tree.batches(node)[action].next_cost is None:
            by_reason["no action could follow there"].append(name)
    return [
        f"{', '.join(names[:_MAX_NAMED])}{'…' * (len(names) > _MAX_NAMED)}: {why}."
        for why, names in by_reason.items()
    ]
