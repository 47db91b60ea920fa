import goap
from goap.analysis.graph.flow import HUB_DEGREE, GraphFilter, flow_graph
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
    return {(a.value or a.name, b.value or b.name): d["label"] for a, b, d in flow.edges(data=True)}


def badges(flow, action):
    return tuple(flow.nodes[GraphNode(NodeKind.ACTION, action)]["badges"])


def test_the_whole_graph_knows_every_reader_and_writer_of_a_fact():
    found = dependencies(domain_graph(sample("woodcutter")), GraphNode(NodeKind.FACT, "Energy"))
    assert {(dep.source.name, dep.relation, dep.target.name) for dep in found} == {
        ("Sleep", Relation.PRODUCES, "Energy"),
        ("ChopWood", Relation.ALTERS, "Energy"),
        ("Energy", Relation.REQUIRES, "ChopWood"),
        ("Energy", Relation.WANTS, "Rest"),
        ("Energy", Relation.WHEN, "Rest"),
    }


def test_effects_that_only_use_up_are_badges_and_self_guards_are_not_drawn():
    flow = flow_graph(domain_graph(sample("woodcutter")))
    assert badges(flow, "GetAxe") == ("uses up AxeOnRack",)
    assert badges(flow, "ChopWood") == ("Energy − 25",)
    assert ("HasAxe", "GetAxe") not in edges(flow)
    assert edges(flow)["Energy", "ChopWood"] == "≥ 25"


def test_spending_is_an_edge_where_a_goal_wants_less():
    assert edges(flow_graph(domain_graph(sample("farmer"))))["Harvest", "Energy"] == "− 25"


def test_an_enum_gets_a_node_for_each_value():
    flow = flow_of("""
        facts: {At: {values: [Home, Shop], initial: Home}, Fed: false}
        actions:
          Walk: {requires: At != Shop, effects: At = Shop}
          Buy: {requires: At == Shop, effects: Fed}
        goals: {Eat: {wants: Fed}}
    """)
    assert set(edges(flow)) == {("Walk", "Shop"), ("Shop", "Buy"), ("Buy", "Fed"), ("Fed", "Eat")}


def test_a_choice_of_values_has_an_edge_from_each_and_an_exclusion_is_a_badge():
    flow = flow_of("""
        facts: {Load: {values: [Air, Fish, Bread]}, Fed: false}
        actions:
          Angle: {effects: Load = Fish}
          Eat: {requires: "Load in (Fish, Bread)", effects: [Fed, Load = Air]}
          Sniff: {requires: Load != Air, effects: Fed}
        goals: {Live: {wants: Fed}}
    """)
    assert {("Angle", "Fish"), ("Fish", "Eat"), ("Bread", "Eat")} <= set(edges(flow))
    assert badges(flow, "Sniff") == ("if Load ≠ Air",)


def test_a_chain_runs_through_a_belief():
    flow = flow_of("""
        facts: {Gold: 0, Rich: {belief: Gold > 9}}
        actions: {Mine: {effects: Gold += 1}}
        goals: {Retire: {wants: Rich}}
    """)
    assert edges(flow) == {("Mine", "Gold"): "+ 1", ("Gold", "Rich"): "> 9", ("Rich", "Retire"): ""}


def test_a_long_chain_is_cut_at_a_fact_that_a_goal_wants():
    facts = ", ".join(f"F{n}: false" for n in range(7))
    actions = ", ".join(f"A{n}: {{requires: F{n}, effects: F{n + 1}}}" for n in range(6))
    goals = "Half: {wants: F3}, All: {wants: F6}"
    flow = flow_of(f"facts: {{{facts}}}\nactions: {{{actions}}}\ngoals: {{{goals}}}")
    assert list(flow.succ[GraphNode(NodeKind.FACT, "F3")]) == [GraphNode(NodeKind.GOAL, "Half")]
    assert list(flow.pred[GraphNode(NodeKind.ACTION, "A3")]) == [
        GraphNode(NodeKind.FACT, "F3", duplicate=True)
    ]


