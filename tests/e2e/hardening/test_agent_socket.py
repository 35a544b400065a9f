"""An allowed socket's name cannot be pointed at another of the host's sockets."""
import os
import time

import pytest

from support import hosts, servers
from support.servers import GREETING, assert_unreachable
from support.waiting import wait_for
from support.world import UNREACHABLE, shell

pytestmark = pytest.mark.unprivileged

SWAPS = ["ln -f", "mv", "ln -sf"]
# A socket that is changed within moments of its making passes for one that its server is still setting up.
SETTLED_S = 0.05


@pytest.fixture(params=["newest", "abi4"], autouse=True)
def either_judge(box, request):
    """Below ABI 9 the deputy judges connections, and from there on the kernel."""
    if request.param == "abi4":
        hosts.need_landlock(4)
        box.env["CORDON_LANDLOCK_ABI"] = 4


def allowed_and_other(box):
    directory = box.in_tmp()
    allowed, other = (servers.at_path(box, directory / name) for name in ("agent/socket", "other/default"))
    wait_for(lambda: time.time() > os.stat(other.address).st_ctime + SETTLED_S, "the sockets to settle")
    return allowed, other


def swap_and_connect(swap, allowed, other):
    return f"{swap} {other.address} {allowed.address}; {shell(allowed.client())}"


@pytest.mark.parametrize("swap", SWAPS)
@pytest.mark.parametrize("way", ["agent", "option", "directory"])
def test_a_run_cannot_swap_its_allowed_socket(box, swap, way):
    allowed, other = allowed_and_other(box)
    box.host(swap_and_connect(swap, allowed, other))
    assert other.contacts() == 1

    allowed, other = allowed_and_other(box)
    box.env["SSH_AUTH_SOCK"] = allowed.address
    box.options += {"agent": ["--net", "on"], "option": ["--allow-socket", allowed.address],
                    "directory": ["--allow-socket", os.path.dirname(allowed.address)]}[way]
    assert box.run(allowed.client()).ok() == GREETING
    result = box.run(swap_and_connect(swap, allowed, other))
    assert (result.code, other.contacts()) == (1, 0), str(result)


@pytest.mark.parametrize("swap", SWAPS)
def test_a_swap_by_an_earlier_run_opens_nothing(box, swap):
    agent, other = allowed_and_other(box)
    box.run(f"{swap} {other.address} {agent.address}").ok()
    assert_unreachable(box, other, "--net", "on", command=agent.client(), env={"SSH_AUTH_SOCK": agent.address},
                       says=UNREACHABLE)


@pytest.mark.parametrize("through_link", [False, True], ids=["direct", "users-link"])
def test_a_real_agent_in_tmp_works_run_after_run(box, through_link):
    address = box.in_tmp() / "agent"
    agent = box.spawn([hosts.need_program("ssh-agent"), "-D", "-a", address])
    assert b"SSH_AUTH_SOCK" in agent.stdout.readline()
    box.env["SSH_AUTH_SOCK"] = box.symlink(box.home / ".ssh/agent", address) if through_link else address
    box.host('ssh-keygen -q -t ed25519 -N "" -C test-key -f "$O/key"; ssh-add "$O/key"')
    for _ in range(2):
        assert "test-key" in box.run(["ssh-add", "-l"], "--net", "on").ok()
    box.denies(["ssh-add", "-l"], says=UNREACHABLE)
