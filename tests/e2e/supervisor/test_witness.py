"""Each denied write is one `denied` event that says what, who and how to allow it."""
import subprocess

import pytest

from support.processes import status_field
from support.world import finish

from .common import denied_paths, next_line, snippet

# Each call, by the name that every architecture has for it, and the path in $O that it is denied.
WRITES = {
    "create": ("syscall(SYS_openat, AT_FDCWD, O + '/new', os.O_CREAT | os.O_WRONLY, 0o644)", "openat", "new"),
    "append": ("open(O + '/file', 'a')", "openat", "file"),
    "empty": ("os.open(O + '/file', os.O_RDONLY | os.O_TRUNC)", "openat", "file"),
    "openat2": ("syscall(SYS_openat2, AT_FDCWD, O + '/file', struct.pack('3Q', os.O_RDWR, 0, 0), 24)", "openat2",
                "file"),
    "tmpfile": ("os.open(O + '/dir', os.O_TMPFILE | os.O_RDWR)", "openat", "dir"),
    "mkdir": ("os.mkdir('new', dir_fd=directory)", "mkdirat", "new"),
    "fifo": ("os.mkfifo('new', dir_fd=directory)", "mknodat", "new"),
    "symlink": ("os.symlink('file', 'new', dir_fd=directory)", "symlinkat", "new"),
    "link": ("os.link('file', 'new', src_dir_fd=directory, dst_dir_fd=directory)", "linkat", "new"),
    "link-in": ("os.link('file', 'new', src_dir_fd=directory)", "linkat", "file"),
    "unlink": ("os.unlink('file', dir_fd=directory)", "unlinkat", "file"),
    "rmdir": ("os.rmdir('dir', dir_fd=directory)", "unlinkat", "dir"),
    "move-in": ("syscall(SYS_renameat2, directory, 'file', AT_FDCWD, 'new', 0)", "renameat2", "file"),
    "move-out": ("syscall(SYS_renameat2, AT_FDCWD, 'mine', directory, 'new', 0)", "renameat2", "new"),
    "exchange": ("syscall(SYS_renameat2, AT_FDCWD, 'mine', directory, 'file', 2)", "renameat2", "file"),
    "truncate": ("os.truncate(O + '/file', 0)", "truncate", "file"),
    "chmod": ("os.chmod('file', 0o600, dir_fd=directory)", "fchmodat", "file"),
    "fchmod": ("os.fchmod(file, 0o600)", "fchmod", "file"),
    "chown": ("os.chown('file', os.geteuid(), -1, dir_fd=directory)", "fchownat", "file"),
    "fchown": ("os.fchown(file, os.geteuid(), -1)", "fchown", "file"),
    "times": ("os.utime(O + '/file', (1, 1))", "utimensat", "file"),
    "setxattr": ("os.setxattr(O + '/file', 'user.new', b'x')", "setxattr", "file"),
    "removexattr": ("os.removexattr(file, 'user.old')", "fremovexattr", "file"),
}
OPEN_BOTH = "directory, file = os.open(O, os.O_RDONLY), os.open(O + '/file', os.O_RDONLY)\n"


@pytest.mark.parametrize("write", WRITES)
def test_every_kind_of_write_is_recorded_in_full(box, write):
    source, call, name = WRITES[write]
    box.mkdir(box.outside / "dir")
    box.write("mine")
    box.host(snippet("os.setxattr(O + '/file', 'user.old', b'x')"))
    result = box.denies(snippet(OPEN_BOTH + source), says="Permission denied|Read-only|not permitted|cross-device")
    assert result.denials == [{"event": "denied", "op": "write", "call": call, "path": f"{box.outside}/{name}",
                               "program": "python3", "rule": "default", "grant": str(box.outside)}]


def test_binding_a_socket_outside_is_a_denied_write(box):
    command = snippet("socket.socket(socket.AF_UNIX).bind(O + '/new'); os.unlink(O + '/new')")
    denial = box.denies(command).one("denied")
    assert (denial["op"], denial["call"], denial["path"]) == ("write", "bind", f"{box.outside}/new")


@pytest.mark.parametrize("spelling", ["../../outside/./new", "link/new", "dangling", "/proc/self/cwd/link/new",
                                      "/dev/fd/7/new"])
def test_the_path_is_absolute_and_resolved(box, spelling):
    box.symlink("link", box.outside)
    box.symlink("dangling", box.outside / "new")
    assert denied_paths(box.denies(f'exec 7< "$O"; echo x > {spelling}')) == [f"{box.outside}/new"]


def test_the_program_is_the_one_that_made_the_call(box):
    result = box.denies('touch "$O/a" || true; (env mkdir "$O/b")')
    assert [denial["program"] for denial in result.denials] == ["touch", "mkdir"]


def test_the_grant_is_never_the_home_directory(box):
    box.mkdir(box.home / ".config")
    result = box.denies("touch ~/notes ~/.config/tool")
    assert [denial["grant"] for denial in result.denials] == [f"{box.home}/notes", f"{box.home}/.config"]


def test_the_rule_is_the_users_own_where_that_decides(box):
    box.mkdir("vendor")
    assert "--read" in box.denies("touch vendor/new", "--read", "vendor").one("denied")["rule"]


def test_read_only_mode_records_writes_to_the_workspace(box):
    denial = box.denies("echo x > new", "--mode", "read-only").one("denied")
    assert (denial["path"], denial["grant"]) == (f"{box.ws}/new", str(box.ws))


def test_a_repeated_denial_is_one_event(box):
    result = box.denies('for round in 1 2 3; do touch "$O/a" "$O/b" || true; done; mkdir "$O/c"')
    assert denied_paths(result) == [f"{box.outside}/{name}" for name in "abc"]


def test_a_denial_is_reported_while_the_command_still_runs(box):
    child = box.spawn(box.argv('touch "$O/new" 2> /dev/null || read -r', "--report-fd", 1), stdin=subprocess.PIPE)
    assert '"start"' in next_line(child.stdout)
    assert f"{box.outside}/new" in next_line(child.stdout)
    assert finish(child, b"\n").code == 0


def test_the_report_stops_at_a_thousand_denials_and_says_so(box):
    result = box.denies(snippet("for n in range(1200): attempt(os.mkdir, f'{O}/{n}')\nos.mkdir(O + '/last')"),
                        quiet=False)
    assert denied_paths(result) == [f"{box.outside}/{n}" for n in range(1000)]
    assert result.one("exit")["moreDenials"] is True
    assert "more denials" in result.err


@pytest.mark.one_user
def test_many_denials_cost_no_more_memory_than_a_thousand(box):
    source = """
for first, last in (0, 2000), (2000, 60000):
    print(sum(attempt(os.mkdir, f"{O}/{n:0200}") != "ok" for n in range(first, last)), flush=True)
    input()
"""
    child = box.spawn(box.argv(snippet(source), "--quiet"), stdin=subprocess.PIPE)
    peaks_kb = []
    for count in (2000, 58000):
        assert next_line(child.stdout) == f"{count}\n"
        peaks_kb.append(int(status_field(child.pid, "VmHWM").split()[0]))
        child.stdin.write(b"\n")
    assert peaks_kb[1] - peaks_kb[0] < 256
