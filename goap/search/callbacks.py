"""Calls users' callables during a search, and answers for them when a search is repeated."""

from typing import Final, TypeAlias

from goap.compiler.task import Task
from goap.errors import CallbackError
from goap.expr.terms import Callback, leaves
from goap.expr.values import Kind, UndefinedError, Value
from goap.model.state import NO_CONTEXT, Context, State
from goap.model.targets import Target, variant_name

CallKey: TypeAlias = tuple[str, tuple[Value, ...]]
"""A callable's name, and the values of the facts that it reads and of its target's changes."""


class CallbackCache:
    """Calls the game's callables for one search, and caches each answer by the values read."""

    __slots__ = ("_context", "_task", "answers")

    def __init__(self, task: Task, context: Context) -> None:
        self._task = task
        self._context = context
        self.answers: dict[CallKey, Value] = {}

    def __call__(self, callback: Callback, state: State, /) -> Value:
        key = call_key(callback, state)
        if key not in self.answers:
            try:
                self.answers[key] = state.call(callback, self._context)
            except CallbackError as error:
                raise CallbackError(f"{self._user_of(callback)}: {error}") from error.__cause__
        return self.answers[key]

    def _user_of(self, callback: Callback) -> str:
        """Name the action or the goal that uses a callable, for an error message."""
        target = callback.target
        for action in self._task.domain.actions.values():
            found = (leaf for term in action.terms for leaf in leaves(term))
            if any(isinstance(x, Callback) and x.observed is callback.observed for x in found):
                if action.target and isinstance(target, Target):
                    return f"action '{variant_name(action.name, target.name)}'"
                return f"action '{action.name}'"
        return f"goal '{self._task.goal_name}'"


class RecordedAnswers:
    """Answers callables from a search record, where there is no game to ask.

    A missing answer is the callable's stand-in. With no stand-in, a condition is assumed to be true
    and a number to be 0.
    """

    _ASSUMED: Final[dict[Kind, Value]] = {Kind.BOOL: True, Kind.FLOAT: 0.0}

    def __init__(self, answers: dict[CallKey, Value], *, asking: bool = False) -> None:
        """With `asking`, a callable that has a function is called for a missing answer."""
        self.recorded, self._asking = answers, asking
        self.assumed: set[str] = set()
        """The names of the callables whose answers were guessed, because the record lacks them."""

    def __call__(self, callback: Callback, state: State, /) -> Value:
        key = call_key(callback, state)
        if key in self.recorded:
            return self.recorded[key]
        if self._asking and (callback.function or callback.stand_in):
            return state.call(callback, NO_CONTEXT)
        self.assumed.add(callback.name)
        if callback.stand_in is not None:
            return state.evaluate_stand_in(callback)
        if callback.type.kind not in self._ASSUMED:
            raise UndefinedError(f"only the game can answer {callback.name}()")
        return self._ASSUMED[callback.type.kind]


def call_key(callback: Callback, state: State) -> CallKey:
    """Return the key under which a callable's answer in `state` is stored."""
    values = tuple(state[name] for name in callback.reads or ())
    if isinstance(callback.target, Target) and state.targets.changes:
        changes = state.targets.changes.get(callback.target.name, {})
        values += tuple(f"{name}={changes[name]}" for name in sorted(changes))
    return callback.name, values
