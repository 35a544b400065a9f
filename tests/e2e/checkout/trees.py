"""What a tree holds, as an apply must bring it over: types, permission bits and content."""
import contextlib
import os
import stat
from pathlib import Path


@contextlib.contextmanager
def opened(path, mode):
    """Lets the owner read a path whatever its mode."""
    wanted = 0o500 if stat.S_ISDIR(mode) else 0o400
    is_closed = os.geteuid() != 0 and mode & wanted != wanted
    if is_closed:
        os.chmod(path, stat.S_IMODE(mode) | wanted)
    yield
    if is_closed:
        os.chmod(path, stat.S_IMODE(mode))


def read(root, prefix=""):
    """Maps each relative path, but for the top's .git, to a mode as ls shows it and the content."""
    found = {}
    for name in sorted(set(os.listdir(root)) - {".git"} if not prefix else os.listdir(root)):
        path = Path(root, name)
        mode = path.lstat().st_mode
        found[prefix + name] = (stat.filemode(mode), os.readlink(path) if stat.S_ISLNK(mode) else None)
        with opened(path, mode):
            if stat.S_ISDIR(mode):
                found.update(read(path, f"{prefix}{name}/"))
            elif stat.S_ISREG(mode):
                found[prefix + name] = (stat.filemode(mode), path.read_bytes())
    return found


def for_git(tree):
    """Git knows no directories, and one permission bit."""
    return {path: (mode if mode[0] == "l" else "-rwxr-xr-x" if mode[3] == "x" else "-rw-r--r--", content)
            for path, (mode, content) in tree.items() if mode[0] in "-l"}


def write_for_git(world, root, tree):
    for path, (mode, content) in for_git(tree).items():
        if mode[0] == "l":
            world.symlink(root / path, content)
        else:
            world.write(root / path, content, 0o755 if mode[3] == "x" else 0o644)
    return world.mkdir(root)


def differences(found, expected):
    """Short enough to read in a failure."""
    return {path: (str(found.get(path))[:200], str(expected.get(path))[:200])
            for path in sorted(found.keys() | expected.keys()) if found.get(path) != expected.get(path)}
