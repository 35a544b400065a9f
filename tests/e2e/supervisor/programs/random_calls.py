"""
random_calls SEED COUNT DIRECTORY: makes random file calls beneath the directory, and prints each with its result.

No path leaves the directory: ".." only ever follows a name, and no symlink has a dot in its target.
"""
import ctypes
import errno
import fcntl
import os
import random
import socket
import stat
import sys

AT_FDCWD, AT_SYMLINK_NOFOLLOW, AT_REMOVEDIR, AT_SYMLINK_FOLLOW, AT_EMPTY_PATH = -100, 0x100, 0x200, 0x400, 0x1000
UTIME_NOW, UTIME_OMIT = (1 << 30) - 1, (1 << 30) - 2
MAX_OPEN_FILES, CLOSED_FD = 8, 99
OPEN_FLAGS = {os.O_CREAT: .5, os.O_EXCL: .15, os.O_TRUNC: .2, os.O_APPEND: .2, os.O_CLOEXEC: .5, os.O_NOFOLLOW: .15,
              os.O_NONBLOCK: .15, os.O_DIRECTORY: .07, os.O_PATH: .05, os.O_TMPFILE: .05, os.O_NOCTTY: .1,
              os.O_NOATIME: .05, os.O_DSYNC: .02, os.O_SYNC: .02, os.O_ASYNC: .03, os.O_DIRECT: .02}
# A confined root has no CAP_FSETID, so it loses the set-id bits where a bare one would not.
MODES = [0o777, 0o777, 0o755, 0o700, 0o1777, 0o666, 0o644, 0o555, 0o300, 0, *([0o4755, 0o2775] if os.geteuid() else [])]

libc = ctypes.CDLL(None, use_errno=True)
dice = random.Random(int(sys.argv[1]))
pick = dice.choice
base = os.path.abspath(sys.argv[3])
workspace = os.stat(".")
open_files = []


def chance(probability):
    return dice.random() < probability


def names():
    return "/".join(pick("abcde") for _ in range(pick([1, 1, 1, 1, 1, 2, 2, 3])))


def relative():
    if chance(.75):
        return names()
    return pick([f"{names()}/", f"{names()}//", f"./{names()}", f"{names()}/.", f"{names()}/..", ".", "",
                 f"{names()}/../{names()}", f"{names()}//{names()}", "n" * 255, "n" * 256, "\udcff\n"])


def descriptor():
    return pick(open_files) if open_files and chance(.95) else CLOSED_FD


def path(follows=False):
    """Only a call that follows its last symlink may end on one in /proc, which is not the command's to change."""
    if chance(.7):
        return relative()
    if follows and open_files and chance(.5):
        return pick(["/proc/self/fd/%d", "/dev/fd/%d", "/proc/thread-self/fd/%d"]) % pick(open_files)
    start = pick([base, "/proc/self/cwd", f"/proc/self/root{base}", f"/dev/fd/{descriptor()}"])
    return f"{start}/{relative() or names()}"


def at(follows=False):
    return (descriptor(), relative()) if chance(.2) else (AT_FDCWD, path(follows))


def call(name, *arguments):
    print(name, ascii(arguments).replace("n" * 255, "<255 bytes>"), end=" = ")
    result = getattr(libc, name)(*[os.fsencode(word) if isinstance(word, str) else word for word in arguments])
    print(errno.errorcode[ctypes.get_errno()] if result < 0 else result)
    return result


def is_fifo(directory, name):
    try:
        return stat.S_ISFIFO(os.stat(name, dir_fd=None if directory == AT_FDCWD else directory).st_mode)
    except OSError:
        return False


def keep(fd):
    if fd < 0:
        return
    status = os.fstat(fd)
    print("  opened", oct(fcntl.fcntl(fd, fcntl.F_GETFL)), fcntl.fcntl(fd, fcntl.F_GETFD), oct(status.st_mode),
          status.st_nlink, status.st_uid, status.st_gid, stat.S_ISREG(status.st_mode) and status.st_size)
    open_files.append(fd)
    if len(open_files) > MAX_OPEN_FILES:
        os.close(open_files.pop(dice.randrange(len(open_files))))


def open_file():
    flags = pick([os.O_RDONLY, os.O_WRONLY, os.O_WRONLY, os.O_RDWR, os.O_RDWR])
    for flag, probability in OPEN_FLAGS.items():
        flags |= flag if chance(probability) else 0
    where = at(not flags & (os.O_NOFOLLOW | os.O_EXCL))
    keep(call("openat", *where, flags | (os.O_NONBLOCK if is_fifo(*where) else 0), pick(MODES)))


