# What every settler shares. forester.yaml and smith.yaml include this file, and add a trade.
goap: 1
name: settlement
description: A settler farms, bakes, hauls crates, and hides from storms and wolves.

selection: priority
replan: {switch_margin: 40}  # Needs and dangers interrupt a job, but other jobs do not.
travel: {cost: 0.25, speed: 4, reach: 1}  # So every cost is in seconds.

facts:
  Hunger: {min: 0, max: 100, initial: 20}
  Energy: {min: 0, max: 100, initial: 100}
  Health: {min: 0, max: 100, initial: 100}
  Indoors: false
  Carrying: {type: target}  # A crate or a tree trunk, which takes both hands.
  Ready: {belief: not Indoors and Carrying is none}

  Storm: false
  Fear: {min: 0.0, max: 1.0, step: 0.25}
  HasSpear: false

  Wheat: {min: 0, max: 4}
  Flour: {min: 0, max: 2}
  Water: {min: 0, max: 2}
  Bread: {min: 0, max: 6}
  Berries: {min: 0, max: 3}
  Herbs: {min: 0, max: 2}
  Salves: {min: 0, max: 1}

remember:
  wolf: {seconds: 8, confidence: Fear}  # Fear fades once the wolf is out of sight.

# These are for planning with no game. The demo provides hundreds of its own.
targets:
  House:
    cottage: {position: [-4, -3]}
    lodge: {position: [5, 4]}
  Store:
    store: {position: [0, 0], bread: 4, planks: 6, charcoal: 6, nails: 8, axes: 1}
  Well:
    well: {position: [-3, 2]}
  Mill:
    mill: {position: [-8, -6]}
  Oven:
    oven: {position: [-6, 0]}
  Market:
    market: {position: [3, -6]}
  Field:
    east field: {position: [-9, -12], crop: Ripe}
    west field: {position: [-13, -11], crop: Ripe}
    far field: {position: [-12, -15], crop: Bare}
  Bush:
    bramble: {position: [-14, 3], berries: 3}
    elder: {position: [2, 13], berries: 2}
  Meadow:
    meadow: {position: [-16, -3]}
  Crate:
    small crate: {position: [4, -14], loaves: 2, lifted: false}
    big crate: {position: [7, -15], loaves: 3, lifted: false}
  Wolf:
    wolf: {position: [16, 12], prowling: true}

reserve:
  Field: {penalty: barred}
  Crate: {penalty: barred}
  Bush: {penalty: 10}  # Two may share a bush, if the next one is far.

actions:
  # Home
  GoIndoors: {target: House, go: true, requires: not Indoors, effects: Indoors}
  StepOut: {requires: Indoors, effects: not Indoors}
  Sleep: {requires: Indoors, effects: Energy = 100, cost: 6, duration: 6}

  # Food
  EatBread: {requires: Bread >= 1, effects: [Bread -= 1, Hunger -= 60]}
  EatBerries: {requires: Berries >= 1, effects: [Berries -= 1, Hunger -= 20]}
  PickBerries:
    target: Bush
    go: true
    requires: [Ready, target.berries >= 1]
    effects: [target.berries -= 1, Berries += 1]
  DigRoots:  # The last resort: slow, but it never runs out.
    target: Meadow
    go: true
    requires: Ready
    effects: Hunger -= 30
    cost: 12
    duration: 12
  TakeBread:
    target: Store
    go: true
    requires: [Ready, Hunger >= 60, target.bread >= 1]
    effects: [target.bread -= 1, Bread += 1]
  StoreBread:
    target: Store
    go: true
    requires: [Ready, Bread >= 3]
    effects: [target.bread += 3, Bread -= 3]

  # Field > wheat > flour > bread. The game switches `farming` off in winter.
  Sow:
    group: farming
    target: Field
    go: true
    requires: [Ready, Water >= 1, target.crop == Bare]
    effects: [target.crop = Growing, Water -= 1]
    cost: 2
    duration: 2
  Reap:
    group: farming
    target: Field
    go: true
    requires: [Ready, target.crop == Ripe]
    effects: [target.crop = Bare, Wheat += 2]
    cost: 3
    duration: 3
  Grind:
    target: Mill
    go: true
    requires: [Ready, Wheat >= 2]
    effects: [Wheat -= 2, Flour += 1]
    cost: 2
    duration: 2
  DrawWater: {target: Well, go: true, requires: Ready, effects: Water = 2}
  Bake:
    target: Oven
    go: true
    requires: [Ready, Flour >= 1, Water >= 1]
    effects: [Flour -= 1, Water -= 1, Bread += 3]
    cost: 3
    duration: 3

  # A trader leaves crates of bread by the road.
  LiftCrate:
    target: Crate
    go: true
    requires: [Ready, not target.lifted]
    effects: [target.lifted, Carrying = target]
  StowCrate:
    target: Store
    go: true
    requires: [not Indoors, Carrying.loaves >= 1]
    effects: [target.bread += Carrying.loaves, Carrying = none]

  # Wounds
  PickHerbs: {target: Meadow, go: true, requires: Ready, effects: Herbs += 1}
  MixSalve:
    requires: [Herbs >= 2, Water >= 1]
    effects: [Herbs -= 2, Water -= 1, Salves += 1]
  DressWound: {requires: Salves >= 1, effects: [Salves -= 1, Health = 100]}

  # The game switches `watch` on for one settler at a time. The others hide.
  TakeSpear: {group: watch, target: Store, go: true, requires: Ready, effects: HasSpear}
  DriveOff:
    group: watch
    target: Wolf
    go: true  # It follows the wolf.
    requires: [Ready, HasSpear, target.prowling]
    effects: not target.prowling
    duration: 0.2

