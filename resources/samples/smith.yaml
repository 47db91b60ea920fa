# Rock > ore > iron > steel > blade > axe. The charcoal and planks come from the foresters.
goap: 1
name: smith
description: Mines ore, and forges nails, axes and ploughs. Includes the settlement.
include: [settlement.yaml]

facts:
  Ore: {min: 0, max: 6}
  Fuel: {min: 0, max: 6}
  Iron: {min: 0, max: 3}
  Steel: {min: 0, max: 2}
  Blades: {min: 0, max: 2}
  Handles: {min: 0, max: 2}
  Nails: {min: 0, max: 8}
  HasAxe: false
  HasPlough: false
  PloughsSold: 0

targets:
  Rock:
    boulder: {position: [14, -13], ore: 2}
    crag: {position: [19, -10], ore: 4}
    ridge: {position: [22, -16], ore: 6}
  Bog:
    bog: {position: [-4, -20]}
  Hedge:
    hedge: {position: [-10, 10]}
  Furnace:
    furnace: {position: [11, -6]}
  Anvil:
    anvil: {position: [8, -8]}

reserve:
  Rock: {penalty: barred}
  Furnace: {capacity: 3, penalty: 5}

actions:
  Mine:
    target: Rock
    go: true
    requires: [Ready, Energy >= 10, target.ore >= 2]
    effects: [target.ore -= 2, Ore += 2, Energy -= 10]
    cost: 4
    duration: 4
  TakeCharcoal:
    target: Store
    go: true
    requires: [Ready, target.charcoal >= 2]
    effects: [target.charcoal -= 2, Fuel += 2]
  CarveHandles:
    target: Store
    go: true
    requires: [Ready, target.planks >= 1]
    effects: [target.planks -= 1, Handles += 1]
    cost: 2
    duration: 2

  # Slower ways, for when the rocks or the store are empty.
  PanOre: {target: Bog, go: true, requires: Ready, effects: Ore += 2, cost: 20, duration: 20}
  CutPeat: {target: Bog, go: true, requires: Ready, effects: Fuel += 2, cost: 10, duration: 10}
  CutHandle: {target: Hedge, go: true, requires: Ready, effects: Handles += 1, cost: 8, duration: 8}

  # At the furnace
  Smelt:
    target: Furnace
    go: true
    requires: [Ready, Ore >= 2, Fuel >= 1]
    effects: [Ore -= 2, Fuel -= 1, Iron += 1]
    cost: 3
    duration: 3
  Refine:
    target: Furnace
    go: true
    requires: [Ready, Iron >= 1, Fuel >= 1]
    effects: [Iron -= 1, Fuel -= 1, Steel += 1]
    cost: 3
    duration: 3

  # At the anvil
  ForgeNails:
    target: Anvil
    go: true
    requires: [Ready, Iron >= 1]
    effects: [Iron -= 1, Nails += 4]
    cost: 2
    duration: 2
  ForgeBlade:  # The water quenches it.
    target: Anvil
    go: true
    requires: [Ready, Steel >= 1, Water >= 1]
    effects: [Steel -= 1, Water -= 1, Blades += 1]
    cost: 4
    duration: 4
  FitAxe:
    requires: [Blades >= 1, Handles >= 1]
    effects: [Blades -= 1, Handles -= 1, HasAxe]
  BuildPlough:
    target: Anvil
    go: true
    requires: [Ready, Blades >= 1, Handles >= 2, Nails >= 4]
    effects: [Blades -= 1, Handles -= 2, Nails -= 4, HasPlough]
    cost: 4
    duration: 4

  StoreNails:
    target: Store
    go: true
    requires: [Ready, Nails >= 4]
    effects: [target.nails += 4, Nails -= 4]
  StoreAxe:
    target: Store
    go: true
    requires: [Ready, HasAxe]
    effects: [target.axes += 1, not HasAxe]
  SellPlough:
    target: Market
    go: true
    requires: [Ready, HasPlough]
    effects: [not HasPlough, PloughsSold += 1]

goals:
  StockAxes: {target: Store, wants: target.axes >= 2, priority: 25, then: Hunger += 20}
  StockNails: {target: Store, wants: target.nails >= 8, priority: 20, then: Hunger += 15}
  SellPloughs: {wants: PloughsSold > start(PloughsSold), priority: 10, then: Hunger += 30}

world:
  ore is found: {about_every: 200, target: Rock, effects: target.ore = 4}
  foresters take: {about_every: 300, target: Store, effects: [target.axes = 1, target.nails = 4]}
  supplies: {about_every: 300, target: Store, effects: [target.charcoal = 6, target.planks = 4]}

scenarios:
  worn out: {Energy: 5}

tests:
  makes an axe from the rock up:
    goal: StockAxes
    uses: [Mine, Smelt, Refine, ForgeBlade, FitAxe, StoreAxe]
  sleeps before mining: {goal: SellPloughs, scenario: worn out, uses: [Sleep, Mine]}
  pans when the rocks are taken: {goal: StockAxes, claims: [boulder, crag, ridge], uses: PanOre}
