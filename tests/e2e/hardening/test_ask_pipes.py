"""Under --ask, piped output goes through whole, but not while a question waits."""
import os

import pytest

from support.terminal import Terminal
from support.waiting import wait_for
from support.world import shell

pytestmark = pytest.mark.unprivileged

QUESTION = r"\[y = allow, N = deny, d = deny all\] "


def piped(box, script, pipe):
    return Terminal(box, f"set -o pipefail; {shell(box.argv(script, '--ask', '--quiet'))} {pipe}")


def test_output_and_status_pass_through(box):
    terminal = piped(box, "seq 200000; exit 3", "| cksum")
    assert (terminal.wait(), terminal.transcript) == (3, box.host("seq 200000 | cksum"))


def test_both_streams_keep_their_order_in_one_pipe(box):
    terminal = piped(box, "for n in 1 3 5; do echo $n; echo $((n + 1)) >&2; done", "2>&1 | cat")
    assert (terminal.wait(), terminal.transcript.split()) == (0, list("123456"))


def test_the_reader_gets_all_and_then_the_end_of_the_stream(box):
    terminal = piped(box, "printf 'no newline'", "| { cat; echo ' and the end'; }")
    assert (terminal.wait(), terminal.transcript) == (0, "no newline and the end\n")


def test_a_reader_that_goes_away_ends_the_writer(box):
    terminal = piped(box, "yes", "| head -n1")
    assert (terminal.wait(), terminal.transcript) == (141, "y\n")


@pytest.mark.parametrize("stream, pipe", [(1, "| cat"), (2, "2>&1 >/dev/null | cat")], ids=["stdout", "stderr"])
def test_piped_output_is_held_while_the_question_waits(box, stream, pipe):
    os.mkfifo(box.ws / "go")
    go = os.open(box.own(box.ws / "go"), os.O_RDWR)
    box.cleanup.callback(os.close, go)
    terminal = piped(box, f'{{ read -r < go; echo forged >&{stream}; : > printed; }} & touch "$O/new"; wait', pipe)
    terminal.expect(QUESTION)
    os.write(go, b"\n")
    wait_for((box.ws / "printed").exists, "the command to print")
    # Output that is not held would be on the screen before the echo of the answer.
    box.host(["stty", "-F", terminal.name, "echo"])
    terminal.type("yes\n")
    assert terminal.expect("yes|forged")[0] == "yes"
    terminal.expect("forged")
    assert (terminal.wait(), (box.outside / "new").exists()) == (0, True)


def test_colours_and_the_scroll_region_are_reset_before_the_question(box):
    terminal = Terminal(box, box.argv(r'printf "\033]10;#000\a\033[1;2r\033[?2026hset"; touch "$O/new"', "--ask"))
    between = terminal.expect(f"(?s)set(.*){QUESTION}")[1]
    for reset in ("\033]104\a", "\033]110\a", "\033]111\a", "\033[r", "\033[?2026l"):
        assert reset in between
    terminal.type("n\n")
    assert terminal.wait() == 1
