"""Resolves the names in an expression and checks its types.

A word without quotes may be a fact, an enum value or a target's name. The type that the context
expects decides which, so each check passes that type down as a `hint`.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain, count, pairwise
from typing import Final

from goap.errors import DomainError, closest_name, look_up, reported_at, unknown_name_message
from goap.expr.parser import FUNCTIONS
from goap.expr.printer import is_bare_word, to_source
from goap.expr.terms import (
    ARITHMETIC,
    COMPARISONS,
    ORDERINGS,
    AttributeEffect,
    Callback,
    Const,
    Effect,
    Name,
    Op,
    Ref,
    TargetRead,
    Term,
    attribute_of,
    check_term_size,
    constant,
    leaves,
    reads,
)
from goap.expr.values import BOOL, BOOL_WORDS, FLOAT, INT, MAX_INT, NONE, TARGET, Kind, Type, Value

KEYWORDS: Final[dict[str, Value]] = {"true": True, "false": False, "none": None, "null": None}
BUILT_IN_ATTRIBUTES: Final = ("position", "distance")
ONE_TYPE_RULE: Final = "an attribute that is changed, or read through a fact, has one type"
_ARITY: Final = {"abs": "1", "clamp": "3", **dict.fromkeys(("min", "max", "hypot"), "2 or more")}


class TypeChecker:
    """Checks terms against the types of a domain's facts. Its methods raise `DomainError`."""

    def __init__(self, types: Mapping[str, Type], callables: Iterable[str] = ()) -> None:
        self._types = types
        self._callables = _CallableRegistry(types, callables)
        self.in_goal = False
        """Whether the terms belong to a goal, and so may use `start()`."""
        self.in_action = False
        """Whether the terms belong to an action. Only actions and goals may read attributes."""
        self.has_target = False
        """Whether the terms belong to an action or a goal that has a target."""
        self.attributes: Mapping[str, Type] | None = None
        """The types of the target's attributes. If None, each is inferred from its context."""
        self.shared_attributes: Mapping[str, Type] = {}
        """The attributes that have one type in the whole domain. These override `attributes`."""

    def condition(self, term: Term) -> Term:
        """Check that `term` is a bool, and return it with its names and types resolved."""
        check_term_size(term)
        return self._check_bool(term)

    def number(self, term: Term) -> Term:
        """Check that `term` is a number, and return it with its names and types resolved."""
        check_term_size(term)
        return self._check_number(term)

    def effect(self, effect: Effect) -> Effect:
        """Check that an effect's value fits its fact, and return the resolved effect."""
        check_term_size(effect.value)
        fact = self._check_ref(effect.fact)
        if effect.operator == "=":
            value = self._check(effect.value, fact.type)
        else:
            self._check_number(fact)
            value = self._check_number(effect.value, fact.type)
        if fact.type.kind is Kind.INT and value.type.kind is Kind.FLOAT:
            value = _to_int_constant(value, fact)
        if value.type.kind is Kind.NONE and not fact.type.optional:
            raise DomainError.at(value.place, f"'{fact.name}' cannot be none: it is not optional")
        if _common_type(fact.type, value.type) is None:
            raise _mismatch(value, f"'{fact.name}' is {fact.type}")
        return Effect(fact, effect.operator, value)

    def change(self, change: AttributeEffect) -> AttributeEffect:
        """Check an effect on an attribute, and return it resolved. Only an action widens an int."""
        check_term_size(change.value)
        self._check_changeable(change.attribute)
        with reported_at(change.attribute.place):
            type_ = look_up("attribute", change.attribute.attribute, self.shared_attributes)
        if change.operator == "=":
            (attribute, value), _ = self._check_same_type((change.attribute, change.value), type_)
        else:
            attribute = self._check_number(change.attribute)
            value = self._check_number(change.value, attribute.type)
        if isinstance(value, Const) and value.value is None:
            message = "an attribute cannot be none; use a value such as false, 0 or a word"
            raise DomainError.at(value.place, message)
        if type_.kind is Kind.INT and value.type.kind is Kind.FLOAT and not self.in_action:
            raise _mismatch(value, f"'{to_source(change.attribute)}' is {type_}")
        read = replace(change.attribute, type=attribute.type)
        return AttributeEffect(read, change.operator, value)

    def _check_changeable(self, term: TargetRead) -> None:
        if term.ends:
            fact = to_source(self._target_fact(term))
            advice = f"require '{fact} == target', and change '{to_source(replace(term, ends=()))}'"
            message = f"an action can change only its own `target`; {advice}"
        elif not self.has_target:
            message = f"only an action with a `target` can change '{to_source(term)}'"
        elif term.attribute in BUILT_IN_ATTRIBUTES:
            message = f"an effect cannot change a target's {term.attribute}"
        else:
            return
        raise DomainError.at(term.place, message)

    def _check(self, term: Term, hint: Type) -> Term:
        match term:
            case Name():
                return self._check_name(term, hint)
            case Const():
                return _check_constant(term, hint)
            case Ref():
                return self._check_ref(term)
            case TargetRead(ends=()):
                return self._check_target_read(term, hint)
            case TargetRead(attribute=""):
                return self._check_distance(term)
            case TargetRead():
                return self._check_fact_attribute(term, hint)
            case Callback():
                return self._check_callback(term, hint)
            case Op():
                args, result = self._check_operation(term, hint)
                return _simplify_bool_test(replace(term, args=tuple(args), type=result))

    def _check_operation(self, term: Op, hint: Type) -> tuple[Sequence[Term], Type]:
        operator = term.operator
        if operator in ("and", "or", "not"):
            return [self._check_bool(arg) for arg in term.args], BOOL
        if operator == "if":
            branches, result = self._check_same_type(term.args[1:], hint)
            return [self._check_bool(term.args[0]), *branches], result
        if operator in (*COMPARISONS, "in"):
            args, shared = self._check_same_type(term.args, NONE)
            if shared.kind in (Kind.ENUM, Kind.TARGET) and all(map(_is_constant, args)):
                message = f"'{to_source(term)}' compares only values; one side must be a fact"
                raise DomainError.at(term.place, message)
            if operator in ORDERINGS and not (shared.numeric or shared.kind is Kind.ENUM):
                raise _mismatch(args[0], f"'{operator}' compares numbers or an enum's values")
            return args, BOOL
        match term:
            case Op("//", (_, Name(name) as words)) if name not in self._types:
                unknown = unknown_name_message("fact", name, ())
                message = f"{unknown}; // divides, and a comment starts with #"
                raise DomainError.at(words.place, message)
        args = [self._check_number(arg) for arg in term.args]
        _check_arguments(term, args)
        all_ints = all(arg.type.kind is Kind.INT for arg in args)
        return args, INT if all_ints and operator not in ("/", "hypot", "curve") else FLOAT

    def _check_same_type(self, terms: Sequence[Term], hint: Type) -> tuple[list[Term], Type]:
        """Check terms that must share a type. Those that need no hint go first and set it."""
        checked: dict[int, Term] = {}
        shared = NONE
        for index in sorted(range(len(terms)), key=lambda at: self._check_order(terms[at])):
            wanted = hint if shared.kind is Kind.NONE else shared
            if type(terms[index]) is Callback and wanted.numeric and hint.kind is not Kind.INT:
                wanted = replace(wanted, kind=Kind.FLOAT)  # It may return a fraction.
            term = self._check(terms[index], wanted)
            common = _common_type(shared, term.type) if checked else term.type
            if common is None:
                raise _mismatch(term, f"'{to_source(next(iter(checked.values())))}' is {shared}")
            checked[index], shared = term, common
        return [checked[index] for index in range(len(terms))], shared

    def _check_order(self, term: Term) -> int:
        """Return a sort key, so that operands with a known type are checked before the others."""
        if shared := self._known_shared_type(term):
            return 1 if shared == TARGET else 0
        return 2 if self._needs_hint(term) else 0

    def _known_shared_type(self, term: Term) -> Type | None:
        """Return the type of an attribute that has one type in the whole domain; otherwise None."""
        if isinstance(term, Name) and self._types.get(term.enum) == TARGET:
            return self.shared_attributes.get(term.name)
        return self.shared_attributes.get(term.attribute) if isinstance(term, TargetRead) else None

    def _needs_hint(self, term: Term) -> bool:
        match term:
            case Name(enum=enum) if enum:
                return enum not in self._types
            case Name(name):
                return name not in self._types and name != "target"
            case TargetRead():
                guessed = self.attributes is None and term.attribute not in self.shared_attributes
                return guessed and bool(term.attribute) and not term.ends
            case Op("if", (_, *branches)):
                return all(map(self._needs_hint, branches))
            case _:
                return isinstance(term, Const | Callback)

    def _check_bool(self, term: Term) -> Term:
        if isinstance(term, Name) and not (
            term.name in self._types or self._known_shared_type(term)
        ):
            # In `Lamp == On or Off`, the `Off` is an enum value and does not mean false.
            enums = (fact for fact, type_ in self._types.items() if term.name in type_.values)
            if term.name.lower() not in KEYWORDS and (fact := next(enums, None)):
                advice = f"write '{fact} == {term.name}'"
                message = f"'{term.name}' is a value, not a condition; {advice}"
                raise DomainError.at(term.place, message)
        checked = self._check(term, BOOL)
        if checked.type.kind is not Kind.BOOL:
            raise _mismatch(checked, "a condition must be true or false")
        return checked

    def _check_number(self, term: Term, hint: Type = FLOAT) -> Term:
        checked = self._check(term, hint)
        if not checked.type.numeric:
            raise _mismatch(checked, "a number is needed here")
        return checked

    def _check_name(self, term: Name, hint: Type) -> Term:
        name, fact = term.name, self._types.get(term.name)
        if self._types.get(term.enum) == TARGET:
            owner = Ref(term.enum, place=term.place)
            return self._check_fact_attribute(attribute_of(owner, name), hint)
        if term.enum:
            return _check_constant(constant(name, term.place), self._enum_type(term, hint))
        if name in hint.values and (fact is None or fact.values != hint.values):
            return _check_constant(constant(name, term.place), hint)
        if not term.escaped and name.lower() in KEYWORDS:
            return _check_constant(constant(KEYWORDS[name.lower()], term.place), hint)
        if name == "target" and not term.escaped and (self.has_target or fact is None):
            return self._check_target_read(TargetRead(name, (), place=term.place), hint)
        if fact is not None:
            return Ref(name, type=fact, place=term.place)
        if hint.kind is Kind.BOOL and name.lower() in BOOL_WORDS:
            return constant(BOOL_WORDS[name.lower()], term.place)
        if hint.kind is Kind.TARGET and (term.escaped or " " not in name):
            return constant(name, term.place)
        if hint.kind is Kind.ENUM:
            raise DomainError.at(term.place, unknown_name_message("value", name, hint.values))
        raise DomainError.at(term.place, self._unknown_word_message(name, hint))

    def _enum_type(self, term: Name, hint: Type) -> Type:
        """Return the type of `Alert.Hunting`. If `Alert` is not a fact, `hint` gives the enum."""
        type_ = self._types.get(term.enum, NONE if term.enum.lower() == "target" else hint)
        if type_.kind is not Kind.ENUM:
            raise DomainError.at(term.place, self._no_member_message(term.enum, term.name))
        return type_

    def _no_member_message(self, owner: str, member: str) -> str:
        """Return the error message for `owner.member`, where `owner` has no such members."""
        written = f"{owner}.{member}"
        if owner.lower() == "target" and owner not in self._types:
            return f"write 'target.{member}', in lower case"
        if owner in self._types and written not in self._types:
            return f"'{owner}' is {self._types[owner]}, so it has no '.{member}'"
        target_facts = [name for name, type_ in self._types.items() if type_ == TARGET]
        if written not in self._types and closest_name(owner, target_facts):
            return unknown_name_message("fact", owner, target_facts)
        return self._unknown_word_message(written, NONE)

    def _unknown_word_message(self, name: str, hint: Type) -> str:
        if hint.kind is Kind.TARGET and " " in name:
            return f"a target's name with spaces goes in quotes, as '{name}'"
        fact = closest_name(name, self._types)
        if fact is not None and not all(map(is_bare_word, fact.split(" "))):
            return f"{unknown_name_message('fact', name, ())}; did you mean `{fact}`, in backticks?"
        return unknown_name_message("fact", name, self._types)

    def _check_ref(self, term: Ref) -> Ref:
        if term.name not in self._types:
            raise DomainError.at(term.place, unknown_name_message("fact", term.name, self._types))
        if term.at_start and not self.in_goal:
            raise DomainError.at(term.place, "start() can only be used in a goal")
        return replace(term, type=self._types[term.name])

    def _check_target_read(self, term: TargetRead, hint: Type) -> TargetRead:
        if not self.has_target:
            raise DomainError.at(term.place, "only an action or a goal with a `target` has one")
        if not term.attribute:
            return replace(term, type=TARGET)
        if self.attributes is not None and term.attribute not in self.attributes:
            message = unknown_name_message("attribute", term.attribute, self.attributes)
            raise DomainError.at(term.place, message)
        if term.attribute in self.shared_attributes:
            return replace(term, type=self._shared_type(term, hint))
        if self.attributes is None:
            guess = FLOAT if hint.kind is Kind.NONE else replace(hint, optional=False)
            return replace(term, type=guess)
        type_ = self.attributes[term.attribute]
        is_word = type_.kind is Kind.TARGET and hint.kind is Kind.ENUM
        return replace(term, type=replace(hint, optional=False) if is_word else type_)

    def _check_fact_attribute(self, term: TargetRead, hint: Type) -> TargetRead:
        term = attribute_of(self._target_fact(term), term.attribute)
        if not (self.in_action or self.in_goal):
            message = f"only an action or a goal can read an attribute, such as '{to_source(term)}'"
            raise DomainError.at(term.place, message)
        if term.attribute == "position":
            advice = f"measure with distance({to_source(term.ends[0])}, ...)"
            raise DomainError.at(term.place, f"a position is not a value; {advice}")
        is_distance = term.attribute == "distance"
        return replace(term, type=FLOAT if is_distance else self._shared_type(term, hint))

    def _target_fact(self, term: TargetRead) -> Ref:
        """Return the fact `F` of a term `F.x`. Raises `DomainError` unless it is a target fact."""
        (name,) = reads(*term.ends)
        if self._types.get(name) != TARGET:
            raise DomainError.at(term.place, self._no_member_message(name, term.attribute))
        return Ref(name, type=TARGET, place=term.place)

    def _shared_type(self, term: TargetRead, hint: Type) -> Type:
        """Return an attribute's domain-wide type. Raises `DomainError` unless it fits `hint`."""
        type_ = self.shared_attributes[term.attribute]
        if _common_type(hint, type_) is None:
            used = f"'{to_source(term)}' is used as {describe_attribute_type(hint)} here"
            message = f"{used}, but is {describe_attribute_type(type_)} elsewhere; {ONE_TYPE_RULE}"
            raise DomainError.at(term.place, message)
        return type_

    def _check_distance(self, term: TargetRead) -> TargetRead:
        ends = tuple(self._check(end, TARGET) for end in term.ends)
        if len(ends) != 2 or not all(map(_is_distance_end, ends)):
            message = "distance() takes two of: `target`, a target fact, a target's name, none"
            raise DomainError.at(term.place, message)
        return replace(term, ends=ends, reads=reads(*ends), type=FLOAT)

    def _check_callback(self, term: Callback, hint: Type) -> Callback:
        """Check a callable. If its context gives no type, it takes the type of its stand-in."""
        if term.stand_in is None:
            for name in term.reads or ():
                self._check_ref(Ref(name, place=term.place))
            return self._callables.register(term, hint)
        stand_in = self._check(term.stand_in, hint)
        if hint.kind is Kind.NONE:
            hint = replace(own, kind=Kind.FLOAT) if (own := stand_in.type).numeric else own
        if _common_type(hint, stand_in.type) != hint:
            raise _mismatch(stand_in, f"{to_source(term)} is used as {hint}")
        return self._callables.register(replace(term, stand_in=stand_in), hint)


