"""`goal-gap`: a state in which no goal is relevant, and which no transition leaves."""

from collections.abc import Iterator

from goap.analysis.checks.context import CheckContext
from goap.analysis.checks.findings import Code, Finding
from goap.analysis.checks.unreachable import transitions
from goap.compiler.actions import has_callback
from goap.compiler.conditions import all_of
from goap.expr.terms import Term, reads
from goap.model.state import State


def goal_gaps(survey: CheckContext) -> Iterator[Finding]:
    domain, sampler = survey.domain, survey.sampler
    if not domain.goals:
        message = "The domain has no goals, so an agent never acts."
        advice = "Add a goal, unless this file is only included by others."
        yield Finding(Code.GOAL_GAP, "domain", domain.name, message, advice, domain.place, {})
    for mode in survey.each(domain.modes or [None]):
        goals = [
            goal
            for name, goal in domain.goals.items()
            if name not in domain.excluded_by_mode(mode)[1]
        ]
        exits = [way for way in transitions(domain, mode) if way.to != mode] if mode else []
        reasons = [*(goal.when for goal in goals), *(way.when for way in exits)]
        # A mode with no goals at all is there to be idle in.
        if goals and (state := _gap(reasons, survey)) is not None:
            where = f" in mode '{mode}', and no transition leaves it" if mode else ""
            yield Finding(
                Code.GOAL_GAP,
                "mode" if mode else "domain",
                mode or domain.name,
                f"{sampler.phrase(state)}, no goal is relevant{where}.",
                "Widen a `when`, or add a goal with none, unless the agent should idle there.",
                domain.modes[mode].place if mode else goals[0].place,
                sampler.changes(state),
                mode,
                sampled=True,
            )


def _gap(reasons: list[tuple[Term, ...]], survey: CheckContext) -> State | None:
    """A state in which each of `reasons` fails, even if all that only a game knows were true."""
    known = [[term for term in conditions if not has_callback(term)] for conditions in reasons]
    formula = all_of(map(survey.logic.failing, known))
    if survey.logic.impossible(formula):
        return None

    def idle(state: State) -> bool:
        return not any(map(state.holds, known))

    facts = reads(*(term for conditions in known for term in conditions))
    state = next(survey.sampler.varied(formula, idle, facts), None)
    return None if state is None else survey.sampler.simplest(state, idle)
