goap: 1
name: village
description: Villagers share out trees, rocks and fields, keep the store full and look after themselves.

facts:
  At: {type: target}
  Hunger: {type: int, min: 0, max: 100, initial: 20}
  Thirst: {type: int, min: 0, max: 100, initial: 10}
  Energy: {type: int, min: 0, max: 100, initial: 100}
  Load:
    values: [Nothing, Log, Planks, Rock, Blocks, Ore, Ingot, Wheat, Flour, Bread, Fish, Meal]
  Tool: {values: [Hands, Axe, Pick, Sickle, Rod]}
  Raining: false
  Sheltered: false
  TimberWanted: {type: int, min: 0, max: 10, initial: 6}
  StoneWanted: {type: int, min: 0, max: 10, initial: 4}
  IronWanted: {type: int, min: 0, max: 10, initial: 2}
  FoodWanted: {type: int, min: 0, max: 10, initial: 5}
  TimberStored: false
  StoneStored: false
  IronStored: false
  FoodStored: false
  Fit: {belief: Energy >= 10 and Load == Nothing}

targets:
  Tree: {oak: {position: [6, 5]}, elm: {position: [9, 6]}}
  Rock: {crag: {position: [-8, 6]}}
  Field: {acre: {position: [7, -6]}}
  Pond: {pond: {position: [-7, -6]}}
  Store: {store: {position: [0, 2]}}
  Workshop: {workshop: {position: [3, 0]}}
  Home: {home: {position: [-3, -1]}}

reserve:
  Tree: {penalty: barred, timeout: 90}
  Rock: {capacity: 2, penalty: 10, timeout: 90}
  Field: {penalty: barred, timeout: 90}

templates:
  Store:
    slots: [Stored]
    target: Store
    effects: [Stored, Load = Nothing]
    duration: 0.5

actions:
  WalkTo:
    target: [Tree, Rock, Field, Pond, Store, Workshop, Home]
    nearest: 2
    requires: At != target
    effects: [At = target, not Sheltered]
    cost: 0.5 + distance(At, target) / 8
    timeout: 30
    duration: 2

  TakeAxe: {group: tools, target: Store, requires: At == target, effects: Tool = Axe}
  TakePick: {group: tools, target: Store, requires: At == target, effects: Tool = Pick}
  TakeSickle: {group: tools, target: Store, requires: At == target, effects: Tool = Sickle}
  TakeRod: {group: tools, target: Store, requires: At == target, effects: Tool = Rod}

  Chop:
    group: gathering
    target: Tree
    nearest: 2
    requires: [At == target, Tool == Axe, Fit]
    effects: Load = Log
    then: [Energy -= 10, Thirst += 10]
    cost: 2
    duration: 3
  Quarry:
    group: gathering
    target: Rock
    nearest: 2
    requires: [At == target, Tool == Pick, Fit]
    effects: Load = Rock
    then: [Energy -= 10, Thirst += 10]
    cost: 3
    duration: 3
  Mine:
    group: gathering
    target: Rock
    nearest: 2
    requires: [At == target, Tool == Pick, Fit]
    effects: Load = Ore
    then: [Energy -= 10, Thirst += 10]
    cost: 4
    duration: 4
  Reap:
    group: gathering
    target: Field
    nearest: 2
    requires: [At == target, Tool == Sickle, Fit]
    effects: Load = Wheat
    then: Energy -= 10
    duration: 2
  Angle:
    group: gathering
    target: Pond
    requires: [At == target, Tool == Rod, Load == Nothing]
    effects: Load = Fish
    cost: 5
    duration: 5
  Drop: {group: gathering, requires: Load != Nothing, effects: Load = Nothing, cost: 3, duration: 0.2}

  Saw: {group: crafts, target: Workshop, requires: [At == target, Load == Log], effects: Load = Planks}
  Dress: {group: crafts, target: Workshop, requires: [At == target, Load == Rock], effects: Load = Blocks}
  Smelt: {group: crafts, target: Workshop, requires: [At == target, Load == Ore], effects: Load = Ingot}
  Grind: {group: crafts, target: Workshop, requires: [At == target, Load == Wheat], effects: Load = Flour}
  Bake: {group: crafts, target: Home, requires: [At == target, Load == Flour], effects: Load = Bread}
  Cook: {group: crafts, target: Home, requires: [At == target, Load == Fish], effects: Load = Meal}

  StorePlanks: {group: store, use: Store, with: {Stored: TimberStored}, requires: [At == target, Load == Planks]}
  StoreBlocks: {group: store, use: Store, with: {Stored: StoneStored}, requires: [At == target, Load == Blocks]}
  StoreIngot: {group: store, use: Store, with: {Stored: IronStored}, requires: [At == target, Load == Ingot]}
  StoreFood: {group: store, use: Store, with: {Stored: FoodStored}, requires: [At == target, "Load in (Bread, Meal)"]}

  TakeRation:
    group: needs
    target: Store
    requires: [At == target, Load == Nothing, FoodWanted < 8, Hunger >= 60]
    effects: Load = Meal
    cost: 30
  Eat: {group: needs, requires: "Load in (Bread, Meal)", effects: [Hunger = 0, Load = Nothing]}
  Forage: {group: needs, effects: Hunger = 0, cost: 35, duration: 8}
  DrinkAtPond: {group: needs, target: Pond, requires: At == target, effects: Thirst = 0}
  DrinkAtHome: {group: needs, target: Home, requires: At == target, effects: Thirst = 0, cost: 2}
  GoIndoors: {group: needs, target: Home, requires: At == target, effects: Sheltered, duration: 0.5}
  Sleep: {group: needs, requires: Sheltered, effects: Energy = 100, interruptible: false, duration: 6}
  Nap: {group: needs, requires: not Raining, effects: Energy = 100, cost: 8, duration: 10}

goals:
  SupplyTimber:
    wants: TimberStored
    when: not Raining
    priority: 20 + 2 * TimberWanted
    then: [not TimberStored, Hunger += 15]
  SupplyStone:
    wants: StoneStored
    when: not Raining
    priority: 20 + 2 * StoneWanted
    then: [not StoneStored, Hunger += 15]
  SupplyIron:
    wants: IronStored
    when: not Raining
    priority: 20 + 2 * IronWanted
    then: [not IronStored, Hunger += 15]
  SupplyFood:
    wants: FoodStored
    when: not Raining
    priority: 20 + 2 * FoodWanted
    then: [not FoodStored, Hunger += 15]
  BeFed: {wants: Hunger <= 10, when: Hunger >= 60, priority: 100}
  Drink: {wants: Thirst <= 10, when: Thirst >= 60, priority: 80}
  Rest: {wants: Energy >= 100, when: Energy <= 20, priority: 70}
  KeepDry: {wants: Sheltered, when: Raining, priority: 60}

scenarios:
  hungry: {Hunger: 80}
  rain: {Raining: true}

tests:
  fells the nearer tree: {goal: SupplyTimber, uses: [Chop(oak), Saw(workshop)]}
  leaves a claimed tree alone: {goal: SupplyTimber, claims: [oak], uses: [Chop(elm)], avoids: [Chop(oak)]}
  goes home in the rain: {scenario: rain, plan: [WalkTo(home), GoIndoors(home)]}
