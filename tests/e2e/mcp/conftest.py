"""The official clients, installed from npm on first use."""
import fcntl
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from support.accounts import unprivileged_account
from support.waiting import PATIENCE_S

from .client import FORMS, LIBRARIES, Client, Driver

HERE = Path(__file__).resolve().parent
INSTALL = ["install", "--no-package-lock", "--ignore-scripts", "--include=dev", "--no-audit", "--no-fund"]


def program(name):
    return shutil.which(name, path="/usr/local/bin:/usr/bin") or shutil.which(name) or pytest.fail(f"install {name}")


@pytest.fixture(scope="session")
def node():
    return program("node")


@pytest.fixture(scope="session")
def packages():
    """The lock keeps pytest's other workers waiting until the install is whole."""
    stamp = HERE / "node_modules/.installed-from"
    with open(HERE / "package.json") as manifest:
        fcntl.flock(manifest, fcntl.LOCK_EX)
        wanted = manifest.read()
        if not stamp.exists() or stamp.read_text() != wanted:
            done = subprocess.run([program("npm"), *INSTALL], cwd=HERE, capture_output=True, text=True)
            if done.returncode:
                pytest.fail(f"npm could not install the MCP clients:\n{done.stderr}", pytrace=False)
            stamp.write_text(wanted)
    return stamp.parent


def link_or_copy(source, target):
    try:
        os.link(source, target)
    except OSError:
        shutil.copy(source, target)


@pytest.fixture(scope="session")
def driver(toolbox, node, packages):
    """It runs from the toolbox, since the account may be unable to enter the checkout."""
    home = toolbox.directory / "mcp"
    shutil.copytree(packages, home / packages.name, symlinks=True, copy_function=link_or_copy)
    running = Driver(node, Path(shutil.copyfile(HERE / "driver.mjs", home / "driver.mjs")), unprivileged_account())
    yield running
    running.process.stdin.close()
    running.process.wait(PATIENCE_S)


@pytest.fixture(params=LIBRARIES)
def library(request):
    return request.param


@pytest.fixture
def connect(driver, world, library):
    """Starts `cordon mcp` with these options. The keywords are the client's own options."""
    assert world.account == unprivileged_account(), "mark the test as unprivileged"
    yield lambda *options, **keywords: Client(driver, world, library, options, {"capabilities": FORMS, **keywords})
    driver.do("close")
    driver.events.clear()


@pytest.fixture
def client(connect):
    return connect()
