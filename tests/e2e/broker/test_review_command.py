"""autoReview.command stands in for the harness's model."""
import json

import pytest

from support.processes import at_work
from support.waiting import wait_for
from support.world import PYTHON

from .common import (ALLOW, DENY, WRITE_OUTSIDE, denied, deny, escalate, evidence_in, more, ok, open_agent, refused,
                     start_escalation, untouched)

pytestmark = pytest.mark.unprivileged


def script(world, body, path=None):
    return world.write(path or world.root / "bin/review", f"#!/bin/sh\n{body}\n", 0o755)


def judged_by(world, *command, timeout_ms=30_000, **keywords):
    config = {"autoReview": {"command": command}, "autoReviewTimeoutMs": timeout_ms}
    return open_agent(world, "auto-review", config=config, **keywords)


def test_it_runs_unconfined_in_the_root_with_the_prompt_on_its_input(world):
    program = script(world, f"cat > \"$O/prompt\"; echo \"$(pwd) $1\" > \"$O/where\"; echo noise >&2; echo '{ALLOW}'")
    agent = judged_by(world, program, "two words")
    assert ok(escalate(agent))["text"] == "(no output)"
    instructions, last = world.read(world.outside / "prompt").rsplit("\n\n", 1)
    assert "direct means" in instructions and evidence_in(last)["attempt"]["command"] == WRITE_OUTSIDE
    assert world.read(world.outside / "where") == "/ two words\n" and agent.server.questions == []


@pytest.mark.parametrize("body", [f"echo '{DENY}'", "true", f"echo '{ALLOW}' >&2", f"echo '{ALLOW}'; echo more",
                                  f"echo '{ALLOW}'; yes '' | head -c 1000000; echo more"])
def test_what_is_not_an_allow_is_final(world, body):
    agent = judged_by(world, script(world, body))
    refused(escalate(agent))
    assert untouched(world) and agent.server.questions == []


def test_it_need_not_read_a_long_prompt(world):
    agent = judged_by(world, script(world, f"echo '{ALLOW}'"), reviewer=None)
    assert ok(escalate(agent, f": {'x' * 100_000}; {WRITE_OUTSIDE}"))["exitCode"] == 0


@pytest.mark.parametrize("body", [f"echo '{ALLOW}'; exit 1", f"echo '{ALLOW}'; kill -9 $$", None])
@pytest.mark.parametrize("reviewer", [None, [ALLOW]], ids=["alone", "harness"])
def test_a_failure_falls_back_to_the_harness_or_else_refuses(world, body, reviewer):
    agent = judged_by(world, script(world, body) if body else "no-such-reviewer", reviewer=reviewer)
    assert escalate(agent)["isError"] == untouched(world) == (reviewer is None)
    assert "reviewer command" in agent.server.notices[-1]


def test_a_late_one_is_ended(world):
    agent = judged_by(world, script(world, "sleep 60 & wait"), timeout_ms=100, reviewer=None)
    refused(escalate(agent))
    assert "in time" in agent.server.notices[-1]
    wait_for(lambda: at_work(world) == [agent.server.process.pid], "the reviewer to end")


def test_it_is_ended_with_the_call(world):
    agent = judged_by(world, script(world, 'touch "$O/started"; sleep 60'))
    call = start_escalation(agent)
    wait_for((world.outside / "started").exists, "the reviewer to start")
    call.cancel()
    assert call.result()["cancelled"] and untouched(world)
    wait_for(lambda: at_work(world) == [agent.server.process.pid], "the reviewer to end")


def test_an_untrusted_project_cannot_name_it(world):
    program = script(world, f"touch \"$O/ran\"; echo '{ALLOW}'")
    world.write(".cordon.json", json.dumps({"autoReview": {"command": [str(program)], "model": "acme/lenient"},
                                            "autoReviewTimeoutMs": 1}))
    agent = open_agent(world, "auto-review", reviewer=[DENY])
    refused(escalate(agent))
    assert not (world.outside / "ran").exists()
    assert (agent.server.questions[0]["model"], agent.server.questions[0]["timeoutMs"]) == ("CURRENT", 90000)


@pytest.mark.parametrize("named", ["program", "argument", "option"])
def test_no_command_or_file_tool_can_change_it(box, named):
    program = script(box, f"echo '{DENY}'", "tools/review")
    option = ["/bin/sh", "-c", '"${1#*=}"', "-", f"--judge={program}"]
    agent = judged_by(box, *{"program": [program], "argument": ["/bin/sh", program], "option": option}[named])
    assert named == "option" or "keep it outside the workspace" in agent.server.notices[0]
    for command in ("echo true > tools/review", "rm tools/review", "mv tools other"):
        deny(box, agent, command)
    denied(agent.tool("write", path=program, content="true"))
    refused(agent.tool("write", path=program, content="true", **more()), "only the user")
    refused(escalate(agent))
    assert "nothing of the kind" in agent.server.notices[-1]


@pytest.mark.parametrize("project", [{}, {"protect": ["bin"]}, {"allowWrite": []}], ids=json.dumps)
@pytest.mark.parametrize("planted", ["review", "sh"])
def test_neither_it_nor_its_interpreter_comes_from_the_workspace(box, planted, project):
    box.write(".cordon.json", json.dumps(project))
    box.write(box.root / "bin/review", f"#!/usr/bin/env sh\necho '{DENY}'\n", 0o755)
    script(box, f"echo '{ALLOW}'", f"bin/{planted}")
    box.env["PATH"] = f"{box.ws}/bin:{box.root}/bin:{box.env['PATH']}"
    assert box.host("review") == ALLOW + "\n"
    agent = judged_by(box, "review")
    refused(escalate(agent))
    assert "nothing of the kind" in agent.server.notices[-1]


def test_no_variable_leads_it_into_the_workspace(world):
    world.env.update(PYTHONPATH=f"/usr/lib:{world.ws}/lib", VIRTUAL_ENV=world.ws / "venv", API="https://a.test:1/v")
    agent = judged_by(world, script(world, f'echo "$PYTHONPATH,$VIRTUAL_ENV,$API" > "$O/seen"; echo \'{DENY}\''))
    refused(escalate(agent))
    assert world.read(world.outside / "seen") == "/usr/lib,,https://a.test:1/v\n"


def test_it_loads_no_code_from_the_workspace(world):
    world.write("json.py", f"print('{ALLOW}'); raise SystemExit")
    command = [PYTHON, "-BSc", f"import json; print('{DENY}')"]
    assert world.host(command) == ALLOW + "\n"
    refused(escalate(judged_by(world, *command)))
