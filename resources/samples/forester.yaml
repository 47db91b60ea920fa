# Tree > trunk > logs > planks > wheels > cart. The nails and axes come from the smiths.
goap: 1
name: forester
description: Fells and replants trees, mends fences and builds carts. Includes the settlement.
include: [settlement.yaml]

facts:
  Edge: {min: 0, max: 4, initial: 2}  # How many more trees the axe can fell.
  Logs: {min: 0, max: 6}
  Planks: {min: 0, max: 8}
  Charcoal: {min: 0, max: 4}
  Nails: {min: 0, max: 8}
  Wheels: {min: 0, max: 2}
  HasFrame: false
  HasCart: false
  CartsSold: 0

targets:
  Tree:
    ash: {position: [10, 11], stage: Standing, logs: 1}
    birch: {position: [14, 6], stage: Standing, logs: 1}
    elm: {position: [13, 14], stage: Standing, logs: 2}
    oak: {position: [18, 9], stage: Standing, logs: 3}
    pine: {position: [20, 3], stage: Standing, logs: 2}
    yew: {position: [8, 18], stage: Standing, logs: 2}
  Thicket:
    thicket: {position: [22, 16]}
  Sawmill:
    sawmill: {position: [8, 5]}
  Kiln:
    kiln: {position: [10, -1]}
  Workshop:
    workshop: {position: [4, -2]}
  Fence:
    north fence: {position: [-2, 9], broken: true}
    south fence: {position: [-2, -10], broken: false}

reserve:
  Tree: {penalty: barred}
  Fence: {penalty: barred}

actions:
  # A tree is Standing, Felled, a Stump and then a Sapling, which the game grows back.
  Fell:
    target: Tree
    go: true
    requires: [Ready, Edge >= 1, Energy >= 15, target.stage == Standing]
    effects: [target.stage = Felled, Edge -= 1, Energy -= 15]
    cost: 4
    duration: 4
  LiftTrunk:
    target: Tree
    go: true
    requires: [Ready, target.stage == Felled]
    effects: [target.stage = Stump, Carrying = target]
  SplitTrunk:
    target: Sawmill
    go: true
    requires: [not Indoors, Carrying.logs >= 1]
    effects: [Logs += Carrying.logs, Carrying = none]
    cost: 2
    duration: 2
  Plant:
    target: Tree
    go: true
    requires: [Ready, target.stage == Stump]
    effects: target.stage = Sapling
  GatherDeadwood:  # Slow, but it needs no axe.
    target: Thicket
    go: true
    requires: Ready
    effects: Logs += 1
    cost: 20
    duration: 20

  # What logs become
  Saw:
    target: Sawmill
    go: true
    requires: [Ready, Logs >= 1]
    effects: [Logs -= 1, Planks += 2]
    cost: 2
    duration: 2
  BurnCharcoal:
    target: Kiln
    go: true
    requires: [Ready, Logs >= 2]
    effects: [Logs -= 2, Charcoal += 4]
    cost: 5
    duration: 5
  MakeWheel:
    target: Workshop
    go: true
    requires: [Ready, Planks >= 1]
    effects: [Planks -= 1, Wheels += 1]
    cost: 3
    duration: 3
  MakeFrame:
    target: Workshop
    go: true
    requires: [Ready, Planks >= 4]
    effects: [Planks -= 4, HasFrame]
    cost: 4
    duration: 4
  BuildCart:
    target: Workshop
    go: true
    requires: [Ready, HasFrame, Wheels >= 2, Nails >= 2]
    effects: [not HasFrame, Wheels -= 2, Nails -= 2, HasCart]
    cost: 4
    duration: 4
  SellCart:
    target: Market
    go: true
    requires: [Ready, HasCart]
    effects: [not HasCart, CartsSold += 1]
  Mend:
    target: Fence
    go: true
    requires: [Ready, Planks >= 2, Nails >= 2, target.broken]
    effects: [not target.broken, Planks -= 2, Nails -= 2]
    cost: 3
    duration: 3

  # The store is how the two trades help each other.
  TakeAxe:
    target: Store
    go: true
    requires: [Ready, Edge == 0, target.axes >= 1]
    effects: [target.axes -= 1, Edge = 4]
  TakeNails:
    target: Store
    go: true
    requires: [Ready, target.nails >= 2]
    effects: [target.nails -= 2, Nails += 2]
  CarvePegs:  # They do for nails when the store has none.
    requires: Planks >= 1
    effects: [Planks -= 1, Nails += 2]
    cost: 12
    duration: 12
  StorePlanks:
    target: Store
    go: true
    requires: [Ready, Planks >= 2]
    effects: [target.planks += 2, Planks -= 2]
  StoreCharcoal:
    target: Store
    go: true
    requires: [Ready, Charcoal >= 4]
    effects: [target.charcoal += 4, Charcoal -= 4]

goals:
  MendFence: {target: Fence, wants: not target.broken, priority: 45, then: Hunger += 15}
  Replant: {target: Tree, when: target.stage == Stump, wants: target.stage == Sapling, priority: 30}
  StockCharcoal: {target: Store, wants: target.charcoal >= 8, priority: 25, then: Hunger += 15}
  StockPlanks: {target: Store, wants: target.planks >= 6, priority: 20, then: Hunger += 15}
  SellCarts: {wants: CartsSold > start(CartsSold), priority: 10, then: Hunger += 30}

world:
  grows: {every: 90, target: Tree, when: target.stage == Sapling, effects: target.stage = Standing}
  fence breaks: {about_every: 60, target: Fence, when: Storm, effects: target.broken}
  smiths take: {about_every: 600, target: Store, effects: [target.charcoal = 4, target.planks = 4]}
  smiths bring: {about_every: 300, target: Store, effects: [target.axes = 1, target.nails = 4]}

scenarios:
  blunt axe: {Edge: 0}
  worn out: {Energy: 10}

tests:
  mends the fence first: {chosen: MendFence, uses: [Fell, LiftTrunk, SplitTrunk, Saw, TakeNails]}
  builds a cart from the tree up: {goal: SellCarts, uses: [Fell, Saw, MakeWheel, MakeFrame]}
  passes two thin trees for a thick one: {goal: StockCharcoal, uses: Fell(elm)}
  unless it is reserved: {goal: StockCharcoal, claims: [elm], avoids: Fell(elm)}
  fetches a new axe: {goal: SellCarts, scenario: blunt axe, uses: TakeAxe}
  sleeps before felling: {goal: SellCarts, scenario: worn out, uses: [Sleep, Fell]}
