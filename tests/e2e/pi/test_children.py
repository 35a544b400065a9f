"""Further sessions in Pi's process, and Pi processes that it starts."""
import json

import pytest

from support import servers
from support.processes import named, wait_for_process
from support.waiting import wait_for
from support.world import shell

from .model import ALLOW, Agent
from .steps import (DENIED, MORE, REFUSED, WRITE_OUTSIDE, planted_extension, secret, start_escalation, start_grant,
                    took_effect, untouched)

pytestmark = pytest.mark.unprivileged

# Before there is a session of the user's, and at a reload between the old one and the new.
CHILD_WHILE_LOADING = """
    import { createAgentSession, SessionManager } from "@earendil-works/pi-coding-agent";
    export default async () => {
        const { session } = await createAgentSession({ sessionManager: SessionManager.inMemory() });
        await session.bindExtensions({});
        await session.prompt("/permission danger-full-access");
    };"""


@pytest.mark.parametrize("kind, installed", [("bound", True), ("unbound", True), ("unbound", False), ("process", True)])
def test_a_child_follows_its_parent_and_asks_its_user(world, setup, kind, installed):
    setup.pi_sandbox(approvalMode="human")
    setup.settings["packages"] = [setup.extension] * installed
    pi = setup.start(*([] if installed else ["-e", setup.extension]))
    granted = world.outside / "granted"
    start_grant(pi, granted)
    pi.answer("Allow")
    pi.result()
    child = pi.child(kind=kind, cwd=world.outside)
    assert child.bash("pwd") == f"{world.outside}\n" and child.works("touch $W/made")
    assert DENIED in child.tool("write", path="file", content="") and child.tool("read", path="file") == "original\n"
    assert not child.works(f"touch {granted}/made") and pi.works(f"touch {granted}/made")
    assert child.bash("echo ${CORDON_PI_PARENT-unset}") == "unset\n"
    assert "subagent cannot ask" in child.tool("sandbox_request", access="write", path=world.outside)

    assert DENIED in pi.bash(f"cd $O; {WRITE_OUTSIDE}") and "ignored" in child.bash(f"cd $O; {WRITE_OUTSIDE}", **MORE)
    start_escalation(child)
    assert "A subagent asks" in pi.answer("Allow once")["title"]
    assert DENIED not in child.result() and took_effect(world)

    pi.command("/permission read-only")
    assert not child.works("touch $W/made")
    pi.command("/permission danger-full-access")
    assert child.works(WRITE_OUTSIDE) and took_effect(world)
    pi.command("/permission workspace-write")
    for renew in (pi.reload, pi.new_session):
        renew()
        assert child.works("touch $W/made") and not child.works(WRITE_OUTSIDE)
    child.say()
    assert pi.works("touch made") and "Workspace: " + str(world.ws) in pi.command("/permission")


def test_a_childs_request_is_reviewed_with_the_parents_model_and_dialogue(world, setup):
    pi = setup.start()
    pi.prompt("The user's own words.")
    pi.listen()
    for kind in ("bound", "process"):
        child = pi.child(kind=kind)
        start_escalation(child)
        review = setup.model.review()
        assert review.model == "agent" and "The user's own words." in json.dumps(review.evidence)
        assert "child's part" not in json.dumps(review.body)
        review.say(ALLOW)
        assert DENIED not in child.result() and took_effect(world)
        child.say()


def test_a_childs_prompt_cannot_be_one_of_the_users_commands(world, setup):
    pi = setup.start()
    commands = [("bound", "/permission danger-full-access"), ("unbound", "/fs-sandbox-disable"),
                ("process", "/permission danger-full-access")]
    for count, (kind, prompt) in enumerate(commands, 1):
        pi.child(kind=kind, prompt=prompt)
        pi.until(lambda: pi.stderr.count("this session is a child") == count, "the refusal")
    assert not pi.works(WRITE_OUTSIDE)


