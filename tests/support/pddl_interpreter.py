"""Runs plans on PDDL text as the language defines it, to check the planner's translation.

It shares no code with the product. It never grounds, and computes in exact fractions.
"""

import math
import operator
import re
from fractions import Fraction
from functools import reduce
from itertools import product
from pathlib import Path
from typing import NamedTuple

COMPARE = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    ">=": operator.ge,
    ">": operator.gt,
}
CALCULATE = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
UPDATES = ("assign", "increase", "decrease", "scale-up", "scale-down")


class World(NamedTuple):
    """A state: the true atoms, the defined fluents and the number of steps taken."""

    atoms: frozenset
    values: dict
    steps: int = 0


def parse(text):
    stack = [[]]
    for token in re.findall(r"[()]|\??[^\s()?]+", re.sub(r";.*", "", text.lower())):
        if token == "(":
            stack.append([])
        elif token == ")":
            done = stack.pop()
            stack[-1].append(done)
        else:
            stack[-1] += ["-", token[1:]] if re.match(r"-[a-z]", token) else [token]
    return stack[0][0]


def typed(words):
    """`a b - t c` as [(a, [t]), (b, [t]), (c, [object])]."""
    if "-" not in words:
        return [(word, ["object"]) for word in words]
    at = words.index("-")
    kind = words[at + 1]
    kinds = [kind] if isinstance(kind, str) else kind[1:]
    return [(word, kinds) for word in words[:at]] + typed(words[at + 2 :])


