"""Random domains of gathering and crafting, with every feature that a domain can have.

Their searches are too large to stay plain A* under a low limit, and small enough to solve exactly.
"""

import random
from functools import cache

import goap

PLACES = ["Home", "Wood", "Hill"]
RAWS = ["Log", "Ore"]
GOODS = ["Plank", "Nail", "Crate"]


@cache
def random_workshop(seed):
    """Its goal is called `Goal`."""
    luck = random.Random(seed)
    builder = goap.DomainBuilder("workshop", min_cost=luck.choice([0, 0.01, 0.5]))
    at = _add_travel(builder, luck)
    builder.fact("Energy", luck.choice([4.0, 6.5]), min=0, max=8)
    for name in RAWS + GOODS:
        builder.fact(name, luck.choice([0, 0, 1]), min=0, max=luck.choice([7, 9]))
    builder.fact("Stored", 0, min=0, max=12)
    builder.fact("Coins", luck.choice([0, 2]), min=0, max=9)
    builder.fact("Steps", 0)
    for flag in ("Axe", "Chest"):
        builder.fact(flag, False)
    builder.belief("Rested", f"Energy >= {luck.choice([1, 1.5])}")
    _add_gathering(builder, luck, at)
    _add_crafting(builder, luck, at)
    wants = [
        f"Crate >= {luck.randint(1, 2)}",
        f"Plank >= start(Plank) + {luck.randint(2, 5)}",
        f"Stored >= {luck.randint(3, 7)}",
        f"Nail == {luck.randint(2, 4)}",
        f"Coins >= {luck.randint(4, 8)} or Nail * 2 + Plank > 11",
        "Axe and Energy > 3",
        "Log * Ore >= 6",
    ]
    builder.goal("Goal", wants=luck.sample(wants, luck.randint(2, 3)))
    return builder.build()


def _add_travel(builder, luck):
    """Return the condition of being at each place, which is an enum's value or a target."""
    if luck.random() < 0.3:
        spots = [goap.Target(name, (luck.randint(0, 6), luck.randint(0, 6))) for name in PLACES]
        builder.targets("Spot", *spots)
        builder.target("At")
        builder.action("Go", target="Spot", effects="At = target", cost="distance(At, target)")
    else:
        builder.enum("At", PLACES)
        for place in PLACES:
            effects = [f"At = {place}", "Steps += 1"]
            builder.action(f"Go{place}", effects=effects, cost=luck.randint(1, 5))
    return {place: f"At == {place}" for place in PLACES}


def _add_gathering(builder, luck, at):
    pick = luck.choice
    room = pick(["Log + Ore < 6", "Log + 2 * Ore <= 9", "not (Log > 5)"])
    by_callable = goap.computed(lambda state: 1 + state["Ore"] % 2, reads=["Ore"])
    for raw, place in zip(RAWS, PLACES[1:], strict=True):
        builder.action(
            f"Get{raw}",
            requires=[at[place], room, pick(["Rested", "Energy >= 1", "Rested or Axe"])],
            effects=[f"{raw} += {pick([1, 1, 2, '1 + (1 if Axe else 0)'])}", "Energy -= 1.5"],
            cost=pick([1, 2, "1 if Axe else 3", f"1 + {raw} / 4", by_callable]),
        )
    builder.action("Sleep", requires=at["Home"], effects="Energy = 8", cost=luck.randint(2, 6))
    builder.action("Nap", effects="Energy += 3", cost=luck.randint(2, 5))
    builder.action("Store", requires=[at["Home"], "Log >= 1"], effects=["Stored += Log", "Log = 0"])
    builder.action("Loot", requires=[at["Hill"], "not Chest"], effects=["Chest", "Coins += 3"])


def _add_crafting(builder, luck, at):
    recipes = {
        "Plank": {"Log": luck.randint(1, 2)},
        "Nail": {"Ore": 1},
        "Crate": {"Plank": luck.randint(2, 3), "Nail": luck.randint(1, 2)},
    }
    for good, inputs in recipes.items():
        requires = [f"{name} >= {amount}" for name, amount in inputs.items()]
        effects = [f"{name} -= {amount}" for name, amount in inputs.items()]
        builder.action(
            f"Make{good}",
            requires=requires + [at["Home"]] * (luck.random() < 0.6),
            effects=[*effects, f"{good} += {luck.randint(1, 2)}"],
            cost=luck.choice([1, 2, 0.5, 0]),
        )
    allowed = goap.computed(lambda state: state["Nail"] != 1, reads=["Nail"])
    builder.action(
        "Sell",
        requires=["Plank >= 1", allowed if luck.random() < 0.2 else at["Home"]],
        effects=["Plank -= 1", f"Coins += {luck.randint(1, 3)}"],
    )
    builder.action("BuyAxe", requires="Coins >= 3", effects=["Coins -= 3", "Axe"])
    builder.action("BuyNails", requires="Coins >= 1", effects=["Coins -= 2", "Nail += 2"], cost=2)
    builder.action("Burn", requires="Plank >= 1", effects="Plank -= 1")
