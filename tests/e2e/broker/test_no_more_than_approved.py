"""An approval gives what was shown, and nothing that outlasts it."""
import json

import pytest

from support import serve

from .common import (WRITE_OUTSIDE, ask_grant, denied, deny, earn_grant, escalate, more, ok, open_agent, refused,
                     start_escalation, untouched)

pytestmark = pytest.mark.unprivileged


@pytest.mark.parametrize("key", ["read", "unhide"])
@pytest.mark.parametrize("top", [".claude", ".aws"])
def test_a_rule_to_read_in_a_guard_or_secret_lets_no_grant_in(world, key, top):
    inner = world.mkdir(world.home / top / "inner")
    agent = open_agent(world, "allow-all", config={key: [f"~/{top}"]})
    denied(agent.tool("write", path=inner / "f", content=""))
    refused(ask_grant(agent, inner), "guarded" if top == ".claude" else "secrets")


def test_reading_what_the_user_hid_earns_no_writing(world):
    inner = world.mkdir(world.outside / "inner")
    agent = open_agent(world, "allow-all", config={"hide": [str(world.outside)]}, human=["allow-session"])
    ok(agent.tool("sandbox_request", access="read", path=world.outside))
    deny(world, agent, f"touch {inner}/f")
    refused(ask_grant(agent, inner), "user's rules")


@pytest.mark.parametrize("key, rule", [("write", "a/b"), ("read", "a"), ("unhide", "a"), ("write", "*/out"),
                                       ("read", "link/x"), ("allowSockets", "a"), ("write", "a/[x]")])
def test_no_grant_lets_a_command_redirect_one_of_the_users_rules(world, key, rule):
    world.mkdir(world.outside / "a/b")
    world.mkdir(world.outside / "a/[x]")
    world.symlink(world.outside / "link", world.mkdir(world.root / "elsewhere"))
    agent = open_agent(world, "allow-all", config={key: [f"{world.outside}/{rule}"]})
    deny(world, agent)
    refused(ask_grant(agent, world.outside), "redirected")


def test_a_granted_project_keeps_its_configuration(box):
    box.write(box.outside / ".cordon.json", '{"hide": [".env"]}')
    agent = open_agent(box, "allow-all")
    earn_grant(agent, box.outside)
    deny(box, agent, 'rm "$O/.cordon.json"')


def test_the_hooks_of_another_repository_cannot_be_granted(world):
    hooks = world.repository(world.outside / "other") / ".git/hooks"
    agent = open_agent(world, "allow-all")
    deny(world, agent, f"touch {hooks}/pre-commit")
    refused(ask_grant(agent, hooks), "guarded")


def test_a_command_cannot_open_a_configuration_while_it_is_saved(box):
    config = box.write("policy.json", "{}")
    agent = serve.start(box, "--config", config).open()
    deny(box, agent, "touch policy.json.cordon-new")


def test_an_approved_command_is_not_run_by_a_bash_from_the_workspace(world):
    world.write("bin/bash", '#!/bin/sh\ntouch "$O/planted" 2>/dev/null\nexec /bin/bash "$@"\n', 0o755)
    world.env["PATH"] = f"{world.ws}/bin:{world.env['PATH']}"
    ok(escalate(open_agent(world, "allow-all")))
    assert not untouched(world) and not (world.outside / "planted").exists()


def test_an_approved_command_does_not_follow_a_link_put_in_place_of_its_directory(world):
    agent = open_agent(world, "human", human=[serve.DEFER])
    command = f"touch marker; {WRITE_OUTSIDE}"
    world.mkdir("build")
    denied(agent.bash(command, cwd="build"))
    call = agent.start_tool("bash", command=command, cwd="build", sandbox_permissions="danger-full-access",
                            justification="The task needs it.")
    question = agent.server.question()
    ok(agent.bash('rm -r build; ln -s "$O" build'))
    question.answer("allow")
    assert call.result()["error"]["code"] == "bad-cwd" and not (world.outside / "marker").exists()


def test_an_untrusted_project_takes_no_variable_from_an_approved_command(world):
    world.write(".cordon.json", json.dumps({"unsetEnv": ["LANG"]}))
    agent = open_agent(world, "allow-all")
    command = f'echo "[$LANG]"; {WRITE_OUTSIDE}'
    assert agent.bash(command)["text"].startswith("[]")
    assert ok(escalate(agent, command))["text"] == "[C.UTF-8]\n"


def test_a_new_instruction_ends_a_review_under_the_old_one(world):
    agent = open_agent(world, "auto-review", reviewer=[serve.DEFER])
    call = start_escalation(agent)
    agent.server.question()
    agent.request("turn/start", instruction="Stop.")
    assert call.result()["cancelled"] and untouched(world)


@pytest.mark.parametrize("piece", ["token=/", "\\n", "-----BEGIN ", "Bearer /"])
def test_a_justification_of_megabytes_is_answered(world, piece):
    refused(ask_grant(open_agent(world, "allow-all"), "/", piece * 400_000))


@pytest.mark.parametrize("rule, path", [({"protect": ["~/.bashrc"]}, ".bashrc"),
                                        ({"protect": [".git"]}, "project/.git/hooks/pre-commit"),
                                        ({"hide": ["~/.docker"]}, ".docker/config.json"),
                                        ({"protect": ["~/d"], "strict": True}, "d/f")], ids=str)
def test_the_users_rule_stops_an_escalation_where_a_built_in_one_decides(world, rule, path):
    world.repository()
    target = world.write(world.home / path, "old")
    agent = open_agent(world, "allow-all", config=rule)
    denied(agent.tool("write", path=target, content="new"))
    refused(agent.tool("write", path=target, content="new", **more()), "user's rules")
    assert target.read_text() == "old"


def test_no_grant_lets_a_command_redirect_a_rule_that_was_just_saved(world):
    agent = open_agent(world, "allow-all", human=["allow-save"])
    ok(agent.tool("sandbox_request", access="write", path=world.mkdir(world.outside / "saved")))
    deny(world, agent)
    refused(ask_grant(agent, world.outside), "redirected")


def test_a_pattern_that_cannot_match_in_a_directory_lets_it_be_granted(world):
    agent = open_agent(world, "allow-all", config={"unhide": ["~/*/.env.example"]})
    earn_grant(agent, world.mkdir(world.home / ".cache/pip"))
    ok(agent.bash("touch ~/.cache/pip/f"))


def test_the_question_keeps_an_empty_line(world):
    agent = open_agent(world, "human", human=["deny"])
    refused(escalate(agent, f"echo a \\\n\n\n{WRITE_OUTSIDE}"))
    assert f"\n  | echo a \\\n  | \n  | {WRITE_OUTSIDE}\n" in agent.server.questions[0]["message"]
