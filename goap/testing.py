"""Assertions that run the domain checks, for a game's own tests under any test runner."""

import os
from collections.abc import Iterable

from goap.analysis.checks import CHECKS, check
from goap.formats.load import load
from goap.model.domain import Domain

__all__ = ["assert_clean", "assert_no", "assert_tests_pass"]

__tracebackhide__ = __unittest = True  # Both runners then point at the caller's line.


def assert_clean(
    domain: Domain | str | os.PathLike[str], *, ignore: Iterable[str] = (), owner: object = None
) -> None:
    """Assert that no check finds anything, not even a warning, and the domain's `tests` pass.

    Each entry of `ignore` is a check's code, or `code:Subject`. `owner` is passed to callables.
    """
    assert_no(domain, *CHECKS, ignore=ignore, owner=owner)


def assert_no(
    domain: Domain | str | os.PathLike[str],
    code: str,
    *codes: str,
    ignore: Iterable[str] = (),
    owner: object = None,
) -> None:
    """Assert that the checks with these codes find nothing."""
    ignore = [ignore] if isinstance(ignore, str) else ignore
    if findings := check(_loaded(domain), only=(code, *codes), ignore=ignore, owner=owner):
        raise AssertionError("\n".join(map(str, findings)))


def assert_tests_pass(domain: Domain | str | os.PathLike[str], *, owner: object = None) -> None:
    """Assert that the domain has `tests`, and that they pass."""
    domain = _loaded(domain)
    if not domain.tests:
        raise AssertionError(f"the domain '{domain.name}' has no tests")
    assert_no(domain, "test-failed", owner=owner)


def _loaded(domain: Domain | str | os.PathLike[str]) -> Domain:
    return domain if isinstance(domain, Domain) else load(domain)
