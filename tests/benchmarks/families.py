"""Generated domains with long plans. The search was not tuned on those in `HELD_OUT`."""

import random

import goap


def _travel(builder, luck, places, *, fuel=None):
    """Places on a map, with a road between each two. With `fuel`, a road uses that fact up."""
    builder.enum("At", places)
    points = {place: (luck.randint(0, 9), luck.randint(0, 9)) for place in places}
    for here, (x, y) in points.items():
        for there in (place for place in places if place != here):
            length = 1 + abs(x - points[there][0]) + abs(y - points[there][1])
            requires, effects = [f"At == {here}"], [f"At = {there}"]
            if fuel:
                requires.append(f"{fuel} >= {length}")
                effects.append(f"{fuel} -= {length}")
            builder.action(f"{here}To{there}", requires=requires, effects=effects, cost=length)


def _recipe(builder, name, place, takes, gives, cost, requires=()):
    builder.action(
        name,
        requires=[f"At == {place}", *(f"{fact} >= {n}" for fact, n in takes.items()), *requires],
        effects=[
            *(f"{fact} -= {n}" for fact, n in takes.items()),
            *(fact if n is True else f"{fact} += {n}" for fact, n in gives.items()),
        ],
        cost=cost,
    )


def bakery(builder, luck):
    """Sow, water from a small can, reap, mill and bake. Seed comes from the harvest."""
    _travel(builder, luck, ["Farm", "Well", "Mill", "Oven", "Copse"])
    can, size = luck.randint(4, 8), luck.randint
    builder.fact("Seed", size(3, 6), min=0)
    builder.fact("Water", 0, min=0, max=can)
    for name in ("Sown", "Ripe", "Wheat", "Flour", "Firewood", "Bread"):
        builder.fact(name, 0, min=0)
    builder.action("Fill", requires="At == Well", effects=f"Water = {can}", cost=2)
    _recipe(builder, "Sow", "Farm", {"Seed": 1}, {"Sown": 1}, 1)
    _recipe(builder, "Pour", "Farm", {"Sown": 1, "Water": 1}, {"Ripe": 1}, size(1, 2))
    _recipe(builder, "Reap", "Farm", {"Ripe": 1}, {"Wheat": size(2, 3)}, 2)
    _recipe(builder, "Thresh", "Farm", {"Wheat": 1}, {"Seed": 2}, 1)
    _recipe(builder, "Grind", "Mill", {"Wheat": size(2, 3)}, {"Flour": 2}, size(1, 3))
    _recipe(builder, "Split", "Copse", {}, {"Firewood": size(2, 3)}, 3)
    _recipe(builder, "Bake", "Oven", {"Flour": 2, "Water": 1, "Firewood": 1}, {"Bread": 3}, 2)
    builder.goal("Goal", wants=f"Bread >= {size(24, 40)}")


def mine(builder, luck):
    """Picks wear out and are forged from what they dig. A cart carries more than a sack."""
    _travel(builder, luck, ["Forge", "IronPit", "CoalPit", "GemPit"])
    size, wear = luck.randint, luck.randint(12, 18)
    for name in ("Ore", "Coal", "Gem", "Bar", "Crowns"):
        builder.fact(name, 0, min=0)
    builder.fact("Edge", wear, min=0, max=wear)
    builder.fact("Cart", False)
    room = f"Ore + Coal + Gem < {size(5, 7)} or (Cart and Ore + Coal + Gem < 16)"
    for name, place in (("Ore", "IronPit"), ("Coal", "CoalPit"), ("Gem", "GemPit")):
        _recipe(builder, f"Dig{name}", place, {"Edge": 1}, {name: 1}, size(1, 4), [room])
    _recipe(builder, "Smelt", "Forge", {"Ore": 2, "Coal": 1}, {"Bar": 1}, 2)
    _recipe(builder, "BuildCart", "Forge", {"Bar": 2}, {"Cart": True}, 3)
    _recipe(builder, "SetCrown", "Forge", {"Bar": 2, "Gem": size(1, 3)}, {"Crowns": 1}, 3)
    builder.action(
        "ForgePick", requires=["At == Forge", "Bar >= 1"], effects=["Bar -= 1", f"Edge = {wear}"]
    )
    builder.goal("Goal", wants=f"Crowns >= {size(3, 5)}")


