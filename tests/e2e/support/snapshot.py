"""The state of directory trees, to compare and to go back to."""
import os
import shutil
import stat
from typing import NamedTuple


class Entry(NamedTuple):
    mode: int
    uid: int
    gid: int
    content: object  # A file's bytes or a link's target.
    mtime_ns: int  # Files only: a directory's changes with its entries.
    attributes: tuple


def describe(path):
    status = os.lstat(path)
    content, mtime_ns, attributes = None, 0, ()
    if stat.S_ISLNK(status.st_mode):
        content = os.readlink(path)
    elif os.access(path, os.R_OK):
        attributes = tuple((name, os.getxattr(path, name)) for name in sorted(os.listxattr(path))
                           if name.startswith("user."))
        if stat.S_ISREG(status.st_mode):
            with open(path, "rb") as file:
                content, mtime_ns = file.read(), status.st_mtime_ns
    return Entry(status.st_mode, status.st_uid, status.st_gid, content, mtime_ns, attributes)


def take(*roots):
    """Maps every path in the trees to its entry."""
    entries = {}
    for root in map(str, roots):
        if os.path.lexists(root):
            entries[root] = describe(root)
        for directory, subdirectories, files in os.walk(root):
            for name in subdirectories + files:
                entries[os.path.join(directory, name)] = describe(os.path.join(directory, name))
    return entries


def differences(before, after):
    return sorted(path for path in before.keys() | after.keys() if before.get(path) != after.get(path))


def remove(path):
    if os.path.isdir(path) and not os.path.islink(path):
        shutil.rmtree(path)
    elif os.path.lexists(path):
        os.unlink(path)


def recreate(path, entry):
    if stat.S_ISLNK(entry.mode):
        os.symlink(entry.content, path)
    elif stat.S_ISDIR(entry.mode):
        os.makedirs(path, exist_ok=True)
        for name in os.listxattr(path):
            if name.startswith("user."):
                os.removexattr(path, name)
    else:
        assert stat.S_ISREG(entry.mode), f"cannot restore the special file {path}"
        with open(path, "xb") as file:
            file.write(entry.content)
        os.utime(path, ns=(entry.mtime_ns, entry.mtime_ns))
    os.lchown(path, entry.uid, entry.gid)
    for name, value in entry.attributes:
        os.setxattr(path, name, value)
    if not stat.S_ISLNK(entry.mode):
        os.chmod(path, stat.S_IMODE(entry.mode))


def restore(before, *roots):
    """Touches only what changed, so that a listening socket in the tree survives."""
    after = take(*roots)
    for path in differences(before, after):
        if not all(path in state and stat.S_ISDIR(state[path].mode) for state in (before, after)):
            remove(path)
        if path in before:
            recreate(path, before[path])
    assert differences(before, take(*roots)) == []
