"""Writes a domain of bools, enums and numbers as numeric PDDL, for a peer to plan with.

Clamps are left out, so a peer's plan counts only once it has been replayed in the domain itself.
"""

from goap.expr.terms import Const, Op, Ref
from goap.expr.values import Kind


def to_pddl(domain, goal):
    """The text of the domain and of the problem. Action number n is called `an`."""
    facts = domain.facts
    atoms = {
        _atom(name, word): domain.initial[name] == (word or True)
        for name, fact in facts.items()
        if not fact.type.numeric
        for word in fact.type.values or [""]
    }
    numbers = {_atom(name): domain.initial[name] for name in facts if facts[name].type.numeric}
    actions = (
        f"(:action a{number} :parameters ()\n :precondition {_all(map(_term, action.requires))}\n"
        f" :effect {_all([*map(_effect, action.effects), _cost(action.cost)])})"
        for number, action in enumerate(domain.actions.values())
    )
    initial = [atom for atom, true in atoms.items() if true]
    initial += [f"(= {number} {value})" for number, value in numbers.items()]
    return (
        "(define (domain game) (:requirements :adl :numeric-fluents :action-costs)\n"
        f"(:predicates {' '.join(atoms)} (unused))\n(:functions {' '.join(numbers)} (total-cost))\n"
        + "\n".join(actions)
        + ")",
        f"(define (problem task) (:domain game)\n(:init {' '.join(initial)} (= (total-cost) 0))\n"
        f"(:goal {_all(map(_term, domain.goals[goal].wants))}) (:metric minimize (total-cost)))",
    )


def _atom(name, word=""):
    return f"(f-{name}{word and '-'}{word})".lower()


def _all(parts):
    return f"(and {' '.join(parts)})"


def _cost(term):
    return f"(increase (total-cost) {_term(term)})"


def _term(term):
    match term:
        case Const(value):
            return str(value)
        case Ref(name):
            return _atom(name)
        case Op("==" | "!=" as operator, (Ref(name), Const(str() | bool() as value))):
            atom = _atom(name, value if isinstance(value, str) else "")
            return atom if (operator == "==") == bool(value) else f"(not {atom})"
        case Op(operator, args):
            return f"({operator.replace('==', '=')} {' '.join(map(_term, args))})"


def _effect(effect):
    name, type_ = effect.fact.name, effect.fact.type
    if type_.numeric:
        verb = {"=": "assign", "+=": "increase", "-=": "decrease"}[effect.operator]
        return f"({verb} {_atom(name)} {_term(effect.value)})"
    value = effect.value.value
    if type_.kind is Kind.BOOL:
        return _atom(name) if value else f"(not {_atom(name)})"
    others = (f"(not {_atom(name, word)})" for word in type_.values if word != value)
    return " ".join([_atom(name, value), *others])
