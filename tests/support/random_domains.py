"""Small random domains that mix every kind of fact and expression, and their exact answers."""

import heapq
import itertools
import random
from dataclasses import replace
from functools import cache

import goap
from goap.model.state import Context, State
from goap.search.replay import ActionResult, try_action

COMPARISONS = ["<", "<=", ">", ">=", "==", "!="]
MOODS = ["Calm", "Wary", "Angry", "Wild"]
PLACES = ["oak", "elm", "none"]
WHOLES = [
    *("Other", "Maybe", "Count - Other", "abs(Other - 2)", "6 // Other", "Count % 3"),
    *("(2 if B else -1)", "clamp(Count, 1, Other)", "min(Count, 2, Other)"),
    *("max(-Count, Other) * 2", "-5 % (Other - 2)", "Count // -2"),
]
FRACTIONS = [
    *("Level * 10", "Count / Other", "Count // 1.5", "Level % 0.2", "(Level if A else Maybe)"),
    *("curve(Count, (0, 3), (2, 0.5), (5, 4))", "hypot(Count - 2, Other, Level)"),
]

_OUTCOMES = {}


class Author:
    """Writes one domain. A `plain` one only compares with, sets and adds constants."""

    def __init__(self, seed, *, plain=False, unbounded=False):
        self.random = random.Random(seed)
        self.plain = plain
        self.unbounded = unbounded
        kinds = ["Count", "Level", "Mood", "Maybe", "At", "Wish", "Other"]
        self.kinds = ["Flag", "Flag", *self.random.sample(kinds, self.random.randint(1, 3))]
        self.beliefs = []

    def pick(self, *options):
        return self.random.choice(options)

    def chance(self, probability):
        return self.random.random() < probability

    def domain(self):
        pick = self.pick
        builder = goap.DomainBuilder("random", min_cost=pick(0, 0.01, 0.01, 0.5))
        for flag in "ABCD":
            builder.fact(flag, self.chance(0.3))
        builder.fact("Count", pick(0, 1, 4), min=-1, max=None if self.unbounded else 6)
        builder.fact("Other", pick(0, 2), min=0, max=3)
        builder.fact("Level", pick(0.0, 0.3), min=0, max=0.6)
        builder.optional("Maybe", int, pick(None, 1), min=0, max=2)
        builder.optional("Wish", bool, pick(None, False))
        builder.enum("Mood", MOODS, pick("Calm", "Angry", None), optional=True)
        builder.target("At", pick(None, "oak", "stranger"))
        builder.fact("Tally", 0)
        for name in ("Sure", "Surer")[: pick(0, 1, 2)]:
            builder.belief(name, self.condition())
            self.beliefs.append(name)
        for number in range(self.random.randint(5, 10)):
            requires = [self.condition() for _ in range(pick(0, 0, 1, 1, 2))]
            if not self.plain and self.chance(0.1):
                requires.append(goap.computed(lambda s: s["A"] != s["B"], reads=["A", "B"]))
            effects = dict(self.effect() for _ in range(pick(1, 2, 2, 3)))
            builder.action(
                f"Act{number}",
                requires=requires,
                effects=[f"{fact} {change}" for fact, change in effects.items()],
                cost=self.cost(),
            )
        sides = {f"Side{number}": self.condition() for number in range(12)}
        for name, condition in sides.items():
            builder.goal(name, wants=condition, priority=pick(0, 2, 5), weight=pick(0.5, 1, 2))
        wants = [self.condition()] if self.chance(0.25) else []
        if not self.plain and "Count" in self.kinds and self.chance(0.3):
            wants.append(pick("Count >= start(Count) + 2", "start(Count) - 1 > Count"))
        builder.goal("Goal", wants=wants)
        domain = builder.build()
        far = [want for side in met_far_away(domain, sides)[:6] for want in side.wants]
        goal = replace(domain.goals["Goal"], wants=(*far, *domain.goals["Goal"].wants))
        return replace(domain, goals={**domain.goals, "Goal": goal})

    def condition(self, depth=0):
        if depth < 2 and self.chance(0.25):
            left, right = self.condition(depth + 1), self.condition(depth + 1)
            return self.pick("({} or {})", "({} and {})", "not ({} and {})").format(left, right)
        if self.beliefs and self.chance(0.2):
            return self.pick("", "not ") + self.pick(*self.beliefs)
        pick, compare = self.pick, self.pick(*COMPARISONS)
        kind = pick(*self.kinds)
        if not self.plain and kind in ("Count", "Level", "Maybe") and self.chance(0.4):
            return f"{pick(kind, self.number())} {compare} {self.number()}"
        return (
            pick("", "", "not ")
            + {
                "Flag": pick(*"ABCD"),
                "Wish": pick("Wish", "Wish is none", "Wish == false"),
                "Count": f"Count {compare} {pick(0, 2, 3, 5, 6, 2.5)}",
                "Other": pick(f"{pick(1, 2)} {compare} Other", "Other in (0, 2)"),
                "Level": f"Level {compare} {pick(0.1, 0.3, 0.6, 0)}",
                "Maybe": pick(f"Maybe {compare} {pick(0, 1, 2)}", "Maybe is none"),
                "Mood": pick(f"Mood {compare} {pick(*MOODS)}", "Mood in (Calm, Angry, none)"),
                "At": f"At {pick('==', '!=')} {pick(*PLACES)}",
            }[kind]
        )

    def number(self):
        return self.pick(self.whole(), *FRACTIONS)

    def whole(self):
        return self.pick(*WHOLES)

    def effect(self):
        pick = self.pick
        if self.chance(0.1):
            return "Tally", "+= 1"
        if self.beliefs and self.chance(0.05):
            return pick(*self.beliefs), "= true"
        kind = pick(*self.kinds)
        computed = not self.plain and self.chance(0.3)
        if kind == "Flag":
            return pick(
                *"ABCD"
            ), f"= {self.condition(1) if computed else pick('true', 'true', 'false')}"
        if kind in ("Count", "Other", "Maybe") and computed:
            return kind, f"{pick('=', '+=', '-=', '*=')} {self.whole()}"
        if kind == "Level" and computed:
            return kind, pick("= Count / 10", "+= Other * 0.1", "= Other * 0.2")
        return kind, {
            "Count": pick("+= 1", "+= 1", "+= 2", "-= 1", "-= 3", "= 3"),
            "Other": pick("+= 1", "-= 1", "= 0"),
            "Level": pick("+= 0.1", "+= 0.2", "-= 0.3", "= 0.5"),
            "Maybe": pick("+= 1", "-= 1", "= none", "= 0"),
            "Wish": pick("= true", "= false", "= none"),
            "Mood": "= Wild if A else Mood" if computed else f"= {pick(*MOODS, 'none')}",
            "At": "= At if A else elm" if computed else f"= {pick(*PLACES)}",
        }[kind]

    def cost(self):
        if self.plain or self.chance(0.7):
            return self.pick(1, 1, 2, 3, 5, 0.3, 0, -1)
        by_callable = goap.computed(lambda s: 0.5 + s["Other"], reads=["Other"])
        return self.pick(f"1 + {self.number()}", self.number(), by_callable)