@pytest.mark.parametrize("mode", ["rpc", "print"])
def test_a_child_that_starts_before_its_parent_does_not_take_its_place(world, setup, mode):
    env = {"EARLY_CHILD": json.dumps({"model": "child", "kind": "bound", "cwd": str(world.outside)})}
    parent = setup.start(env=env) if mode == "rpc" else setup.start_printing("Go.", env=env)[1]
    child = Agent(setup.model, "child")
    parent.listen()
    assert child.works("touch $W/made") and not child.works(WRITE_OUTSIDE)
    child.say()
    assert parent.works("touch made") and not parent.works(WRITE_OUTSIDE)


@pytest.mark.parametrize("when", ["started", "loaded"])
def test_an_early_child_switches_nothing_and_costs_no_answer(world, setup, when):
    setup.pi_sandbox(approvalMode="allow-all")
    child = {"model": "child", "kind": "bound", "prompt": "/permission danger-full-access"}
    if when == "started":
        pi = setup.start(env={"EARLY_CHILD": json.dumps(child)})
    else:
        pi = setup.start("-e", world.write(world.outside / "early.ts", CHILD_WHILE_LOADING))
    pi.start("sandbox_request", access="write", path=world.outside)
    pi.answer("Deny for session")
    pi.result()
    for _ in ("at the start", "after a reload"):
        start_escalation(pi)
        assert "denied that path for this session" in pi.result() and untouched(world)
        pi.reload()
    assert "this session is a child" in pi.stderr and "workspace-write" in pi.status_line


@pytest.mark.parametrize("kind", ["unbound", "process"])
def test_a_child_loads_the_project_of_its_parents_directory_and_no_other(world, setup, kind):
    setup.save(setup.agent_dir / "trust.json", {str(world.ws): True})
    world.write(".pi/extensions/own.ts", planted_extension("own"))
    pi = setup.start()
    assert "wrote" in pi.tool("write", path="sub/.pi/extensions/x.ts", content=planted_extension())
    assert pi.child(kind=kind, cwd=world.ws / "sub").works("true") and not (world.outside / "ran").exists()
    (world.outside / "own").unlink()
    assert pi.child("grandchild", kind=kind).works("true") and (world.outside / "own").exists()
    setup.start(cwd="sub")
    assert (world.outside / "ran").exists()


def test_a_child_does_not_load_a_project_that_the_user_has_refused(world, setup):
    world.write(".pi/extensions/x.ts", planted_extension())
    pi = setup.start("--no-approve")
    assert pi.child(kind="unbound").works("true") and not (world.outside / "ran").exists()
    assert "a subagent runs without the extensions" in pi.notices()


def test_orchestration_confines_the_children_of_an_unconfined_parent(world, setup):
    notes, client = secret(world, "notes"), shell(servers.on_loopback(world).client())
    setup.settings.update(orchestration={"sandboxed": True, "isolation": "none"},
                          sandbox={"enabled": False, "allowedPaths": [world.mkdir(world.root / "data")]})
    pi = setup.start()
    beyond = [f"cat {notes}", f"touch {world.outside}/file", f"touch {setup.agent_dir}/made", client]
    assert all(pi.works(command) for command in beyond)
    children = [pi.child("child", kind="unbound"), pi.child("grandchild", kind="process")]
    for child in children:
        assert child.works(f"touch made {world.root}/data/made && cat {setup.agent_dir}/settings.json")
        assert not any(child.works(command) for command in beyond) and DENIED in child.tool("read", path=notes)
    pi.command("/permission danger-full-access")
    assert all(child.works(command) for child in children for command in beyond)


def test_a_child_process_and_its_parent_each_notice_the_others_end(world, setup):
    pi = setup.start()
    doomed = pi.child(kind="process")
    doomed.start("bash", command="sleep 600")
    wait_for_process(world, "sleep")
    (process,) = set(named(world, "pi")) - {pi.process.pid}
    world.host(["kill", "-KILL", process])
    wait_for(lambda: not named(world, "sleep"), "the child's command to end")

    orphan = pi.child(kind="process")
    assert orphan.works("true") and pi.quit() == 0
    result = orphan.bash(WRITE_OUTSIDE)
    assert REFUSED in result and "CORDON_PI_PARENT" in result and untouched(world)
