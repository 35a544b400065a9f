"""Inside a runner a command is started, signalled and ended as under any other back end."""
import os
import signal

import pytest

from support.terminal import CTRL_C, CTRL_Z, PROMPT, Terminal, interactive_shell
from support.waiting import wait_for
from support.world import finish, python, shell

pytestmark = pytest.mark.unprivileged


def test_arguments_streams_and_descriptors_are_the_callers(bwrap):
    assert bwrap.run(["printf", "%s|", "", "--bind", b"\xff\n"]).stdout == b"|--bind|\xff\n|"
    result = bwrap.run("cat; echo error >&2; pwd", input=b"input\n")
    assert (result.ok(), result.err) == (f"input\n{bwrap.ws}\n", "error\n")
    state = "ls /proc/self/fd; grep -E 'Sig(Blk|Ign)' /proc/self/status; umask"
    with open(bwrap.outside / "file") as extra:
        keywords = {"pass_fds": [extra.fileno()], "under": ["nohup"]}
        assert bwrap.run(state, **keywords).ok() == bwrap.host(state, **keywords)


def test_an_inherited_directory_does_not_lead_out(bwrap):
    fd = os.open(bwrap.outside, os.O_RDONLY)
    bwrap.cleanup.callback(os.close, fd)
    bwrap.denies(f"touch /proc/self/fd/{fd}/new", pass_fds=[fd])


def test_each_way_to_end_has_its_status(bwrap):
    assert [bwrap.run(command).code for command in ("exit 7", ["absent"], [bwrap.write("plain")])] == [7, 127, 126]
    assert bwrap.run("kill -TERM $$").one("exit")["signal"] == signal.SIGTERM
    assert bwrap.run("sleep 600 & sleep 600", "--timeout", "0.05").code == 124
    assert bwrap.run(["dd", "if=/dev/zero", "of=big", "count=9"], "--limit", "file-size=1024").code == 153
    assert bwrap.processes() == []


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_a_signal_reaches_the_command_and_spares_the_runner(bwrap, send):
    child = bwrap.spawn(bwrap.argv("trap 'echo caught; exit 3' TERM; sleep 600 & echo; wait", "--quiet"))
    child.stdout.readline()
    send(child.pid, signal.SIGTERM)
    result = finish(child)
    assert (result.code, result.out) == (3, "caught\n")


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_everything_dies_with_cordon(bwrap, send):
    child = bwrap.spawn(bwrap.argv("setsid sleep 600 & echo; wait"))
    child.stdout.readline()
    send(child.pid, signal.SIGKILL)
    finish(child)
    wait_for(lambda: not bwrap.processes(), "the end of every process")


def test_a_closed_stream_ends_while_the_command_runs(bwrap):
    child = bwrap.spawn(bwrap.argv("exec >&-; sleep 600"))
    assert child.stdout.read() == b"" and child.poll() is None


def test_the_terminal_has_a_name_and_its_keys_work(bwrap):
    terminal = Terminal(bwrap, bwrap.argv("tty; echo direct >/dev/tty; exec sleep 600", "--quiet"))
    terminal.expect("/dev/console\ndirect\n")
    terminal.type(CTRL_C)
    assert terminal.wait() == -signal.SIGINT

    terminal = interactive_shell(bwrap)
    terminal.type(shell(bwrap.argv(python("print('up'); print('got', input())"), "--quiet")) + "\n")
    terminal.expect("up\n")
    terminal.type(CTRL_Z)
    terminal.expect(f"(?s)Stopped.*{PROMPT}")
    terminal.type("fg\nword\n")
    terminal.expect("got word")
