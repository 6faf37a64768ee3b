import pytest

pytest.register_assert_rewrite("harness")


@pytest.fixture(params=["cpu", "cuda"])
def backend(request):
    return request.param


@pytest.fixture(autouse=True)
def in_scratch_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def pytest_make_parametrize_id(val, argname):
    """Bytes make unreadable names, and a profile's hold the time, on which workers would differ."""
    return argname if isinstance(val, bytes) else None


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter is None or hasattr(config, "workerinput"):
        return

    def count(*outcomes):
        return sum(len(reporter.stats.get(outcome, [])) for outcome in outcomes)

    print(
        f"{count('passed')} passed, {count('failed', 'error')} failed, {count('skipped')} skipped"
    )
