"""Reads the sections of a PDDL domain and problem. An unsupported feature is an error."""

from collections.abc import Callable
from difflib import get_close_matches
from graphlib import CycleError, TopologicalSorter
from typing import Final

from goap.errors import DomainError, Problem
from goap.expr.values import MAX_INT
from goap.formats.nodes import DocumentNode, ListNode, ScalarNode
from goap.formats.pddl.arithmetic import compile_expression
from goap.formats.pddl.formulas import FormulaReader, Signatures, extended
from goap.formats.pddl.lifted import (
    EQUALS,
    TOTAL_COST,
    TOTAL_TIME,
    ActionSchema,
    Arithmetic,
    Atom,
    Axiom,
    EffectGroup,
    LiftedTask,
    Literal,
    Number,
    PlanMetric,
    fluents_in,
    ground_name,
    walk,
)
from goap.formats.pddl.logic import FALSE
from goap.formats.pddl.progress import Progress
from goap.formats.pddl.syntax import (
    and_parts,
    arguments,
    head,
    is_number,
    items,
    known_word,
    number,
    typed_names,
    unsupported,
    word,
)

_ACTION_KEYS: Final = (":parameters", ":vars", ":precondition", ":effect")


def read_task(definitions: list[ListNode], progress: Progress) -> LiftedTask:
    """Read a parsed PDDL domain and problem, which may be given in either order."""
    by_kind = {head(each.items[1]): each for each in definitions if len(each.items) > 1}
    if len(definitions) != 2 or by_kind.keys() != {"domain", "problem"}:
        expected = "expected one (define (domain ...)) and one (define (problem ...))"
        where = "in one file or as a pair: DOMAIN.pddl PROBLEM.pddl"
        raise DomainError.at(definitions[-1].place, f"{expected}, {where}")
    domain, problem = by_kind["domain"], by_kind["problem"]
    name = word(arguments(domain.items[1], 1)[0])
    try:
        return _TaskReader(progress).read(domain, problem)
    except DomainError as error:
        # People copy a problem and forget its `:domain`. That matters only if the two do not fit.
        for section in problem.items[2:]:
            if head(section) == ":domain" and word(arguments(section, 1)[0]) != name:
                mismatch = Problem(f"this problem is not for '{name}'", section.place)
                raise DomainError(*error.problems, mismatch) from None
        raise


