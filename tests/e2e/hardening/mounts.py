"""FUSE file systems for root, each in a private mount namespace that ends with the test."""
import os
from pathlib import Path

import pytest

from support import hosts
from support.waiting import wait_for
from support.world import python

IMAGE_BYTES = 8 << 20


def serve(world, daemon, directory):
    """Starts a daemon that mounts the directory. Gives a launcher that enters its namespace."""
    if not os.access("/dev/fuse", os.R_OK | os.W_OK) or world.call(["unshare", "--mount", "true"]).code != 0:
        pytest.skip("needs /dev/fuse and the right to mount")
    child = world.spawn(["unshare", "--mount", *daemon])

    def is_mounted():
        assert child.poll() is None, child.stderr.read()
        return f" {directory} " in Path(f"/proc/{child.pid}/mounts").read_text()

    wait_for(is_mounted, f"{directory} to be mounted")
    return ["nsenter", f"--mount=/proc/{child.pid}/ns/mnt", f"--wdns={world.ws}"]


def workspace_that_ignores_case(world):
    """Gives a launcher under which the workspace is an empty NTFS volume."""
    driver = hosts.need_program("lowntfs-3g")
    image = world.write(world.root / "image")
    os.truncate(image, IMAGE_BYTES)
    world.host(["mkntfs", "--quiet", "--quick", "--force", image], env={"PATH": "/usr/sbin:/sbin:/usr/bin"})
    return serve(world, [driver, "-o", "ignore_case,no_detach", image, world.ws], world.ws)


def made_up_files(world, directory, *arguments):
    source = (Path(__file__).parent / "programs/made_up_files.py").read_text()
    return serve(world, python(source, world.mkdir(directory), *arguments), directory)


def fake_socket_file(world, inode):
    """Gives a launcher, and the path under it of a socket's file with this inode number."""
    return made_up_files(world, world.root / "mount", "one-inode", inode), world.root / "mount/socket"
