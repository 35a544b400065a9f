"""A hidden path gives away neither a descriptor nor its existence."""
import os

import pytest

from supervisor.common import snippet
from support import hosts
from support.world import HIDDEN

OPEN_FOR_IOCTL = """
import termios
call, path = sys.argv[1], sys.argv[2].format(threading.get_native_id())
flags = os.O_WRONLY | os.O_RDWR | os.O_NOCTTY
if call == "openat":
    fd = os.open(path, flags)
else:
    fd = syscall(SYS_openat2, AT_FDCWD, path, struct.pack("3Q", flags, 0, 0), 24)
termios.tcsetattr(fd, termios.TCSANOW, termios.tcgetattr(fd))
"""
USE_A_NEW_TERMINAL = """
import termios
print(len(termios.tcgetattr(os.openpty()[1])))
"""
PROBE_NAMES = """
for name in ("absent", "present"):
    print(attempt(getattr(os, sys.argv[1]), *(os.path.expandvars(path).format(name) for path in sys.argv[2:])))
"""


@pytest.mark.backends("landlock")
@pytest.mark.parametrize("abi", [4, 5])
@pytest.mark.parametrize("call", ["openat", "openat2"])
@pytest.mark.parametrize("prefix", ["", "/proc/self/task/{}/root"], ids=["plain", "through-proc"])
def test_a_hidden_device_cannot_be_opened_for_ioctl_alone(box, abi, call, prefix):
    hosts.need_landlock(abi)
    master, slave = os.openpty()
    box.cleanup.callback(os.close, master)
    box.cleanup.callback(os.close, slave)
    name = box.own(os.ttyname(slave))
    box.denies(snippet(OPEN_FOR_IOCTL, call, prefix + name), "--hide", name, env={"CORDON_LANDLOCK_ABI": abi},
               says=HIDDEN + "|Function not implemented")


def test_ioctls_work_on_an_allowed_device(any_box):
    assert any_box.run(snippet(USE_A_NEW_TERMINAL)).ok() == "7\n"


@pytest.mark.backends("namespaces")
@pytest.mark.parametrize("call", ["link", "rename"])
@pytest.mark.parametrize("pair", [("$HOME/.aws/{}", "$O/new"), ("$O/file", "$HOME/.aws/{}/new")], ids=["from", "to"])
def test_a_refusal_does_not_tell_whether_a_hidden_name_exists(box, call, pair):
    make = box.write if "{}" in pair[0] else box.mkdir
    make(box.home / ".aws/present")
    probe = snippet(PROBE_NAMES, call, *pair)
    assert box.host(probe).split() == ["ENOENT", "ok"]
    box.host('rm -rf ~/.aws "$O/new"; touch "$O/file"')
    make(box.home / ".aws/present")
    absent, present = box.run(probe).ok().split()
    assert absent == present != "ok"
