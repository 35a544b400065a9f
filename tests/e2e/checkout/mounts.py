"""Mounts that only one test and its commands can see."""
import ctypes
import os
import stat

import pytest

from support import hosts
from support.accounts import INVOKER

CLONE_NEWNS, MS_BIND, MS_REC, MS_PRIVATE, MS_REMOUNT = 0x20000, 0x1000, 0x4000, 0x40000, 0x20
FUSE = "/dev/fuse"
libc = ctypes.CDLL(None, use_errno=True)


def checked(result):
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def mount(source, target, type=None, flags=0, options=None):
    words = [word and os.fsencode(word) for word in (source, target, type, options)]
    checked(libc.mount(*words[:3], ctypes.c_ulong(flags), words[3]))


def make_private(world):
    """Moves this thread, and so what it starts, to a mount namespace of its own until the world ends."""
    if not INVOKER.is_root:
        pytest.skip("needs root, to mount")
    before, directory = os.open("/proc/thread-self/ns/mnt", os.O_RDONLY), os.getcwd()
    world.cleanup.callback(os.close, before)
    if libc.unshare(CLONE_NEWNS) < 0:
        pytest.skip("needs a mount namespace")
    world.cleanup.callback(os.chdir, directory)
    world.cleanup.callback(lambda: checked(libc.setns(before, CLONE_NEWNS)))
    mount(None, "/", flags=MS_REC | MS_PRIVATE)


def tmpfs(world, path, size="64m"):
    make_private(world)
    path = world.mkdir(path)
    mount("test", path, "tmpfs", options=f"size={size},mode=755,uid={world.account.uid},gid={world.account.gid}")
    return path


def resize(path, size):
    mount(None, path, flags=MS_REMOUNT, options=f"size={size}")


def stage_fuse(world, mode):
    """Covers /dev/fuse with a node of this mode. Distributions give theirs 0666."""
    node = tmpfs(world, world.root / f"devices-{mode:o}") / "fuse"
    os.mknod(node, stat.S_IFCHR, os.stat(FUSE).st_rdev)
    node.chmod(mode)
    mount(node, FUSE, flags=MS_BIND)


def need_fuse(world):
    hosts.need_program("fuse-overlayfs")
    if not os.path.exists(FUSE):
        pytest.skip(f"needs {FUSE}")
    if not world.account.is_root and os.stat(FUSE).st_mode & 0o006 != 0o006:
        stage_fuse(world, 0o666)
