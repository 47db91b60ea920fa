import pytest
from PySide6.QtWidgets import QComboBox

import goap
from goap.formats.document import to_document
from goap.formats.writer import dumps
from goap.testing import assert_tests_pass

NO_AXE = {"state": {"AxeOnRack": False}, "chosen": "Deliver"}


@pytest.mark.parametrize(
    ("option", "keys"),
    [
        ("These steps", NO_AXE | {"plan": ["GatherBranches", "DeliverWood"]}),
        ("The goal Deliver, by any plan", {"chosen": "Deliver"}),
        ("A plan that uses GatherBranches", NO_AXE | {"uses": ["GatherBranches"]}),
        ("A plan that avoids GetAxe", NO_AXE | {"avoids": ["GetAxe"]}),
    ],
)
def test_a_saved_test_has_only_what_matters(user, domain_file, option, keys):
    user.open(file := domain_file(dumps(goap.sample("woodcutter"), "domain.yaml")))
    user.change(user.window.panels.state, "AxeOnRack")
    user.change(user.window.panels.state, "Deliveries", "7")
    user.keys("Ctrl+T")
    user.dialog().findChild(QComboBox).setCurrentText(option)
    user.answer("Save", "saved")
    user.wait(lambda: "saved" in goap.load(file).tests)
    domain = goap.load(file)
    assert to_document(domain)["tests"]["saved"] == keys
    assert_tests_pass(domain)
