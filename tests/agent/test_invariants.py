"""Whatever happens to a crowd, in whatever order, these hold."""

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

import goap
from goap import events
from goap.history.history import History

DOMAIN = goap.loads("""
facts: {At: {type: target}, Axe: no, Wood: no, Sold: no, Wolf: no, Safe: no, Rain: no}
actions:
  TakeAxe: {requires: not Axe, effects: Axe, cooldown: 0.5}
  WalkTo: {target: Tree, requires: At != target, effects: At = target, timeout: 2}
  Chop: {target: Tree, requires: [At == target, Axe], effects: Wood, interruptible: false}
  Gather: {requires: not Rain, effects: Wood, cost: 6, abort_when: Axe}
  Sell: {requires: Wood, effects: [Sold, not Wood], recheck: false}
  Hide: {effects: Safe}
goals:
  Earn: {wants: Sold, priority: 20, then: not Sold}
  Shelter: {wants: Safe, when: Rain or Wolf, priority: 40, then: not Safe, cooldown: 1}
modes:
  Calm: {goals: [Earn], transitions: [{to: Scared, when: Wolf}]}
  Scared: {min_time: 0.3, transitions: [{to: Calm, when: not Wolf}]}
reserve: {Tree: {penalty: barred}}
replan: {preempt_every: 0.4, cheaper_every: 0.7}
""")
TREES = [goap.Target(name, (x, 0)) for x, name in enumerate(["oak", "elm"])]
picks = st.integers(0, 99)


class World:
    def __init__(self):
        self.standing, self.tickets, self.false_starts = set(TREES), [], []
        self.brain = brain = goap.Brain(DOMAIN)
        brain.provider("Tree")(lambda _: [tree for tree in TREES if tree in self.standing])
        brain.ticket(*DOMAIN.actions)(self._dispatch)
        self.crowd, self.log, self.history = goap.Crowd(expansions_per_tick=8), [], History()
        self.crowd.subscribe(self.log.append)
        self.crowd.subscribe(self.history.add)
        for _ in range(3):
            self.crowd.add(brain, None)

    def agent(self, pick):
        agents = list(self.crowd.agents.values())
        return agents[pick % len(agents)]

    def _dispatch(self, _, ticket):
        step, facts = ticket.step, ticket.step.facts
        holds = {
            "TakeAxe": lambda: not facts["Axe"],
            "WalkTo": lambda: facts["At"] != step.target.name and step.target in self.standing,
            "Chop": lambda: facts["At"] == step.target.name and facts["Axe"],
            "Gather": lambda: not facts["Rain"],
            "Sell": lambda: facts["Wood"],
            "Hide": lambda: True,
        }
        if not holds[step.action.name]():
            self.false_starts.append(step.action.name)
        self.tickets.append(ticket)


class Crowds(RuleBasedStateMachine):
    """Two worlds are given the same inputs."""

    def __init__(self):
        super().__init__()
        self.worlds = World(), World()

    def happen(self, change):
        for world in self.worlds:
            change(world)
            world.crowd.tick(0.1)

    @rule(dt=st.sampled_from([0, 0.05, 0.5, 3]))
    def time_passes(self, dt):
        self.happen(lambda world: world.crowd.tick(dt))

    @rule()
    def all_work_gets_done(self):
        self.happen(lambda world: [ticket.report("success") for ticket in world.tickets])

    @rule(fact=st.sampled_from(["Axe", "Wood"]))
    def everyone_loses_something_as_the_work_gets_done(self, fact):
        for agent in (agent for world in self.worlds for agent in world.crowd.agents.values()):
            agent.facts[fact] = False
        self.all_work_gets_done()

    @rule(pick=picks, status=st.sampled_from(goap.Report))
    def some_ticket_is_reported_on(self, pick, status):
        self.happen(
            lambda w: w.tickets and w.tickets[-6:][pick % len(w.tickets[-6:])].report(status)
        )

    @rule(
        pick=picks, fact=st.sampled_from(["Axe", "Wood", "Sold", "Wolf", "Rain"]), to=st.booleans()
    )
    def fact_changes(self, pick, fact, to):
        self.happen(lambda world: world.agent(pick).facts.__setitem__(fact, to))

    @rule(tree=st.sampled_from(TREES))
    def tree_falls_or_grows(self, tree):
        self.happen(lambda world: world.standing.symmetric_difference_update([tree]))

    @rule(
        pick=picks,
        do=st.sampled_from(["add_goal", "remove_goal"]),
        goal=st.sampled_from([*DOMAIN.goals]),
    )
    def goals_change(self, pick, do, goal):
        self.happen(lambda world: getattr(world.agent(pick), do)(goal))

    @rule(
        pick=picks,
        do=st.sampled_from(["enable", "disable"]),
        action=st.sampled_from([*DOMAIN.actions]),
    )
    def actions_change(self, pick, do, action):
        self.happen(lambda world: getattr(world.agent(pick), do)(action))

    @rule(pick=picks, do=st.sampled_from(["replan", "stop", "resume"]))
    def agent_is_told(self, pick, do):
        self.happen(lambda world: getattr(world.agent(pick), do)())

    @rule(pick=picks)
    def agent_is_replaced(self, pick):
        self.happen(lambda w: (w.crowd.remove(w.agent(pick)), w.crowd.add(w.brain, None)))

    @invariant()
    def no_action_starts_with_a_false_condition(self):
        assert self.worlds[0].false_starts == []

    @invariant()
    def every_started_action_ends_exactly_once(self):
        world, running = self.worlds[0], {}
        for event in world.log:
            if isinstance(event, events.ActionStarted):
                assert running.setdefault(event.agent, event) is event
            elif isinstance(event, events.ActionEvent):
                assert running.pop(event.agent).action == event.action
        acting = {name: agent.action for name, agent in world.crowd.agents.items() if agent.action}
        assert {name: event.action for name, event in running.items()} == acting

    @invariant()
    def claims_are_those_of_the_steps_to_come(self):
        world, needed = self.worlds[0], {}
        for name in world.crowd.agents:
            moment = world.history.moment(name)
            ahead = moment.plan.steps[moment.position :] if moment.plan else ()
            for tree in (tree.name for tree in TREES if any(tree.name in step for step in ahead)):
                assert needed.setdefault(tree, (name,)) == (name,)
        assert world.crowd.claims == needed

    @invariant()
    def same_inputs_give_the_same_events(self):
        assert self.worlds[0].log == self.worlds[1].log


TestCrowds = Crowds.TestCase
TestCrowds.settings = settings(
    max_examples=20, stateful_step_count=50, derandomize=True, deadline=None, database=None
)
