"""A small domain with travel, attributes that change, a reservation rule and a held goal."""

HAULING = """
facts: {Logs: 0, Load: 0, Holding: {type: target}, Storm: false, Sheltered: false, Fear: 0.0}
remember: {wolf: {seconds: 8, confidence: Fear}}
targets:
  Tree: {ash: {position: [3, 0], logs: 1}, oak: {position: [3, 4], logs: 2}}
  Crate: {red: {position: [0, 4], weight: 2, lifted: false}}
  Bin: {bin: {}}
reserve: {Tree: {capacity: 2, penalty: barred}}
actions:
  Fell: {target: Tree, go: true, requires: target.logs >= 1, effects: [target.logs -= 1, Logs += 1]}
  Lift:
    target: Crate
    go: true
    requires: [not target.lifted, Holding is none]
    effects: [target.lifted, Holding = target]
  Tip:
    target: Bin
    requires: Holding.weight >= 1
    effects: [Holding = none, Load += Holding.weight]
  Duck: {effects: Sheltered}
goals:
  Hide: {when: Storm, wants: Sheltered, hold: true, priority: 90}
  Stock: {wants: Logs >= 3, priority: 20}
  Haul: {wants: Load >= 2, priority: 10}
"""


def with_trees(count):
    """Return the domain with this many more trees, far away, and a goal for each tree."""
    trees = "".join(f"t{n}: {{position: [{20 + n}, 9], logs: {n % 4}}}, " for n in range(count))
    goal = "  Clear: {target: Tree, wants: target.logs == 0}\n"
    return HAULING.replace("Tree: {ash", f"Tree: {{{trees}ash") + goal
