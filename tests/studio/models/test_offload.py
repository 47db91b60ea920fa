import os
import time
from functools import partial

import pytest

from goap.model.errors import CancelledError, GoapError
from studio.models.offload import offloaded


def test_the_call_runs_in_another_process():
    assert offloaded(os.getppid, lambda: False) != os.getppid()


def test_a_failure_comes_back_with_its_traceback():
    with pytest.raises(GoapError, match=r"(?s)Traceback.*ValueError"):
        offloaded(partial(int, "x"), lambda: False)


def test_cancelling_ends_the_process(children):
    with pytest.raises(CancelledError):
        offloaded(partial(time.sleep, 60), lambda: True)
    assert children[0].poll() is not None
