goap: 1
name: soldier
description: Fetches a weapon before attacking, and fights bare-handed only when there is none.

facts:
  WeaponNearby: true
  AtWeapon: false
  HasWeapon: false
  AtTarget: false
  TargetDown: false

actions:
  MoveToWeapon:
    requires: WeaponNearby
    effects: [AtWeapon, not AtTarget]
    cost: 2
  PickUpWeapon:
    requires: [AtWeapon, WeaponNearby]
    effects: [HasWeapon, not WeaponNearby]
    duration: 0.5
  MoveToTarget:
    effects: [AtTarget, not AtWeapon]
    cost: 2
  Attack:
    requires: [AtTarget, HasWeapon]
    effects: TargetDown
  Melee:
    description: The last resort.
    requires: AtTarget
    effects: TargetDown
    cost: 10
    duration: 3

goals:
  KillTarget:
    wants: TargetDown
    priority: 50

scenarios:
  armed: {HasWeapon: true, WeaponNearby: false}
  no weapon: {WeaponNearby: false}

tests:
  arms first: {plan: [MoveToWeapon, PickUpWeapon, MoveToTarget, Attack], cost: 6}
  falls back on melee: {scenario: no weapon, plan: [MoveToTarget, Melee], cost: 12}
