"""What an agent's flag rests on, and what to do about it."""

from collections.abc import Iterator, Mapping
from itertools import islice
from math import inf, nextafter
from typing import Final

from goap.agent import events
from goap.analysis.graph import Role
from goap.analysis.notation import signed
from goap.history.moment import Choice, Moment
from goap.history.past import Past
from goap.history.roster import RECENT_SECONDS, Flag
from goap.history.swapping import explain_dithering
from goap.search.decision import Verdict
from studio.models.aims import node_for
from studio.models.rows import Row, note
from studio.models.wording import event_text, standing_in

_MOST_READ: Final = 50
_MOST_SHOWN: Final = 3


def evidence(flag: Flag, moment: Moment, past: Past, obstacles: Mapping[str, str]) -> Iterator[Row]:
    if flag is Flag.FAILING:
        yield from _failures(moment, past)
    elif flag is Flag.DITHERING:
        swaps = [*islice(explain_dithering(past, moment.agent or "", moment.t), _MOST_SHOWN)]
        yield from (note(signed(swap.cause), "text") for swap in swaps)
        yield from map(note, dict.fromkeys(signed(swap.advice) for swap in swaps))
    elif moment.choice is not None:
        yield from islice(_planless(moment, moment.choice, obstacles), _MOST_SHOWN)


def _failures(moment: Moment, past: Past) -> Iterator[Row]:
    since, until = moment.t - RECENT_SECONDS, nextafter(moment.t, inf)
    found = past.events(
        agent=moment.agent, kind=events.ActionFailed, newest_first=True, after=since, before=until
    )
    failures = dict.fromkeys(event_text(event)[0] for event in islice(found, _MOST_READ))
    return (note(text, "text") for text in islice(failures, _MOST_SHOWN))


def _planless(moment: Moment, choice: Choice, obstacles: Mapping[str, str]) -> Iterator[Row]:
    """The most urgent first, but those that merely wait for a target last."""
    rows = (row for row in choice.decision.rows if row.verdict is Verdict.NO_PLAN)
    for row in sorted(rows, key=lambda row: (row.goal in choice.contended, -(row.priority or 0))):
        said = obstacles.get(row.goal) or standing_in(choice, row)[0]
        yield Row(row.goal, said, ink="goal", target=node_for(moment.domain, Role.GOAL, row.goal))
