"""Evaluates Datalog rules over typed objects, with hash joins.

Each atom of a rule reads a view: the rows of a relation that fit its objects and types. New rows
are taken one relation at a time, and joined with all the rows taken before. So each binding is
found when its last row arrives, and the time follows the number of bindings.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from operator import itemgetter
from typing import Final, NamedTuple, TypeAlias

from goap.errors import Place, reported_at
from goap.formats.pddl.lifted import Atom, LiftedVariable, Row, TypeHierarchy, Variables
from goap.formats.pddl.progress import Progress

_OBJECTS: Final = "all objects"
"""The relation that a variable ranges over if no atom binds it."""
_BATCH: Final = 4096

Picker: TypeAlias = Callable[[Row], Row]
_Step: TypeAlias = Callable[[list[Row]], Iterable[Row]]


class RuleTest(NamedTuple):
    """A condition in a rule: a function that accepts or rejects the objects for `variables`."""

    variables: Variables
    passes: Callable[[Row], bool]


class Body(NamedTuple):
    """The condition of a rule: atoms that must all be true, and tests that must all pass."""

    atoms: tuple[Atom, ...] = ()
    tests: tuple[RuleTest, ...] = ()

    def joined(self, other: "Body") -> "Body":
        return Body(self.atoms + other.atoms, self.tests + other.tests)


@dataclass(slots=True, eq=False)
class DatalogRule:
    """A Datalog rule: its `heads` are true for all objects that satisfy one of its `bodies`."""

    variables: Variables
    bodies: list[Body]
    heads: list[Atom]
    place: Place | None
    found: set[Row] = field(default_factory=set)
    """The bindings found so far."""


def picker(args: Sequence[LiftedVariable | str], variables: Variables) -> Picker:
    """Return a function that fills in `args` from a row of objects for `variables`."""
    objects = tuple(arg for arg in args if isinstance(arg, str))
    if len(objects) == len(args):
        return lambda _: objects
    columns = (*variables, *objects)
    pick = _column_picker([columns.index(arg) for arg in args])
    return (lambda row: pick(row + objects)) if objects else pick


def _column_picker(columns: Sequence[int]) -> Picker:
    if len(columns) > 1:
        return itemgetter(*columns)
    return itemgetter(slice(columns[0], columns[0] + 1) if columns else slice(0))


class _View:
    """The rows of a relation that fit a pattern, with one column for each of its variables."""

    def __init__(self, atom: Atom, types: TypeHierarchy) -> None:
        args, variables = atom.args, _variables_of(atom)
        self.rows: list[Row] = []
        self.readers: list[tuple[_Join, int]] = []
        """Each join that reads the view, with the number of its atom."""
        self._width = len(variables)
        self._pick = _column_picker([args.index(variable) for variable in variables])
        self._allowed = [types.members(variable.types) for variable in variables]
        self._refill = picker(args, variables) if len(variables) < len(args) else None
        self._indexes: dict[tuple[int, ...], dict[Row, list[Row]]] = {}

    def add(self, rows: Collection[Row]) -> list[Row]:
        """Add the new rows that fit the pattern. Return them, with one column per variable."""
        pick, refill = self._pick, self._refill
        fresh = [pick(row) for row in rows if refill(pick(row)) == row] if refill else list(rows)
        for column, allowed in enumerate(self._allowed):
            fresh = [row for row in fresh if row[column] in allowed]
        self.rows += fresh
        for columns in self._indexes:
            self._add_to_index(columns, fresh)
        return fresh

    def index(self, columns: tuple[int, ...]) -> dict[Row, list[Row]]:
        """Return a mapping from the objects in `columns` to those in the other columns."""
        if columns not in self._indexes:
            self._indexes[columns] = defaultdict(list)
            self._add_to_index(columns, self.rows)
        return self._indexes[columns]

    def _add_to_index(self, columns: tuple[int, ...], rows: list[Row]) -> None:
        index, key = self._indexes[columns], _column_picker(columns)
        rest = _column_picker([at for at in range(self._width) if at not in columns])
        for row in rows:
            index[key(row)].append(rest(row))


class _Source(NamedTuple):
    """One atom of a rule's body: the rows that match it, and the variable of each column."""

    view: _View
    variables: Variables

    def fan_out(self, bound: Collection[LiftedVariable]) -> tuple[bool, float]:
        """Return a sort key for the join order: (needs a cross product, rows per binding)."""
        known = tuple(at for at, variable in enumerate(self.variables) if variable in bound)
        if len(known) == len(self.variables):
            return False, 0.0
        keys = len(self.view.index(known)) if known else 1
        return not known and len(self.view.rows) > 1, len(self.view.rows) / max(keys, 1)


