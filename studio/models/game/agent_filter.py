"""The list of a game's agents: which are shown, and in what order."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from typing import Any

from goap.history.roster import RosterLine


class AgentOrder(StrEnum):
    APPEARANCE = "Order of appearance"
    TROUBLE = "Flagged first"
    NAME = "Name"
    GOAL = "Goal"
    ACTION = "Action"
    DOMAIN = "Domain"


@dataclass(slots=True)
class AgentFilter:
    text: str = ""
    """Each of its words must occur in an agent's name, domain, mode, goal, action or flags."""
    order: AgentOrder = AgentOrder.APPEARANCE

    def apply(self, lines: list[RosterLine], t: float) -> list[RosterLine]:
        if words := self.text.casefold().split():
            lines = [each for each in lines if _mentions(each, t, words)]
        keys: dict[AgentOrder, Callable[[RosterLine], Any]] = {
            AgentOrder.TROUBLE: lambda each: -sum(1 + flag.is_trouble for flag in each.flags(t)),
            AgentOrder.NAME: lambda each: _naturally(each.agent),
            AgentOrder.GOAL: lambda each: (each.goal is None, each.goal or ""),
            AgentOrder.ACTION: lambda each: (each.action is None, each.action or ""),
            AgentOrder.DOMAIN: lambda each: each.domain,
        }
        return sorted(lines, key=keys[self.order]) if self.order in keys else lines


def activity_text(line: RosterLine) -> str:
    if line.removed or line.stopped:
        return "gone" if line.removed else "stopped"
    return line.action or line.goal or "idle"


def _mentions(line: RosterLine, t: float, words: Iterable[str]) -> bool:
    parts = line.agent, line.domain, line.mode, line.goal, activity_text(line)
    said = " ".join(filter(None, (*parts, *line.flags(t)))).casefold()
    return all(word in said for word in words)


@lru_cache(maxsize=16384)
def _naturally(name: str) -> tuple[str, ...]:
    """`Guard 9` comes before `Guard 10`."""
    parts = re.split(r"(\d+)", name.casefold())
    return tuple(part.zfill(20) if at % 2 else part for at, part in enumerate(parts))
