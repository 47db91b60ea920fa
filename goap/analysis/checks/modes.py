"""`unreachable-mode`: no chain of transitions that can fire leads to it."""

from collections.abc import Iterator

from goap.analysis.checks.findings import Code, Finding
from goap.analysis.checks.survey import Survey
from goap.model.domain import Domain
from goap.model.modes import ModeTransition


def unreachable_modes(survey: Survey) -> Iterator[Finding]:
    domain = survey.domain
    reached = [*filter(None, [domain.initial_mode])]
    for source in survey.each(reached):
        reached += (to for to in dict.fromkeys(_successors(source, survey)) if to not in reached)
    for name, mode in domain.modes.items():
        if name in reached:
            continue
        sources = {
            other for other in domain.modes for way in transitions(domain, other) if way.to == name
        }
        if not sources:
            cause, advice = "no transition leads to it", "Add one, unless the game sets this mode"
        elif sources.isdisjoint(reached):
            cause, advice = "only modes that are never entered lead to it", "Connect one of those"
        else:
            cause = "its transitions can never fire, or an earlier one always fires first"
            advice = "Put the narrower transition first, or correct its `when`"
        message = f"Mode '{name}' is never entered: {cause}."
        yield Finding(Code.UNREACHABLE_MODE, "mode", name, message, f"{advice}.", mode.place)


def transitions(domain: Domain, mode: str) -> tuple[ModeTransition, ...]:
    """In the order in which they are tested. One that leads to `mode` itself stops the rest."""
    return (*domain.transitions, *domain.modes[mode].transitions)


def _successors(mode: str, survey: Survey) -> Iterator[str]:
    logic, ways = survey.logic, transitions(survey.domain, mode)
    for at, way in enumerate(ways):
        if not logic.impossible(
            logic.holding(way.when), *(logic.failing(w.when) for w in ways[:at])
        ):
            yield way.to