def open_directory():
    keep(call("openat", *at(True), os.O_DIRECTORY | pick([0, os.O_PATH])))


def link():
    if chance(.2):
        return call("linkat", descriptor(), "", *at(), AT_EMPTY_PATH)
    flags = pick([0, AT_SYMLINK_FOLLOW])
    call("linkat", *at(flags), *at(), flags)


def mode_for(name, directory=AT_FDCWD):
    """cordon lets nobody lock the workspace."""
    try:
        is_workspace = os.path.samestat(os.stat(name, dir_fd=None if directory == AT_FDCWD else directory), workspace)
    except OSError:
        is_workspace = False
    return pick(MODES) | (0o500 if is_workspace else 0)


def change_mode():
    if chance(.3):
        fd = descriptor()
        return call("fchmod", fd, mode_for(fd))
    flags = pick([0, 0, AT_SYMLINK_NOFOLLOW])
    directory, name = at(not flags)
    call("fchmodat", directory, name, mode_for(name, directory), flags)


def change_owner():
    # In a user namespace the kernel calls a stranger's id invalid, where outside it is forbidden.
    strangers = [] if os.geteuid() else [1234]
    owner = pick([-1, os.geteuid(), *strangers]), pick([-1, os.getegid(), *strangers])
    if chance(.3):
        return call("fchown", descriptor(), *owner)
    flags = pick([0, AT_SYMLINK_NOFOLLOW, AT_EMPTY_PATH])
    call("fchownat", *at(flags != AT_SYMLINK_NOFOLLOW), *owner, flags)


def change_times():
    words = [dice.randrange(1000), pick([0, UTIME_NOW, UTIME_OMIT]), dice.randrange(1000), pick([7, 7, UTIME_OMIT, -1])]
    times = None if chance(.2) else bytes((ctypes.c_long * 4)(*words))
    if chance(.3):
        return call("futimens", descriptor(), times)
    flags = pick([0, AT_SYMLINK_NOFOLLOW])
    call("utimensat", *at(not flags), times, flags)


def change_attribute():
    prefix = pick(["", "l", "f"])
    target = descriptor() if prefix == "f" else path(not prefix)
    name = pick(["user.a", "user.a", "user.b", "unknown.a", ""])
    if chance(.3):
        return call(prefix + "removexattr", target, name)
    call(prefix + "setxattr", target, name, "value", dice.randrange(6), pick([0, 0, os.XATTR_CREATE, os.XATTR_REPLACE]))


def bind():
    name = os.fsencode(path())[:100] or b"a"
    with socket.socket(socket.AF_UNIX) as server:
        call("bind", server.fileno(), bytes(ctypes.c_ushort(socket.AF_UNIX)) + name, 2 + len(name))


ACTIONS = {
    open_file: 10, open_directory: 2, link: 3, change_mode: 2, change_owner: 2, change_times: 2, change_attribute: 3,
    bind: 1,
    lambda: call("mkdirat", *at(), pick(MODES)): 5,
    lambda: call("mknodat", *at(), pick([stat.S_IFIFO, stat.S_IFREG, stat.S_IFSOCK, stat.S_IFDIR]) | 0o666, 0): 1,
    lambda: call("symlinkat", pick([names(), names(), f"{base}/{names()}", names() + "/", ""]), *at()): 2,
    lambda: call("renameat2", *at(), *at(), pick([0, 0, 0, 1, 2, 2, 3])): 6,
    lambda: call("rename", path(), path()): 2,
    lambda: call("unlinkat", *at(), pick([0, 0, AT_REMOVEDIR])): 6,
    lambda: call(pick(["unlink", "rmdir"]), path()): 4,
    lambda: call("truncate", path(True), ctypes.c_long(pick([0, 3, 100, -1]))): 2,
    lambda: call("ftruncate", descriptor(), ctypes.c_long(pick([0, 5]))): 1,
    lambda: call("write", descriptor(), "text", 4): 2,
    lambda: call("faccessat", *at(), pick([os.W_OK, os.R_OK | os.W_OK]), pick([0, AT_SYMLINK_NOFOLLOW])): 1,
    lambda: call("umask", pick([0, 0o022, 0o027, 0o077])): 1,
}

os.makedirs(base, exist_ok=True)
os.chdir(base)
for _ in range(int(sys.argv[2])):
    dice.choices(list(ACTIONS), ACTIONS.values())[0]()
    # A locked directory would make all the later calls fail alike.
    if os.stat(base).st_mode & 0o700 != 0o700:
        os.chmod(base, 0o755)