def courier(builder, luck):
    """Parcels go from town to town in a small van, which burns fuel."""
    towns = ["Depot", "Ash", "Birch", "Cedar", "Dale", "Elm"]
    builder.fact("Fuel", 60, min=0, max=60)
    _travel(builder, luck, towns, fuel="Fuel")
    builder.fact("Room", luck.randint(3, 4), min=0, max=4)
    for town in luck.sample(towns, 2):
        builder.action(f"RefuelAt{town}", requires=f"At == {town}", effects="Fuel = 60", cost=4)
    parcels = [f"Parcel{number}" for number in range(luck.randint(9, 13))]
    for parcel in parcels:
        source, address = luck.sample(towns, 2)
        builder.enum(parcel, ["Waiting", "Aboard", "Delivered"])
        builder.action(
            f"Load{parcel}",
            requires=[f"At == {source}", f"{parcel} == Waiting", "Room >= 1"],
            effects=[f"{parcel} = Aboard", "Room -= 1"],
        )
        builder.action(
            f"Deliver{parcel}",
            requires=[f"At == {address}", f"{parcel} == Aboard"],
            effects=[f"{parcel} = Delivered", "Room += 1"],
        )
    builder.goal("Goal", wants=[f"{parcel} == Delivered" for parcel in parcels])


def army(builder, luck):
    """A build order: each worker raises the income, and houses raise the head count's cap."""
    size = luck.randint
    for name, initial in {"Gold": 0, "Timber": 0, "Workers": 2, "Beds": 2, "Soldiers": 0}.items():
        builder.fact(name, initial, min=0)
    builder.enum("At", ["Base"])
    builder.fact("Barracks", False)
    builder.action("Mine", effects=f"Gold += {size(3, 5)} * Workers", cost=4)
    builder.action("Log", effects=f"Timber += {size(2, 4)} * Workers", cost=4)
    _recipe(builder, "Hire", "Base", {"Gold": size(15, 25), "Beds": 1}, {"Workers": 1}, 2)
    _recipe(builder, "BuildHouse", "Base", {"Timber": size(15, 25)}, {"Beds": 4}, 3)
    _recipe(builder, "BuildBarracks", "Base", {"Timber": 60, "Gold": 40}, {"Barracks": True}, 6)
    takes = {"Gold": size(25, 35), "Timber": size(5, 10), "Beds": 1}
    _recipe(builder, "Train", "Base", takes, {"Soldiers": 1}, 2, ["Barracks"])
    builder.goal("Goal", wants=f"Soldiers >= {size(10, 16)}")


def apothecary(builder, luck):
    """Potions from herbs that are weighed in a basket, over a fire that burns down."""
    _travel(builder, luck, ["Hut", "Marsh", "Glade", "Cave", "Spring"])
    size, herbs = luck.randint, {"Reed": "Marsh", "Mint": "Glade", "Moss": "Cave"}
    builder.fact("Weight", 0.0, min=0)
    builder.fact("Fire", 0, min=0, max=20)
    builder.fact("Flasks", 0, min=0, max=size(4, 6))
    for herb, place in herbs.items():
        builder.fact(herb, 0, min=0)
        builder.fact(f"Dry{herb}", 0, min=0)
        weight = luck.choice([0.5, 0.75, 1.5])
        gives = {herb: 1, "Weight": weight}
        _recipe(builder, f"Pick{herb}", place, {}, gives, size(1, 3), [f"Weight <= {8 - weight}"])
        _recipe(builder, f"Hang{herb}", "Hut", {herb: 1, "Weight": weight}, {f"Dry{herb}": 1}, 1)
    builder.action("Stoke", requires="At == Hut", effects="Fire = 20", cost=size(3, 6))
    _recipe(builder, "FillFlask", "Spring", {}, {"Flasks": 1}, 1, ["Flasks < 4"])
    potions = ["Salve", "Tonic", "Draught"]
    for potion in potions:
        builder.fact(potion, 0, min=0)
        takes = {f"Dry{herb}": size(1, 3) for herb in luck.sample(sorted(herbs), 2)}
        _recipe(
            builder,
            f"Brew{potion}",
            "Hut",
            takes | {"Flasks": 1, "Fire": size(3, 7)},
            {potion: 1},
            2,
        )
    builder.goal("Goal", wants=[f"{potion} >= {size(2, 5)}" for potion in potions])


