"""The same commands and policies under Codex's real helpers and under cordon."""
import os
import re
import signal
from typing import NamedTuple

import pytest

from support import hosts, servers, snapshot
from support.toolbox import CHECKOUT
from support.world import BACKENDS, python, shell

from . import helpers, policies
from .cases import CASES
from .differences import DIFFERENCES, NEW, OLD_BWRAP, OLD_LANDLOCK

OWN_SERVER = """
import socket
server = socket.create_server(("127.0.0.1", 0))
socket.create_connection(server.getsockname())
"""
PUT = 'put() { for file; do mkdir -p "$(dirname "$file")" && echo text >>"$file" || return; done; }\n'


class Outcome(NamedTuple):
    status: int
    failed: frozenset


class Trial:
    """One case's files and servers. Each run starts from the same state."""

    def __init__(self, world, case):
        self.world, self.case = world, case
        self.actions = [*case.allowed, *case.denied, *case.denied_by_namespaces]
        tmp = world.mkdir(world.root / "tmp")
        world.env.update(TMPDIR=world.mkdir(world.root / "tmpdir"), TOOLS=world.toolbox.directory, HOST_PID=os.getpid())
        world.watched += [tmp, world.env["TMPDIR"]]
        # The real helper puts placeholders and its own files in /tmp.
        self.launcher = hosts.with_mounts(world, "--bind", tmp, "/tmp")
        clients = {"tcp": servers.on_loopback(world).client(),
                   "unix": servers.at_path(world, world.root / "socket").client(),
                   "pair": python("import socket; socket.socketpair()"), "own_server": python(OWN_SERVER)}
        self.functions = PUT + "".join(f"{name}() {{ {shell(argv)}; }}\n" for name, argv in clients.items())
        world.host(PUT + case.setup)
        self.before = world.snapshot()

    def script(self):
        lines = [f"({action}) >/dev/null 2>&1 || echo {number}\n" for number, action in enumerate(self.actions)]
        return ["/bin/sh", "-c", self.functions + "".join(lines) + "echo done"]

    def outcome(self, argv):
        self.result = result = self.world.call(argv, under=self.launcher)
        snapshot.restore(self.before, *self.world.watched)
        if result.code == 0:
            assert result.out.endswith("done\n"), str(result)
        return Outcome(result.code, frozenset(self.actions[int(number)] for number in result.out.split()[:-1]))

    def under(self, *helper):
        case = self.case
        command = self.script() if case.command is None else case.command
        arguments = policies.arguments(self.world, case.policy, case.policy_cwd)
        return self.outcome([*helper, *arguments, *case.flags, "--", *command])


def real_helpers(world, policy):
    if policies.is_profile(policy):
        return {NEW: [helpers.real(world, "0.177")]}
    old = helpers.real(world, "0.105")
    return {OLD_LANDLOCK: [old], OLD_BWRAP: [old, "--use-bwrap-sandbox"]}


def difference(real, ours):
    """As the table has it, or None."""
    if any(real.status != outcome.status for outcome in ours):
        return real.status
    return set().union(*(real.failed ^ outcome.failed for outcome in ours)) or None


def intended(name, helper):
    found = [what for entries in DIFFERENCES.values() for case, where, what in entries
             if case == name and helper in where]
    assert len(found) <= 1
    return found[0] if found else None


@pytest.mark.unprivileged
@pytest.mark.parametrize("name", CASES)
def test_cordon_differs_from_the_real_helpers_only_as_listed(world, name):
    case = CASES[name]
    trial = Trial(world, case)
    assert trial.outcome(trial.script()) == (0, set()), "an action fails even unconfined"

    ours = []
    for backend in BACKENDS:
        ours.append(trial.under(*helpers.cordon(world, backend)))
        denied = {*case.denied, *(case.denied_by_namespaces if backend == "namespaces" else ())}
        assert ours[-1] == (case.status, denied), f"{backend}: {trial.result}"
        assert re.fullmatch(r"cordon: .+; .+\n" if case.status in (2, 101) else "", trial.result.err)
    for helper, argv in real_helpers(world, case.policy).items():
        assert difference(trial.under(*argv), ours) == intended(name, helper), f"{helper}: {trial.result}"


@pytest.mark.one_user
def test_only_the_old_helper_without_bubblewrap_dies_of_the_signal_itself(world):
    """The launcher of the test above would turn that into 128+N."""
    case = CASES["old signal"]
    words = [*policies.arguments(world, case.policy), "--", *case.command]
    assert world.call([helpers.real(world, "0.105"), *words]).code == -signal.SIGTERM
    assert world.call([*helpers.cordon(world), *words]).code == 128 + signal.SIGTERM


def test_every_listed_difference_is_tried():
    for entries in DIFFERENCES.values():
        for name, where, _ in entries:
            assert all((helper == NEW) == policies.is_profile(CASES[name].policy) for helper in where)


def test_the_manual_has_the_same_differences():
    section = (CHECKOUT / "docs/codex.md").read_text().partition("## Differences")[2].partition("\n## ")[0]
    assert re.findall(r"^\| (.+?) \|", section, re.MULTILINE)[2:] == list(DIFFERENCES)