class Interpreter:
    def __init__(self, domain, problem):
        sections = parse(domain)[2:] + parse(problem)[2:]

        def named(*names):
            return [section[1:] for section in sections if section[0] in names]

        self.parents = [pair for words in named(":types") for pair in typed(words)]
        self.objects = [pair for words in named(":constants", ":objects") for pair in typed(words)]
        self.actions = {s[0]: dict(zip(s[1::2], s[2::2], strict=True)) for s in named(":action")}
        self.axioms = named(":derived")
        ((self.goal,),) = named(":goal")
        self.metric = next((measure for _, measure in named(":metric")), ["total-time"])
        entries = [entry for section in named(":init") for entry in section]
        values = {tuple(entry[1]): Fraction(entry[2]) for entry in entries if entry[0] == "="}
        atoms = frozenset(tuple(entry) for entry in entries if entry[0] not in ("=", "not"))
        self.start = World(atoms, {("total-cost",): 0} | values)

    @classmethod
    def of_files(cls, *paths):
        return cls(*(Path(path).read_text(encoding="utf-8") for path in paths))

    def is_a(self, kind, wanted):
        above = (parent for name, parents in self.parents if name == kind for parent in parents)
        return wanted in (kind, "object") or any(self.is_a(p, wanted) for p in above if p != kind)

    def members(self, kinds):
        pairs = ((name, product(own, kinds)) for name, own in self.objects)
        return sorted({name for name, both in pairs if any(self.is_a(*pair) for pair in both)})

    def bindings(self, variables, outer):
        listed = typed(variables)
        for objects in product(*(self.members(kinds) for _, kinds in listed)):
            yield outer | {name: each for (name, _), each in zip(listed, objects, strict=True)}

    def bind(self, variables, objects):
        """The binding of variables to objects, or None if an object has the wrong type."""
        pairs = list(zip(typed(variables), objects, strict=True))
        fits = all(each in self.members(kinds) for (_, kinds), each in pairs)
        return {name: each for (name, _), each in pairs} if fits else None

    def all_steps(self):
        """The name of every ground action, as a plan has it."""
        for name, action in self.actions.items():
            for binding in self.bindings(action.get(":parameters", []), {}):
                yield f"{name}({', '.join(binding.values())})" if binding else name

    def value(self, term, world, binding):
        """A number, or None if it is undefined."""
        if isinstance(term, str):
            return self.value([term], world, binding) if term[0].isalpha() else Fraction(term)
        if term[0] not in CALCULATE:
            return world.steps if term == ["total-time"] else world.values.get(fill(term, binding))
        numbers = [self.value(part, world, binding) for part in term[1:]]
        if None in numbers or (term[0] == "/" and 0 in numbers[1:]):
            return None
        negates = term[0] == "-" and len(numbers) == 1
        return -numbers[0] if negates else reduce(CALCULATE[term[0]], numbers)

    def truth(self, formula, world, binding):
        """1, 0, or a half if it is unknown because a number is undefined."""
        match formula:
            case [] | ["and", *_]:
                return min((self.truth(f, world, binding) for f in formula[1:]), default=1)
            case ["or", *parts]:
                return max((self.truth(f, world, binding) for f in parts), default=0)
            case ["not", inner]:
                return 1 - self.truth(inner, world, binding)
            case ["imply", premise, conclusion]:
                return self.truth(["or", ["not", premise], conclusion], world, binding)
            case ["forall", variables, body]:
                each = self.bindings(variables, binding)
                return min((self.truth(body, world, inner) for inner in each), default=1)
            case ["exists", variables, body]:
                return 1 - self.truth(["forall", variables, ["not", body]], world, binding)
            case ["=", str(left), str(right)] if binding.get(left, left) in dict(self.objects):
                return binding.get(left, left) == binding.get(right, right)
            case [symbol, left, right] if symbol in COMPARE:
                sides = self.value(left, world, binding), self.value(right, world, binding)
                return 0.5 if None in sides else COMPARE[symbol](*sides)
        name, *objects = atom = fill(formula, binding)
        rules = (
            (self.bind(head[1:], objects), body) for head, body in self.axioms if head[0] == name
        )
        derived = (self.truth(body, world, own) == 1 for own, body in rules if own is not None)
        return atom in world.atoms or any(derived)

    def effects(self, effect, world, binding):
        """Yield (what happens, atom or fluent, number) for each effect that applies."""
        match effect:
            case [] | ["and", *_]:
                for part in effect[1:]:
                    yield from self.effects(part, world, binding)
            case ["forall", variables, body]:
                for inner in self.bindings(variables, binding):
                    yield from self.effects(body, world, inner)
            case ["when", condition, body]:
                if self.truth(condition, world, binding) == 1:
                    yield from self.effects(body, world, binding)
            case ["not", atom]:
                yield "delete", fill(atom, binding), 0
            case [verb, list(fluent), amount] if verb in UPDATES:
                scaled = {"scale-up": ["*", fluent, amount], "scale-down": ["/", fluent, amount]}
                value = self.value(scaled.get(verb, amount), world, binding)
                yield "assign" if verb in scaled else verb, fill(fluent, binding), value
            case atom:
                yield "add", fill(atom, binding), 0

    def after(self, world, step):
        """The state after a step such as `go(a, b)`, or None if it cannot be taken."""
        name, *objects = re.findall(r"[^\s(),]+", step)
        action = self.actions[name]
        binding = self.bind(action.get(":parameters", []), objects)
        if binding is None or self.truth(action.get(":precondition", []), world, binding) != 1:
            return None
        effects = list(self.effects(action.get(":effect", []), world, binding))
        values = dict(world.values)
        for verb, fluent, number in (effect for effect in effects if effect[0] in UPDATES):
            together = {(v, n) for v, other, n in effects if other == fluent and v in UPDATES}
            if number is None or (verb == "assign" and len(together) > 1):
                return None
            if verb == "assign":
                values[fluent] = number
            elif fluent in world.values:
                values[fluent] += number if verb == "increase" else -number
            else:
                return None
        deleted, added = ({a for verb, a, _ in effects if verb == v} for v in ("delete", "add"))
        return World(world.atoms - deleted | added, values, world.steps + 1)

    def at_goal(self, world):
        return self.truth(self.goal, world, {}) == 1

    def cost(self, world):
        return float(self.value(self.metric, world, {}))

    def check(self, plan):
        """Assert that a plan reaches the goal, and that its cost is the metric's value."""
        world = self.start
        for number, step in enumerate(plan.steps, 1):
            world = self.after(world, step)
            assert world is not None, f"step {number}, {step}, cannot be taken"
        assert self.at_goal(world), "the plan does not reach the goal"
        assert math.isclose(self.cost(world), plan.cost, abs_tol=1e-4), self.cost(world)


def fill(atom, binding):
    return tuple(binding.get(word, word) for word in atom)
