import pytest

import goap
from goap.formats import load
from goap.formats.writer import dumps
from tests.support import oversized


@pytest.mark.parametrize("case", oversized.CASES)
def test_a_file_past_a_limit_is_refused_by_that_limit(case, tmp_path):
    with pytest.raises(goap.DomainError, match=oversized.CASES[case][1]):
        goap.load(*oversized.written(case, tmp_path))


def test_a_message_quotes_only_the_start_of_a_long_expression():
    with pytest.raises(goap.DomainError, match=r"\A.{,250}\Z"):
        goap.loads(f"actions: {{A: {{cost: {'1 + ' * 50}{'x' * 5000} $}}}}")


def test_a_file_too_large_to_load_is_not_written(monkeypatch):
    domain = goap.sample("farmer")
    monkeypatch.setattr(load, "MAX_FILE_BYTES", 100)
    with pytest.raises(goap.DomainError, match="cannot be over"):
        dumps(domain, "farmer.json")
