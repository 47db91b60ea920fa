"""Works out how a kernel picks the candidates for each action with a target.

A kernel never tries all the candidates of a large set. It filters them once for a search, and in
each state takes the few with the lowest *key*, which is a lower bound on the step's cost:
`fixed_cost + rate * distance(origin, target)`.

Two rules drop walks that a hand-written `At` domain would otherwise multiply. A walk never follows
a walk, and it only leads to where some action can then be done. Both assume that a detour is never
shorter than the direct way.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from goap.compiler.actions import AnalysedAction, Condition, DomainAnalysis, split_cost
from goap.compiler.hidden import (
    NO_TARGET,
    all_leaves,
    any_of,
    condition,
    is_callable,
    is_own_attribute,
    is_the_target,
    kind_test,
    reads_the_target,
)
from goap.compiler.hints import pinned_fact
from goap.compiler.operators import PackedCondition, pack_conditions
from goap.compiler.variables import StateLayout, Variable
from goap.expr.intervals import interval_of
from goap.expr.terms import Const, Op, Ref, TargetRead, Term, all_of, constant
from goap.expr.values import FLOAT, MAX_FLOAT
from goap.model.declarations import Action


class TargetUse(NamedTuple):
    """The rules by which a search filters and ranks the candidates of one action."""

    action: Action
    precheck: PackedCondition
    """Its preconditions that do not depend on the target."""
    filter: Term
    """A condition that is tested once for a search. A candidate that fails it is never tried."""
    scan_filter: Term
    """Like `filter`, but a candidate that fails is still tried if a fact or a constant names it."""
    selection: Term
    """A condition that is tested in each state. Only candidates that meet it are tried there."""
    pin: Variable | None
    """The fact `F` of a precondition `F == target`. Only the candidate that it names is tried."""
    fixed_cost: Term
    origin: Term
    rate: float
    is_site: bool
    """The agent must have travelled to the target, before the step or as part of it."""
    is_walk: bool
    """It only moves the agent."""
    assigns_target: bool
    """It stores its target in a fact, so only the estimate can tell whether a candidate helps."""
    until: int
    """A bit mask of hidden candidate counts. A step is repeated until one of them changes."""


class TravelRate(NamedTuple):
    """The inputs of the lower bound on travel: the agent's place, and the least cost per unit."""

    origin: Term = NO_TARGET
    rate: float = 0.0


