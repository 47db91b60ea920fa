import pytest

import goap
from goap.analysis.graph.flow import HUB_DEGREE, GraphFilter, flow_graph, plan_edges
from goap.analysis.graph.model import (
    EdgeKind,
    Folding,
    GraphNode,
    NodeKind,
    Relation,
    dependencies,
    domain_graph,
)
from goap.formats.load import loads, sample
from tests.support.hauling import HAULING


def flow_of(text, options=None):
    return flow_graph(domain_graph(loads(text, "case.yaml")), options or GraphFilter())


def edges(flow):
    """The major edges."""
    return {
        (a.value or a.name, b.value or b.name)
        for a, b, minor in flow.edges(data="minor")
        if not minor
    }


def lines(flow, name):
    return [str(line) for node in flow if node.name == name for line in flow.nodes[node]["lines"]]


def test_the_whole_graph_knows_every_reader_and_writer_of_a_fact():
    found = dependencies(domain_graph(sample("woodcutter")), GraphNode(NodeKind.FACT, "Energy"))
    assert {(dep.source.name, dep.relation, dep.target.name) for dep in found} == {
        ("Sleep", Relation.PRODUCES, "Energy"),
        ("ChopWood", Relation.ALTERS, "Energy"),
        ("Energy", Relation.REQUIRES, "ChopWood"),
        ("Energy", Relation.WANTS, "Rest"),
        ("Energy", Relation.WHEN, "Rest"),
    }


def test_what_is_used_up_joins_its_condition_and_self_guards_are_left_out():
    flow = flow_graph(domain_graph(sample("woodcutter")))
    assert lines(flow, "GetAxe") == ["AxeOnRack (used)", "→ HasAxe"]
    assert lines(flow, "ChopWood") == ["HasAxe", "Energy ≥ 25 (− 25)", "→ HasWood"]
    assert lines(flow, "Rest") == ["Energy ≥ 100", "when Energy < 45"]
    assert ("Energy", "ChopWood") in edges(flow)
    assert not {("HasAxe", "GetAxe"), ("ChopWood", "Energy")} & edges(flow)


def test_spending_is_a_major_edge_where_a_goal_wants_less():
    assert ("Harvest", "Energy") in edges(flow_graph(domain_graph(sample("farmer"))))


@pytest.mark.parametrize(
    ("effect", "shown"),
    [
        ("Gold += 5 if Lucky else 0", ["→ Gold + 5", "if Lucky"]),
        ("Gold = Gold - 2 if Lucky else Gold", ["→ Gold − 2", "if Lucky"]),
        ("Gold = 9 if Gold < 3 else Gold", ["→ Gold = 9", "if Gold < 3"]),
        ("Won = Won or Lucky", ["→ Won", "if Lucky"]),
        ("Won = Won and not Lucky", ["→ not Won", "if Lucky"]),
        ("Won = Won and Lucky", ["→ not Won", "unless Lucky"]),
        ("Gold = 1 if Lucky else 2", ["→ Gold = 1 if Lucky else 2"]),
    ],
)
def test_a_conditional_effect_reads_as_an_effect_and_its_condition(effect, shown):
    facts = "facts: {Gold: 0, Lucky: false, Won: false}"
    assert lines(flow_of(f"{facts}\nactions: {{Dig: {{effects: {effect}}}}}"), "Dig") == shown


def test_every_fact_has_a_node_even_if_nothing_needs_it():
    flow = flow_of("facts: {Noise: 0, Spare: false}\nactions: {Shout: {effects: Noise += 1}}")
    assert names(flow) == {"Noise", "Spare", "Shout"}


def test_a_step_that_only_lowers_a_cost_is_joined_to_the_plan():
    flow = flow_of("""
        facts: {Sharp: false, Done: false}
        actions: {Hone: {effects: Sharp}, Cut: {effects: Done, cost: 1 if Sharp else 9}}
        goals: {G: {wants: Done}}
    """)
    plan = [
        GraphNode(NodeKind.ACTION, "Hone"),
        GraphNode(NodeKind.ACTION, "Cut"),
        GraphNode(NodeKind.GOAL, "G"),
    ]
    found = {(a.name, b.name): last for (a, b), last in plan_edges(flow, plan).items()}
    assert found == {
        ("Hone", "Sharp"): 1,
        ("Sharp", "Cut"): 1,
        ("Cut", "Done"): 2,
        ("Done", "G"): 2,
    }


def test_an_enum_gets_a_node_for_each_value():
    flow = flow_of("""
        facts: {At: {values: [Home, Shop], initial: Home}, Fed: false}
        actions:
          Walk: {requires: At != Shop, effects: At = Shop}
          Buy: {requires: At == Shop, effects: Fed}
        goals: {Eat: {wants: Fed}}
    """)
    assert edges(flow) == {("Walk", "Shop"), ("Shop", "Buy"), ("Buy", "Fed"), ("Fed", "Eat")}


def test_a_choice_of_values_has_an_edge_from_each_and_an_exclusion_keeps_the_fact_whole():
    text = """
        facts: {Load: {values: [Air, Fish, Bread]}, Fed: false}
        goals: {Live: {wants: Fed}}
        actions:
          Angle: {effects: Load = Fish}
          Eat: {requires: "Load in (Fish, Bread)", effects: [Fed, Load = Air]}
    """
    assert {("Angle", "Fish"), ("Fish", "Eat"), ("Bread", "Eat")} <= edges(flow_of(text))
    whole = flow_of(text + "      Sniff: {requires: Load != Air, effects: Fed}")
    assert {("Angle", "Load"), ("Load", "Sniff")} <= edges(whole)


