"""Ids: the game's own names for agents, targets and sources of stimuli.

An id is any hashable value. Plans, events and recordings use its text; the game gets the id back.
"""

from collections.abc import Hashable, Iterator, Mapping
from enum import Enum
from typing import Any, Self, TypeVar

from goap.expr.values import to_builtin

T = TypeVar("T")


class IdText(str):
    """The text of an id that is not a plain string. It keeps the id."""

    __slots__ = ("id",)
    id: Hashable

    def __new__(cls, text: str, id_: Hashable) -> Self:
        made = super().__new__(cls, text)
        made.id = id_
        return made

    def __reduce__(self) -> tuple[type[str], tuple[str]]:
        """A copy is plain text, because the id may be an object that cannot be pickled."""
        return str, (str(self),)


def text_of(id_: object) -> str:
    """The text that stands for an id. Raises `TypeError` if the id is not hashable."""
    if type(id_) is str or type(id_) is IdText:
        return id_
    id_ = _plain_id(id_)
    if isinstance(id_, str):
        return id_ if type(id_) is str else IdText(str.__str__(id_), id_)
    hash(id_)
    return IdText(id_.name if isinstance(id_, Enum) else str(id_), id_)


def id_of(value: object) -> Any:
    """The id behind a result of `text_of`. Any other value is returned as it is."""
    return value.id if type(value) is IdText else value


def _plain_id(id_: object) -> object:
    return tuple(map(_plain_id, id_)) if type(id_) is tuple else to_builtin(id_)


class MappingById(Mapping[Any, T]):
    """A read-only view of a mapping that is keyed by `text_of`. It takes ids or their text."""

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
