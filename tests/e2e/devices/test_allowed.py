"""--allow-device, on a /dev in which the random device stands in for graphics cards and others."""
import json
import os
import stat

import pytest

from support import hosts
from support.accounts import INVOKER
from support.world import DENIED, HIDDEN, python

GPU = ["/dev/nvidia0", "/dev/nvidiactl", "/dev/nvidia-uvm", "/dev/nvidia-caps/nvidia-cap1", "/dev/kfd",
       "/dev/dri/card0", "/dev/dri/renderD128"]
OTHERS = ["/dev/one", "/dev/two", "/dev/bus/usb/001"]
# Prints those that it can open, read, write and control.
USE = """
import fcntl, os, sys
RNDGETENTCNT = 0x80045200
for path in sys.argv[1:]:
    try:
        fd = os.open(path, os.O_RDWR)
        os.write(fd, os.read(fd, 1))
        fcntl.ioctl(fd, RNDGETENTCNT, bytes(4))
        print(path)
    except OSError:
        pass
"""


def with_devices(world, paths=GPU + OTHERS):
    """Each has its own inode, or Landlock's rule for one would be for all."""
    if not INVOKER.is_root:
        pytest.skip("needs root, to make device nodes")
    binds = []
    for path in paths:
        node = world.mkdir(world.root / "nodes") / os.path.basename(path)
        if not node.exists():
            os.mknod(node, stat.S_IFCHR | 0o600, os.stat("/dev/urandom").st_rdev)
        binds += ["--dev-bind", world.own(node), path]
    return hosts.with_mounts(world, "--dev", "/dev", *binds, "--symlink", "one", "/dev/alias")


def usable(world, *options, paths=GPU + OTHERS):
    return world.run(python(USE, *paths), *options, under=with_devices(world)).ok().split()


@pytest.mark.parametrize("options", ["", "--no-supervisor", "--strict", "--mode read-only"])
def test_only_the_allowed_device_works(box, options):
    assert usable(box, "--allow-device", "/dev/one", *options.split()) == ["/dev/one"]


@pytest.mark.unprivileged
def test_gpu_is_every_cards_nodes_and_no_other(box):
    assert box.host(python(USE, *GPU, *OTHERS), under=with_devices(box)).split() == GPU + OTHERS
    assert usable(box) == []
    assert usable(box, "--allow-device", "gpu") == GPU


@pytest.mark.unprivileged
def test_under_strict_gpu_shows_where_drivers_look(box):
    box.denies("ls /sys/class", "--strict", says=HIDDEN, under=with_devices(box))
    box.run("ls /sys/class", "--strict", "--allow-device", "gpu", under=with_devices(box)).ok()


@pytest.mark.unprivileged
def test_a_directory_and_a_link_name_devices(box):
    paths = ["/dev/alias", "/dev/two", "/dev/bus/usb/001"]
    assert usable(box, "--allow-device=/dev/alias", "--allow-device=/dev/bus", paths=paths) == paths[::2]


@pytest.mark.unprivileged
def test_a_hiding_rule_takes_a_device_out(box):
    assert usable(box, "--allow-device", "gpu", "--hide", "/dev/kfd") == [path for path in GPU if path != "/dev/kfd"]


def test_an_allowed_devices_directory_cannot_be_changed(box):
    box.denies("touch /dev/dri/new", "--allow-device", "/dev/dri", says=DENIED, under=with_devices(box))


@pytest.mark.as_root
def test_a_denial_names_the_option_that_opens_the_hosts_device(box):
    result = box.denies(": <> /dev/fuse", says=HIDDEN, quiet=False)
    assert "--allow-device /dev/fuse" in result.err
    box.run(": <> /dev/fuse", "--allow-device", "/dev/fuse").ok()


@pytest.mark.unprivileged
def test_a_project_gets_a_device_only_once_trusted(world):
    world.write(".cordon.json", json.dumps({"allowDevices": ["gpu", "/dev/one"]}))
    assert usable(world) == []
    world.cordon("trust").ok()
    assert usable(world) == [*GPU, "/dev/one"]


@pytest.mark.unprivileged
def test_a_missing_card_stops_an_option_but_not_a_shared_file(world):
    under = with_devices(world, OTHERS)
    assert "no NVIDIA" in world.refuses_to_start("bad-path", "--allow-device", "gpu", under=under)
    world.write(world.home / ".config/cordon/config.json", json.dumps({"allowDevices": ["gpu"]}))
    world.run("true", under=under).ok()


@pytest.mark.one_user
@pytest.mark.parametrize("path", ["/dev/absent", "/dev", "/dev/shm", "/dev/pts/ptmx", "/etc/passwd", "."])
def test_what_is_no_device_stops_the_run(world, path):
    assert "no such device" in world.refuses_to_start("bad-path", "--allow-device", path)


@pytest.mark.one_user
def test_a_link_that_a_command_could_have_planted_is_refused(world):
    world.refuses_to_start("untrusted-symlink", "--allow-device", world.symlink("camera", "/dev/zero"))
