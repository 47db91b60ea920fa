UNPROVED = """
facts: {N: 0, Done: false}
actions:
  Count: {effects: N += 1, cost: 0.001}
  Solve: {requires: N * N == 100000000, effects: Done, cost: 0.001}
  Buy: {effects: Done, cost: 1000}
goals: {Finish: {wants: Done}}
limits: {max_expansions: 3000}
"""


def test_a_plan_with_no_useful_lower_bound_is_said_to_be_unproved(user, domain_file):
    user.open(domain_file(UNPROVED))
    assert user.strip() == "Finish: Buy"
    assert "did not prove its plan the cheapest" in user.says(user.window.panels.decision)
