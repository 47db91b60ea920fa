"""The rule behind `auto`."""

from goap.search.options import Heuristic
from goap.search.task.task import Task


def suited_heuristic(task: Task, *, backward: bool) -> Heuristic:
    return Heuristic.HMAX
