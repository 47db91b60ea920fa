import re
import runpy
from pathlib import Path


def test_the_manuals_farmer_tires_and_walks_home(tmp_path, monkeypatch):
    monkeypatch.setenv("GOAP_LINK_DIR", str(tmp_path))
    manual = (Path(__file__).parents[2] / "docs" / "agent.md").read_text(encoding="utf-8")
    example = tmp_path / "example.py"
    example.write_text(re.search(r"(?s)```python\n(.*?)```", manual)[1], encoding="utf-8")
    assert runpy.run_path(str(example))["ada"].goal == "Recover"
