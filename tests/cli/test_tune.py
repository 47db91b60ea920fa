import json

import pytest

from goap.errors import GoapError
from tests.support.commands import goap_says

SHARED = """\
facts: {There: false}\r
actions:\r
  Ride: {effects: There, cost: 3}  # By the road.\r
  Sail:\r
    effects: There\r
    cost: 5  # Against the wind.\r
"""
MAIN = "include: shared.yaml\ngoals: {Arrive: {wants: There}}\ntests:\n  sails: {plan: [Sail]}\n"


@pytest.fixture
def main(tmp_path):
    (tmp_path / "shared.yaml").write_bytes(SHARED.encode())
    (path := tmp_path / "main.yaml").write_text(MAIN)
    return path


def test_it_proposes_a_change_and_writes_it_only_if_asked(main):
    shared = main.with_name("shared.yaml")
    change = {"subject": "Sail", "key": "cost", "from": 5, "to": 2.9}
    result = goap_says("tune", main, "--json")
    assert (result.exit_code, json.loads(result.stdout)) == (
        0,
        {"changes": [change], "conflict": []},
    )
    assert shared.read_bytes() == SHARED.encode()

    assert "Sail: cost 5 → 2.9" in goap_says("tune", main, "--write").stdout
    assert shared.read_bytes() == SHARED.replace("5", "2.9").encode()
    assert goap_says("check", main).exit_code == 0
    assert "passes already" in goap_says("tune", main).stdout


def test_a_conflict_exits_with_1_and_writes_nothing(main):
    main.write_text(MAIN + "  rides: {uses: Ride}\n")
    result = goap_says("tune", main, "--write", "--json")
    assert result.exit_code == 1
    assert json.loads(result.stdout) == {"changes": [], "conflict": ["sails", "rides"]}
    assert main.with_name("shared.yaml").read_bytes() == SHARED.encode()


def test_a_sample_is_never_written():
    with pytest.raises(GoapError, match="is a sample"):
        goap_says("tune", "woodcutter", "--write")


def test_a_margin_that_is_no_number_is_refused(main):
    with pytest.raises(GoapError, match="positive number, not nan"):
        goap_says("tune", main, "--margin", "nan")
