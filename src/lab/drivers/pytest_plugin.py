"""Selects the wanted tests, and reports on them in lines of JSON: [index of the test, outcome].

If none is wanted, every test runs, and is reported under its node id.
"""

import inspect
import json
import os
import sys

import pytest

with open(os.environ["TDD_AUDIT_TESTS"], encoding="utf-8") as file:
    WANTED = [(os.path.realpath(path), name) for path, name in json.load(file)]
INDEXES = {test: index for index, test in enumerate(WANTED)}
REPORT = os.environ["TDD_AUDIT_REPORT"]


def report(indexes, outcome):
    with open(REPORT, "a", encoding="utf-8") as file:
        file.write("".join(json.dumps([index, outcome]) + "\n" for index in indexes))


def indexes_of(item):
    """By where it was collected, and by where it is written: a class may inherit its tests."""
    if not WANTED:
        return [item.nodeid]
    names = [node.name for node in item.listchain() if isinstance(node, pytest.Class)]
    names.append(getattr(item, "originalname", None) or item.name)
    places = [(str(getattr(item, "path", None) or item.fspath), ".".join(names))]
    function = inspect.unwrap(getattr(item, "function", None))
    if hasattr(function, "__code__"):
        places.append((function.__code__.co_filename, function.__qualname__))
    return {INDEXES.get((os.path.realpath(path), name)) for path, name in places} - {None}


def indexes_under(collector):
    if not WANTED:
        return [collector.nodeid]
    place = os.path.realpath(str(getattr(collector, "path", None) or collector.fspath))
    return [index for index, (path, _) in enumerate(WANTED) if path == place or path.startswith(place + os.sep)]


def pytest_addoption(parser):
    parser.addoption("--tdd-audit-stop-early", action="store_true")


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests():
    if (yield).excinfo:
        report(range(len(WANTED)) or ["conftest.py"], "unbuilt")


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report(collector):
    result = (yield).get_result()
    if not result.passed:
        report(indexes_under(collector), "unbuilt" if result.failed else "skipped")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    if WANTED:
        items[:] = filter(indexes_of, items)
        report([index for item in items for index in indexes_of(item)], "collected")


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport(item, call):
    result = (yield).get_result()
    if result.failed and call.excinfo and call.excinfo.errisinstance(ImportError):
        report(indexes_of(item), "unbuilt")
    elif result.when == "call" or not result.passed:
        report(indexes_of(item), result.outcome)
        if result.failed and item.config.getoption("tdd_audit_stop_early"):
            item.session.shouldfail = "stopping at the first failure"


# pytest has put its own finder in front, and the project may itself be an installed plugin.
sys.meta_path.sort(key=lambda finder: type(finder).__module__ != "sitecustomize")
# As `python -m pytest` does, however pytest was started.
sys.path.append(os.getcwd())
report([], "")
