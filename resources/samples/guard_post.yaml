goap: 1
name: guard_post
description: Walks the rounds, looks into noises and chases intruders, and calms down as he forgets.

facts:
  SeesIntruder: false
  IntruderKnown: false      # Seen lately; a memory feeds this and the next.
  Noise: {type: float, min: 0, max: 1, initial: 0, step: 0.05}
  Stamina: {type: int, min: 0, max: 100, initial: 100}
  AtGate: false
  AtTower: false
  GateChecked: false
  TowerChecked: false
  AtNoise: false
  NoiseChecked: false
  AlarmRaised: false
  NearIntruder: false
  IntruderCaught: false

templates:
  Walk:
    slots: [Here, There]
    requires: not There
    effects: [There, not Here]
    cost: 2
    duration: 3
  Check:
    slots: [At, Checked]
    requires: [At, not Checked, Stamina >= 10]
    effects: [Checked, Stamina -= 10]

actions:
  WalkToGate: {use: Walk, with: {Here: AtTower, There: AtGate}}
  WalkToTower: {use: Walk, with: {Here: AtGate, There: AtTower}}
  CheckGate: {use: Check, with: {At: AtGate, Checked: GateChecked}}
  CheckTower: {use: Check, with: {At: AtTower, Checked: TowerChecked}}
  Lean:
    description: Lean on the spear, and get his breath back.
    effects: Stamina = 100
    cost: 4
    duration: 3
  GoToNoise:
    effects: AtNoise
    cost: 2
    duration: 2
  LookAround:
    requires: AtNoise
    effects: NoiseChecked
    then: Noise = 0
    duration: 1.5
  RaiseAlarm:
    effects: AlarmRaised
    interruptible: false
    duration: 0.5
  Chase:
    requires: AlarmRaised
    effects: NearIntruder
    timeout: 12
    cost: 2
    duration: 2
  Arrest:
    requires: NearIntruder
    effects: IntruderCaught
    then: [not SeesIntruder, not IntruderKnown]
    recheck: false
    duration: 0.5

goals:
  DoRounds:
    wants: [GateChecked, TowerChecked]
    priority: 30
    then: [not GateChecked, not TowerChecked]
  Rest:
    wants: Stamina >= 100
    when: Stamina < 60
    priority: curve(Stamina, (10, 50), (30, 35), (60, 0))
  FindNoise:
    wants: NoiseChecked
    priority: 60
    then: [not NoiseChecked, not AtNoise]
  CatchIntruder:
    wants: IntruderCaught
    priority: 90
    then: [not IntruderCaught, not NearIntruder]

transitions:
  - {to: Alert, when: SeesIntruder}

modes:
  Patrol:
    actions: [WalkToGate, WalkToTower, CheckGate, CheckTower, Lean]
    goals: [DoRounds, Rest]
    on_enter: [not AtGate, not AtTower, not AlarmRaised]
    transitions:
      - {to: Investigate, when: Noise > 0.2}
  Investigate:
    actions: [GoToNoise, LookAround]
    goals: [FindNoise]
    on_enter: not AtNoise
    transitions:
      - {to: Patrol, when: Noise <= 0.1}
  Alert:
    actions: [RaiseAlarm, Chase, Arrest]
    goals: [CatchIntruder]
    min_time: 1
    on_enter: not NearIntruder
    transitions:
      - {to: Patrol, when: [not SeesIntruder, not IntruderKnown]}

replan: {preempt_every: 0.5, switch_margin: 0.25}

scenarios:
  winded: {Stamina: 10}
  intruder: {SeesIntruder: true, IntruderKnown: true}

tests:
  does the rounds: {chosen: DoRounds, cost: 6}
  rests when winded: {scenario: winded, chosen: Rest, plan: [Lean]}
  looks into a noise: {mode: Investigate, plan: [GoToNoise, LookAround]}
  raises the alarm first: {mode: Alert, scenario: intruder, plan: [RaiseAlarm, Chase, Arrest]}