class _TaskReader:
    """Fills a `LiftedTask` from the sections of a PDDL domain and problem."""

    def __init__(self, progress: Progress) -> None:
        self._task = LiftedTask(initial={EQUALS: set()}, values={TOTAL_COST: {}})
        self._formulas = FormulaReader(self._task)
        self._progress = progress
        self._stated: dict[Atom, bool] = {}
        """The atoms that `:init` calls true or false."""

    def read(self, domain: ListNode, problem: ListNode) -> LiftedTask:
        task = self._task
        task.name = word(arguments(problem.items[1], 1)[0])
        readers: dict[str, Callable[[DocumentNode], object]] = {
            **dict.fromkeys((":requirements", ":domain", ":length"), items),
            ":types": self._read_types,
            ":constants": self._read_objects,
            ":objects": self._read_objects,
            ":predicates": self._read_predicates,
            ":functions": self._read_functions,
            ":derived": self._read_axiom,
            ":action": self._read_action,
            ":init": self._read_init,
            ":goal": self._read_goal,
            ":metric": self._read_metric,
        }
        sections = domain.items[2:] + problem.items[2:]
        for section in sections:
            if not head(section).startswith(":"):
                message = (
                    "expected a section such as (:action ...); check the parentheses before it"
                )
                raise DomainError.at(section.place, message)
            if head(section) not in readers:
                raise unsupported(section.place, head(section))
        self._progress.begin("checking", "definitions")
        for section in sorted(sections, key=lambda section: [*readers].index(head(section))):
            readers[head(section)](section)
            self._progress.advance(done=1)
        if task.goal_place is None:
            raise DomainError.at(problem.place, "the problem has no (:goal ...)")
        self._sort_axioms()
        task.values[TOTAL_COST].setdefault((), 0)
        task.initial[EQUALS] = {(name, name) for name in task.types.objects}
        return task

    def _read_types(self, section: DocumentNode) -> None:
        parents = self._task.types.parents
        words = {node.text for node in items(section) if isinstance(node, ScalarNode)} - {"-"}
        for name, above in typed_names(items(section)[1:], words):
            parents.setdefault(word(name), []).extend(map(word, above))
            for type_ in above:
                parents.setdefault(word(type_), [])

    def _read_objects(self, section: DocumentNode) -> None:
        objects = self._task.types.objects
        for node, types in typed_names(items(section)[1:], self._task.types.parents):
            objects[word(node)] = objects.get(word(node), ()) + self._formulas.types(types)

    def _read_predicates(self, section: DocumentNode) -> None:
        for node in items(section)[1:]:
            self._task.initial.setdefault(self._declare(node, self._formulas.predicates), set())

    def _read_functions(self, section: DocumentNode) -> None:
        for node, results in typed_names(items(section)[1:], ()):
            if results and word(results[0]) not in ("number", "int", "integer", "float", "real"):
                raise unsupported(results[0].place, f"a function of type {word(results[0])}")
            name = self._declare(node, self._formulas.functions)
            self._task.values.setdefault(name, {})
            self._task.function_places[name] = node.place

    def _declare(self, node: DocumentNode, signatures: Signatures) -> str:
        """Read the signature of a predicate or a function, and return its name."""
        if not items(node) or head(node) in ("", EQUALS):
            raise DomainError.at(node.place, "expected a name and its parameters here")
        name, parameters = head(node), typed_names(items(node)[1:], self._task.types.parents)
        signature = [self._formulas.types(types) for _, types in parameters]
        if (earlier := signatures.setdefault(name, signature)) != signature:
            if len(earlier) != len(signature):
                message = f"'{name}' is already declared with {len(earlier)} parameters"
                raise DomainError.at(node.place, f"{message}, not {len(signature)}")
            signatures[name] = [old + new for old, new in zip(earlier, signature, strict=True)]
        return name

    def _read_axiom(self, section: DocumentNode) -> None:
        signature, body = arguments(section, 2)
        predicates = self._formulas.predicates
        if head(signature) in ("", EQUALS) or head(signature) not in predicates:
            self._task.initial[self._declare(signature, predicates)] = set()
        name, parameters = head(signature), self._formulas.variables(items(signature)[1:])
        if len(parameters) != len(predicates[name]):
            message = f"'{name}' is declared with {len(predicates[name])} parameters"
            raise DomainError.at(signature.place, f"{message}, not {len(parameters)}")
        condition = self._formulas.condition(body, extended({}, parameters))
        self._task.axioms.setdefault(name, []).append(Axiom(parameters, condition, section.place))

    def _sort_axioms(self) -> None:
        """Put each derived predicate after those that it reads, and refuse recursion."""
        axioms = self._task.axioms
        reads = {
            name: [n.atom.name for rule in rules for n in walk(rule.body) if isinstance(n, Literal)]
            for name, rules in axioms.items()
        }
        try:
            order = list(TopologicalSorter(reads).static_order())
        except CycleError as error:
            name = error.args[1][0]
            recursive = f"the recursive derived predicate ({name})"
            raise unsupported(axioms[name][0].place, recursive) from None
        self._task.axioms = {name: axioms[name] for name in order if name in axioms}

    def _read_action(self, section: DocumentNode) -> None:
        _, *rest = items(section)
        if len(rest) % 2 == 0:
            raise DomainError.at(section.place, "an action is a name, then :key value pairs")
        name = word(rest[0])
        if name in self._task.schemas:
            raise DomainError.at(rest[0].place, f"the action '{name}' is defined twice")
        parts: dict[str, DocumentNode] = dict.fromkeys(_ACTION_KEYS, ListNode())
        for key, value in zip(rest[1::2], rest[2::2], strict=True):
            if parts[known_word("key", key, parts)].place is not None:
                raise DomainError.at(key.place, f"'{name}' has '{word(key)}' twice")
            parts[word(key)] = value
        formulas = self._formulas
        parameters = formulas.variables(items(parts[":parameters"]))
        parameters += formulas.variables(items(parts[":vars"]))
        scope = extended({}, parameters)
        precondition = formulas.condition(parts[":precondition"], scope)
        effects = formulas.effects(parts[":effect"], scope, EffectGroup())
        schema = ActionSchema(name, parameters, precondition, effects, section.place)
        self._task.schemas[name] = schema

    def _read_init(self, section: DocumentNode) -> None:
        for node in (part for item in items(section)[1:] for part in and_parts(item)):
            self._progress.advance(done=1)
            if head(node) == EQUALS and not self._formulas.compares_objects(node):
                self._read_initial_value(node)
            elif head(node) == "at" and _is_timed(node):
                raise unsupported(node.place, "a timed initial literal")
            else:
                self._read_initial_literal(node)

    def _read_initial_value(self, node: DocumentNode) -> None:
        subject, amount = arguments(node, 2)
        if _is_unused(subject, self._formulas.functions):
            return
        fluent = self._formulas.fluent(subject, {})
        row = tuple(map(str, fluent.args))
        value = self._calculate(amount) if isinstance(amount, ListNode) else number(amount)
        if self._task.values[fluent.name].setdefault(row, value) != value:
            message = f":init gives '{ground_name(fluent.name, row)}' two different values"
            raise DomainError.at(node.place, message)

    def _calculate(self, node: DocumentNode) -> Number:
        """Return the value of arithmetic on plain numbers, such as `(- 2)`."""
        expression = self._formulas.expression(node, {})
        if not fluents_in(expression):
            value = compile_expression(expression, (), {})(())
            if FALSE not in value.guards and -MAX_INT <= value.constant <= MAX_INT:
                return value.constant
        raise DomainError.at(node.place, "expected a number here")

    def _read_initial_literal(self, node: DocumentNode) -> None:
        literal = self._formulas.literal(node, {})
        atom, row = literal.atom, tuple(map(str, literal.atom.args))
        if atom.name == EQUALS:
            self._stated[atom] = row[0] == row[1]
        elif literal.positive:
            self._formulas.check_settable(atom, node, ":init")
            self._task.initial[atom.name].add(row)
        if self._stated.setdefault(atom, literal.positive) != literal.positive:
            message = f"'{ground_name(atom.name, row)}' cannot be both true and false"
            raise DomainError.at(node.place, message)

    def _read_goal(self, section: DocumentNode) -> None:
        if self._task.goal_place is not None:
            raise DomainError.at(section.place, "the problem has two goals; join them with 'and'")
        self._task.goal = self._formulas.condition(arguments(section, 1)[0], {})
        self._task.goal_place = section.place

    def _read_metric(self, section: DocumentNode) -> None:
        if self._task.metric:
            raise DomainError.at(section.place, "the problem has two metrics")
        direction, measure = arguments(section, 2)
        self._formulas.functions.setdefault(TOTAL_TIME, [])
        expression = self._formulas.expression(measure, {})
        if known_word("direction", direction, {"minimize": 1, "maximize": -1}) == "maximize":
            expression = Arithmetic("-", (0, expression))
        self._task.metric = PlanMetric(expression, section.place)


def _is_unused(fluent: DocumentNode, functions: Signatures) -> bool:
    """Return True for a fluent that the domain lacks, unless it looks like a typing mistake.

    Problems that serve several versions of a domain give values to such fluents.
    """
    name = head(fluent)
    return bool(name) and name not in functions and not get_close_matches(name, functions, 1, 0.8)


def _is_timed(node: DocumentNode) -> bool:
    """Return True for `(at 10 (open))`, as opposed to an atom of a predicate named `at`."""
    parts = items(node)
    return len(parts) == 3 and is_number(parts[1]) and isinstance(parts[2], ListNode)
