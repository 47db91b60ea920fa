"""States, which give each fact one value, and the evaluation of expressions in them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from graphlib import TopologicalSorter
from numbers import Real
from typing import Any, Protocol, TypeVar, overload

from goap.errors import CallbackError, DomainError, unknown_name_message
from goap.expr.callables import describe_exception, missing_function_message
from goap.expr.evaluate import Evaluator, compile_term, false_if_undefined
from goap.expr.python_api import Fact
from goap.expr.terms import AttributeEffect, Callback, Effect, Leaf, TargetRead, Term, reads
from goap.expr.values import Kind, UndefinedError, Value, format_value, to_builtin
from goap.model.cache import BoundedCache
from goap.model.candidates import UNCHANGED, CandidateSet, TargetState, typed_attribute
from goap.model.facts import FactSpec
from goap.model.ids import id_of
from goap.model.targets import Point, Target

T = TypeVar("T")


class CallbackAnswers(Protocol):
    """A function that supplies the results of callables without running them, as in a replay."""

    def __call__(self, callback: Callback, state: "State", /) -> Value: ...


@dataclass(frozen=True, slots=True)
class Context:
    """Everything besides the state that evaluating an expression may need."""

    owner: object = None
    """The game's object for the agent, which is passed to callables."""
    start: "State | None" = None
    """The state in which the goal was chosen. None means the state being evaluated."""
    answers: CallbackAnswers | None = None
    target: Target | None = None
    """The target of the action or goal whose expressions are evaluated."""
    candidates: CandidateSet | None = None
    """The targets and the agent's position. If None, a search uses those that the domain lists."""
    held: tuple[str, ...] | None = None
    """The goals with `hold` that a plan may not undo. If None, a search works them out."""


NO_CONTEXT = Context()


@dataclass(slots=True)
class Frame:
    """The argument of a compiled expression: fact values and a context.

    `row` may be a list that the frame's owner keeps changing.
    """

    row: Sequence[Value]
    context: Context = NO_CONTEXT
    targets: TargetState = UNCHANGED


class Schema:
    """The layout of a domain's states: the order of facts, and the rules that compute beliefs."""

    def __init__(self, facts: Iterable[FactSpec], written: Iterable[str]) -> None:
        self.facts = tuple(facts)
        self.index = {fact.name: index for index, fact in enumerate(self.facts)}
        beliefs = {fact.name: fact.belief for fact in self.facts if fact.belief is not None}
        order = TopologicalSorter({name: reads(term) for name, term in beliefs.items()})
        self.beliefs = {name: beliefs[name] for name in order.static_order() if name in beliefs}
        """The condition of each belief. A belief comes after the beliefs that it reads."""
        self.written_beliefs = frozenset(written) & beliefs.keys()
        """The beliefs that some action's effect sets. A search treats them as ordinary facts."""
        self._inputs = {name: [self.index[n] for n in reads(t)] for name, t in beliefs.items()}
        self._evaluators: BoundedCache[Term, Evaluator[Frame]] = BoundedCache(4096)

    def __reduce__(self) -> tuple[type["Schema"], tuple[object, ...]]:
        return Schema, (self.facts, self.written_beliefs)

    def fact(self, name: str) -> FactSpec:
        """Return the declaration of a fact. Raises `DomainError` if the name is unknown."""
        if name not in self.index:
            raise DomainError.at(None, unknown_name_message("fact", name, self.index))
        return self.facts[self.index[name]]

    def evaluator(self, term: Term) -> Evaluator[Frame]:
        """Return `term` compiled to a function, from a cache.

        The lookup hashes the whole term, so frequently run code should keep the result.
        """
        return self._evaluators.get(term) or self._evaluators.add(term, self.compile(term))

    def compile(self, term: Term) -> Evaluator[Frame]:
        """Compile `term` to a function of a frame, without using the cache."""
        return compile_term(term, self._compile_leaf)

    def update_beliefs(
        self,
        row: list[Value],
        context: Context = NO_CONTEXT,
        *,
        since: Sequence[Value] | None = None,
        keep: frozenset[str] = frozenset(),
    ) -> None:
        """Recompute the beliefs in `row`, in place, except those in `keep`.

        If the earlier row `since` is given, only beliefs whose inputs have changed are recomputed.
        """
        for name, condition in self.beliefs.items():
            stale = since is None or any(row[at] != since[at] for at in self._inputs[name])
            if stale and name not in keep:
                holds = false_if_undefined(self.evaluator(condition))
                row[self.index[name]] = holds(Frame(row, context))

    def _compile_leaf(self, leaf: Leaf) -> Evaluator[Frame]:
        if isinstance(leaf, TargetRead):
            ends = [self.evaluator(end) for end in leaf.ends]
            return lambda frame: _read_target(leaf, [end(frame) for end in ends], frame)
        if isinstance(leaf, Callback):
            return lambda frame: State(self, tuple(frame.row), frame.targets).call(
                leaf, frame.context
            )
        index = self.index[leaf.name]
        if leaf.at_start:
            return lambda frame: (frame.context.start or frame).row[index]
        return lambda frame: frame.row[index]


