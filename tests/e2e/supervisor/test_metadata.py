"""Modes, owners, times, attributes and lengths are confined like contents, and access() tells the truth."""
import pytest

from .common import snippet

FLAGS = """
SIZE = ctypes.sizeof(ctypes.c_long) << 16
GETFLAGS, SETFLAGS, NODUMP = 0x80006601 | SIZE, 0x40006602 | SIZE, 0x40
FSGETXATTR, FSSETXATTR, XFLAG_NOATIME = 0x801c581f, 0x401c5820, 0x40

def set_flag(fd, get, set, flag):
    value = bytearray(fcntl.ioctl(fd, get, bytes(28)))
    struct.pack_into("I", value, 0, struct.unpack_from("I", value)[0] | flag)
    fcntl.ioctl(fd, set, value)
"""
CHANGES = FLAGS + """
def state():
    status = os.stat(path)
    return (status.st_mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns, sorted(os.listxattr(path)),
            fcntl.ioctl(fd, GETFLAGS, bytes(8)))

path = sys.argv[1]
fd, handle = os.open(path, os.O_RDONLY), os.open(path, os.O_PATH)
before = state()
for name, change in {
    "chmod": lambda: os.chmod(path, 0o600),
    "fchmod": lambda: os.fchmod(fd, 0o640),
    "chmod-by-proc": lambda: os.chmod(f"/proc/self/fd/{handle}", 0o660),
    "chown": lambda: os.chown(path, os.geteuid(), os.getegid()),
    "lchown": lambda: os.lchown(path, os.geteuid(), -1),
    "chown-empty-path": lambda: syscall(SYS_fchownat, handle, "", os.geteuid(), -1, 0x1000),
    "touch": lambda: os.utime(path),
    "futimens": lambda: os.utime(fd, (1, 1)),
    "setxattr": lambda: os.setxattr(path, "user.a", b"x"),
    "lsetxattr": lambda: os.setxattr(path, "user.b", b"x", follow_symlinks=False),
    "fsetxattr": lambda: os.setxattr(fd, "user.c", b"x"),
    "removexattr": lambda: os.removexattr(path, "user.a"),
    "acl": lambda: os.setxattr(path, "system.posix_acl_access",
                               struct.pack("<IHHiHHiHHi", 2, 1, 6, -1, 4, 6, -1, 32, 6, -1)),
    "setflags": lambda: set_flag(fd, GETFLAGS, SETFLAGS, NODUMP),
    "fssetxattr": lambda: set_flag(fd, FSGETXATTR, FSSETXATTR, XFLAG_NOATIME),
    "truncate": lambda: os.truncate(path, 3),
    "truncate-by-proc": lambda: os.truncate(f"/proc/self/fd/{fd}", 2),
    "open-to-empty": lambda: os.open(path, os.O_RDONLY | os.O_TRUNC),
}.items():
    print(name, attempt(change))
print("changed", state() != before)
"""


def outcomes(output):
    return dict(line.split() for line in output.splitlines())


def need_attributes(bare):
    if missing := [name for name, outcome in bare.items() if outcome in ("ENOTTY", "ENOTSUP")]:
        pytest.skip(f"needs a file system in /var/tmp that has {missing}")


@pytest.mark.parametrize("path", ["../../outside/file", ".mcp.json"], ids=["outside", "guard"])
def test_no_metadata_changes_where_writing_is_denied(staged, path):
    staged.write(path, "original\n")
    result = staged.run(snippet(CHANGES, path))
    confined, bare = outcomes(result.ok()), outcomes(staged.host(snippet(CHANGES, path)))
    need_attributes(bare)
    assert (bare.pop("changed"), set(bare.values())) == ("True", {"ok"})
    assert confined.pop("changed") == "False" and set(confined.values()) <= {"EACCES", "EROFS", "EPERM"}, confined
    assert result.one("denied")["path"] == str((staged.ws / path).resolve())


@pytest.mark.parametrize("directory", [".", "old"], ids=["root", "old-directory"])
def test_every_metadata_change_works_in_the_workspace(staged, directory):
    bare, confined = (staged.write(f"{directory}/{name}", "original\n") for name in ("bare", "confined"))
    expected = outcomes(staged.host(snippet(CHANGES, bare)))
    need_attributes(expected)
    assert outcomes(staged.run(snippet(CHANGES, confined)).ok()) == expected
    describe = snippet(FLAGS + "fd = os.open(sys.argv[1], 0); status = os.fstat(fd)\n"
                       "print(status.st_mode, status.st_size, os.listxattr(fd), fcntl.ioctl(fd, GETFLAGS, bytes(8)))")
    assert staged.host([*describe, confined]) == staged.host([*describe, bare])


def test_an_open_for_neither_reading_nor_writing_cannot_empty_a_file(staged):
    staged.denies(snippet("os.open(O + '/file', os.O_ACCMODE | os.O_TRUNC)"))


def test_a_symlink_in_the_workspace_is_no_way_to_its_targets_metadata(box):
    box.symlink("link", box.outside / "file")
    for script in ("chmod 600 link", "touch -d @1 link"):
        box.denies(script)
    assert box.run("touch -h -d @1 link").code == 0


def test_a_file_passed_in_for_reading_cannot_be_changed(box):
    for script in ("chmod 600 /dev/stdin", "echo x > /dev/stdin", "truncate -s 0 /dev/stdin"):
        box.denies(script, under=["sh", "-c", 'exec "$@" < "$O/file"', "sh"])


@pytest.mark.stages("namespaces", "landlock", "landlock-abi2", "landlock-docker")
def test_access_says_writable_exactly_where_a_write_works(staged):
    staged.repository()
    staged.write(".mcp.json")
    staged.symlink("link", staged.outside / "file")
    writable = [".", "README", "src", "src/main.c", ".git", "/dev/null"]
    closed = ["..", staged.outside, staged.outside / "file", "link", ".mcp.json", ".git/hooks", ".git/config"]
    command = snippet("""
for path in sys.argv[1:]:
    works = attempt(open, path + "/new" if os.path.isdir(path) else path, "a") == "ok"
    print(os.access(path, os.W_OK), os.access(path, os.W_OK, effective_ids=True), works, os.access(path, os.R_OK))
""", *writable, *closed)
    yes, no = "True True True True", "False False False True"
    assert staged.run(command).ok().splitlines() == [yes] * len(writable) + [no] * len(closed)
    assert set(staged.host(command).splitlines()) == {yes}
