"""Public test data that lies beside the checkout, if it is there."""

import json
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3] / "shared"


def expected(folder):
    """The entries of a folder's `expected.json` as test parameters, or one that skips."""
    file = ROOT / folder / "expected.json"
    if not file.exists():
        return [pytest.param(None, marks=pytest.mark.skip(reason=f"no {folder} data"))]
    keys = ("file", "problem", "goal", "scenario", "max_depth")
    return [
        pytest.param(case, id="-".join(str(case[key]) for key in keys if case.get(key)))
        for case in json.loads(file.read_text(encoding="utf-8"))
    ]
