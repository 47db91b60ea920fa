"""`dominated-action`: another has the same effects, needs no more and costs no more."""

from collections import defaultdict
from collections.abc import Iterator

from goap.analysis.checks.findings import Code, Finding
from goap.analysis.checks.survey import Survey
from goap.compiler.intervals import bounds, narrowed
from goap.model.actions import Action
from goap.model.values import MAX_FLOAT


def dominated_actions(survey: Survey) -> Iterator[Finding]:
    alike: defaultdict[object, list[Action]] = defaultdict(list)
    for action in survey.domain.actions.values():
        if action.effects and action.name not in survey.clashes:
            alike[frozenset(action.effects), frozenset(action.then)].append(action)
    rivalry = _Rivalry(survey)
    for actions in alike.values():
        for at, action in survey.each(enumerate(actions)):
            # Of two that are as good as each other, a search takes the first.
            earlier = (rival for rival in actions[:at] if rivalry.covers(rival, action))
            later = (
                rival
                for rival in actions[at + 1 :]
                if rivalry.covers(rival, action) and not rivalry.covers(action, rival)
            )
            if rival := next(earlier, None) or next(later, None):
                yield _finding(action, rival)


class _Rivalry:
    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._scopes: defaultdict[str, set[int]] = defaultdict(set)
        for at, scope in enumerate(survey.scopes):
            for move in scope.actions:
                self._scopes[move.name].add(at)
        inputs = survey.analysis.inputs
        self._tested = {
            move.name: {variable for c in move.conditions for variable in inputs(c.term)}
            for move in survey.analysis.actions
        }

    def covers(self, rival: Action, action: Action) -> bool:
        """Whether `rival` can stand in for `action` wherever that can run, at no more cost."""
        return (
            self._tested[rival.name] <= self._tested[action.name]
            and self._scopes[rival.name] >= self._scopes[action.name]
            and _is_as_reliable(rival, action)
            and self._is_no_dearer(rival, action)
            and self._survey.logic.implies(action.requires, rival.requires)
        )

    def _is_no_dearer(self, rival: Action, action: Action) -> bool:
        analysis = self._survey.analysis
        world = narrowed(analysis.world, map(analysis.prepared, action.requires))
        theirs, own = (bounds(analysis.prepared(a.cost), world) for a in (rival, action))
        always = not (theirs.undefined or theirs.none) and theirs.high <= MAX_FLOAT
        least = max(own.low, self._survey.domain.min_cost)
        return rival.cost == action.cost or (always and theirs.high <= least)


def _is_as_reliable(rival: Action, action: Action) -> bool:
    """Nothing but its conditions keeps `rival` away, or stops it, when `action` would do."""
    return (
        not rival.cooldown
        and (not rival.target or (rival.target, rival.nearest) == (action.target, action.nearest))
        and rival.abort_when in ((), action.abort_when)
        and rival.timeout in (None, action.timeout)
    )


def _finding(action: Action, rival: Action) -> Finding:
    message = (
        f"Action '{action.name}' is never needed: wherever it can run so can '{rival.name}', "
        "which has the same effects and costs no more."
    )
    advice = (
        f"Give '{rival.name}' a condition or '{action.name}' a lower cost, "
        "unless it is a fallback for when the other fails or is switched off."
    )
    return Finding(Code.DOMINATED_ACTION, "action", action.name, message, advice, action.place)
