"""Long-lived children with pipes."""
import random

import pytest

from support import serve
from support.waiting import wait_for

from .outcomes import failed

pytestmark = pytest.mark.unprivileged


def spawn(agent, script, **params):
    return agent.start("process/spawn", argv=["bash", "-c", script], **params)


def start_write(call, data):
    return call.server.start("process/write", call=call.id, data=serve.encode(data))


def test_a_child_converses_and_is_confined(box):
    box.host("echo original >$O/file")
    call = spawn(serve.start(box).open(), 'while read -r line; do eval "$line"; done; exit 3')
    assert call.write("echo first\n") == {}
    call.await_output("first\n").write("echo changed >$O/file; echo second >&2\n")
    call.await_output("second\n", "stderr").write(end=True)
    assert call.result()["exitCode"] == 3
    assert [denial["path"] for denial in call.result()["denials"]] == [f"{box.outside}/file"]
    assert box.read(box.outside / "file") == "original\n"


def test_argv_meets_no_shell_and_cwd_and_env_apply(world, agent):
    world.write("inner/show", '#!/bin/sh\nprintf "%s|" "$PWD" "$A" "$@"', 0o755)
    call = agent.start("process/spawn", argv=["./show", "$A *", "", "--mode"], cwd="inner", env={"A": "b"})
    assert (call.result()["exitCode"], call.output().decode()) == (0, f"{world.ws}/inner|b|$A *||--mode|")


@pytest.mark.parametrize("program, status, code", [("no-such-program", 127, "not-found"),
                                                   ("./plain", 126, "not-executable")])
def test_a_program_that_cannot_be_run_is_an_error(world, agent, program, status, code):
    world.write("plain")
    outcome = agent.request("process/spawn", argv=[program])
    assert (outcome["isError"], outcome["exitCode"], outcome["error"]["code"]) == (True, status, code)


def test_writes_that_are_not_awaited_arrive_whole_and_in_order(agent):
    call = agent.start("process/spawn", argv=["cat"])
    pieces = [random.randbytes(size) for size in (1, 0, 3 << 20, 2, 65536, 100000)]
    writes = [start_write(call, piece) for piece in pieces]
    call.write(end=True)
    assert [write.result() for write in writes] == [{}] * len(pieces)
    assert call.result()["exitCode"] == 0 and call.output() == b"".join(pieces)


def test_a_write_is_answered_only_when_the_child_has_taken_it(world, agent):
    world.host("mkfifo go")
    call = spawn(agent, "cat go; wc -c")
    write = start_write(call, bytes(2 << 20))
    agent.bash("true")
    assert not write.done
    agent.bash(": >go")
    assert write.result() == call.write(end=True) == {}
    call.await_output(f"{2 << 20}\n")


def test_a_write_is_answered_when_the_child_ends_without_it(agent):
    call = agent.start("process/spawn", argv=["head", "-c1"])
    assert start_write(call, bytes(2 << 20)).result() == {}
    assert call.result()["exitCode"] == 0


def test_a_write_is_answered_when_the_child_closes_its_input_and_lives_on(box):
    call = spawn(serve.start(box).open(), "read -rn1; exec sleep 600 <&-")
    assert start_write(call, b"x" * (2 << 20)).result() == {}
    assert not call.done


def test_input_that_nobody_takes_is_bounded(agent):
    call = agent.start("process/spawn", argv=["sleep", "600"])
    writes = [start_write(call, bytes(9 << 20)) for _ in range(3)]
    assert writes[2].error().code == -32602
    call.cancel()
    assert writes[0].result() == writes[1].result() == {} and call.result()["cancelled"]


def test_only_a_running_child_with_open_input_can_be_written_to(agent):
    ended, closed = spawn(agent, "true"), spawn(agent, "sleep 600")
    ended.result()
    closed.write(end=True)
    for call in (ended, closed, agent.start_tool("bash", command="sleep 600"), serve.Call(agent.server, "unknown")):
        assert start_write(call, "data").error().code == -32602


def test_a_child_that_closes_its_output_is_still_awaited(world, agent):
    call = spawn(agent, "exec >&- 2>&-; touch closed; read -r status; exit $status")
    wait_for((world.ws / "closed").exists, "the child to close its output")
    call.write("7\n")
    assert call.result()["exitCode"] == 7


def test_a_child_can_time_out(agent):
    outcome = agent.request("process/spawn", argv=["cat"], timeout=0.05)
    failed(outcome)
    assert (outcome["exitCode"], outcome["timedOut"]) == (124, True)


@pytest.mark.parametrize("argv, timeout, says", [(["cat"], 0.05, "timed out"), (["false"], None, "status 1"),
                                                 (["no-such-program"], None, "status 127")])
def test_the_text_of_a_failed_child_gives_its_status(agent, argv, timeout, says):
    assert says in failed(agent.request("process/spawn", argv=argv, timeout=timeout))
