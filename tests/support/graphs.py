"""Generated domains for the tests of the graph."""

import random


def chain(length):
    """Each action needs the one before it."""
    facts = ", ".join(f"F{n}: {n == 0}" for n in range(length + 1))
    actions = ", ".join(f"A{n}: {{requires: F{n}, effects: F{n + 1}}}" for n in range(length))
    goal = f"goals: {{End: {{wants: F{length}}}}}\nlimits: {{max_depth: {length + 1}}}"
    return f"facts: {{{facts}}}\nactions: {{{actions}}}\n{goal}"


def recipes(seed, count=40):
    """Recipes at three places, one to a line. The goal needs a few of them, in any size of book."""
    luck, places = random.Random(seed), ["Camp", "Forest", "Mine"]
    facts = [f"At: {{values: [{', '.join(places)}]}}", "Energy: {min: 0, max: 99, initial: 99}"]
    actions = [f"GoTo{place}: {{effects: At = {place}, cost: 2}}" for place in places]
    items = []
    for number in range(count):
        item = f"{luck.choice(['Ore', 'Plank', 'Lantern', 'WoodPick'])}{number}"
        needs = luck.sample(items, min(luck.randint(1, 2), len(items)))
        requires = [f"At == {luck.choice(places)}", *(f"{need} >= 1" for need in needs)]
        effects = [f"{item} += 1"]
        if luck.random() < 0.4:
            requires.append("Energy >= 5")
            effects.append("Energy -= 5")
        facts.append(f"{item}: {{min: 0, max: 1}}")
        actions.append(
            f"Make{item}: {{requires: [{', '.join(requires)}], effects: [{', '.join(effects)}]}}"
        )
        items.append(item)
    goals = [
        f"Own: {{wants: {items[min(6, count - 1)]} >= 1, priority: 99}}",
        f"Hoard: {{wants: {items[-1]} >= 1, when: Energy < 5}}",
    ]
    parts = {"facts": facts, "actions": actions, "goals": goals}
    return "".join(
        f"{key}:\n" + "".join(f"  {line}\n" for line in lines) for key, lines in parts.items()
    )
