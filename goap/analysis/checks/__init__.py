"""Finds what is wrong with a domain that loads. `check` is the way in."""

from goap.analysis.checks.checker import check
from goap.analysis.checks.findings import Code, Finding, Severity

__all__ = ["Code", "Finding", "Severity", "check"]
