"""What the studio says of an agent that others have left nothing for, in a flawed domain."""

from goap.analysis.graph.model import GraphNode, NodeKind
from studio.models.session import Page
from tests.support.games import Game

DOMAIN = """
facts: {Air: 0, Paid: false, Rested: false, Famous: false}
targets: {Wreck: {galleon: {position: [1, 0]}}}
reserve: {Wreck: {penalty: barred}}
actions: {Loot: {target: Wreck, effects: Paid, duration: 9}, Doze: {effects: Rested, duration: 9}}
goals:
  Salvage: {wants: Paid, priority: 60}
  Rest: {wants: Rested, priority: 30}
  Shine: {wants: Famous, when: Air > 90}
"""


def test_errors_come_first_reservations_are_named_and_a_cached_search_has_its_own_facts(user, host):
    first, window, session = Game(DOMAIN, name="Ama"), user.window, user.session
    game = host(first.crowd).attach()
    for name, air in (("Bo", 53), ("Cy", 66)):
        game.run(0.2)
        first.crowd.add(first.brain, first, name=name).facts["Air"] = air
    game.run(0.2)
    session.navigation.follow("Cy")
    user.show_pane("Flags")
    user.wait(lambda: window.panels.flags.row_list.rows[0].text == "ERRORS IN ITS DOMAIN")
    assert GraphNode(NodeKind.GOAL, "Shine") in session.live_diagnostics.by_node

    session.navigation.select(GraphNode(NodeKind.GOAL, "Salvage"))
    session.navigation.turn_to(Page.WHY)
    user.settle()
    said = {row.text: row.value for row in window.panels.why.why.rows}
    assert said["Salvage"] == "no plan: every Wreck is claimed"
    assert said["Loot needs a target"] == "✗ every Wreck is claimed: galleon by Ama"

    session.navigation.turn_to(Page.SEARCH)
    user.wait(lambda: session.stepper.matches_record)
    assert session.stepper.step.tree.state(0)["Air"] == 66
    user.wait(lambda: "From the cache" in user.says(window.panels.node))

    user.keys("Alt+1")
    user.change(window.panels.state, "Air", "12")
    assert session.moment.agent is None
    assert user.read(window.panels.decision)["Salvage"] == "every Wreck is claimed"
