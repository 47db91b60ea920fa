"""Keys: what a blackboard holds besides facts."""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from goap.model.errors import GoapError

T = TypeVar("T")


@dataclass(frozen=True, slots=True, eq=False)
class Key(Generic[T]):
    """A value that is never searched, such as a position or an object. It is None until set."""

    name: str
    type: type[T]

    def accept(self, given: Any) -> T | None:
        if given is not None and not isinstance(given, self.type):
            raise GoapError(
                f"'{self.name}' holds a {self.type.__name__}, so it cannot be {given!r}"
            )
        return given
