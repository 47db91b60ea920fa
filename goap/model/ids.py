"""Ids: the game's own names for agents, targets and sources of stimuli.

An id is any hashable value. Plans, events and recordings use its text. The game gets the id back.
"""

from collections.abc import Hashable, Iterator, Mapping
from enum import Enum
from typing import Any, Self, TypeVar

from goap.expr.values import to_builtin

T = TypeVar("T")


class IdText(str):
    """The text of an id that is not a plain string. It remembers the original id."""

    __slots__ = ("id",)
    id: Hashable

    def __new__(cls, text: str, id_: Hashable) -> Self:
        instance = super().__new__(cls, text)
        instance.id = id_
        return instance

    def __reduce__(self) -> tuple[type[str], tuple[str]]:
        """Pickle as a plain string, because the id may be an object that cannot be pickled."""
        return str, (str(self),)


def text_of(id_: object) -> str:
    """Return the text that represents an id. Raises `TypeError` if the id is not hashable."""
    if type(id_) is str or type(id_) is IdText:
        return id_
    id_ = _to_builtin_id(id_)
    if isinstance(id_, str):
        return id_ if type(id_) is str else IdText(str.__str__(id_), id_)
    hash(id_)
    return IdText(id_.name if isinstance(id_, Enum) else str(id_), id_)


def id_of(value: object) -> Any:
    """Return the original id of a text from `text_of`. Return any other value unchanged."""
    return value.id if type(value) is IdText else value


class MappingById(Mapping[Any, T]):
    """A read-only view of a mapping whose keys are id texts. Look up by id or by its text."""

    __slots__ = ("_by_text",)

    def __init__(self, by_text: Mapping[str, T]) -> None:
        self._by_text = by_text

    def __getitem__(self, id_: object) -> T:
        return self._by_text[text_of(id_)]

    def __iter__(self) -> Iterator[Any]:
        return map(id_of, self._by_text)

    def __len__(self) -> int:
        return len(self._by_text)

    def __repr__(self) -> str:
        return repr(dict(self))


def _to_builtin_id(id_: object) -> object:
    return tuple(map(_to_builtin_id, id_)) if type(id_) is tuple else to_builtin(id_)
