"""Each command of a session is as confined, and as faithful, as a run."""
import os
import signal
import subprocess

import pytest

from support.processes import wait_for_process
from support.terminal import CTRL_C, PROMPT, Terminal, interactive_shell, suspend_and_resume
from support.waiting import wait_for
from support.world import finish, shell

from .sessions import Session, await_end, await_job, client, job, living, server

pytestmark = pytest.mark.one_user


def test_it_has_its_own_streams_directory_environment_and_status(box):
    box.mkdir("sub")
    result = Session(box, "--env", "A=session").run('cat; pwd; echo "$A $B $C" >&2; exit 7', "--env", "B=option",
                                                    cwd="sub", env={"C": "inherited"}, input=b"typed\n")
    assert (result.code, result.out, result.err) == (7, f"typed\n{box.ws}/sub\n", "session option inherited\n")
    assert "background" not in result.one("exit")


@pytest.mark.parametrize("under", [[], ["taskset", "-c", min(os.sched_getaffinity(0))]], ids=["free", "pinned"])
def test_it_may_use_the_callers_processors(box, under):
    show = "grep Cpus_allowed_list /proc/self/status"
    assert Session(box).run(show, under=under).ok() == box.host(show, under=under)


def test_the_rules_are_those_of_the_start_from_any_directory(box):
    box.write("secret", "kept")
    box.mkdir("sub")
    session = Session(box, "--hide", "secret")
    result = session.run('touch ../new; cat ../secret || touch "$O/new"', cwd="sub")
    assert (result.out, [denial["path"] for denial in result.denials]) == ("", [f"{box.outside}/new"]), str(result)
    assert (box.ws / "new").exists()
    assert box.cordon("check", "--session", "dev", "read", "../secret", cwd="sub").code == 1


def test_a_job_stays_confined_and_served_after_its_command(box):
    box.repository()
    box.host("mkfifo go")
    session = Session(box)
    session.run('(read -r <go; touch .git/hooks/new "$O/new" allowed) >/dev/null 2>&1 &').ok()
    session.run("echo >go").ok()
    wait_for((box.ws / "allowed").exists, "the job to write")
    assert not (box.ws / ".git/hooks/new").exists() and not (box.outside / "new").exists()


def test_a_time_out_ends_only_the_commands_own_descendants(box):
    session = Session(box)
    session.leave("older")
    assert session.run(f"{job('newer')}; setsid ./newer 1000 & wait", "--timeout", "0.3").code == 124
    assert living(box, "older") and not living(box, "newer")


def test_a_job_outlives_the_time_out_and_the_lifeline_of_its_command(box):
    session = Session(box)
    ours, theirs = os.pipe()
    box.call(session.argv(job("job"), "--timeout", "1", "--lifeline-fd", ours), pass_fds=[ours]).ok()
    os.close(theirs), os.close(ours)
    assert session.run("sleep 1000", "--timeout", "1.1").code == 124
    assert living(box, "job")


def test_a_report_in_a_pipe_ends_with_the_command(box):
    command = shell(Session(box).argv(job("job"), "--report-fd", "3"))
    assert '"background":true' in box.host(f"{command} 3>&1 | cat")


@pytest.mark.parametrize("number, status", [(signal.SIGTERM, 143), (signal.SIGINT, -2), (signal.SIGKILL, -9)])
def test_a_signal_to_cordon_ends_the_command_alone(box, number, status):
    session = Session(box)
    session.leave("job")
    child = box.spawn(session.argv(["sleep", "1000"]))
    wait_for_process(box, "sleep")
    child.send_signal(number)
    assert finish(child).code == status
    await_end(box, "sleep")
    assert living(box, "job")


def test_a_missing_program_is_told_of(box):
    assert Session(box).run(["absent-program"]).code == 127


def test_full_access_keeps_jobs_too(world):
    session = Session(world, "--mode", "danger-full-access")
    session.leave("job")
    session.stop()
    assert not living(world)