def hero(builder, luck):
    """Fights cost health and give experience and gold. Stronger foes need a level or a blade."""
    dens = ["Cellar", "Woods", "Ruins", "Lair"]
    _travel(builder, luck, ["Inn", "Smithy", *dens])
    size = luck.randint
    builder.fact("Health", 40, min=0, max=40)
    for name in ("Experience", "Gold", "Level", "Elixirs"):
        builder.fact(name, 0, min=0)
    for name in ("Blade", "Mail", "DragonSlain"):
        builder.fact(name, False)
    for tier, den in enumerate(dens[:-1]):
        gives = {"Experience": size(2, 4) * (tier + 1), "Gold": size(1, 3) * (tier + 1)}
        gate = [f"Level >= {2 * tier}", *(["Blade"] if tier == 2 else [])]
        _recipe(builder, f"FightIn{den}", den, {"Health": size(4, 8)}, gives, 3, gate)
    _recipe(builder, "LevelUp", "Inn", {"Experience": size(14, 22)}, {"Level": 1}, 1)
    _recipe(builder, "BuyBlade", "Smithy", {"Gold": size(20, 35)}, {"Blade": True}, 1)
    _recipe(builder, "BuyMail", "Smithy", {"Gold": size(35, 60)}, {"Mail": True}, 1)
    _recipe(builder, "BuyElixir", "Inn", {"Gold": 4}, {"Elixirs": 1}, 1)
    thirsty = ["Elixirs >= 1", "Health <= 20"]
    builder.action("Drink", requires=thirsty, effects=["Elixirs -= 1", "Health += 20"])
    builder.action("Rest", requires="At == Inn", effects="Health = 40", cost=6)
    gate = [f"Level >= {size(7, 10)}", "Blade", "Mail"]
    _recipe(builder, "SlayDragon", "Lair", {"Health": 35}, {"DragonSlain": True}, 9, gate)
    builder.goal("Goal", wants="DragonSlain")


def repairs(builder, luck):
    """Faults all over a ship. Each takes a suit and spare parts, and the air runs down."""
    decks, suits = ["Stores", "Bridge", "Engine", "Hold", "Hull", "Lab"], ["Plain", "Heat", "Void"]
    _travel(builder, luck, decks)
    size = luck.randint
    builder.enum("Suit", suits)
    builder.fact("Air", 12, min=0, max=12)
    builder.fact("Parts", 0, min=0, max=8)
    for suit in suits:
        builder.action(f"Wear{suit}", requires="At == Stores", effects=f"Suit = {suit}", cost=3)
    builder.action("TakeParts", requires="At == Stores", effects="Parts += 2")
    builder.action("Breathe", requires=f"At == {luck.choice(decks)}", effects="Air = 12", cost=2)
    faults = [f"Fixed{number}" for number in range(size(14, 20))]
    for fault in faults:
        builder.fact(fault, False)
        takes, gate = {"Parts": size(1, 2), "Air": size(1, 3)}, [f"Suit == {luck.choice(suits)}"]
        deck = luck.choice(decks[1:])
        _recipe(builder, f"Fix{fault[5:]}", deck, takes, {fault: True}, size(2, 5), gate)
    builder.goal("Goal", wants=faults)


TUNING = (bakery, mine, courier, army)
HELD_OUT = (apothecary, hero, repairs)


def generate(family, seed):
    builder = goap.DomainBuilder(f"{family.__name__}_{seed}")
    family(builder, random.Random(seed))
    return builder.build()
