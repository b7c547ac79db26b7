import os

import pytest


@pytest.fixture(scope="session", autouse=True)
def own_cache_and_configuration(tmp_path_factory):
    """One cache for the whole test run, which parallel workers share like any two judges."""
    base = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        base = base.parent
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JUDGE_CACHE_DIR", str(base / "cache"))
        patch.setenv("XDG_CONFIG_HOME", str(base / "no-configuration"))
        patch.delenv("NO_COLOR", raising=False)
        yield


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("JUDGE_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def configure(tmp_path, monkeypatch):
    """Writes the user's languages.yaml."""

    def write(text):
        file = tmp_path / "configuration/judge/languages.yaml"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "configuration"))

    return write


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """.ci/run installs everything, so there a skip is a failure."""
    report = yield
    if report.skipped and os.environ.get("JUDGE_TESTS_SKIP_NOTHING"):
        report.outcome = "failed"
        report.longrepr = f"skipped: {report.longrepr}"
    return report