@dataclass(slots=True, eq=False)
class _Join:
    """One body of a rule, prepared for evaluation: a source of rows for each atom, and tests."""

    rule: DatalogRule
    sources: list[_Source]
    tests: tuple[RuleTest, ...]
    empty: set[int]
    """The numbers of the sources that have no rows yet."""


class Database:
    """A Datalog database: named sets of rows of objects, to which rules add all that follows."""

    def __init__(self, types: TypeHierarchy, progress: Progress) -> None:
        self.relations: dict[str, set[Row]] = defaultdict(set)
        self._types, self._progress = types, progress
        self._pending: dict[str, set[Row]] = {}
        self._views: dict[tuple[object, ...], _View] = {}
        self._routes: dict[str, dict[tuple[int, ...], dict[Row, list[_View]]]] = defaultdict(dict)
        """The views, by relation, by the columns that hold fixed objects, and by those objects."""
        self.add(_OBJECTS, {(name,) for name in types.objects})

    def add(self, relation: str, rows: Iterable[Row]) -> None:
        """Add rows to a relation. They appear in it during `derive`."""
        if fresh := set(rows) - self.relations[relation]:
            self._pending.setdefault(relation, set()).update(fresh)

    def derive(
        self, rules: Iterable[DatalogRule], on_found: Callable[[DatalogRule, int], None]
    ) -> None:
        """Apply rules until nothing new follows. Calls `on_found(rule, count of new bindings)`."""
        for rule in rules:
            self._progress.advance(tried=_BATCH // 16)
            for body in rule.bodies:
                sources = self._sources(body, (), rule.variables)
                join = _Join(rule, sources, body.tests, set(range(len(sources))))
                for number, source in enumerate(sources):
                    source.view.readers.append((join, number))
                if not sources:
                    self._apply(join, (), [()], [], on_found)
        while self._pending:
            relation = next(iter(self._pending))
            rows = self._pending.pop(relation)
            self.relations[relation] |= rows
            for view, fresh in self._route(relation, rows):
                for join, number in view.readers:
                    join.empty.discard(number)
                    if not join.empty:
                        others = join.sources[:number] + join.sources[number + 1 :]
                        self._apply(join, join.sources[number].variables, fresh, others, on_found)

    def query(
        self, body: Body, given: Variables, wanted: Variables
    ) -> Callable[[Row], Iterator[list[Row]]]:
        """Return a function from objects for `given` to the `wanted` ones that satisfy `body`.

        It yields them in batches, perhaps with repeats. Call it after `derive`.
        """
        steps = _plan(given, self._sources(body, given, wanted), body.tests, wanted)
        return lambda row: self._run(steps, [row])

    def _route(self, relation: str, rows: set[Row]) -> list[tuple[_View, list[Row]]]:
        """Add new rows to the views that they fit. Return (view, added rows) for each that grew."""
        grown = []
        for columns, views in self._routes[relation].items():
            key, groups = _column_picker(columns), defaultdict(list)
            for row in rows:
                groups[key(row)].append(row)
            for objects, group in groups.items():
                grown += [(view, view.add(group)) for view in views.get(objects, ())]
        return [(view, fresh) for view, fresh in grown if fresh]

    def _apply(
        self,
        join: _Join,
        given: Variables,
        rows: list[Row],
        others: list[_Source],
        on_found: Callable[[DatalogRule, int], None],
    ) -> None:
        """Join new rows for `given` with a rule's other atoms, and add the heads that follow."""
        rule = join.rule
        with reported_at(rule.place):
            for batch in self._run(_plan(given, others, join.tests, rule.variables), rows):
                if fresh := set(batch) - rule.found:
                    rule.found |= fresh
                    on_found(rule, len(fresh))
                    for atom in rule.heads:
                        self.add(atom.name, map(picker(atom.args, rule.variables), fresh))

    def _run(self, steps: list[_Step], rows: list[Row]) -> Iterator[list[Row]]:
        """Pass rows through the steps, depth first and in batches, so that memory stays small."""
        stack = [iter(rows)]
        while stack:
            batch = list(islice(stack[-1], _BATCH))
            self._progress.advance(tried=len(batch))
            if not batch:
                stack.pop()
            elif len(stack) > len(steps):
                yield batch
            else:
                stack.append(iter(steps[len(stack) - 1](batch)))

    def _sources(self, body: Body, given: Variables, wanted: Variables) -> list[_Source]:
        """Return a source of rows for each atom, and one of all objects per unbound variable."""
        bound = {*given, *(arg for atom in body.atoms for arg in atom.args)}
        needed = dict.fromkeys((*wanted, *(v for test in body.tests for v in test.variables)))
        ranges = (Atom(_OBJECTS, (variable,)) for variable in needed if variable not in bound)
        atoms = dict.fromkeys((*body.atoms, *ranges))
        return [_Source(self._view(atom), _variables_of(atom)) for atom in atoms]

    def _view(self, atom: Atom) -> _View:
        args = atom.args
        key = atom.name, *(a if isinstance(a, str) else (args.index(a), a.types) for a in args)
        if key not in self._views:
            view = self._views[key] = _View(atom, self._types)
            view.add(self.relations[atom.name])
            fixed = {at: arg for at, arg in enumerate(args) if isinstance(arg, str)}
            by_objects = self._routes[atom.name].setdefault(tuple(fixed), {})
            by_objects.setdefault(tuple(fixed.values()), []).append(view)
        return self._views[key]


def _variables_of(atom: Atom) -> Variables:
    return tuple({arg: None for arg in atom.args if isinstance(arg, LiftedVariable)})


def _plan(
    bound: Variables, sources: list[_Source], tests: Sequence[RuleTest], wanted: Variables
) -> list[_Step]:
    """Return the steps that turn rows for `bound` into rows for `wanted`.

    The atom with the fewest rows for each binding goes first. A test runs as soon as its variables
    are bound, and a variable is dropped as soon as nothing needs it.
    """
    steps: list[_Step] = []
    sources = [source for source in sources if source.variables or not source.view.rows]
    while True:
        known = set(bound)
        steps += [_filter(test, bound) for test in tests if known.issuperset(test.variables)]
        tests = [test for test in tests if not known.issuperset(test.variables)]
        if not sources:
            return steps if wanted == bound else [*steps, _projection(picker(wanted, bound))]
        needed = set(wanted).union(*(s.variables for s in sources), *(t.variables for t in tests))
        if not needed.issuperset(bound):
            kept = tuple(variable for variable in bound if variable in needed)
            steps.append(_projection(picker(kept, bound)))
            bound = kept
        ranks = [source.fan_out(known) for source in sources]
        source = sources.pop(ranks.index(min(ranks)))
        steps.append(_lookup(source, bound))
        bound += tuple(variable for variable in source.variables if variable not in known)


def _filter(test: RuleTest, bound: Variables) -> _Step:
    pick, passes = picker(test.variables, bound), test.passes
    return lambda rows: [row for row in rows if passes(pick(row))]


def _projection(pick: Picker) -> _Step:
    return lambda rows: set(map(pick, rows))


def _lookup(source: _Source, bound: Variables) -> _Step:
    shared = {at: variable for at, variable in enumerate(source.variables) if variable in bound}
    matches, key = source.view.index(tuple(shared)).get, picker([*shared.values()], bound)
    return lambda rows: (row + rest for row in rows for rest in matches(key(row), ()))