class _CallableRegistry:
    """Gives each use of a callable in one domain its name, its type and the facts it reads."""

    def __init__(self, facts: Iterable[str], declared: Iterable[str]) -> None:
        self._facts = tuple(facts)
        self._identities: dict[str, object] = dict.fromkeys((*FUNCTIONS, *declared), ())
        self._types: dict[str, Type] = {}
        self._observed: dict[str, set[str]] = {}

    def register(self, term: Callback, type_: Type) -> Callback:
        """Return `term` with this type and its final name. Its stand-in must be checked first."""
        if type_.kind is Kind.NONE:
            raise DomainError.at(
                term.place, f"the type of {to_source(term)} cannot be inferred here"
            )
        term = replace(term, type=type_, reads=self._facts if term.reads is None else term.reads)
        name = self._unique_name(term) if term.stand_in is None else self._check_declared(term)
        return replace(term, name=name, observed=self._observed.setdefault(name, set()))

    def _unique_name(self, term: Callback) -> str:
        """Return a name that no other callable has, as other processes know only the name."""
        identity = (term.function, term.reads, term.type.kind)
        names = chain([term.name], (f"{term.name}_{number}" for number in count(2)))
        return next(n for n in names if self._identities.setdefault(n, identity) == identity)

    def _check_declared(self, term: Callback) -> str:
        """Check a use of a callable that a file declares, and return its unchanged name."""
        for leaf in leaves(term.stand_in) if term.stand_in else ():
            if not isinstance(leaf, Ref) or leaf.at_start or leaf.name not in (term.reads or ()):
                message = f"a stand-in can use only the facts that {to_source(term)} `reads`"
                raise DomainError.at(leaf.place, f"{message}, and not '{to_source(leaf)}'")
        first = self._types.setdefault(term.name, term.type)
        if first.kind is not term.type.kind:
            message = f"{to_source(term)} is used as {term.type} here, and as {first} elsewhere"
            raise DomainError.at(term.place, f"{message}; declare one callable for each")
        return term.name


