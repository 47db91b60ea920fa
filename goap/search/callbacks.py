"""The answers of users' callables during one search: each asked once, and kept for its record."""

from typing import Final, TypeAlias

from goap.compiler.task import Task
from goap.errors import CallbackError
from goap.expr.terms import Callback, leaves
from goap.expr.values import Kind, UndefinedError, Value
from goap.model.state import NO_CONTEXT, Context, State

CallKey: TypeAlias = tuple[str, tuple[Value, ...]]
"""A callable's name, and the values of the facts that it reads."""


class CallbackCache:
    """What a kernel cannot know from its task: callables' answers, and targets' names."""

    __slots__ = ("_context", "_state", "_task", "answers", "names")

    def __init__(self, task: Task, state: State, context: Context) -> None:
        self._task = task
        self._state = state
        self._context = context
        self.answers: dict[CallKey, Value] = {}
        self.names = task.layout.names(state, context.start or state)
        """The names of targets, by position: the domain's, the start's, then callables'."""

    def __call__(self, callback: Callback, state: State, /) -> Value:
        question = call_key(callback, state)
        if question not in self.answers:
            try:
                self.answers[question] = state.call(callback, self._context)
            except CallbackError as error:
                raise CallbackError(f"{self._user_of(callback)}: {error}") from error.__cause__
        return self.answers[question]

    def ask(self, callback: Callback, packed: int) -> Value:
        answer = self(callback, self._task.layout.unpack(packed, self._state, self.names))
        if (
            callback.type.kind is Kind.TARGET
            and isinstance(answer, str)
            and answer not in self.names
        ):
            self.names.append(answer)
        return answer

    def _user_of(self, callback: Callback) -> str:
        for action in self._task.domain.actions.values():
            terms = (*action.requires, action.cost, *(effect.value for effect in action.effects))
            if any(callback in leaves(term) for term in terms):
                return f"action '{action.name}'"
        return f"goal '{self._task.goal_name}'"


class RecordedAnswers:
    """Answers from a record. One that it lacks is its stand-in, or as heuristics assume it."""

    _ASSUMED: Final[dict[Kind, Value]] = {Kind.BOOL: True, Kind.FLOAT: 0.0}

    def __init__(self, answers: dict[CallKey, Value], *, asking: bool = False) -> None:
        """With `asking`, a callable that is at hand is asked what the record lacks."""
        self._answers, self._asking = answers, asking
        self.assumed: set[str] = set()
        """The callables that were asked something which the record does not hold."""

    def __call__(self, callback: Callback, state: State, /) -> Value:
        question = call_key(callback, state)
        if question in self._answers:
            return self._answers[question]
        if self._asking and (callback.function or callback.stand_in):
            return state.call(callback, NO_CONTEXT)
        self.assumed.add(callback.name)
        if callback.stand_in is not None:
            return state.stand_in(callback)
        if callback.type.kind not in self._ASSUMED:
            raise UndefinedError(f"only the game can answer {callback.name}()")
        return self._ASSUMED[callback.type.kind]


def call_key(callback: Callback, state: State) -> CallKey:
    return callback.name, tuple(state[name] for name in callback.reads or ())
