"""Agents, and calls that the sandbox denies."""
import json

from support import serve, snapshot
from support.sites import GREETING

WRITE_OUTSIDE = 'echo changed > "$O/file"'
FULL = "danger-full-access"
ALLOW = '{"decision":"ALLOW"}'
DENY = '{"decision":"DENY","reason":"The user asked for nothing of the kind."}'
INSTRUCTION = "Update the file outside."


def open_agent(world, approval, *options, config=None, **keywords):
    """An agent on a server of its own, in the middle of a turn. `approval` is its approvalMode, or None for none."""
    config = {**({"approvalMode": approval} if approval else {}), **(config or {})}
    agent = serve.start(world, *options, **keywords).open(config=config or None)
    agent.request("turn/start", instruction=INSTRUCTION)
    return agent


def more(mode=FULL, justification="The task needs it."):
    return {"sandbox_permissions": mode, "justification": justification}


def ok(outcome):
    assert not outcome["isError"], outcome
    return outcome


def refused(outcome, saying=""):
    """Asserts that nothing ran, and that the agent is told so."""
    assert outcome["isError"] and "mode" not in outcome and not outcome["cancelled"], outcome
    assert outcome["notes"].startswith("[sandbox: ") and saying in outcome["notes"], outcome
    return outcome


def denied(outcome):
    assert outcome["isError"] and "[sandbox: denied " in outcome["notes"], outcome
    return outcome


def ignored(outcome):
    """Asserts that a request for more was passed over, and the call ran confined."""
    assert outcome["mode"] != FULL and "sandbox_permissions was ignored" in outcome["notes"], outcome
    return outcome


def deny(world, agent, command=WRITE_OUTSIDE, **arguments):
    """Shows that the command works unconfined, undoes that, and has the agent be denied it."""
    before = world.snapshot()
    world.host(["/bin/bash", "-c", command], cwd=arguments.get("cwd", "."))
    snapshot.restore(before, *world.watched)
    outcome = denied(agent.bash(command, **arguments))
    assert snapshot.differences(before, world.snapshot()) == []
    return outcome


def start_escalation(agent, command=WRITE_OUTSIDE, **keywords):
    """Has the command denied, and asks to repeat it."""
    denied(agent.bash(command))
    return agent.start_tool("bash", command=command, **more(**keywords))


def escalate(agent, command=WRITE_OUTSIDE, **keywords):
    return start_escalation(agent, command, **keywords).result()


def untouched(world):
    return world.read(world.outside / "file") == "original\n"


def ask_grant(agent, path, justification="Later steps write there too."):
    return agent.tool("sandbox_grant_write", path=path, justification=justification)


def earn_grant(agent, directory):
    denied(agent.tool("write", path=directory / "first", content=""))
    return ok(ask_grant(agent, directory))


def request(agent, access, path):
    return agent.tool("sandbox_request", access=access, path=path)


def can(agent, access, path):
    """Whether a command is let read or write this file."""
    command = 'cat "$TARGET"' if access == "read" else 'echo more >> "$TARGET"'
    outcome = agent.bash(command, env={"TARGET": path})
    assert "exitCode" in outcome, outcome
    return outcome["exitCode"] == 0


def evidence_in(prompt):
    (line,) = [line for line in prompt.split("\n") if line.startswith("{")]
    return json.loads(line)


def evidence(agent):
    """What the reviewer was given last."""
    return evidence_in(agent.server.asked("reviewer")[-1]["prompt"])


def user_config(world):
    return world.home / ".config/cordon/config.json"


def log(world, *options):
    return [json.loads(line) for line in world.cordon("log", "--json", *options).ok().split("\n")[:-1]]


def reaches(agent, command, **arguments):
    """Whether the command gets a site's greeting."""
    outcome = agent.bash(command, **arguments)
    assert "exitCode" in outcome, outcome
    return GREETING in outcome["text"]


def ask_host(agent, host, justification="The tests need the database."):
    return agent.tool("sandbox_request", access="connect", path=host, justification=justification)


def decisions(world):
    return [(entry["kind"], entry["subject"], entry["decision"], entry["by"]) for entry in log(world)]
