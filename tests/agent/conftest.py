import pytest


@pytest.fixture(autouse=True)
def _no_hidden_errors(caplog):
    """The runtime only logs its own errors, and those of a test's subscriber."""
    yield
    for record in caplog.get_records("call"):
        assert "the agent failed with" not in record.getMessage()
        assert "a subscriber raised" not in record.getMessage()
