goap: 1
name: farmer
description: Harvests until tired, walks home, rests and walks back. No rule says so.

facts:
  Energy: {type: int, min: 0, max: 100, initial: 100}
  Crops: 0
  DistanceToField: {type: float, min: 0, initial: 12.5}
  DistanceToHome: {type: float, min: 0, initial: 0}
  Tired: {belief: Energy < 45}

actions:
  # Each walk resets the other distance, or he would harvest from his bed.
  WalkToField:
    requires: DistanceToField > 1
    effects: [DistanceToField = 0, DistanceToHome = 12.5]
    cost: 1 + DistanceToField / 10
    recheck: false
    duration: 2
  Harvest:
    requires: [DistanceToField <= 1, Energy >= 25]
    effects: [Energy -= 25, Crops += 1]
  WalkHome:
    requires: DistanceToHome > 1
    effects: [DistanceToHome = 0, DistanceToField = 12.5]
    cost: 1 + DistanceToHome / 10
    recheck: false
    duration: 2
  Rest:
    requires: DistanceToHome <= 1
    effects: Energy = 100
    duration: 3

goals:
  Work:
    wants: Energy <= 15
    when: not Tired
    keep_while: true
    priority: 40
  Recover:
    wants: Energy >= 100
    when: Tired
    keep_while: true
    priority: 80

scenarios:
  in the field: {DistanceToField: 0, DistanceToHome: 12.5}
  exhausted: {Energy: 0, DistanceToField: 0, DistanceToHome: 12.5}

tests:
  works until tired: {plan: [WalkToField, Harvest, Harvest, Harvest, Harvest], cost: 6.25}
  goes home to rest: {scenario: exhausted, chosen: Recover, plan: [WalkHome, Rest]}
