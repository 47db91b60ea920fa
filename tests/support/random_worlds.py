"""Random domains of things in places, small enough to solve by trying every step.

They use attributes that change, attributes read through a fact, `go` or a hand-written `At`,
reservations, goals with a target, held goals and callables. Some kinds have more candidates than
fit in one batch.
"""

import heapq
import random
from functools import cache
from itertools import count

import yaml

import goap
from goap.model.targets import variant_name
from goap.search.context import goal_context
from goap.search.replay import ActionResult, try_step


@cache
def random_world(seed):
    """Return a domain. Its goal to plan for is `Goal`, which may take a target."""
    luck = random.Random(seed)
    pick, style = luck.choice, luck.choice(["go", "go", "At", "At", "both", "none"])
    facts = {name: {"initial": 0, "min": 0, "max": 6} for name in ("Logs", "Load", "Grain")}
    facts |= {"Gold": {"initial": pick([0, 3]), "min": 0, "max": 6}, "Axe": False}
    facts |= {"Holding": {"type": "target"}, "At": {"type": "target"}, "Warm": pick([True, False])}
    facts |= {"Mine": {"type": "target", "initial": "Hut0"}, "Storm": pick([True, True, False])}
    actions = _actions(luck)
    for action in actions.values():
        way = pick(["go", "At"]) if style == "both" else style
        if "target" in action and luck.random() < 0.9:
            action["go"] = way == "go"
            action["requires"] += ["At == target"] * (way == "At")
    if style in ("At", "both"):
        actions |= _walks(luck)
    document = {
        "min_cost": pick([0, 0.01, 0.01, 1]),
        "position": _place(luck),
        "travel": {"cost": pick([1, 1, 0.25, 0])},
        "facts": facts,
        "targets": _targets(luck),
        "callables": {"effort": {"reads": ["Axe"], "stand_in": 1.5}},
        "actions": actions,
        "goals": _goals(luck, style),
    }
    if luck.random() < 0.3:
        document["reserve"] = {"Tree": {"penalty": pick([2, "barred"])}}
        document["claims"] = ["Tree0"]
    domain = goap.loads(yaml.safe_dump(document, sort_keys=False))
    return domain.given(callables={"effort": _effort})


def cheapest_cost(domain, goal, context, max_depth=None, most_states=1200):
    """Return the least cost by Dijkstra's method; None with no plan; ... if it takes too long."""
    context = goal_context(domain, domain.initial, goal, context)
    steps = [name for name, action in domain.actions.items() if not action.target]
    for name, offered in context.candidates.actions.items():
        steps += [variant_name(name, target.name) for target in offered]
    order, seen = count(), set()
    queue = [(0, next(order), 0, domain.initial)]
    while queue and len(seen) < most_states:
        cost, _, depth, state = heapq.heappop(queue)
        changes = {name: sorted(new.items()) for name, new in state.targets.changes.items()}
        key = state.row, state.targets.location, str(sorted(changes.items())), max_depth and depth
        if key in seen:
            continue
        seen.add(key)
        if state.holds(domain.goal(goal).wants, context):
            return cost / 1e6
        for step in () if depth == max_depth else steps:
            if isinstance(result := try_step(domain, step, state, context), ActionResult):
                heapq.heappush(queue, (cost + result.units, next(order), depth + 1, result.state))
    return ... if queue else None


def _effort(state, owner, target):
    return 1 + target.attributes["logs"] / 2 - state["Axe"]


def _place(luck):
    return [luck.randint(0, 12), luck.randint(0, 12), *[2] * (luck.random() < 0.1)]


def _targets(luck):
    pick, many = luck.choice, luck.choice(["Tree", "Crate", "Shop", None])
    attributes = {
        "Tree": lambda: {
            "logs": pick([0, 1, 1, 2]),
            "girth": pick([0.5, 2, 6]),
            "ripe": pick([True, False]),
        },
        "Crate": lambda: {"weight": pick([1, 2, 3]), "lifted": luck.random() < 0.2},
        "Shop": lambda: {"price": pick([1, 3, 5, 9])},
        "Plot": lambda: {"crop": pick(["bare", "sown"]), "water": pick([0, 0.5])},
        "Hut": lambda: {"progress": pick([0, 1])},
        "Bin": dict,
    }
    sizes = {
        kind: luck.randint(9, 12) if kind == many else luck.randint(1, 2) for kind in attributes
    }
    return {
        kind: {f"{kind}{n}": {"position": _place(luck), **make()} for n in range(sizes[kind])}
        for kind, make in attributes.items()
    }


