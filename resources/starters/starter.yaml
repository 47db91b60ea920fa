# A GOAP domain: what an agent knows, what it can do, and what it wants.
# Try `goap plan`, `goap check` and `goap-studio` on this file.
goap: 1

# The first value of a fact gives its type.
facts:
  HasFood: false
  Hunger: {min: 0, max: 100, initial: 70}

# The planner puts actions in order, and finds the cheapest way to the goal.
actions:
  Forage:
    effects: [HasFood]
    cost: 3
  Eat:
    requires: [HasFood]
    effects: [not HasFood, Hunger -= 50]
    cost: 1

# The agent pursues a goal while its `when` holds. A priority can be an expression.
goals:
  StayFed:
    when: Hunger >= 50
    keep_while: true
    wants: Hunger <= 30
    priority: 50
  KeepSupplies:
    wants: HasFood
    priority: 10

# `goap check` runs these.
tests:
  eats when hungry: {chosen: StayFed, uses: Eat}
