"""The terminal, its signals and job control work as they do outside."""
import os
import signal

import pytest

from support.processes import state_of, wait_for_process
from support.terminal import CTRL_BACKSLASH, CTRL_C, CTRL_Z, PROMPT, Terminal, interactive_shell
from support.waiting import wait_for
from support.world import python, shell


def confined(box, command, *options, **keywords):
    return Terminal(box, box.argv(command, "--quiet", *options), **keywords)


@pytest.mark.parametrize("options", ["", "--strict", "--mode read-only"])
def test_the_terminal_has_its_name_and_can_be_opened(any_box, options):
    script = 'tty; echo by-name > "$(tty)"; read -r line < /dev/tty; echo "$line" > /dev/tty; stty size'
    terminal = confined(any_box, script, *options.split())
    terminal.type("typed\n")
    assert (terminal.wait(), terminal.transcript) == (0, f"{terminal.name}\nby-name\ntyped\n24 80\n")


def test_the_controlling_terminal_works_when_no_stream_is_on_it(box):
    terminal = Terminal(box, shell(box.argv("echo prompt > /dev/tty")) + " < /dev/null > /dev/null 2>&1")
    assert (terminal.wait(), terminal.transcript) == (0, "prompt\n")


@pytest.mark.backends("namespaces")
def test_the_users_other_terminals_are_out_of_reach(any_box):
    other = Terminal(any_box, ["sleep", "600"])
    any_box.denies(f"echo x > {other.name}")


@pytest.mark.parametrize("key, number", [(CTRL_C, signal.SIGINT), (CTRL_BACKSLASH, signal.SIGQUIT)],
                         ids=["ctrl-c", "ctrl-backslash"])
def test_a_signal_key_arrives_once(any_box, key, number):
    terminal = confined(any_box, [any_box.toolbox.program("log_signals")])
    terminal.expect("ready\n")
    terminal.type(key)
    terminal.expect("signal")
    terminal.child.send_signal(signal.SIGRTMAX)
    assert (terminal.wait(), terminal.transcript) == (7, f"ready\nsignal {number}\n")


def test_cordon_dies_of_the_ctrl_c_that_kills_the_command(box):
    terminal = confined(box, ["sleep", "600"])
    wait_for_process(box, "sleep")
    terminal.type(CTRL_C)
    assert terminal.wait() == -signal.SIGINT


def test_ctrl_c_breaks_a_shell_loop(box):
    loop = f"for round in 1 2; do echo round $round; {shell(box.argv(['sleep', '600'], '--quiet'))}; done"
    terminal = Terminal(box, ["bash", "-c", loop])
    wait_for_process(box, "sleep")
    terminal.type(CTRL_C)
    assert (terminal.wait(), terminal.transcript.split()) == (-signal.SIGINT, ["round", "1"])


def test_a_resize_arrives_with_the_new_size(box):
    terminal = confined(box, f"{box.toolbox.program('log_signals')} || stty size")
    terminal.expect("ready\n")
    terminal.resize(50, 132)
    terminal.expect("signal")
    os.kill(wait_for_process(box, "log_signals"), signal.SIGRTMAX)
    assert (terminal.wait(), terminal.transcript) == (0, f"ready\nsignal {signal.SIGWINCH}\n50 132\n")


def test_ctrl_z_stops_the_job_and_fg_resumes_it(any_box):
    terminal = interactive_shell(any_box)
    terminal.type(shell(any_box.argv(["sed", "-u", "s/^/got /; /last/q5"], "--quiet")) + "\n")
    command = wait_for_process(any_box, "sed")
    for word in ("first", "second"):
        terminal.type(f"{word}\n")
        terminal.expect(f"got {word}\n")
        terminal.type(CTRL_Z)
        terminal.expect(f"Stopped.*\n{PROMPT}")
        assert state_of(command) == "T"
        terminal.type("fg\n")
        wait_for(lambda: state_of(command) != "T", "the job to resume")
    terminal.type("last\n")
    terminal.expect(f"got last\n{PROMPT}")
    terminal.type("echo status $?\n")
    assert terminal.expect(r"status (\d+)\n")[1] == "5"


def test_a_background_job_that_reads_the_terminal_stops_until_fg(box):
    terminal = interactive_shell(box)
    terminal.type(f"set -b; {shell(box.argv(['head', '-n1'], '--quiet'))} &\n")
    terminal.expect("Stopped")
    command = wait_for_process(box, "head")
    terminal.type("fg; echo status $?\n")
    wait_for(lambda: state_of(command) != "T", "the job to resume")
    terminal.type("typed\n")
    assert terminal.expect(r"typed\nstatus (\d+)\n")[1] == "0"


@pytest.mark.parametrize("inner", [["sh", "-i"], ["bash", "--norc", "--noediting", "+o", "history", "-i"]],
                         ids=["sh", "bash"])
def test_a_shell_inside_has_job_control(box, inner):
    terminal = interactive_shell(box)
    terminal.type(shell(box.argv(inner, "--quiet", "--env", "PS1=inner> ")) + "\n")
    terminal.expect("inner> ")
    terminal.type("sleep 600\n")
    job = wait_for_process(box, "sleep")
    terminal.type(CTRL_Z)
    terminal.expect("Stopped.*\ninner> ")
    terminal.resize(40, 100)
    terminal.type("stty size\n")
    terminal.expect("40 100\ninner> ")
    terminal.type("fg\n")
    wait_for(lambda: state_of(job) != "T", "the job to resume")
    terminal.type(CTRL_C)
    terminal.expect("inner> ")
    terminal.type("exit 4\n")
    terminal.expect(PROMPT)
    terminal.type("echo status $?\n")
    assert terminal.expect(r"status (\d+)\n")[1] == "4"


def test_the_caller_gets_the_terminal_back_from_a_command_that_took_it(box):
    taker = python("import os, signal as s; s.signal(s.SIGTTOU, s.SIG_IGN); os.setpgid(0, 0);"
                   "os.tcsetpgrp(0, os.getpid())")
    terminal = Terminal(box, f"{shell(box.argv(taker, '--quiet'))}; echo back; read -r line; echo got $line")
    terminal.expect("back\n")
    assert terminal.foreground_group() == terminal.child.pid
    terminal.type("typed\n")
    assert (terminal.wait(), terminal.transcript) == (0, "back\ngot typed\n")