goals:
  # While a goal with `hold` is met, lesser goals can use only what is indoors.
  Shelter: {when: Storm, wants: Indoors, hold: true, priority: 500}
  Defend:
    group: watch
    target: Wolf
    when: Fear > 0
    keep_while: true
    wants: not target.prowling
    priority: 400
  Hide: {when: Fear > 0, wants: Indoors, hold: true, priority: 300}

  Heal: {when: Health < 80, wants: Health == 100, priority: 200}
  Eat: {when: Hunger >= 60, keep_while: true, wants: Hunger <= 30, priority: 150}
  Rest: {when: Energy < 20, wants: Energy == 100, priority: 100}

  StockBread:
    target: Store
    when: target.bread < 3
    keep_while: true
    wants: target.bread >= 6
    priority: 40
    cooldown: 60
  Farm:
    group: farming
    target: Field
    when: target.crop == Bare
    wants: target.crop == Growing
    priority: 35
    then: Hunger += 5

# What the game does, for `goap run` and `goap soak`. The demo has its own weather and wolves.
world:
  hunger grows: {every: 10, effects: Hunger += 2}
  tires: {every: 10, effects: Energy -= 2}
  storm: {about_every: 200, effects: Storm}
  storm ends: {every: 20, effects: not Storm}
  wolf comes: {about_every: 150, target: Wolf, effects: [target.prowling, Fear = 1]}
  wolf bites: {about_every: 5, when: [Fear > 0, not Indoors], effects: Health -= 30}
  fear fades: {every: 2, effects: Fear -= 0.25}
  ripens: {every: 60, target: Field, when: target.crop == Growing, effects: target.crop = Ripe}
  berry ripens: {every: 120, target: Bush, when: target.berries < 3, effects: target.berries += 1}
  trader comes: {about_every: 400, target: Crate, effects: not target.lifted}
  others eat: {about_every: 60, target: Store, when: target.bread >= 1, effects: target.bread -= 1}
  # A famine: these three come together.
  mice: {every: 500, target: Store, effects: [target.bread = 0, Hunger = 60]}
  birds: {every: 500, target: Bush, effects: target.berries = 0}
  frost: {every: 500, target: Field, when: target.crop == Ripe, effects: target.crop = Growing}

scenarios:
  hungry: {Hunger: 80}
  storm: {Storm: true}
  wolf: {Fear: 1.0}
  bitten: {Health: 60}

tests:
  runs to the nearer house: {scenario: storm, plan: [GoIndoors(cottage)]}
  stays in though hungry: {state: {Storm: true, Indoors: true, Hunger: 80}, chosen: null}
  eats what is in the house:
    state: {Storm: true, Indoors: true, Hunger: 80, Bread: 1}
    plan: [EatBread]
  the watch fetches a spear: {scenario: wolf, plan: [TakeSpear(store), DriveOff(wolf)]}
  the others hide: {scenario: wolf, disabled: [DriveOff], chosen: Hide}
  makes a salve: {scenario: bitten, uses: [PickHerbs, MixSalve, DressWound]}
  hauls the nearer crate: {goal: StockBread, plan: [LiftCrate(small crate), StowCrate(store)]}
  bakes if the crates are taken:
    goal: StockBread
    claims: [small crate, big crate]
    uses: [Reap, Grind, Bake, StoreBread]
