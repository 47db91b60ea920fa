"""A PDDL domain and problem as one ordinary domain, with a bool for each ground atom."""

from typing import Final

from goap.formats.pddl.grounding import Grounding, Instance
from goap.formats.pddl.lifted import Atom, Literal
from goap.formats.pddl.reader import read_problem
from goap.formats.pddl.syntax import parse_lists
from goap.model.actions import Action
from goap.model.domain import Domain, Limits
from goap.model.errors import Problems
from goap.model.facts import FactSpec
from goap.model.goals import Goal
from goap.model.terms import Effect, Op, Ref, Term, constant
from goap.model.validation import validated
from goap.model.values import BOOL

GOAL: Final = "Goal"
LIMITS: Final = Limits(max_expansions=20_000_000)
"""A planning task is no frame of a game: it is searched until memory would become the matter."""


def translate(first: tuple[str, str], second: tuple[str, str]) -> Domain:
    """Each argument is a file's text and its name."""
    problem = read_problem(parse_lists(*first), parse_lists(*second))
    ground = Grounding(problem)
    wanted = [
        literal
        for literal in problem.goal or ()
        if literal.atom[0] in ground.fluent
        or problem.holds_at_first(literal.atom) != literal.positive
    ]
    atoms = {atom for atom in ground.atoms if atom[0] in ground.fluent}
    atoms |= {literal.atom for literal in wanted}
    facts = (
        FactSpec(_name(atom), BOOL, problem.holds_at_first(atom), group=atom[0])
        for atom in sorted(atoms)
    )
    actions = (_action(key, ground.instances[key], atoms) for key in sorted(ground.instances))
    draft = Domain(
        problem.name,
        {fact.name: fact for fact in facts},
        {action.name: action for action in actions},
        {GOAL: Goal(GOAL, tuple(map(_condition, wanted)))},
        limits=LIMITS,
        min_cost=0,
    )
    return validated(draft, Problems())


def _action(key: Atom, instance: Instance, atoms: set[Atom]) -> Action:
    """An atom that is not among `atoms` is never true: there is no need to test or delete it."""
    effects = (pair for pair in instance.effects.items() if pair[0] in atoms)
    return Action(
        _name(key),
        tuple(_condition(c) for c in dict.fromkeys(instance.conditions) if c.atom in atoms),
        tuple(Effect(Ref(_name(atom)), "=", constant(value)) for atom, value in effects),
        constant(int(instance.cost) if instance.cost.is_integer() else instance.cost),
        group=key[0],
        place=instance.schema.place,
    )


def _condition(literal: Literal) -> Term:
    fact = Ref(_name(literal.atom))
    return fact if literal.positive else Op("not", (fact,))


def _name(atom: Atom) -> str:
    return f"{atom[0]}({', '.join(atom[1:])})" if atom[1:] else atom[0]
