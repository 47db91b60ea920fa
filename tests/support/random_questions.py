"""Random domains that can be exported, and random questions about any domain for `planner_twin`."""

import random

from goap.formats.document import from_document, to_document
from goap.model.candidates import listed_candidates
from tests.support.random_domains import random_domain
from tests.support.random_workshops import random_workshop
from tests.support.random_worlds import random_world

FAMILIES = {
    "expressions": lambda seed: random_domain(seed, unbounded=seed % 2 == 0),
    "workshops": random_workshop,
    "worlds": random_world,
}
_STAND_INS = {"A": "A != B", "Other": "0.5 + Other", "Ore": "1 + Ore % 2", "Nail": "Nail != 1"}
"""What each Python callable of those families computes, by the first fact that it reads."""


def exportable_domain(family, seed):
    """Return a random domain with declared callables, and with settings that its family lacks."""
    luck, original = random.Random(seed), FAMILIES[family](seed)
    document = to_document(original)
    for name, reads in document.get("callables", {}).items():
        if isinstance(reads, list):
            document["callables"][name] = {"reads": reads, "stand_in": _STAND_INS[reads[0]]}
    actions, goals = document["actions"], document["goals"]
    numbers = [name for name, fact in original.facts.items() if fact.type.numeric]
    document["selection"] = luck.choice(["utility", "priority", "weighted"])
    if luck.random() < 0.15:
        goals["Goal"]["heuristic"] = f"4 * abs(3 - {luck.choice(numbers)})"
    if luck.random() < 0.3:
        goals["Goal"]["priority"] = f"9 / ({luck.choice(numbers)} - 1)"
    if luck.random() < 0.3:
        goals["Goal"] |= {key: [f"{luck.choice(numbers)} < 2"] for key in ("when", "keep_while")}
    if family == "expressions":
        goals["Side0"] |= {"hold": True, "priority": 6}
        goals["Side1"]["wants"] = ["Tally > start(Tally)"]
    if luck.random() < 0.3:
        first = {"actions": luck.sample(list(actions), 1), "goals": luck.sample(list(goals), 1)}
        document["modes"] = {"Usual": first, "Other": {}}
    if luck.random() < 0.25:
        for each in (each for each in (*actions.values(), *goals.values()) if "target" in each):
            each["nearest"] = luck.choice([1, 2, 9])
    functions = {name: spec.function for name, spec in original.callables.items()}
    return from_document(document).given(callables=functions)


class Interviewer:
    """Makes up questions about one domain."""

    def __init__(self, domain, seed, limits=(0, 5, 60, 400, 1500, 1500, 3000)):
        self.domain, self.luck, self.limits = domain, random.Random(seed), limits
        candidates = listed_candidates(domain, frozenset())
        self.goals = _variants(domain.goals, candidates.goals)
        self.steps = _variants(domain.actions, candidates.actions)

    def questions(self, searches, decisions):
        """Return searches, most of them for the goal `Goal`, then decisions, then steps to try."""
        main = [goal for goal in self.goals if goal[0] == "Goal"] * len(self.goals) + self.goals
        found = [self._search(self.luck.choice(main)) for _ in range(searches)]
        situations = [self._situation() for _ in range(2)]
        for _ in range(decisions):
            situation = self.luck.choice(situations)
            found.append(self._decision(situation | self._maybe(0.3, state=self._state())))
        steps = self.luck.choices(self.steps, k=25)
        return [*found, self._search(main[0]) | {"ask": "steps", "steps": steps, "disabled": []}]

    def _maybe(self, chance, **keys):
        return keys if self.luck.random() < chance else {}

    def _search(self, goal):
        held = [*{each[0]: each for each in self.goals if self.domain.goals[each[0]].hold}.values()]
        return {"ask": "search", "goal": goal, **self._situation(), **self._maybe(0.6, held=held)}

    def _decision(self, situation):
        luck, modes = self.luck, list(self.domain.modes)
        settings = [
            *({key: True} for key in ("skipped", "absent")),
            *({key: luck.choice([0.1, 2.5, 40])} for key in ("bias", "priority", "weight")),
            {"excuse": "it is cooling down"},
        ]
        return {
            "ask": "decide",
            **situation,
            "goals": {g: luck.choice(settings) for g in self.domain.goals if luck.random() < 0.2},
            **self._maybe(0.5, running=luck.choice(self.goals), margin=luck.choice([0, 1.5])),
            **self._maybe(0.5, mode=luck.choice(modes or [None])),
        }

    def _situation(self):
        luck = self.luck
        disabled = [
            action if target is None or luck.random() < 0.3 else f"{action}({target})"
            for action, target in luck.sample(self.steps, min(len(self.steps), luck.randint(1, 2)))
        ]
        return {
            "max_expansions": luck.choice(self.limits),
            "slice": luck.choice([7, 100, 10**9]),
            **self._maybe(0.5, state=self._state()),
            **self._maybe(0.3, start=self._state()),
            **self._maybe(0.4, disabled=disabled),
            **self._maybe(0.25, max_depth=luck.choice([0, 2, 5, 12, 30])),
            **self._maybe(0.25, measured=True),
        }

    def _state(self):
        facts = [fact for fact in self.domain.facts.values() if fact.belief is None]
        changed = self.luck.sample(facts, min(len(facts), 3))
        return {fact.name: self.luck.choice(self.values_of(fact)) for fact in changed}

    def values_of(self, fact):
        if fact.type.numeric:
            low, high = fact.min or 0, fact.limit if fact.max is None else fact.max
            values = [low, min(low + 1, high), min(low + 3, high), max(high - 1, low)]
        elif fact.type.kind == "target":
            values = ["stranger", *(target for _, target in self.steps if target)]
        else:
            values = list(fact.type.values or (True, False))
        return values + [None] * fact.type.optional


def _variants(declared, offers):
    return [
        [name, target and target.name]
        for name, each in declared.items()
        for target in (offers[name] if each.target else [None])
    ]
