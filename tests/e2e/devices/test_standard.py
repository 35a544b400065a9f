"""The devices that every mode has, and no others."""
import os

import pytest

from support.terminal import Terminal
from support.world import HIDDEN, python, shell

MODES = ["--mode workspace-write", "--mode read-only", "--strict"]
USE_STANDARD_NAMES = "echo a > /dev/stdout; head -c1 /proc/self/maps /dev/urandom > /dev/null; echo b >> /dev/fd/1"


@pytest.mark.parametrize("options", MODES)
def test_the_usual_devices_work(any_box, options):
    script = "echo x > /dev/null; for d in zero full random urandom; do head -c2 /dev/$d | wc -c; done;" \
             "echo x > /dev/full"
    result = any_box.run(script, *options.split())
    assert result.out == "2\n" * 4 and "No space left" in result.err


@pytest.mark.parametrize("options", MODES)
def test_multiprocessing_has_its_shared_memory(any_box, options):
    source = "import multiprocessing as m; print(m.Pool(2).map(abs, [-1]))"
    assert any_box.run(python(source), *options.split()).ok() == "[1]\n"


@pytest.mark.parametrize("options", MODES)
def test_the_command_can_make_terminals(any_box, options):
    assert any_box.run(python("import pty; pty.spawn(['tty'])"), *options.split()).ok().startswith("/dev/pts/")


@pytest.mark.parametrize("options", MODES)
@pytest.mark.parametrize("plumbing", ["| cat", '> "$O/log"; cat "$O/log"', ""], ids=["pipe", "file", "terminal"])
def test_dev_stdout_works_whatever_it_is(any_box, plumbing, options):
    confined = any_box.argv(USE_STANDARD_NAMES, "--quiet", *options.split())
    terminal = Terminal(any_box, f"set -o pipefail; {shell(confined)} {plumbing}")
    assert (terminal.wait(), terminal.transcript) == (0, "a\nb\n")


def test_dev_stdin_works_on_a_hidden_file(any_box):
    confined = any_box.argv(["cat", "/dev/stdin"], "--strict")
    assert any_box.host(f'{shell(confined)} < "$O/file"') == "original\n"


@pytest.mark.one_user
def test_another_device_cannot_be_opened(any_box):
    if not os.access("/dev/fuse", os.R_OK):
        pytest.skip("needs /dev/fuse")
    any_box.denies(": < /dev/fuse", says=HIDDEN)
