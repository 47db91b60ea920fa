goap: 1
name: woodcutter
description: Brings wood to the stockpile, with an axe if there is one, and sleeps when tired.

facts:
  AxeOnRack: true
  HasAxe: false
  HasWood: false
  WoodDelivered: false
  Energy: {type: int, min: 0, max: 100, initial: 100}
  Deliveries: 0

actions:
  GetAxe:
    description: Walk to the rack and take the axe.
    requires: [AxeOnRack, not HasAxe]
    effects: [HasAxe, not AxeOnRack]
    cost: 2
    duration: 2
  ChopWood:
    description: Walk to a tree and fell it. Quick, but tiring.
    requires: [HasAxe, Energy >= 25]
    effects: [HasWood, Energy -= 25]
    cost: 4
    duration: 4
  GatherBranches:
    description: Pick up fallen branches. Slow, but it needs no tool.
    effects: HasWood
    cost: 8
    duration: 8
  DeliverWood:
    description: Carry the wood to the stockpile.
    requires: HasWood
    effects: [WoodDelivered, not HasWood]
    cost: 1
    duration: 2
  Sleep:
    description: Go back to the hut and sleep.
    effects: Energy = 100
    cost: 5
    duration: 3

goals:
  Deliver:
    wants: WoodDelivered
    priority: 40
    then: [not WoodDelivered, Deliveries += 1]
  Rest:
    wants: Energy >= 100
    when: Energy < 45
    priority: 60

scenarios:
  holding the axe: {HasAxe: true, AxeOnRack: false}
  no axe: {AxeOnRack: false}
  tired: {Energy: 25}

tests:
  fetches the axe: {plan: [GetAxe, ChopWood, DeliverWood], cost: 7}
  keeps the axe: {scenario: holding the axe, cost: 5}
  gathers without one: {scenario: no axe, plan: [GatherBranches, DeliverWood], cost: 9}
  rests when tired: {scenario: tired, chosen: Rest}
