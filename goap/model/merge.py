"""Merges an included domain into the one that includes it."""

from collections.abc import Container, Mapping
from dataclasses import replace
from typing import Any, Final, TypeVar

from goap.errors import ProblemCollector
from goap.model.domain import Domain

T = TypeVar("T")

_SETTINGS: Final = ("selection", "limits", "replan", "min_cost", "position", "claims")
_DEFAULTS: Final = Domain("")


def merge_domains(
    whole: Domain, part: Domain, stated: Container[str], problems: ProblemCollector
) -> Domain:
    """`whole` with what `part` declares, and with its settings where `whole` has `stated` none.

    Both may declare a fact, a callable, a candidate or a rule for reserving, if they agree on it.
    """

    def joined(
        what: str, ours: Mapping[str, T], theirs: Mapping[str, T], *, shared: bool = False
    ) -> dict[str, T]:
        for name, item in theirs.items():
            if name in ours and not (shared and ours[name] == item):
                first = getattr(ours[name], "place", None)
                clash = f"{what} '{name}' of '{part.name}' is already declared"
                where = f" at {first}" if first else ""
                problems.add(getattr(item, "place", None) or part.place, clash + where)
        return {**ours, **{name: item for name, item in theirs.items() if name not in ours}}

    def grouped(items: Mapping[str, Any]) -> dict[str, Any]:
        return {
            name: replace(item, group="/".join(filter(None, (part.name, item.group))))
            for name, item in items.items()
        }

    settings = {}
    for key in (key for key in _SETTINGS if key not in stated):
        ours, theirs, default = (getattr(each, key) for each in (whole, part, _DEFAULTS))
        if ours == default:
            settings[key] = theirs
        elif theirs not in (ours, default):
            clash = f"'{part.name}' and an earlier include differ in `{key}`"
            problems.add(whole.place, f"{clash}; set it in '{whole.name}'")
    return replace(
        whole,
        **settings,
        callables=joined("callable", whole.callables, part.callables, shared=True),
        facts=joined("fact", whole.facts, part.facts, shared=True),
        actions=joined("action", whole.actions, grouped(part.actions)),
        goals=joined("goal", whole.goals, grouped(part.goals)),
        templates=joined("template", whole.templates, part.templates, shared=True),
        modes=joined("mode", whole.modes, part.modes),
        mode=whole.mode or (None if whole.modes else part.mode),
        transitions=(*whole.transitions, *part.transitions),
        scenarios=joined("scenario", whole.scenarios, part.scenarios),
        reserve=joined("the reserve of", whole.reserve, part.reserve, shared=True),
        targets={
            kind: joined(
                "target", whole.targets.get(kind, {}), part.targets.get(kind, {}), shared=True
            )
            for kind in {**whole.targets, **part.targets}
        },
    )
