# A domain with long plans, for the debugger's manual: goap-studio docs/shipyard.yaml --step 1
facts:
  At: {values: [Yard, Woods, Field, Inn], initial: Yard}
  Trunk: {min: 0, max: 40, initial: 0}
  Board: {min: 0, max: 90, initial: 0}
  Flax: {min: 0, max: 40, initial: 0}
  Rope: {min: 0, max: 20, initial: 0}
  Cloth: {min: 0, max: 20, initial: 0}
  Fatigue: {min: 0, max: 60, initial: 0}
  Hull: false
  Sail: false
  Afloat: false
actions:
  GoYard: {requires: At != Yard, effects: At = Yard, cost: 4}
  GoWoods: {requires: At != Woods, effects: At = Woods, cost: 6}
  GoField: {requires: At != Field, effects: At = Field, cost: 5}
  GoInn: {requires: At != Inn, effects: At = Inn, cost: 3}
  Fell: {requires: [At == Woods, Fatigue <= 50], effects: [Trunk += 1, Fatigue += 10], cost: 3}
  Reap: {requires: [At == Field, Fatigue <= 55], effects: [Flax += 2, Fatigue += 5], cost: 2}
  Split: {requires: [At == Yard, Trunk >= 1], effects: [Trunk -= 1, Board += 3]}
  Twist: {requires: Flax >= 2, effects: [Flax -= 2, Rope += 1]}
  Weave: {requires: [At == Inn, Flax >= 3], effects: [Flax -= 3, Cloth += 1], cost: 2}
  Nap: {requires: Fatigue >= 10, effects: Fatigue -= 10, cost: 4}
  Lodge: {requires: At == Inn, effects: Fatigue = 0, cost: 6}
  BuildHull: {requires: [At == Yard, Board >= 24, Rope >= 2], effects: [Board -= 24, Rope -= 2, Hull]}
  SewSail: {requires: [Cloth >= 4, Rope >= 3], effects: [Cloth -= 4, Rope -= 3, Sail]}
  Launch: {requires: [At == Yard, Hull, Sail], effects: Afloat}
goals:
  SetSail: {wants: Afloat}
