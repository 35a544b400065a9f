"""Exit statuses, and finding the program."""
import signal

import pytest

from support.world import python

pytestmark = pytest.mark.unprivileged


@pytest.mark.parametrize("status", [0, 1, 7, 124, 125, 126, 127, 130, 255])
def test_the_commands_status_is_passed_on_and_is_no_error_of_cordons(box, status):
    result = box.run(f"exit {status}")
    assert (result.code, result.stderr, result.all("error")) == (status, b"", [])
    assert (result.one("exit")["code"], result.one("exit")["timedOut"]) == (status, False)


@pytest.mark.parametrize("name", ["SIGHUP", "SIGINT", "SIGKILL", "SIGSEGV", "SIGTERM", "SIGRTMIN"])
def test_death_by_signal_gives_128_plus_its_number(box, name):
    number = getattr(signal, name)
    result = box.run(f"ulimit -c 0; kill -{number} $$; sleep 600")
    assert result.code == result.one("exit")["code"] == 128 + number


def test_an_orphans_status_is_not_taken_for_the_commands(box):
    source = """
import os, sys, time
reader, writer = os.pipe()
if os.fork() == 0:
    orphan = os.fork()
    if orphan:
        os.write(writer, str(orphan).encode())
    os._exit(9)
os.wait()
orphan = int(os.read(reader, 16))
while os.path.exists(f"/proc/{orphan}"):  # Until something has reaped it.
    time.sleep(0.005)
sys.exit(3)
"""
    assert box.run(python(source)).code == 3


def test_the_status_survives_a_caller_that_ignores_sigchld(box):
    assert box.run(["sh", "-c", "exit 7"], under=["env", "--ignore-signal=CHLD"]).code == 7


@pytest.mark.parametrize("program", ["no-such-program", "./absent", "", "./orphan-script"])
def test_a_missing_program_gives_127(box, program):
    box.write("orphan-script", "#!/no/such/interpreter\n", mode=0o755)
    result = box.run([program])
    assert (result.code, result.one("error")["code"]) == (127, "not-found")
    assert result.err.startswith("cordon: not-found: ") and program.removeprefix("./") in result.err


@pytest.mark.parametrize("program", ["./plain", "./directory", "plain"])
def test_a_file_that_cannot_be_executed_gives_126(box, program):
    box.write("plain", "#!/bin/sh\n")
    box.mkdir("directory")
    result = box.run([program], env={"PATH": box.ws})
    assert (result.code, result.one("error")["code"]) == (126, "not-executable")
    assert program.removeprefix("./") in result.err


def test_the_search_passes_over_a_file_that_cannot_be_executed(box):
    box.write("first/tool", "#!/bin/sh\necho first\n")
    box.write("second/tool", "#!/bin/sh\necho second\n", mode=0o755)
    assert box.run(["tool"], env={"PATH": f"/absent:{box.ws}/first:{box.ws}/second"}).ok() == "second\n"


def test_a_script_without_an_interpreter_line_runs_in_sh(box):
    box.write("script", 'echo "got $1"\n', mode=0o755)
    assert box.run(["./script", "a b"]).ok() == "got a b\n"
