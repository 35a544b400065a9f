"""The calls that the seccomp filter refuses, and other ways to reach a process outside."""
import platform
import subprocess
import termios

import pytest

from support import hosts
from support.terminal import Terminal
from support.toolbox import call_numbers
from support.world import HIDDEN, python, shell

PROCESS_KEYRING, PTRACE_SEIZE = -2, 0x4206
SETXATTRAT = 463  # The same on every architecture, and newer than most headers.
RAW_CALL = """
import ctypes, os, struct, sys
def call(*arguments):
    words = [ctypes.c_long(word) if isinstance(word, int) else word for word in arguments]
    if ctypes.CDLL(None, use_errno=True).syscall(*words) < 0:
        sys.exit(os.strerror(ctypes.get_errno()))
"""


def raw_call(number, arguments):
    return python(f"{RAW_CALL}call({call_numbers().get(number, number)}, {arguments})")


def assert_looks_unimplemented(box, command, needs):
    if (bare := box.call(command)).code != 0:
        pytest.skip(f"needs {needs}: {bare.err.strip()}")
    box.denies(command, says="Function not implemented")


@pytest.mark.parametrize("request_number", [termios.TIOCSTI, termios.TIOCSTI | 1 << 32], ids=["plain", "high-bits"])
def test_the_command_cannot_type_into_the_callers_terminal(any_box, request_number):
    typist = raw_call("ioctl", f"0, {request_number}, b'!'")

    def line_read_after(command):
        terminal = Terminal(any_box, f'{shell(command)} || true; echo ready; read -r line; echo "[$line]"')
        terminal.expect("ready\n")
        terminal.type("typed\n")
        return terminal.expect(r"\[(.*)\]\n")[1], terminal.transcript

    if line_read_after(typist)[0] != "!typed":
        pytest.skip("needs TIOCSTI (dev.tty.legacy_tiocsti)")
    line, transcript = line_read_after(any_box.argv(typist, "--quiet"))
    assert line == "typed" and "Operation not permitted" in transcript


@pytest.mark.parametrize("call, arguments", [
    ("add_key", f"b'user', b'test', b'x', 1, {PROCESS_KEYRING}"), ("keyctl", f"0, {PROCESS_KEYRING}, 1"),
], ids=["add_key", "keyctl"])
def test_keyrings_look_unimplemented(any_box, call, arguments):
    assert_looks_unimplemented(any_box, raw_call(call, arguments), "kernel keyrings")


def test_io_uring_looks_unimplemented(any_box):
    assert_looks_unimplemented(any_box, raw_call("io_uring_setup", "1, ctypes.create_string_buffer(120)"), "io_uring")


def test_a_call_newer_than_the_filter_looks_unimplemented(any_box):
    command = raw_call(SETXATTRAT, "-100, os.environb[b'O'] + b'/file', 0, b'user.test', bytes(16), 16")
    assert_looks_unimplemented(any_box, command, "setxattrat, in Linux 6.13, and user attributes")


@pytest.mark.skipif(platform.machine() != "x86_64", reason="needs x86-64")
def test_32_bit_calls_are_no_way_round_the_filter(any_box):
    assert_looks_unimplemented(any_box, [any_box.toolbox.program("call_32_bit")], "the kernel's 32-bit emulation")


def test_the_command_cannot_get_mounts_of_its_own(any_box):
    hosts.need_backend(any_box, "namespaces")
    any_box.denies(["unshare", "--user", "--mount", "--propagation", "unchanged", "true"])


def test_threads_and_posix_spawn_work(any_box):
    source = """
import os, threading
thread = threading.Thread(target=lambda: os.waitpid(os.posix_spawn("/bin/echo", ["echo", "spawned"], {}), 0))
thread.start()
"""
    assert any_box.run(python(source)).ok() == "spawned\n"


@pytest.mark.parametrize("script", [
    'echo x > "/proc/$VICTIM/root$O/new"', 'cat "/proc/$VICTIM/cwd/../.netrc"', 'cat "/proc/$VICTIM/environ"',
    'echo x >> "/proc/$VICTIM/fd/1"',
])
def test_a_host_process_is_no_way_out_through_proc(any_box, script):
    any_box.write(any_box.home / ".netrc", "secret\n")
    victim = any_box.spawn('exec >> "$O/file"; echo ready >&2; read -r line', stdin=subprocess.PIPE)
    assert victim.stderr.readline() == b"ready\n"
    any_box.denies(script, "--no-proc", env={"VICTIM": victim.pid}, says=HIDDEN)


def test_a_host_process_cannot_be_traced(any_box):
    # It invites any tracer, so that Yama is not what refuses.
    victim = any_box.spawn(python("import ctypes as c; c.CDLL(None).prctl(0x59616d61, c.c_long(-1), 0, 0, 0);"
                                  "print('ready', flush=True); input()"), stdin=subprocess.PIPE)
    assert victim.stdout.readline() == b"ready\n"
    any_box.denies(raw_call("ptrace", f"{PTRACE_SEIZE}, {victim.pid}, 0, 0"), says="No such process|not permitted")


def test_the_limits_of_a_host_process_cannot_be_changed(any_box):
    victim = any_box.spawn(["sleep", "600"])
    any_box.denies(["prlimit", "--pid", victim.pid, "--core=0"], says="No such process|not permitted")


def test_a_removed_variable_cannot_be_read_from_cordons_own_processes(any_box):
    script = 'pid=$$; while [ "$pid" -gt 0 ]; do cat /proc/$pid/environ || true; [ $pid = "$TOP" ] && break;' \
             'pid=$(awk "/^PPid/ { print \\$2 }" /proc/$pid/status); done'
    launcher = ["bash", "-c", 'TOP=$$ exec "$@"', "-"]
    assert "hunter2" in any_box.host(script, env={"API_TOKEN": "hunter2"}, under=launcher)
    result = any_box.run(script, "--unset-env", "API_TOKEN", env={"API_TOKEN": "hunter2"}, under=launcher)
    assert "HOME=" in result.ok() and "hunter2" not in result.out


@pytest.mark.backends("namespaces")
def test_the_command_has_namespaces_of_its_own_and_sees_no_host_process(any_box):
    script = "readlink /proc/self/ns/{user,mnt,pid,ipc,uts,net}"
    assert set(any_box.run(script).ok().split()).isdisjoint(any_box.host(script).split())
    assert any_box.run("cd /proc; echo [0-9]*").ok() == "1 2\n"