class State(Mapping[str, Value]):
    """An immutable mapping from each fact, by name or handle, to its value.

    A state within a plan also has `targets`: where the agent has gone, and the changed attributes.
    """

    __slots__ = ("row", "schema", "targets")

    def __init__(
        self, schema: Schema, row: tuple[Value, ...], targets: TargetState = UNCHANGED
    ) -> None:
        self.schema = schema
        self.row = row
        self.targets = targets

    @overload
    def __getitem__(self, fact: Fact[T]) -> T: ...
    @overload
    def __getitem__(self, fact: str) -> Any: ...
    def __getitem__(self, fact: Fact[Any] | str) -> Any:
        return self.row[self.schema.index[name_of(fact)]]

    def __iter__(self) -> Iterator[str]:
        return iter(self.schema.index)

    def __len__(self) -> int:
        return len(self.row)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, State) and other.schema is self.schema:
            return self.row == other.row and self.targets == other.targets
        return super().__eq__(other)

    def __hash__(self) -> int:
        return hash(self.row)

    def __repr__(self) -> str:
        values = ", ".join(f"{name}={format_value(value)}" for name, value in self.items())
        return f"State({values})"

    def replace(self, values: Mapping[Any, object], context: Context = NO_CONTEXT) -> "State":
        """Return a state with new values for some facts, and with its beliefs recomputed."""
        row = list(self.row)
        for key, value in values.items():
            fact = self.schema.fact(name_of(key))
            row[self.schema.index[fact.name]] = fact.accept(value)
        self.schema.update_beliefs(row, context, since=self.row)
        return State(self.schema, tuple(row), self.targets)

    def changes(self, before: "State") -> dict[str, Value]:
        """Return the facts whose values differ from those in `before`, with their new values."""
        values = zip(self, before.row, self.row, strict=True)
        return {name: new for name, old, new in values if old != new}

    def evaluate(self, term: Term, context: Context = NO_CONTEXT) -> Any:
        """Return the value of `term` in this state. Raises `UndefinedError` if it has none."""
        return self.schema.evaluator(term)(Frame(self.row, context, self.targets))

    def unmet(self, conditions: Iterable[Term], context: Context = NO_CONTEXT) -> Iterator[Term]:
        """Yield the conditions that are false or undefined in this state."""
        frame, evaluator = Frame(self.row, context, self.targets), self.schema.evaluator
        return (term for term in conditions if not false_if_undefined(evaluator(term))(frame))

    def holds(self, conditions: Iterable[Term], context: Context = NO_CONTEXT) -> bool:
        """Return True if all the conditions are true in this state."""
        return next(self.unmet(conditions, context), None) is None

    def effect_values(
        self, effects: Iterable[Effect], context: Context = NO_CONTEXT
    ) -> dict[str, Value]:
        """Return the new value of each fact that `effects` change. May raise `UndefinedError`."""
        return {
            effect.fact.name: self.schema.fact(effect.fact.name).store(
                self.evaluate(effect.result, context)
            )
            for effect in effects
        }

    def attribute_values(
        self, changes: Iterable[AttributeEffect], context: Context
    ) -> dict[str, Value]:
        """Return the new value of each attribute that `changes` set. May raise `UndefinedError`."""
        return {
            each.attribute.attribute: store_attribute(
                each.attribute, self.evaluate(each.result, context)
            )
            for each in changes
        }

    def apply_effects(self, effects: Iterable[Effect], context: Context = NO_CONTEXT) -> "State":
        """Return the state that the planner predicts after `effects`.

        Beliefs are recomputed from the new values, except for a belief that any action of the
        domain sets: the planner stores that one like an ordinary fact.
        """
        row = list(self.row)
        for name, value in self.effect_values(effects, context).items():
            row[self.schema.index[name]] = value
        self.schema.update_beliefs(row, context, since=self.row, keep=self.schema.written_beliefs)
        return State(self.schema, tuple(row), self.targets)

    def call(self, callback: Callback, context: Context) -> Value:
        """Run a user's callable in this state, and return its result in the expected type."""
        if callback.target is None and context.target is not None:
            callback = bind_callback(callback, context.target)
        if context.answers is not None:
            return context.answers(callback, self)
        function: Callable[..., object] | None = callback.function
        if function is None:
            if callback.stand_in is None:
                raise UndefinedError(f"only the game can answer {callback.name}()")
            if context.owner is not None:
                raise CallbackError(missing_function_message(callback.name.partition("[")[0]))
            return self.evaluate_stand_in(callback)
        target = callback.target
        given = self.targets.apply_to(target).with_game_id() if isinstance(target, Target) else None
        try:
            answer = function(_CallbackState(self, callback), context.owner, given)
            return _convert_answer(callback, to_builtin(answer))
        except UndefinedError:
            raise
        except Exception as error:
            cause = describe_exception(error)
            raise CallbackError(f"{callback.name}() failed with {cause}, in {self}") from error

    def evaluate_stand_in(self, callback: Callback) -> Value:
        """Evaluate the expression that replaces a callable when there is no game."""
        assert callback.stand_in is not None
        return _convert_answer(callback, self.evaluate(callback.stand_in))


