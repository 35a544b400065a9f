"""Fixtures. `world` runs a test once for each user; `box` is the same world, once for each back end too."""
import os
import signal

import pytest

pytest.register_assert_rewrite("support")

from support import hosts  # noqa: E402
from support.accounts import INVOKER, every_account  # noqa: E402
from support.toolbox import Toolbox  # noqa: E402
from support.world import BACKENDS, World  # noqa: E402


def pytest_configure(config):
    config.addinivalue_line("markers", "backends(*names): give `box` only these back ends")
    config.addinivalue_line("markers", "one_user: run only as whoever started pytest")
    config.addinivalue_line("markers", "unprivileged: run only as a user other than root")
    config.addinivalue_line("markers", "as_root: run only as root")
    # A background job inherits these as ignored and would pass that on. A handler ends at exec.
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTSTP, signal.SIGTTIN, signal.SIGTTOU):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)
    os.umask(0o022)


def accounts_for(test):
    if test.get_closest_marker("as_root"):
        return [pytest.param(INVOKER, marks=pytest.mark.skipif(not INVOKER.is_root, reason="needs root"))]
    if test.get_closest_marker("one_user"):
        return [INVOKER]
    if test.get_closest_marker("unprivileged"):
        return [account for account in every_account() if not account.is_root]
    return every_account()


def pytest_generate_tests(metafunc):
    if "backend" in metafunc.fixturenames:
        marker = metafunc.definition.get_closest_marker("backends")
        metafunc.parametrize("backend", marker.args if marker else BACKENDS)
    if "account" in metafunc.fixturenames:
        metafunc.parametrize("account", accounts_for(metafunc.definition), ids=lambda account: account.name)


@pytest.fixture(scope="session")
def toolbox():
    with Toolbox() as tools:
        yield tools


@pytest.fixture
def world(toolbox, account):
    """A scratch world in which cordon chooses the back end."""
    with World(toolbox, account) as scratch:
        yield scratch


@pytest.fixture
def box(world, backend):
    """A scratch world in which every run asks for one back end."""
    hosts.need_backend(world, backend)
    world.backend = backend
    return world


@pytest.fixture(params=["supervised", "unsupervised"])
def any_box(request, box):
    """`box`, with and without the supervisor: for what the kernel alone must enforce."""
    if request.param == "unsupervised":
        box.options.append("--no-supervisor")
    return box
