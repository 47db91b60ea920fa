import gc
import os
from pathlib import Path

import pytest

# Many containers set this. Each of the tests' child processes would compile the project afresh.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


@pytest.hookimpl(wrapper=True)
def pytest_xdist_auto_num_workers(config):
    """Folders are spread over the cores. Files and single tests run here, without that delay."""
    cores = yield
    return cores if any(Path(argument).is_dir() for argument in config.args) else 0


def pytest_runtest_setup(item):
    if item.get_closest_marker("slow") and not os.environ.get("GOAP_THOROUGH"):
        pytest.skip("slow; set GOAP_THOROUGH=1 to run it")


def pytest_collection_finish():
    """Or a tenth of the run goes on searching the imported modules for garbage."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(10_000, 5, 50)


@pytest.fixture(autouse=True)
def _private_discovery_folder(tmp_path_factory, monkeypatch):
    """No test sees, or is seen by, a simulation that the user is running."""
    monkeypatch.setenv("GOAP_LINK_DIR", str(tmp_path_factory.mktemp("listeners")))
