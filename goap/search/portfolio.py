"""What `auto` stands for. It depends on counts alone, so it is the same on every machine.

No heuristic wins everywhere: LM-cut can save a thousand expansions for each that it makes, or
none at twenty times the price, and nothing cheap tells which. So a large task starts with LM-cut,
and if that drags on, a blind search runs beside it. The first to finish gives the result.
"""

from collections.abc import Callable
from typing import Final

from goap.compiler.task import Task
from goap.search.kernel import AT_GOAL, EXHAUSTED, RUNNING, Kernel
from goap.search.options import Heuristic

_FEW_BITS: Final = 8
_FEW_OPERATORS: Final = 20
_FEW_WANTS: Final = 3

LEAST_LIMIT_FOR_A_RACE: Final = 100_000
"""Under a lower `max_expansions`, such as an agent's, expansions are what is scarce."""
_HEAD_START: Final = 60_000
_SHARE: Final = 2
_MOST_BLIND_EXPANSIONS: Final = 2_000_000


def suited_heuristic(task: Task, *, backward: bool) -> Heuristic:
    if sum(variable.mask.bit_length() for variable in task.layout.shifts) <= _FEW_BITS:
        return Heuristic.BLIND
    small = len(task.operators) < _FEW_OPERATORS and len(task.wants) <= _FEW_WANTS
    return Heuristic.HMAX if small or backward else Heuristic.LMCUT


class PortfolioSearch:
    """Advances an LM-cut kernel, and in turns a blind one, which is given about twice its time.

    Time is reckoned in blind expansions. Turns fall at fixed counts of the first kernel's
    expansions, so how the search is sliced makes no difference.
    """

    def __init__(
        self, task: Task, informed: Kernel, start_blind: Callable[[], Kernel], limit: int
    ) -> None:
        self.leader = informed
        """The informed kernel, until the blind one has won."""
        self.blind_won = False
        self._task = task
        self._start_blind = start_blind
        self._blind: Kernel | None = None
        self._limit = min(limit, _MOST_BLIND_EXPANSIONS)
        self._next_turn = 16

    @property
    def expanded(self) -> int:
        return self.leader.expanded

    @property
    def interrupted(self) -> bool:
        return self.leader.interrupted

    @interrupted.setter
    def interrupted(self, value: bool) -> None:
        for kernel in filter(None, (self.leader, self._blind)):
            kernel.interrupted = value

    def solution(self) -> tuple[tuple[str, ...], int]:
        return self.leader.solution()

    def advance(self, until: int) -> int:
        while self._limit:
            outcome = self.leader.advance(min(until, self._next_turn))
            if outcome != RUNNING or self.expanded < self._next_turn:
                return outcome
            self._next_turn += self._next_turn // 8
            self._blind_turn()
        return self.leader.advance(until)

    def _blind_turn(self) -> None:
        relaxation = self._task.relaxation
        time_per_node = 1 + len(relaxation.rules) * relaxation.atom_count // 400
        allowed = min(_SHARE * (self.leader.size * time_per_node - _HEAD_START), self._limit)
        if allowed <= 0:
            return
        blind = self._blind = self._blind or self._start_blind()
        outcome = blind.advance(allowed)
        # Run alone, a search over numbers might be proved hopeless sooner than it is exhausted.
        if outcome == AT_GOAL or (outcome == EXHAUSTED and not self._task.computes):
            self.leader, self.blind_won = blind, True
        if outcome != RUNNING or blind.expanded >= self._limit:
            self._blind, self._limit = None, 0