def name_of(fact: Fact[Any] | str) -> str:
    """Return the name of a fact that is given by name or by handle."""
    return fact if isinstance(fact, str) else fact.name


def bind_callback(callback: Callback, target: Target) -> Callback:
    """Return a copy of a callable that is tied to one target, and named `name[target]`."""
    return replace(callback, name=f"{callback.name}[{target.name}]", target=target)


def store_attribute(attribute: TargetRead, result: Value) -> Value:
    """Round an effect's result to the attribute's type. Raises `UndefinedError` if it cannot."""
    type_ = replace(attribute.type, optional=False)
    return FactSpec(f"target.{attribute.attribute}", type_).store(result)


class _CallbackState(State):
    """The state given to a callable. It rejects undeclared reads, which would corrupt a search."""

    __slots__ = ("_observed", "_reads")

    def __init__(self, state: State, callback: Callback) -> None:
        super().__init__(state.schema, state.row)
        self._reads = callback.reads or ()
        self._observed = callback.observed

    def __getitem__(self, fact: Fact[Any] | str) -> Any:
        name = self.schema.fact(name_of(fact)).name
        if name not in self._reads:
            raise DomainError.at(None, f"'{name}' is not among the facts that it `reads`")
        self._observed.add(name)
        return id_of(super().__getitem__(name))

    def __iter__(self) -> Iterator[str]:
        return iter(self._reads)

    def __len__(self) -> int:
        return len(self._reads)


def _read_target(term: TargetRead, ends: Sequence[Value], frame: Frame) -> Value:
    """Evaluate `target`, an attribute or a distance. `ends` name the targets that are read."""
    own, candidates, location = (
        frame.context.target,
        frame.context.candidates,
        frame.targets.location,
    )
    if not ends and not term.attribute and own is not None:
        return own.name
    if candidates is None or (not ends and own is None):
        raise UndefinedError("it depends on the target")

    def find(name: Value) -> Target | None:
        return own if own is not None and own.name == name else candidates.known.get(name)  # type: ignore[arg-type]

    def locate(name: Value) -> Point:
        target = find(name)
        return (target and target.position) or candidates.locate(None, location)

    if not term.attribute:
        return candidates.distance(*map(locate, ends))
    target = find(ends[0]) if ends else own
    if target is None:
        raise UndefinedError(f"{format_value(ends[0])} has no '{term.attribute}'")
    given = frame.targets.apply_to(target).attribute(term.attribute, locate(None))
    if (value := typed_attribute(given, term.type)) is None:
        raise UndefinedError(f"{target.name} has no '{term.attribute}' that is {term.type}")
    return value


def _convert_answer(callback: Callback, answer: Any) -> Value:
    if answer is not None and callback.type.kind is Kind.BOOL:
        return bool(answer)
    if isinstance(answer, Real) and callback.type.kind is Kind.FLOAT:
        return float(answer)  # Not range-checked, as NaN and infinity mean "unavailable".
    return FactSpec("its answer", callback.type).accept(answer)