def test_a_chain_runs_through_a_belief():
    flow = flow_of("""
        facts: {Gold: 0, Rich: {belief: Gold > 9}}
        actions: {Mine: {effects: Gold += 1}}
        goals: {Retire: {wants: Rich}}
    """)
    assert edges(flow) == {("Mine", "Gold"), ("Gold", "Rich"), ("Rich", "Retire")}


def names(flow):
    return {node.value or node.name for node in flow}


def test_the_edges_of_a_hub_are_minor_unless_asked_for_or_it_is_the_focus():
    actions = ", ".join(f"A{n}: {{requires: Awake, effects: Won}}" for n in range(HUB_DEGREE + 1))
    text = f"facts: {{Awake: true, Won: false}}\nactions: {{{actions}}}"
    assert ("Awake", "A0") not in edges(flow_of(text))
    for options in (
        GraphFilter(long_edges=True),
        GraphFilter(focus=GraphNode(NodeKind.FACT, "Awake")),
    ):
        assert ("Awake", "A0") in edges(flow_of(text, options))


def test_columns_draw_every_dependency_with_its_kind():
    flow = flow_graph(domain_graph(sample("woodcutter")), GraphFilter(columns=True))
    kinds = {(a.name, b.name): kind for a, b, kind in flow.edges(data="kind")}
    assert kinds["Energy", "ChopWood"] is EdgeKind.REQUIRES
    assert kinds["ChopWood", "HasWood"] is EdgeKind.PRODUCES
    assert kinds["ChopWood", "Energy"] is EdgeKind.USES_UP
    assert kinds["Deliver", "Deliveries"] is EdgeKind.PRODUCES
    assert ("ChopWood", "Energy") in edges(flow)


def test_what_a_callable_reads_is_an_edge_of_its_own_kind():
    builder = goap.DomainBuilder("case")
    fog, lit = builder.fact("Fog", 1), builder.fact("Lit", False)
    builder.action("Light", effects=[lit.set(True)], cost=goap.computed(lambda: 1, reads=[fog]))
    flow = flow_graph(domain_graph(builder.build()))
    assert {a.name: kind for a, _, kind in flow.edges(data="kind")}["Fog"] is EdgeKind.CALLABLE


ERRANDS = """
    facts: {At: {values: [Home, Shop, Bed], initial: Home}, Paid: false, Fed: false, Slept: false}
    actions:
      Walk: {effects: At = Shop}
      Pay: {requires: At == Shop, effects: Paid, group: Shopping}
      Buy: {requires: Paid, effects: Fed, group: Shopping}
      Retire: {effects: At = Bed}
      Sleep: {requires: At == Bed, effects: Slept}
    goals: {Eat: {wants: Fed}, Rest: {wants: Slept}}
"""


def test_focus_keeps_what_leads_to_a_goal_or_follows_from_a_fact():
    to_rest = flow_of(ERRANDS, GraphFilter(focus=GraphNode(NodeKind.GOAL, "Rest")))
    from_paid = flow_of(ERRANDS, GraphFilter(focus=GraphNode(NodeKind.FACT, "Paid")))
    assert names(to_rest) == {"Retire", "Bed", "Sleep", "Slept", "Rest"}
    assert names(from_paid) == {"Paid", "Buy", "Fed", "Eat"}


def test_a_filter_on_some_steps_leaves_out_the_other_actions():
    flow = flow_of(ERRANDS, GraphFilter(steps=frozenset({"Retire", "Sleep"})))
    assert names(flow) == {"Retire", "Bed", "Sleep", "Slept", "Rest"}


def test_a_group_folds_with_the_facts_that_only_it_uses():
    folded = flow_of(ERRANDS, GraphFilter(folding=Folding.GROUP))
    opened = flow_of(ERRANDS, GraphFilter(folding=Folding.GROUP, opened=frozenset({"Shopping"})))
    assert {("Shop", "Shopping"), ("Shopping", "Fed")} <= edges(folded)
    assert names(opened) - names(folded) == {"Pay", "Paid", "Buy"}


def test_a_stock_leads_from_what_fills_it_to_what_spends_it():
    flow = flow_of("""
        facts: {Eggs: 0, Hunger: 70, Sold: false}
        actions:
          Gather: {requires: Eggs < 6, effects: Eggs += 1}
          Sell: {requires: Eggs >= 6, effects: [Sold, Eggs = 0]}
          Eat: {requires: Hunger >= 60, effects: Hunger = 0}
        goals: {Earn: {wants: Sold}, Live: {wants: Hunger < 10}}
    """)
    earning = {("Gather", "Eggs"), ("Eggs", "Sell"), ("Sell", "Sold"), ("Sold", "Earn")}
    assert edges(flow) == earning | {("Eat", "Hunger"), ("Hunger", "Live")}


def test_a_kind_has_edges_to_what_takes_it_and_from_what_changes_it():
    drawn = edges(flow_graph(domain_graph(loads(HAULING))))
    assert {("Fell", "Tree"), ("Lift", "Crate"), ("Bin", "Tip"), ("Crate", "Tip")} <= drawn
    assert ("Tip", "Bin") not in drawn


def test_a_card_names_the_kind_the_travel_and_a_held_goal():
    flow = flow_graph(domain_graph(loads(HAULING)))
    assert lines(flow, "Fell")[:2] == ["goes to Tree", "logs ≥ 1 (− 1)"]
    assert (lines(flow, "Tip")[0], lines(flow, "Hide")[0]) == ("on Bin", "held once met")
