"""The real agents, at their pinned versions, in a place that every account can run them from."""
import functools
import os
import shutil
import subprocess

import pytest

from .toolbox import CHECKOUT

MODULES = CHECKOUT / "tests/npm/node_modules"


def link_or_copy(source, target):
    try:
        os.link(source, target)
    except OSError:
        shutil.copy(source, target)


@functools.cache
def install():
    done = subprocess.run([CHECKOUT / "tools/install-agents"], capture_output=True, text=True)
    if done.returncode:
        pytest.fail(f"the agents could not be installed:\n{done.stderr}", pytrace=False)


def shared(toolbox, source):
    """A copy in the toolbox, since an account may be unable to enter the checkout."""
    install()
    target = toolbox.directory / "agents" / source.relative_to(CHECKOUT)
    assert source == MODULES or not source.is_relative_to(MODULES), "a part would pass for all of modules()"
    if not target.exists():
        shutil.copytree(source, target, symlinks=True, copy_function=link_or_copy)
    return target


def modules(toolbox):
    return shared(toolbox, MODULES)


def node(toolbox):
    return shared(toolbox, CHECKOUT / "build/node") / "bin/node"


def pi(toolbox):
    """The argv that starts Pi."""
    return [node(toolbox), modules(toolbox) / "@earendil-works/pi-coding-agent/dist/bundle/cli.js"]


def pi_extension(toolbox):
    return shared(toolbox, CHECKOUT / "integrations/pi")
