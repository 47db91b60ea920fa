"""Calls into the game that may raise without stopping the other agents."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar

from goap.model.errors import CallbackError

P = ParamSpec("P")
T = TypeVar("T")


def call(what: str, function: Callable[P, T], *args: P.args, **keys: P.kwargs) -> T:
    """`function`'s result. Whatever it raises becomes a `CallbackError` that names `what`."""
    try:
        return function(*args, **keys)
    except CallbackError:
        raise
    except Exception as error:
        raise failure(what, error) from error


def failure(what: str, error: Exception) -> CallbackError:
    return CallbackError(f"{what} failed with {type(error).__name__}: {error}")
