"""Small random PDDL tasks that mix every construct of the subset."""

import random
from itertools import product

OBJECTS = {"box": ["b1", "b2"], "room": ["r1", "r2"], "ghost": []}
OBJECTS["object"] = OBJECTS["(either box room)"] = OBJECTS["box"] + OBJECTS["room"]
STATIC = {"fixed": ["object"], "link": ["room", "room"]}
CHANGING = {"lit": [], "held": ["box"], "in": ["box", "room"], "seen": ["object"]}
DERIVED = {"fine": ["box"], "calm": []}
CONSTANTS = {"size": ["box"]}
FLUENTS = {"fuel": [], "load": ["box"], "heat": []}


def random_pddl(seed):
    """The text of a domain and of a problem."""
    return _Writer(random.Random(seed)).task()


def _signatures(table):
    return " ".join(
        f"({name} {_variables(dict(enumerate(kinds)))})" for name, kinds in table.items()
    )


def _variables(scope):
    return " ".join(f"?v{number} - {kind}" for number, kind in scope.items())


class _Writer:
    def __init__(self, luck):
        self.luck, self.pick = luck, luck.choice
        self.predicates = STATIC | CHANGING
        self.numbers = self.pick([["0", "1", "2", "-1", "3"], ["0", "1", "0.5", "-1.25", "2"]])
        self.factors = self.pick([["1"], ["2", "-1"], ["2", "3", "0"]])

    def task(self):
        axioms = []
        for name, kinds in DERIVED.items():
            scope = dict(enumerate(kinds))
            for _ in range(self.luck.randint(1, 2)):
                axioms.append(f"(:derived ({name} {_variables(scope)}) {self.condition(scope, 2)})")
            self.predicates[name] = kinds
        domain = (
            "(define (domain d) (:types box room ghost) (:constants b1 b2 - box r1 r2 - room)\n"
            f"(:predicates {_signatures(self.predicates)})\n"
            f"(:functions {_signatures(CONSTANTS | FLUENTS)} (paid))\n"
        ) + "\n".join([*axioms, *map(self.action, range(4)), ")"])
        atoms = [atom for atom in self.ground(STATIC | CHANGING) if self.luck.random() < 0.45]
        defined = (each for each in self.ground(CONSTANTS | FLUENTS) if self.luck.random() < 0.85)
        values = [f"(= {fluent} {self.pick(self.numbers)})" for fluent in defined]
        metric = self.pick(["(paid)", "(+ (* 2 (paid)) (total-time))", "(total-time)"])
        return domain, (
            f"(define (problem p) (:domain d) (:init {' '.join(atoms + values)}\n"
            f"(= (paid) {self.pick('0004')})) (:goal {self.condition({}, 2)})\n"
            f"(:metric minimize {metric}))"
        )

    def ground(self, table):
        for name, kinds in table.items():
            for objects in product(*(OBJECTS[kind] for kind in kinds)):
                yield f"({' '.join((name, *objects))})"

    def action(self, number):
        kinds = [kind for kind in OBJECTS if kind != "ghost"]
        scope = {at: self.pick(kinds) for at in range(self.luck.randint(0, 2))}
        effects = " ".join(self.effect(scope, 2) for _ in range(3))
        return (
            f"(:action a{number} :parameters ({_variables(scope)})\n"
            f" :precondition {self.condition(scope, 2)}\n :effect (and {effects}))"
        )

    def argument(self, kind, scope):
        variables = [f"?v{at}" for at, own in scope.items() if kind in (own, "object")]
        return self.pick(variables * 4 + OBJECTS[kind])

    def atom(self, table, scope):
        name = self.pick(list(table))
        return f"({' '.join([name, *(self.argument(kind, scope) for kind in table[name])])})"

    def quantified(self, keyword, scope, write):
        new = {self.luck.randint(0, len(scope)): self.pick(list(OBJECTS))}  # It may hide another.
        return f"({keyword} ({_variables(new)}) {write(scope | new)})"

    def condition(self, scope, depth):
        def inner(scope=scope):
            return self.condition(scope, depth - 1)

        compound = ["and", "or", "imply", "not", "forall", "exists"] * (depth > 0)
        match self.pick(["atom", "atom", "atom", "same", "compare", *compound]):
            case "atom":
                return self.pick(["{}", "{}", "(not {})"]).format(self.atom(self.predicates, scope))
            case "same":
                return f"(= {self.argument('object', scope)} {self.argument('object', scope)})"
            case "compare":
                symbol = self.pick(["<", "<=", "=", ">=", ">"])
                return f"({symbol} {self.number(scope, 2)} {self.number(scope, 1)})"
            case "not":
                return f"(not {inner()})"
            case "forall" | "exists" as keyword:
                return self.quantified(keyword, scope, inner)
            case keyword:
                return f"({keyword} {inner()} {inner()})"

    def number(self, scope, depth):
        match self.pick(["number", "fluent", "fluent", *["+", "-", "neg", "*", "/"] * (depth > 0)]):
            case "number":
                return self.pick(self.numbers)
            case "fluent":
                return self.atom(CONSTANTS | FLUENTS, scope)
            case "neg":
                return f"(- {self.number(scope, depth - 1)})"
            case symbol:
                return f"({symbol} {self.number(scope, depth - 1)} {self.number(scope, 0)})"

    def effect(self, scope, depth):
        def inner(scope=scope):
            return f"(and {self.effect(scope, depth - 1)} {self.effect(scope, 0)})"

        match self.pick(["add", "delete", "number", "pay", *["when", "forall"] * (depth > 0)]):
            case "add":
                return self.atom(CHANGING, scope)
            case "delete":
                return f"(not {self.atom(CHANGING, scope)})"
            case "pay":
                return f"(increase (paid) {self.pick(['0', '1', '2.5'])})"
            case "when":
                return f"(when {self.condition(scope, 1)} {inner()})"
            case "forall":
                return self.quantified("forall", scope, inner)
        verb = self.pick(["assign", "increase", "decrease"] * 3 + ["scale-up", "scale-down"])
        divided = f"(/ {self.pick(self.numbers)} {self.pick(self.factors)})"
        amount = self.pick([self.number(scope, 0), self.number(scope, 1), divided])
        amount = self.pick(self.factors) if verb.startswith("scale") else amount
        return f"({verb} {self.atom(FLUENTS, scope)} {amount})"
