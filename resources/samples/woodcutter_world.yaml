goap: 1
name: woodcutter_world
description: The woodcutter, in a world where axes break. Try a soak.
include: [woodcutter.yaml]

world:
  tires: {every: 5, effects: Energy -= 1}
  axe breaks: {about_every: 45, when: HasAxe, effects: not HasAxe}
  new axe: {about_every: 30, when: not HasAxe, effects: AxeOnRack}
  drops the wood: {about_every: 20, when: HasWood, effects: not HasWood}

tests:
  works and rests: {run: 120, completes: [Deliver, Rest], eventually: Deliveries >= 5}
  copes with a broken axe: {run: 20, at: {3: {HasAxe: false}}, completes: Deliver}
