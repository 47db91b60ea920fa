"""Keys: what a blackboard holds besides facts."""

from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from goap.model.errors import GoapError
from goap.model.values import plain

T = TypeVar("T")


@dataclass(frozen=True, slots=True, eq=False)
class Key(Generic[T]):
    """A value that is never searched, such as a position or an object. It is None until set."""

    name: str
    type: type[T]
    saved: bool = field(default=True, kw_only=True)
    """False leaves it out of `save` and `restore`."""

    def accept(self, given: Any) -> T | None:
        if given is not None and not isinstance(given, self.type):
            if isinstance(scalar := plain(given), self.type):
                return scalar
            raise GoapError(
                f"'{self.name}' holds a {self.type.__name__}, so it cannot be {given!r}"
            )
        return given