def _actions(luck):
    pick = luck.choice

    def on(kind, requires, effects, *costs):
        return {"target": kind, "requires": requires, "effects": effects, "cost": pick([1, *costs])}

    take = pick([["target.logs -= 1", "Logs += 1"], ["Logs += target.logs", "target.logs = 0"]])
    fell = ["target.logs >= 1", *pick([[], ["target.ripe"], ["target.ripe or Axe"]])]
    lift = ["not target.lifted", "Holding is none", *pick([[], ["Load + target.weight <= 5"]])]
    tip = ["Holding is not none", *pick([[], ["Holding.weight >= 2"]])]
    costs = [
        0,
        "target.girth",
        "target.girth - 2",
        "1 if Axe else 3",
        "target.distance",
        "effort()",
    ]
    families = [
        {"Fell": on("Tree", fell, take + pick([[], ["not Warm"]]), *costs)},
        {
            "Lift": on("Crate", lift, ["target.lifted", "Holding = target"], "target.weight"),
            "Tip": on("Bin", tip, ["Holding = none", "Load += Holding.weight"], "Holding.weight"),
        },
        {
            "Buy": on("Shop", ["Gold >= target.price"], ["Gold -= target.price", "Axe"]),
            "Beg": {"effects": ["Gold += 2", *pick([[], ["not Warm"]])], "cost": 4},
        },
        {
            "Sow": on("Plot", ["target.crop == bare"], ["target.crop = sown"], 0),
            "Water": on("Plot", ["target.water < 1"], ["target.water += 0.5"]),
            "Reap": on(
                "Plot",
                ["target.crop == sown", "target.water >= 1"],
                ["target.crop = bare", "target.water = 0", "Grain += 1"],
            ),
        },
        {"Hammer": on("Hut", ["target.progress < 3"], ["target.progress += 1"], 2)},
    ]
    luck.families = luck.sample(range(len(families)), pick([1, 2, 2]))
    actions = {name: action for at in luck.families for name, action in families[at].items()}
    return actions | {"Wait": {"effects": pick(["not Storm", "Warm"]), "cost": 9}}


def _walks(luck):
    cost = luck.choice(["distance(At, target)", "0.5 + distance(target, At) / 2"])
    walk = {"effects": "At = target", "cost": cost, "requires": luck.choice([[], ["At != target"]])}
    if luck.random() < 0.5:
        return {"Walk": {"target": ["Tree", "Crate", "Shop", "Plot", "Hut", "Bin"], **walk}}
    rest = walk | luck.choice([{}, {}, {"cost": 3}, {"cost": "distance(At, target) * 2"}])
    return {
        "Walk": {"target": ["Tree", "Crate", "Plot"], **walk},
        "Ride": {"target": ["Shop", "Hut", "Bin"], **rest},
    }


def _goals(luck, style):
    pick = luck.choice
    wants = [
        f"Logs >= {pick([1, 2, 3])}",
        pick(["Load >= 2", "Load >= 4", "Holding.weight >= 3"]),
        "Axe",
        f"Grain >= {pick([1, 2])}",
        pick(["Mine.progress >= 3", "target.progress == 2"]),
    ]
    goal = {"wants": [wants[at] for at in luck.families], "priority": 5}
    if style in ("At", "both") and luck.random() < 0.4:
        goal["wants"].append(pick(["At == Bin0", "At == Mine", "distance(At, Bin0) < 4"]))
    if any(want.startswith("target") for want in goal["wants"]):
        goal["target"] = "Hut"
    goals = {"Goal": goal}
    if luck.random() < 0.4:
        held = pick(["Warm", "Warm", "Gold >= 2", "Mine.progress < 2"])
        goals["Stay"] = {"when": "Storm", "wants": held, "hold": True, "priority": pick([9, 9, 5])}
    return goals
