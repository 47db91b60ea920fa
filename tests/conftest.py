import pytest


@pytest.fixture(autouse=True)
def _private_discovery_folder(tmp_path_factory, monkeypatch):
    """No test sees, or is seen by, a simulation that the user is running."""
    monkeypatch.setenv("GOAP_LINK_DIR", str(tmp_path_factory.mktemp("listeners")))