def met_far_away(domain, names):
    """The goals that hold in one of the states furthest from the start, so that plans are long."""
    states = [domain.initial]
    for state in itertools.islice(states, 30):
        reached = dict.fromkeys(new for _, _, new in successors(domain, state))
        states += [new for new in reached if new not in states]
    met = [domain.goals[name] for name in names if states[-1].holds(domain.goals[name].wants)]
    return sorted(met, key=lambda goal: domain.initial.holds(goal.wants))


def successors(domain, state):
    """Each (action, cost in units, next state). No action here reads `start()`.

    Tests search many edited copies of a domain, so outcomes are kept by action and not by domain.
    """
    schema, promised = domain.schema, frozenset(domain.schema.written_beliefs)
    for action in domain.actions.values():
        _, outcomes = _OUTCOMES.setdefault((id(action), promised), (action, {}))
        if state.row not in outcomes:
            step = try_action(domain, action, state)
            outcomes[state.row] = isinstance(step, ActionResult) and (step.units, step.state.row)
        if outcome := outcomes[state.row]:
            yield action.name, outcome[0], State(schema, outcome[1])


def random_domain(seed, *, plain=False, unbounded=False):
    return _made_once(seed, plain, unbounded)


@cache
def _made_once(seed, plain, unbounded):
    return Author(seed, plain=plain, unbounded=unbounded).domain()


def cheapest(domain, max_depth=None, state=None, start=None, using=None):
    """The least cost of `Goal` within `max_depth`, or None: by Dijkstra, on whole states.

    With `using`, only sequences that contain that action count.
    """
    state = state or domain.initial
    context = Context(start=start or state)
    order, tally = itertools.count(), domain.schema.index["Tally"]
    queue, seen = [(0, next(order), 0, using is None, state)], set()
    while queue:
        units, _, depth, used, state = heapq.heappop(queue)
        key = state.row[:tally], state.row[tally + 1 :], max_depth and depth, used
        if key in seen:
            continue
        seen.add(key)
        if used and state.holds(domain.goals["Goal"].wants, context):
            return units / 1e6
        for action, cost, new in successors(domain, state) if depth != max_depth else ():
            entry = depth + 1, used or action == using, new
            heapq.heappush(queue, (units + cost, next(order), *entry))
    return None
