import pytest

import goap
from goap.testing import assert_clean, assert_no, assert_tests_pass

SOURCE = """
facts: {Spare: 0, Done: false}
actions: {Finish: {effects: Done}}
goals: {End: {wants: Done}}
"""


def test_a_warning_fails_with_its_place_and_advice_unless_it_is_ignored(tmp_path):
    path = tmp_path / "mine.yaml"
    path.write_text(SOURCE)
    with pytest.raises(AssertionError, match=r"mine.yaml:2:9: warning: Fact 'Spare'.*\n  try: "):
        assert_clean(path)
    assert_clean(path, ignore=["unused-fact:Spare"])


def test_single_checks_see_only_their_own_faults():
    assert_no(goap.loads(SOURCE), "goal-gap", "dead-action")
    with pytest.raises(AssertionError, match="unused-fact"):
        assert_no(goap.loads(SOURCE), "goal-gap", "unused-fact")


def test_a_file_s_tests_must_exist_and_pass():
    assert_tests_pass(goap.loads(SOURCE + "tests: {quick: {cost: 1}}"))
    with pytest.raises(AssertionError, match="Test 'quick' expects the cost 2"):
        assert_tests_pass(goap.loads(SOURCE + "tests: {quick: {cost: 2}}"))
    with pytest.raises(AssertionError, match="has no tests"):
        assert_tests_pass(goap.loads(SOURCE))
