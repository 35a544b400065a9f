"""The outcome of bash, its setting, its time-out and its cancellation."""
import os
import signal

import pytest

from support import serve
from support.processes import at_work, named, parent_of
from support.waiting import wait_for

from .outcomes import failed, ok

pytestmark = pytest.mark.unprivileged


def test_a_plain_outcome_has_the_documented_fields(world, agent):
    outcome = agent.bash("echo hi")
    assert set(outcome.pop("lost")) == world.run("true").lost
    assert outcome == {"mode": "workspace-write", "denials": [], "exitCode": 0, "timedOut": False, "text": "hi\n",
                       "notes": "", "isError": False, "cancelled": False}
    assert agent.server.notified("output") == []


def test_a_status_is_told_from_a_signal_and_from_cordons_own(agent):
    for status in (1, 124, 125, 137):
        outcome = agent.bash(f"exit {status}")
        assert str(status) in failed(outcome) and not {"signal", "error"} & set(outcome)
        assert (outcome["exitCode"], outcome["timedOut"]) == (status, False)
    assert {"exitCode": 137, "signal": signal.SIGKILL}.items() <= agent.bash("kill -KILL $$").items()


def test_a_denial_that_the_command_hides_is_in_the_notes(box):
    box.host("echo original >$O/file")
    outcome = serve.start(box).open().bash("echo changed 2>/dev/null >$O/file; echo fine")
    assert ok(outcome) == "fine\n" + outcome["notes"]
    assert outcome["notes"].startswith("[sandbox:") and f"{box.outside}/file" in outcome["notes"]
    assert outcome["denials"] == box.run("echo changed >$O/file").denials
    assert box.read(box.outside / "file") == "original\n"


def test_cwd_starts_at_the_workspace_and_widens_nothing(box):
    box.mkdir("inner")
    box.repository(box.outside)
    agent = serve.start(box, cwd=box.outside).open(workspace=box.ws)
    assert ok(agent.bash("pwd; echo $PWD; touch ../made", cwd="inner")) == f"{box.ws}/inner\n" * 2
    failed(agent.bash("touch made", cwd=box.outside))
    failed(agent.tool("write", path="made", content="", cwd=box.outside))
    assert not (box.outside / "made").exists()
    assert agent.bash("true", cwd="absent")["error"]["code"] == "bad-cwd"


def test_env_is_for_one_call_and_does_not_steer_the_policy(world, agent):
    assert ok(agent.bash('echo "$A|$EMPTY|$LANG"', env={"A": "b=c d", "EMPTY": ""})) == "b=c d||C.UTF-8\n"
    assert ok(agent.bash("echo ${A-unset}")) == "unset\n"
    world.write(world.home / ".netrc", "private words")
    env = {"TMPDIR": world.outside, "HOME": world.outside}
    assert "private words" not in failed(agent.bash(f"cat {world.home}/.netrc; touch $O/made", env=env))


def test_a_command_too_long_for_the_kernel_fails_and_says_why(agent):
    assert "too long" in failed(agent.bash(": " + "x" * (3 << 20)))


def test_a_timeout_keeps_the_output_and_leaves_no_process(box):
    server = serve.start(box)
    call = server.open().start_tool("bash", command="setsid sleep 600 & echo begun; wait", timeout=0.2, stream=True)
    outcome = call.result()
    assert failed(outcome) == call.output().decode() + "The command timed out."
    assert (outcome["exitCode"], outcome["timedOut"], outcome["cancelled"]) == (124, True, False)
    assert at_work(box) == [server.process.pid]


def test_a_call_cannot_ask_for_more_time_than_is_configured(server):
    agent = server.open(config={"timeout": 0.05})
    assert all(agent.bash("sleep 600", timeout=timeout)["timedOut"] for timeout in (None, 0, 600, 1e-9))


def test_cancel_sends_sigterm_then_sigkill_and_the_outcome_comes_last(box):
    server = serve.start(box)
    script = "trap 'echo terminated' TERM; setsid sleep 600 & echo ready; while :; do sleep 600 & wait; done"
    call = server.open().start_tool("bash", command=script, stream=True).await_output("ready")
    assert call.cancel() == call.cancel() == {}
    outcome = call.result()
    assert at_work(box) == [server.process.pid]
    assert (outcome["cancelled"], outcome["timedOut"], outcome["signal"]) == (True, False, signal.SIGKILL)
    assert "cancelled" in failed(outcome) and b"terminated" in call.output()


def test_cancel_works_at_once_and_touches_no_other_call(world, server, agent):
    other = agent.start("process/spawn", argv=["cat"])
    for _ in range(10):
        call = agent.start_tool("bash", command="sleep 600")
        server.send({"method": "cancel", "params": {"call": call.id}})
        assert call.result()["cancelled"]
    assert call.cancel() == server.request("cancel", call=str(other.id)) == {}
    other.write(end=True)
    assert other.result()["exitCode"] == 0


def test_a_call_whose_supervisor_is_killed_fails_alone(box):
    server = serve.start(box)
    agent = server.open()
    call = agent.start_tool("bash", command="echo ready; exec sleep 600", stream=True).await_output("ready")
    (supervisor,) = [pid for pid in at_work(box) if parent_of(pid) == server.process.pid]
    os.kill(supervisor, signal.SIGKILL)
    assert (call.result()["exitCode"], call.result()["error"]["code"]) == (137, "supervisor-died")
    wait_for(lambda: not named(box, "sleep"), "the command to end")
    assert ok(agent.bash("echo next")) == "next\n"


def test_a_command_cannot_replace_the_program_that_serves_it(box):
    box.host('mkdir bin; cp "$CORDON" bin/cordon; cp bin/cordon bin/other')
    box.program = box.ws / "bin/cordon"
    agent = serve.start(box).open()
    ok(agent.bash("rm bin/other"))
    assert agent.bash("rm bin/cordon")["isError"] and box.program.exists()