def describe_attribute_type(type_: Type) -> str:
    """Name a type for a message. An attribute with the target type may hold any word."""
    return "a word" if type_.kind is Kind.TARGET else "a number" if type_.numeric else str(type_)


def _check_constant(term: Const, hint: Type) -> Const:
    match term.value:
        case None:
            return replace(term, type=replace(NONE, values=hint.values))
        case str(word) if hint.kind is Kind.ENUM:
            if word not in hint.values:
                raise DomainError.at(term.place, unknown_name_message("value", word, hint.values))
            return replace(term, type=Type(Kind.ENUM, hint.values))
        case int(number) if abs(number) > MAX_INT:
            raise DomainError.at(term.place, "this number does not fit in 64 bits")
        case _:
            return term


def _is_constant(term: Term) -> bool:
    if isinstance(term, Op) and term.operator == "if":
        return all(map(_is_constant, term.args[1:]))
    return isinstance(term, Const)


def _is_distance_end(term: Term) -> bool:
    match term:
        case Const() | Ref(at_start=False) | TargetRead(attribute="", ends=()):
            return term.type.kind in (Kind.TARGET, Kind.NONE)
        case _:
            return False


def _simplify_bool_test(term: Op) -> Term:
    """Rewrite `F == true` as `F`, and `F == false` as `not F`."""
    match term:
        case Op("==" | "!=", (Ref() as fact, Const(bool(wanted)))) if fact.type == BOOL:
            positive = wanted == (term.operator == "==")
            return fact if positive else replace(term, operator="not", args=(fact,))
        case _:
            return term