def test_ctrl_z_fg_and_ctrl_c_work_on_a_terminal(box):
    session = Session(box)
    terminal = interactive_shell(box)
    terminal.type(shell(session.argv("stty size; head -n 1 | tr a-z A-Z; sleep 1000")) + "\n")
    terminal.expect("24 80\n")
    suspend_and_resume(terminal, wait_for_process(box, "head"))
    terminal.type("resumed\n")
    terminal.expect("RESUMED")
    wait_for_process(box, "sleep")
    terminal.type(CTRL_C)
    terminal.expect(PROMPT)
    terminal.type("echo status $?\n")
    terminal.expect("status 130")


def test_a_job_can_log_but_never_reads_or_writes_the_real_terminal(box):
    session = Session(box)
    terminal = interactive_shell(box)
    terminal.type(shell(session.argv(f"exec 7>overheard; cat </dev/tty >&7 & {server()} loud")) + "\n")
    port = terminal.expect(r"(\d+)\n")[1]
    terminal.expect(PROMPT)
    assert [session.run(client("tcp", port)).ok() for _ in range(3)] == ["hello\n"] * 3
    terminal.type("echo pass''word\n")
    terminal.expect("password")
    assert "xxx" not in terminal.transcript and box.read("overheard") == ""


def test_its_last_output_is_not_dropped_with_that_of_its_jobs(box):
    script = f"echo ready; until [ -e go ]; do sleep 0.01; done; {job('napper')}; echo last words"
    report = box.root / "report"
    terminal = Terminal(box, Session(box).argv(script, "--report", report))
    terminal.expect("ready")
    terminal.child.send_signal(signal.SIGSTOP)
    box.write("go")
    wait_for(lambda: '"exit"' in report.read_text(), "the command to end")
    box.run("true").ok()  # Time in which the output could be dropped.
    terminal.child.send_signal(signal.SIGCONT)
    assert (terminal.wait(), terminal.transcript) == (0, "ready\nlast words\n")


def test_a_command_that_does_not_read_the_terminal_leaves_what_is_typed(world):
    command = shell(Session(world).argv("echo one; echo two"))
    terminal = Terminal(world, f"read -r; {command} </dev/null; head -n 1")
    terminal.type("go\nahead\n")
    assert (terminal.wait(), terminal.transcript) == (0, "one\ntwo\nahead\n")


def test_commands_run_at_once(box):
    session = Session(box)
    children = [box.spawn(session.argv(["cat"]), stdin=subprocess.PIPE) for _ in range(8)]
    await_job(box, "cat")
    assert [finish(child, b"%d" % number).ok() for number, child in enumerate(children)] == list("01234567")


def test_a_time_out_asks_every_process_of_the_command_first(box):
    inner = "trap 'echo cleaned; exit' TERM; touch ready; while :; do sleep 0.05; done"
    assert Session(box).run(f"trap : TERM; {shell(['sh', '-c', inner])}", "--timeout", "2").out == "cleaned\n"


def test_a_command_cannot_have_more_time_than_its_session(world):
    assert "longer time-out" in Session(world, "--timeout", "60").run("true", "--timeout", "90").failed_with("usage")


def test_a_job_cannot_read_a_terminal_that_is_not_the_controlling_one(box):
    command = shell(Session(box).argv("exec 7<&0 >overheard; cat <&7 &"))
    terminal = Terminal(box, f"setsid -w {command}; echo ready; head -n 1")
    terminal.expect("ready")
    terminal.type("password\n")
    terminal.expect("password")
    assert box.read("overheard") == ""


@pytest.mark.parametrize("teller", ["command", "stop"])
def test_a_jobs_risky_repository_is_told_of_later(box, teller):
    box.host("mkfifo go")
    session = Session(box)
    session.run("(read -r <go; git init -q inner; git -C inner config core.fsmonitor ./x; touch done;"
                "sleep 1000) >/dev/null 2>&1 &").ok()
    box.host("echo >go")
    wait_for((box.ws / "done").exists, "the job to make it")
    if teller == "stop":
        assert "core.fsmonitor" in box.cordon("session", "stop", "dev").err
    else:
        wait_for(lambda: session.run("true").all("warning"), "the warning")
        assert not session.run("true").all("warning")