def test_a_hub_fact_becomes_badges():
    actions = ", ".join(f"A{n}: {{requires: Awake, effects: Won}}" for n in range(HUB_DEGREE + 1))
    flow = flow_of(
        f"facts: {{Awake: true, Won: false}}\nactions: {{{actions}}}\ngoals: {{G: {{wants: Won}}}}"
    )
    assert GraphNode(NodeKind.FACT, "Awake") not in flow
    assert badges(flow, "A0") == ("if Awake",)
    assert ("A0", "Won") in edges(flow)


def names(flow):
    return {node.value or node.name for node in flow}


def test_a_hub_keeps_its_edges_on_request_and_when_it_is_the_focus():
    actions = ", ".join(f"A{n}: {{requires: Awake, effects: Won}}" for n in range(HUB_DEGREE + 1))
    text = f"facts: {{Awake: true, Won: false}}\nactions: {{{actions}}}"
    for options in (GraphFilter(hubs=False), GraphFilter(focus=GraphNode(NodeKind.FACT, "Awake"))):
        assert ("Awake", "A0") in edges(flow_of(text, options))


def test_columns_draw_every_dependency_with_its_kind():
    flow = flow_graph(domain_graph(sample("woodcutter")), GraphFilter(columns=True))
    kinds = {(a.name, b.name): kind for a, b, kind in flow.edges(data="kind")}
    assert kinds["Energy", "ChopWood"] is EdgeKind.REQUIRES
    assert kinds["ChopWood", "HasWood"] is EdgeKind.PRODUCES
    assert kinds["ChopWood", "Energy"] is EdgeKind.USES_UP
    assert kinds["Deliver", "Deliveries"] is EdgeKind.PRODUCES
    assert edges(flow)["ChopWood", "Energy"] == "− 25"


def test_what_a_callable_reads_is_an_edge_of_its_own_kind():
    builder = goap.DomainBuilder("case")
    fog, lit = builder.fact("Fog", 1), builder.fact("Lit", False)
    builder.action("Light", effects=[lit.set(True)], cost=goap.computed(lambda: 1, reads=[fog]))
    flow = flow_graph(domain_graph(builder.build()))
    assert [(a.name, kind) for a, _, kind in flow.edges(data="kind")] == [
        ("Fog", EdgeKind.CALLABLE)
    ]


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
    assert {("Shop", "Shopping"), ("Shopping", "Fed")} <= set(edges(folded))
    assert names(opened) - names(folded) == {"Pay", "Paid", "Buy"}


def test_a_hub_of_the_domain_stays_a_badge_when_only_a_plan_is_drawn():
    steps = frozenset({"WalkTo", "TakeAxe", "Chop", "Saw", "StorePlanks"})
    flow = flow_graph(domain_graph(goap.sample("village")), GraphFilter(steps=steps))
    assert GraphNode(NodeKind.FACT, "At") not in flow
    assert "if At = target" in flow.nodes[GraphNode(NodeKind.ACTION, "Saw")]["badges"]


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
    assert set(edges(flow)) == earning | {("Eat", "Hunger"), ("Hunger", "Live")}


def test_a_kind_has_edges_to_what_takes_it_and_from_what_changes_it():
    drawn = edges(flow_graph(domain_graph(loads(HAULING))))
    assert (drawn["Tree", "Fell"], drawn["Fell", "Tree"]) == ("logs ≥ 1", "logs − 1")
    assert (drawn["Crate", "Lift"], drawn["Lift", "Crate"]) == ("not lifted", "lifted")
    assert drawn["Bin", "Tip"] == ""
    assert drawn["Crate", "Tip"] == "Holding.weight ≥ 1"
    assert ("Tip", "Bin") not in drawn


def test_notes_name_the_kind_the_travel_and_a_held_goal():
    flow = flow_graph(domain_graph(loads(HAULING)))
    notes = {node.name: note for node, note in flow.nodes(data="note") if note}
    assert notes == {
        "Fell": "goes to Tree",
        "Lift": "goes to Crate",
        "Tip": "on Bin",
        "Hide": "held once met",
    }
