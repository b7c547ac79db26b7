"""The reports of `judge grade`. Pass `reports=AllReports()` to `judge.grade` to have them."""

from judge.report.grading.files import AllReports

__all__ = ["AllReports"]
