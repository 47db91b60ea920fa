"""Translates a PDDL domain and problem to an ordinary domain.

Reachable atoms and fluents become facts, derived atoms become beliefs, and reachable ground actions
become actions. Each has the name of its predicate, function or schema as its `group`. The terms are
built with their types, since checking each ground action again would take longer than all the rest.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import Final

from goap.errors import ProblemCollector, reported_at
from goap.expr.parser import MAX_NESTING, parse_expression
from goap.expr.printer import to_source
from goap.expr.terms import Op, Term, check_term_size
from goap.formats.pddl.arithmetic import LinearSum
from goap.formats.pddl.conditions import Conditions
from goap.formats.pddl.costs import Costs, drop_unused_costs, stored_functions
from goap.formats.pddl.effects import EffectGrounder
from goap.formats.pddl.fluents import Fluents
from goap.formats.pddl.lifted import ActionSchema, LiftedTask, Literal, conjuncts, ground_name
from goap.formats.pddl.logic import FALSE, TRUE, conjunction, split
from goap.formats.pddl.progress import Progress
from goap.formats.pddl.reachability import Reachability
from goap.formats.pddl.reader import read_task
from goap.formats.pddl.syntax import parse_definitions
from goap.model.declarations import Action, Goal
from goap.model.domain import Domain, Limits
from goap.model.validation import validate_domain

GOAL: Final = "Goal"
STARTED: Final = "Started"
"""The fact that makes the first step pay the metric's initial value. PDDL names are lower case."""
LIMITS: Final = Limits(max_expansions=20_000_000)
"""A PDDL task has no frame budget, so the limit is set by the memory that a search needs."""


def translate(texts: Mapping[str, str], report: Callable[[str], object] | None = None) -> Domain:
    """Convert a PDDL domain and problem, given as the text of each file by name, to a domain.

    `report` is called often with a line that describes the progress.
    """
    progress = Progress(report)
    parsed = (parse_definitions(text, file, progress) for file, text in texts.items())
    task = read_task([each for definitions in parsed for each in definitions], progress)
    drop_unused_costs(task)
    return _Translator(task, progress).translate()


class _Translator:
    """Builds the facts, actions and goal of one task."""

    def __init__(self, task: LiftedTask, progress: Progress) -> None:
        self._task, self._progress = task, progress
        self._costs = Costs(task)
        self._reached = reached = Reachability(task, progress)
        self._fluents = Fluents(task, reached, stored_functions(task))
        self._conditions = Conditions(task, reached, self._fluents.values)
        self._checked: dict[int, Term] = {}
        """The terms that are known to be within the limits, by id."""
        self._started = None
        if self._costs.initial > 0:
            self._started = self._conditions.add_fact(STARTED, ())

    def translate(self) -> Domain:
        task, progress = self._task, self._progress
        progress.begin("translating", "actions")
        for predicate, axioms in task.axioms.items():
            with reported_at(axioms[0].place):
                self._conditions.add_beliefs(predicate, self._check)
        with reported_at(task.goal_place):
            goal = Goal(GOAL, tuple(self._wants()))
        actions: list[Action] = []
        for _, schema in sorted(task.schemas.items()):
            with reported_at(schema.place):
                actions += self._actions(schema)
        declared = [*self._conditions.facts.items(), *self._fluents.facts.items()]
        facts = {fact.name: fact for _, fact in sorted(declared, key=lambda pair: pair[0])}
        self._costs.check(actions, facts.values())
        if task.axioms:  # Beliefs have a limit on their size once they are written out.
            validate_domain(Domain(task.name, facts), ProblemCollector())
        rounded = ", ".join(self._fluents.rounded)
        return Domain(
            task.name,
            facts,
            {action.name: action for action in actions},
            {GOAL: goal},
            limits=LIMITS,
            min_cost=0,
            description=rounded and f"These functions are rounded to millionths: {rounded}.",
        )

    def _wants(self) -> Iterator[Term]:
        """Yield the goal's conditions. An impossible literal gets a fact, for messages to name."""
        task, conditions = self._task, self._conditions
        for part in conjuncts(task.goal):
            term = conditions.compile(part, ())(())
            if isinstance(part, Literal) and part.atom.name not in task.axioms:
                if term is TRUE and part.atom.name not in task.changing_predicates:
                    continue
                atom = conditions.add_fact(part.atom.name, tuple(map(str, part.atom.args)))
                term = atom.is_true if part.positive else atom.is_false
            for each in split(term):
                self._check(each)
                yield each

    def _actions(self, schema: ActionSchema) -> Iterator[Action]:
        """Yield the ground actions of a schema, except those that can never run."""
        conditions, costs, started = self._conditions, self._costs, self._started
        precondition = conditions.compile_reached(schema.precondition, schema.parameters)
        grounder = EffectGrounder(schema, self._reached, conditions, self._fluents, costs.weights)
        for row in sorted(self._reached.actions(schema)):
            self._progress.advance(done=1)
            if (condition := precondition(row)) is FALSE:
                continue
            effects, defined, changes = grounder.ground(row, condition)
            if defined and (condition := conjunction((condition, *defined))) is FALSE:
                continue
            cost = costs.cost_of(changes)
            if started:
                cost = cost.plus(LinearSum(costs.initial).where(started.is_false))
                effects.append(started.add)
            name, requires = ground_name(schema.name, row), split(condition)
            action = Action(
                name, requires, tuple(effects), cost.term, group=schema.name, place=schema.place
            )
            for term in (*requires, *(effect.value for effect in effects), action.cost):
                if isinstance(term, Op) and id(term) not in self._checked:
                    self._check(term)
            yield action

    def _check(self, term: Term) -> None:
        """Raise `DomainError` if a term is too large or too deeply nested for a domain file."""
        self._checked[id(term)] = term
        self._progress.advance(tried=(size := check_term_size(term)))
        if size > MAX_NESTING:
            parse_expression(to_source(term))
