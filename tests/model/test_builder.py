import enum
import pickle

import pytest

import goap


class Alert(enum.Enum):
    Calm = 1
    Hunting = 2


def test_handles_build_the_domain_that_a_file_describes():
    guard = goap.DomainBuilder("guard")
    armed = guard.fact("Armed", False)
    energy = guard.fact("Energy", 100, min=0, max=100)
    noise = guard.optional("Noise", float)
    alert = guard.enum("Alert", Alert)
    post = guard.target("Post")
    tired = guard.belief("Tired", energy < 45)
    guard.action(
        "Hunt",
        requires=[(armed | ~tired) & noise.is_in(None, 1.5), alert >= "Calm", "Post != gate"],
        effects=[alert.set(Alert.Hunting), energy.subtract(25), noise.set(None), post.set("gate")],
        cost=armed.choose(1, 2 + (100 - energy) / 10).clamp(0, 9),
    )
    guard.goal("Work", wants=energy <= energy.at_start() - 50, keep_while=True, priority=40)
    guard.scenario("worn", {energy: 10})
    assert guard.build() == goap.loads("""
        name: guard
        facts:
          Armed: false
          Energy: {min: 0, max: 100, initial: 100}
          Noise: {type: float, optional: true}
          Alert: {values: [Calm, Hunting]}
          Post: {type: target}
          Tired: {belief: Energy < 45}
        actions:
          Hunt:
            requires: [Armed or not Tired, Noise in (none, 1.5), Alert >= Calm, Post != gate]
            effects: [Alert = Hunting, Energy -= 25, Noise = none, Post = gate]
            cost: clamp(1 if Armed else 2 + (100 - Energy) / 10, 0, 9)
        goals:
          Work: {wants: Energy <= start(Energy) - 50, keep_while: true, priority: 40}
        scenarios:
          worn: {Energy: 10}
    """)


def test_build_reports_every_mistake_with_its_subject():
    builder = goap.DomainBuilder("broken")
    energy = builder.fact("Energy", 100)
    builder.fact("Energy", 1)
    builder.action("Rest", requires="Enrgy > 1", effects=[energy.set("full"), energy > 1])
    builder.goal("Win", weight=0)
    with pytest.raises(goap.DomainError) as refusal:
        builder.build()
    assert [problem.message.split(";")[0] for problem in refusal.value.problems] == [
        "fact 'Energy' is declared twice",
        "action 'Rest': <Energy > 1> is not an effect",
        "action 'Rest': unknown fact 'Enrgy'",
        "action 'Rest': 'Energy' is an int, but 'full' is a target",
        "goal 'Win': weight must be positive",
    ]


def test_pythons_own_logic_on_a_handle_is_refused_rather_than_misread():
    energy = goap.DomainBuilder("d").fact("Energy", 1)
    with pytest.raises(TypeError, match="split chained comparisons"):
        assert 0 < energy < 5


def test_a_domain_that_has_been_searched_pickles():
    domain = goap.sample("farmer")
    plan = goap.plan(domain)
    copy, state = pickle.loads(pickle.dumps((domain, domain.initial)))
    assert (copy, goap.plan(copy, state)) == (domain, plan)


def test_a_mapping_means_what_it_does_in_a_file():
    builder = goap.DomainBuilder("d")
    armed = builder.fact("Armed", True)
    builder.action("Drop", requires={armed: True}, effects={"Armed": False})
    builder.goal("Peace", wants={"Armed": False})
    assert goap.plan(builder.build()).steps == ("Drop",)