class TargetUses:
    """Works out, for each action of a task, how a search filters and ranks its candidates."""

    def __init__(
        self,
        analysis: DomainAnalysis,
        actions: Sequence[AnalysedAction],
        goal: Sequence[Condition],
        layout: StateLayout,
    ) -> None:
        self._analysis, self._actions, self._layout = analysis, actions, layout
        self._written = {write.variable for action in actions for write in action.writes}
        self._never_rising = analysis.lifted.hints.never_become_true
        self._at = None if analysis.lifted.location else self._location_fact()
        self.travel = self._travel()
        walks = [action for action in actions if self._only_walks(action)]
        same_rate = all(split_cost(walk.lifted.cost).rate == self.travel.rate for walk in walks)
        self._walks = {walk.name for walk in walks} if same_rate else set()
        self._stops = self._stops_of(goal) if self._walks else None
        self.by_operator = {
            index: self._use(action)
            for index, action in enumerate(actions)
            if action.lifted.takes_target
        }

    def _use(self, action: AnalysedAction) -> TargetUse:
        declared, pin = action.lifted.declared, _pin(action)
        own = [each.term for each in action.conditions if _depends_on_target(each.term)]
        others = (each for each in action.conditions if not _depends_on_target(each.term))
        selection = [t for t in own if not self._is_static(t) and not _has_callable(t)]
        scan_filter: Term = constant(True)
        if action.name in self._walks and self._stops is not None:
            scan_filter = any_of(self._can_do(stop, static=True) for stop in self._stops)
            selection.append(any_of(self._can_do(stop, static=False) for stop in self._stops))
        counts = map(
            self._analysis.variable, self._analysis.lifted.hints.counts_approached_by(declared)
        )
        shifts = self._layout.shifts
        return TargetUse(
            declared,
            pack_conditions(others, self._layout),
            all_of(tuple(filter(self._is_filter, own))),
            scan_filter,
            all_of(tuple(selection)),
            self._analysis.variable(pin) if pin else None,
            *self._key(action),
            is_site=declared.go or self._moves(action) or (pin is not None and pin == self._at),
            is_walk=action.name in self._walks,
            assigns_target=any(is_the_target(effect.value) for effect in declared.effects),
            until=sum(count.mask << shifts[count] for count in counts if count in shifts),
        )

    def _key(self, action: AnalysedAction) -> tuple[Term, Term, float]:
        """Return (fixed, origin, rate): a step costs at least fixed + rate * distance to origin."""
        origin, rate, others = split_cost(self._analysis.simplify(action.lifted.cost))
        rest = sum(self._least(term) for term in others if not self._is_static(term))
        if rest < -MAX_FLOAT:
            return constant(0.0), NO_TARGET, 0.0
        fixed: Term = constant(float(rest))
        for term in filter(self._is_static, others):
            fixed = Op("+", (fixed, term), type=FLOAT)
        return fixed, origin, rate

    def _least(self, term: Term) -> float:
        return min(interval_of(term, self._analysis.declared_interval).low, MAX_FLOAT)

    def _is_static(self, term: Term) -> bool:
        """Return True if no step changes the term's value, and it never calls the game."""
        found = list(all_leaves(term))
        asks = any(
            isinstance(x, TargetRead) and not x.attribute and not is_the_target(x) for x in found
        )
        return (
            not asks
            and not _has_callable(term)
            and self._written.isdisjoint(self._analysis.inputs(term))
        )

    def _is_filter(self, term: Term) -> bool:
        return self._is_static(term) or term in self._never_rising

    def _location_fact(self) -> Ref | None:
        """Return the fact for the agent's place, if any: setting it always costs the distance."""
        origins = (split_cost(action.lifted.cost).origin for action in self._actions)
        for fact in dict.fromkeys(each for each in origins if isinstance(each, Ref)):
            setters = [
                action
                for action in self._actions
                if any(each.fact.name == fact.name for each in action.lifted.declared.effects)
            ]
            if setters and all(self._moves_fact(action, fact) for action in setters):
                return fact
        return None

    def _moves(self, action: AnalysedAction) -> bool:
        return self._at is not None and self._moves_fact(action, self._at)

    def _moves_fact(self, action: AnalysedAction, fact: Ref) -> bool:
        origin, _, others = split_cost(action.lifted.cost)
        effects = action.lifted.declared.effects
        moves = any(each.fact.name == fact.name and is_the_target(each.value) for each in effects)
        return moves and origin == fact and all(self._least(term) >= 0 for term in others)

    def _travel(self) -> TravelRate:
        if self._at is None:
            return TravelRate(NO_TARGET, self._analysis.domain.travel.cost)
        movers = filter(self._moves, self._actions)
        return TravelRate(self._at, min(split_cost(action.lifted.cost).rate for action in movers))

    def _only_walks(self, action: AnalysedAction) -> bool:
        if not self._moves(action) or len(action.lifted.effects) > 1:
            return False
        conditions = (each.term for each in action.own_conditions if not _is_elsewhere(each.term))
        terms = (*conditions, *split_cost(action.lifted.cost).others)
        return not any(self._reads_location(term) or _has_callable(term) for term in terms)

    def _reads_location(self, term: Term) -> bool:
        inputs = self._analysis.inputs(self._analysis.simplify(term))
        return self._at is not None and self._analysis.variable(self._at) in inputs

    def _stops_of(self, goal: Sequence[Condition]) -> list[AnalysedAction] | None:
        """Return the actions that require `At == target`; None if `At` also matters in other ways.

        Being at a target that a constant or an unchanging fact names does not count: a kernel
        always tries those.
        """
        others = [action for action in self._actions if action.name not in self._walks]
        conditions = [each.term for each in goal]
        conditions += (each.term for action in others for each in action.own_conditions)
        values = [action.lifted.cost for action in others]
        values += (each.effect.value for action in others for each in action.lifted.effects)
        if any(map(self._reads_location, (*values, *self._unusual(conditions)))):
            return None
        stops = [action for action in others if self._at and _pin(action) == self._at]
        pinned = sum(pinned_fact([term]) == self._at for term in conditions)
        is_plain = pinned == len(stops) and all(stop.lifted.declared.target for stop in stops)
        return stops if is_plain else None

    def _unusual(self, conditions: Iterable[Term]) -> Iterator[Term]:
        """Yield the conditions other than `At == x`, where `x` is the target or never changes."""
        for term in conditions:
            if isinstance(term, Op) and term.operator == "==" and self._at in term.args:
                other = term.args[term.args[0] == self._at]
                is_named = isinstance(other, Const | Ref) and self._is_static(other)
                if is_named or is_the_target(other):
                    continue
            yield term

    def _can_do(self, stop: AnalysedAction, *, static: bool) -> Term:
        """Return a condition on a walk's target that holds if `stop` may be the next step there."""
        remote = {
            change.attribute.attribute
            for action in self._actions
            for change in action.lifted.declared.changes
            if _pin(action) != self._at
        }

        def holds_on_arrival(term: Term) -> bool:
            if static:
                return self._is_filter(term)
            reads = list(all_leaves(term))
            names = {leaf.attribute for leaf in reads if isinstance(leaf, TargetRead)}
            return all(map(is_own_attribute, reads)) and names.isdisjoint(remote)

        own = (each.term for each in stop.own_conditions if reads_the_target(each.term))
        is_kind = condition(">=", kind_test(stop.lifted.declared.target), constant(1))
        return condition("holds", all_of((is_kind, *filter(holds_on_arrival, own))))


def _pin(action: AnalysedAction) -> Ref | None:
    return pinned_fact(each.term for each in action.own_conditions)


def _has_callable(term: Term) -> bool:
    return any(map(is_callable, all_leaves(term)))


def _depends_on_target(term: Term) -> bool:
    return reads_the_target(term) or _has_callable(term)


def _is_elsewhere(term: Term) -> bool:
    """Return True for `F != target`."""
    if not isinstance(term, Op) or term.operator != "!=":
        return False
    return pinned_fact([condition("==", *term.args)]) is not None