def _common_type(first: Type, second: Type) -> Type | None:
    """Return the type that can hold the values of both types, or None if there is none."""
    optional = first.optional or second.optional
    if Kind.NONE in (first.kind, second.kind):
        return replace(second if first.kind is Kind.NONE else first, optional=True)
    if (first.kind, first.values) == (second.kind, second.values):
        return replace(first, optional=optional)
    return replace(FLOAT, optional=optional) if first.numeric and second.numeric else None


def _to_int_constant(value: Term, fact: Ref) -> Const:
    if isinstance(value, Const) and isinstance(value.value, float) and value.value.is_integer():
        return _check_constant(constant(int(value.value), value.place), INT)
    raise DomainError.at(
        value.place,
        f"'{fact.name}' is an int, and '{to_source(value)}' can be a fraction; "
        "divide with // or make the fact a float",
    )


def _check_arguments(term: Op, args: Sequence[Term]) -> None:
    if term.operator in ARITHMETIC:
        return
    wanted = _ARITY.get(term.operator)
    if wanted and not (wanted == str(len(args)) or (len(args) > 1 and "more" in wanted)):
        message = f"{term.operator}() takes {wanted} arguments, not {len(args)}"
        raise DomainError.at(term.place, message)
    if term.operator == "curve":
        points = [a.value for a in args[1:] if isinstance(a, Const)]
        numbers = [number for number in points if isinstance(number, int | float)]
        if not numbers or len(numbers) != len(args) - 1:
            raise DomainError.at(term.place, "curve() needs points of plain numbers, like (0, 1)")
        if any(left >= right for left, right in pairwise(numbers[::2])):
            raise DomainError.at(term.place, "the points of a curve must have rising x")


def _mismatch(term: Term, expectation: str) -> DomainError:
    return DomainError.at(term.place, f"{expectation}, but '{to_source(term)}' is {term.type}")
