# A domain of format 1 that uses every key. Every later release must read it as it stands.
$schema: domain.schema.json
goap: 1
name: lighthouse
description: A keeper tends the lamp, and rows out to wrecks.
group: coast
include: [parts/galley.json]
selection: weighted
limits: {max_expansions: 5000, max_depth: 12}
min_cost: 0.25
replan:
  preempt_every: 0.5
  switch_margin: 2
  cheaper_every: 4
  transitions_every: 0.2
  on_sensor_refresh: true
  check_ahead: true

facts:
  Lit: false
  Rescued: 0
  Swell: 1.5
  Oil: {type: int, min: 0, max: 10, initial: 1, description: In litres., group: stores}
  Wind: {type: float, step: 0.5, optional: true}
  Sky: {values: [Clear, Fog, Storm], initial: Fog}
  At: {type: target}
  lens clean: false
  Rough: {belief: Swell > 2 or Sky == Storm}

position: [0, 1]
targets:
  Wreck:
    brig: {position: [3, 5], crew: 4, sinking: true, flag: red}
    ketch: {position: [0, 9, 0], crew: 1, sinking: false, flag: blue, distance: 9}
reserve:
  Wreck: {capacity: 1, penalty: barred, timeout: 60}
claims: {ketch: 0}

callables:
  drift: {reads: [Swell], stand_in: Swell, description: Of the boat., group: weather}

templates:
  Polish:
    slots: [Shiny]
    requires: not Shiny
    effects: Shiny
    cost: 2

actions:
  PolishLens: {use: Polish, with: {Shiny: lens clean}}
  FetchOil: {effects: [Oil = min(Oil + 2, 10)], cost: 0}
  Light:
    description: Trim the wick and light it.
    group: lamp
    requires: [Oil >= 4, "`lens clean`", Fed]
    effects: {Lit: true, Oil: Oil - 4}
    cost: 3 if Rough else 1
    duration: 2.5
    then: not `lens clean`
    interruptible: false
    recheck: false
    abort_when: Sky == Clear and Wind is none
    timeout: 30
    cooldown: 5
  RowTo:
    target: Wreck
    nearest: 2
    effects: At = target
    cost: distance(At, target) * drift()
  Rescue:
    target: [Wreck]
    requires: At == target
    effects: Rescued += target.crew
    cost: 1 if target.sinking else 2

goals:
  Shine:
    description: Keep the lamp lit.
    group: duty
    wants: Lit
    when: Sky in (Fog, Storm)
    keep_while: true
    priority: curve(Swell, (0, 10), (3, 40))
    weight: 0.5
    then: not Lit
    cooldown: 10
  Save: {wants: Rescued >= start(Rescued) + 1, heuristic: 1}
  Inspect: {target: Wreck, nearest: 1, wants: At == target, when: Sky == Clear}
  Dine: {wants: Fed, within: galley, when: Sky == Clear}

mode: Watch
transitions:
  - {to: Alarm, when: Rough, description: The sea is up., group: weather}
modes:
  Alarm: {actions: [RowTo, Rescue], goals: [Save], transitions: [{to: Watch, when: not Rough}]}
  Watch:
    description: An ordinary night.
    group: routine
    goals: [Shine]
    min_time: 3
    on_enter: At = none

scenarios:
  gale: {Sky: Storm, Wind: 20.5}

tests:
  lights the lamp:
    description: The usual evening.
    group: lamp
    chosen: Shine
    status: found
    cost: 4.5
    uses: [FetchOil, Eat]
    avoids: [RowTo]
  rows to the wreck that is free:
    scenario: gale
    state: {Swell: 1}
    mode: Alarm
    goal: Save
    current_goal: Save
    disabled: [FetchOil]
    costs: {Rescue: 4}
    targets:
      Wreck:
        yawl: {position: [0, 2], crew: 1, sinking: true}
        barge: {position: [0, 4], crew: 2, sinking: true}
    claims: [yawl]
    plan: [RowTo(barge), Rescue(barge)]
    cost: 7
