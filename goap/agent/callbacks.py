"""The boundary between the runtime and the game's code.

Every call into the game goes through `call`, together with the checks on its result. Code that runs
in every tick may catch the exception itself and raise `callback_error`, to save a call. The agent
turns the `CallbackError` into a `callable_failed` event, so the other agents go on.
"""

import inspect
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from goap.errors import CallbackError
from goap.expr.callables import describe_exception

P = ParamSpec("P")
T = TypeVar("T")


def call(what: str, function: Callable[P, T], *args: P.args, **keys: P.kwargs) -> T:
    """Call `function` and return its result. If it raises, raise a `CallbackError` about `what`."""
    try:
        return function(*args, **keys)
    except CallbackError:
        raise
    except BaseException as error:
        raise callback_error(what, error) from error


def reraise_exit(error: BaseException) -> None:
    """Raise `error` again if it is `KeyboardInterrupt` or `SystemExit`; otherwise do nothing.

    Callers catch `BaseException`, because `asyncio.CancelledError` is not an `Exception`.
    """
    if isinstance(error, KeyboardInterrupt | SystemExit):
        raise error


def callback_error(what: str, error: BaseException) -> CallbackError:
    """Return a `CallbackError` that says `what` raised `error`. A request to exit is raised."""
    reraise_exit(error)
    return CallbackError(f"{what} failed with {describe_exception(error)}")


def as_callback_error(error: BaseException) -> CallbackError:
    """Return the error to report for any exception that was raised while an agent ran.

    A value from the game may pass the checks and cause an exception later. That, too, must affect
    only its own agent.
    """
    if isinstance(error, CallbackError):
        return error
    wrapped = callback_error("the agent", error)
    wrapped.__cause__ = error
    return wrapped


def why_unusable(
    function: object, *, may_yield: bool = False, may_await: bool = False
) -> str | None:
    """Return why a call to `function` would not run its body, or None if it would."""
    if not callable(function):
        return f"is {function!r}, not a function"
    forms = function, type(function).__call__
    if any(map(inspect.isasyncgenfunction, forms)):
        advice = "; use `await step.wait(...)`, or a plain `def` that yields" * may_await
        return f"cannot be an `async def` with a `yield`{advice}"
    if not may_await and any(map(inspect.iscoroutinefunction, forms)):
        return "cannot be an `async def`; only a behaviour can"
    if not may_yield and any(map(inspect.isgeneratorfunction, forms)):
        return "cannot be a generator"
    return None
