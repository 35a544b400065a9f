"""Arguments, streams, descriptors and identity are as they are outside."""
import os
import random
import socket
import subprocess

import pytest

from support.waiting import PATIENCE_S
from support.world import finish, python

LIST_DESCRIPTORS = python("""
import os
def is_open(fd):
    try:
        return os.fstat(fd)
    except OSError:
        return False
os.write(9, repr([fd for fd in range(1024) if is_open(fd)]).encode())
""")


def redirected(redirections):
    """A launcher that applies the shell's redirections as the account."""
    return ["bash", "-c", f'exec "$@" {redirections}', "-"]


def test_arguments_arrive_byte_for_byte(box):
    words = [b"a b", b"", b"x!y", b"$HOME", b"two\nlines", b"\xff\xfe", b"--", b"--help", b"*", b"'\"\\", b"x" * 100000]
    assert box.run(["printf", "%s\\0", *words]).stdout == b"".join(word + b"\0" for word in words)


def test_the_programs_name_is_as_typed(box):
    assert box.run(["cat", "/proc/self/cmdline"]).ok() == "cat\0/proc/self/cmdline\0"


def test_options_end_at_the_program(world):
    assert world.cordon("run", "--quiet", "echo", "--strict", "-c").ok() == "--strict -c\n"


@pytest.mark.parametrize("words", [["run", "-c"], ["-c"]], ids=" ".join)
def test_a_string_runs_in_bash(world, words):
    assert world.cordon(*words, 'names=(a "b c"); [[ -d $W ]] && echo "${names[1]}"').ok() == "b c\n"
    assert world.cordon(*words, 'echo x > "$O/new"').code == 1 and not (world.outside / "new").exists()


def test_streams_carry_every_byte(any_box):
    data = random.Random(0).randbytes(3 << 20)
    result = any_box.run("tee copy; cat copy >&2", input=data)
    assert result.code == 0 and result.stdout == data and result.stderr == data


def test_streams_are_the_callers_own_files(box):
    box.write(box.outside / "input", "one\ntwo\n")
    with open(box.outside / "input", "rb", 0) as stdin, open(box.outside / "file", "ab") as stdout:
        assert box.run('read -r line; echo "$line"', stdin=stdin, stdout=stdout).code == 0
        assert stdin.tell() == len("one\n")
    assert box.read(box.outside / "file") == "original\none\n"


def test_a_reader_sees_the_end_of_a_stream_that_the_command_closes(box):
    ours, theirs = socket.socketpair()
    with ours, theirs:
        script = f"echo last >&{theirs.fileno()}; exec >&- {theirs.fileno()}>&-; read -r line"
        child = box.spawn(box.argv(script), stdin=subprocess.PIPE, stdout=theirs, pass_fds=[theirs.fileno()])
        theirs.close()
        ours.settimeout(PATIENCE_S)
        assert (ours.recv(8), ours.recv(8), child.poll()) == (b"last\n", b"", None)
    assert finish(child, b"go\n").code == 0


def test_a_closed_pipe_ends_the_command_with_sigpipe(box):
    child = box.spawn(box.argv(["yes"], "--quiet"))
    assert child.stdout.read(2) == b"y\n"
    child.stdout.close()
    assert (child.wait(PATIENCE_S), child.stderr.read()) == (141, b"")


@pytest.mark.parametrize("redirections", ["", "3<\"$O/file\" 200>\"$O/log\"", "<&-", ">&-", "2>&-", "<&- >&- 2>&-"])
def test_the_command_has_exactly_the_callers_descriptors(any_box, redirections):
    launcher = redirected(f"9>&1 {redirections}")
    assert any_box.run(LIST_DESCRIPTORS, under=launcher).ok() == any_box.host(LIST_DESCRIPTORS, under=launcher)


def test_inherited_descriptors_work_beyond_the_policy(any_box):
    launcher = redirected('3<"$O/file" 4>"$O/log"')
    any_box.run("cat <&3 >&4", "--hide", any_box.outside, under=launcher).ok()
    assert any_box.read(any_box.outside / "log") == "original\n"


def test_process_substitution_works(box):
    launcher = ["bash", "-c", 'exec "$@" <(echo outer)', "-"]
    assert box.run(["bash", "-c", 'cat "$0" <(echo inner)'], under=launcher).ok() == "outer\ninner\n"


def test_an_inherited_directory_works_within_the_policy(any_box):
    source = "import os; print(os.listdir(3)); os.mkdir('new', dir_fd=4)"
    assert any_box.run(python(source), under=redirected('3<"$O" 4<.')).ok() == "['file']\n"
    assert (any_box.ws / "new").is_dir()


@pytest.mark.parametrize("action", [
    "os.mkdir('new', dir_fd=3)", "os.fchdir(3); os.unlink('file')", "open('/proc/self/fd/3/file', 'w')",
    "os.open('../home/.netrc', os.O_RDONLY, dir_fd=3)",
])
def test_an_inherited_directory_is_no_way_out(any_box, action):
    any_box.write(any_box.home / ".netrc", "secret\n")
    any_box.denies(python(f"import os; {action}"), under=redirected('3<"$O"'))


@pytest.mark.parametrize("script", ["echo x > /proc/self/fd/0", "echo x >> /dev/stdin", "chmod 600 /dev/stdin"])
def test_a_file_passed_for_reading_cannot_be_changed(box, script):
    box.denies(script, under=redirected('<"$O/file"'))


def test_identity_and_inherited_settings_are_unchanged(any_box):
    script = "id -u; id -g; id -un; pwd -P; umask; ulimit -n -s -c; nice; uname -n; touch new; stat -c %u:%g:%a new"
    launcher = ["nice", "-n", "3", "bash", "-c", 'rm -f new; umask 027; ulimit -Sn 300; exec "$@"', "-"]
    assert any_box.run(script, under=launcher).ok() == any_box.host(script, under=launcher)


def test_many_runs_at_once_do_not_disturb_each_other(box):
    children = [box.spawn(box.argv(f"read -r line; echo {n} > f{n}; cat f{n}"), stdin=subprocess.PIPE)
                for n in range(12)]
    assert [finish(child, b"go\n").ok() for child in children] == [f"{n}\n" for n in range(12)]


@pytest.mark.parametrize("under", [[], ["taskset", "-c", min(os.sched_getaffinity(0))]], ids=["free", "pinned"])
def test_the_command_may_use_the_callers_processors(box, under):
    show = "grep Cpus_allowed_list /proc/self/status"
    assert box.run(show, under=under).ok() == box.host(show, under=under)


@pytest.mark.backends("namespaces")
def test_the_keeper_does_not_show_the_hosts_network(box):
    with socket.create_server(("127.0.0.1", 0)) as server:
        find = f"grep -c :{server.getsockname()[1]:04X} /proc/1/net/tcp"
        assert (box.call(find.replace("/1/", "/self/")).out, box.run(find).out) == ("1\n", "0\n")
