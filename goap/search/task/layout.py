"""A search state as one integer: each variable's code in a field of its own."""

from collections.abc import Iterable, Sequence

from goap.model.state import State
from goap.model.values import BOOL, Kind, Value
from goap.search.task.variables import Variable

WORD_BITS = 64


class Layout:
    """No field crosses a 64-bit word, so the compiled kernel reads the same bits."""

    def __init__(self, variables: Iterable[Variable]) -> None:
        self.shifts: dict[Variable, int] = {}
        used = 0
        for variable in sorted(variables, key=lambda v: (v.mask, v.index, v.at_start)):
            width = variable.mask.bit_length()
            if used % WORD_BITS + width > WORD_BITS:
                used += -used % WORD_BITS
            self.shifts[variable] = used
            used += width
        self.words = max(1, -(-used // WORD_BITS))
        self.targets = [v for v in self.shifts if v.fact.type.kind is Kind.TARGET]
        flags = {v: at for v, at in self.shifts.items() if v.fact.type == BOOL and not v.at_start}
        self._flags = [(variable.index, 1 << shift) for variable, shift in flags.items()]
        self._others = [variable for variable in self.shifts if variable not in flags]

    def names(self, state: State, start: State) -> list[str]:
        """The target names of a search: the domain's, then those that its start brings."""
        if not self.targets:
            return []
        held = ((start if v.at_start else state).row[v.index] for v in self.targets)
        return list(
            dict.fromkeys((*self.targets[0].words, *(n for n in held if isinstance(n, str))))
        )

    def pack(self, row: Sequence[Value], start_row: Sequence[Value], names: Sequence[str]) -> int:
        packed = sum(bit for index, bit in self._flags if row[index])
        for variable in self._others:
            value = (start_row if variable.at_start else row)[variable.index]
            packed |= variable.encode(value, names) << self.shifts[variable]
        return packed

    def unpack(self, packed: int, rest: State, names: Sequence[str]) -> State:
        """The state that `packed` stands for; facts that are set aside are as in `rest`."""
        row = list(rest.row)
        for variable in self.shifts:
            if not variable.at_start:
                row[variable.index] = variable.decode(self.code(packed, variable), names)
        rest.schema.derive(row, since=rest.row, keep=rest.schema.promised)
        return State(rest.schema, tuple(row))

    def code(self, packed: int, variable: Variable) -> int:
        return packed >> self.shifts[variable] & variable.mask
