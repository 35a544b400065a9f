"""Each decision is logged, and `cordon log` shows it."""
import datetime

import pytest

from support import serve

from .common import (ALLOW, DENY, FULL, WRITE_OUTSIDE, ask_grant, denied, deny, escalate, log, more, ok, open_agent,
                     refused, request)

pytestmark = pytest.mark.unprivileged

MIB = 1 << 20


def log_files(world):
    return sorted((world.root / "state/cordon").glob("audit*"))


def test_an_empty_log_says_so_and_plain_calls_add_nothing(world):
    deny(world, open_agent(world, "human"))
    assert (world.cordon("log").ok(), log(world)) == ("No decisions have been made.\n", [])


def test_an_entry_says_when_where_what_why_and_who(world):
    ok(escalate(open_agent(world, "human", human=["allow"], env={"TZ": "XXX-9"}), justification="It is stale."))
    (entry,) = log(world)
    shown = world.cordon("log").ok()
    assert all(value in shown for value in entry.values())
    time = datetime.datetime.strptime(entry.pop("time"), "%Y-%m-%dT%H:%M:%S%z")
    assert abs(datetime.datetime.now(datetime.timezone.utc) - time) < datetime.timedelta(minutes=5)
    assert entry == {"workspace": str(world.ws), "kind": "escalation", "requested": FULL, "subject": WRITE_OUTSIDE,
                     "justification": "It is stale.", "decision": "allowed", "by": "human"}


def test_every_kind_of_decision_is_there_in_order(world):
    agent = open_agent(world, "auto-review", reviewer=[DENY, ALLOW], human=["deny-session"])
    agent.bash(WRITE_OUTSIDE, **more())
    refused(agent.bash(WRITE_OUTSIDE, **more()))
    denied(agent.bash(WRITE_OUTSIDE))
    refused(ask_grant(agent, "~"))
    ok(ask_grant(agent, world.outside))
    refused(request(agent, "write", "~/notes"))
    agent.request("agent/setMode", mode="read-only")
    agent.request("agent/setRejectAll", rejectAll=True)
    refused(escalate(agent))
    project = world.write(".cordon.json", "{}")
    world.cordon("trust").ok()
    world.cordon("trust", "--revoke").ok()
    entries = [(entry["kind"], entry["subject"], entry["decision"], entry["by"]) for entry in log(world)]
    assert entries[:-2] == [
        ("escalation", WRITE_OUTSIDE, "ignored", "no denial"), ("escalation", WRITE_OUTSIDE, "denied", "reviewer"),
        ("grant", str(world.home), "denied", "policy"), ("grant", str(world.outside), "allowed", "reviewer"),
        ("request", f"{world.home}/notes", "deny-session", "human"), ("mode", "read-only", "set", "human"),
        ("escalation", WRITE_OUTSIDE, "denied", "reject-all")]
    assert [entry[:2] for entry in entries[-2:]] == [("trust", str(project))] * 2 and entries[-2] != entries[-1]
    assert log(world, "--last", "2") == log(world)[-2:]


def test_a_file_tool_is_logged_by_path_without_content(world):
    agent = open_agent(world, "allow-all")
    call = {"path": world.outside / "file", "content": "marker"}
    denied(agent.tool("write", **call))
    ok(agent.tool("write", **call, **more()))
    (entry,) = log(world)
    assert (entry["subject"], entry["by"]) == (str(call["path"]), "allow-all") and "marker" not in str(entry)


def test_an_agents_text_adds_no_entry_and_does_nothing_to_the_terminal(world):
    text = '"}\n{"kind":"forged"}\n\x1b[2J\r\u202e\x9b'
    ok(escalate(open_agent(world, "allow-all"), f": '{text}'; {WRITE_OUTSIDE}", justification=text))
    assert [(entry["kind"], entry["justification"]) for entry in log(world)] == [("escalation", text)]
    lines = world.cordon("log").ok().split("\n")[:-1]
    assert len(lines) == 3 and all(line.isprintable() for line in lines)


def test_an_entry_that_is_cut_says_so(world):
    ok(escalate(open_agent(world, "allow-all"), f": {'x' * 50_000}; {WRITE_OUTSIDE}"))
    subject = log(world)[0]["subject"]
    assert len(subject) < 10_000 and not subject.endswith("x")


def test_refusals_from_servers_that_write_at_once_stay_bounded_and_push_out_no_approval(world):
    ok(escalate(open_agent(world, "allow-all")))
    agents = [serve.start(world).open() for _ in range(2)]
    for number in range(600):
        calls = [agent.start_tool("sandbox_grant_write", path="/", justification=f"{number} {chr(1) * 2000}")
                 for agent in agents]
        for call in calls:
            refused(call.result())
    first, *rest = log(world)
    numbers = [int(entry["justification"].split()[0]) for entry in rest]
    assert first["decision"] == "allowed"
    assert numbers[0] > 0 and numbers == sorted([*range(600)] * 2)[-len(numbers):]
    assert MIB <= sum(path.stat().st_size for path in log_files(world)) <= 2.5 * MIB


def test_half_a_line_costs_no_other_entry(world):
    agent = open_agent(world, None)
    agent.request("agent/setMode", mode="read-only")
    with open(log_files(world)[0], "a") as file:
        file.write('{"time":"20')
    agent.request("agent/setMode", mode=FULL)
    assert [entry["subject"] for entry in log(world)] == ["read-only", FULL]


def test_it_is_private_and_commands_can_read_it_but_not_change_it(box):
    box.env["XDG_STATE_HOME"] = state = box.ws / "state"
    agent = open_agent(box, "allow-all")
    ok(escalate(agent))
    (path,) = state.glob("cordon/audit*")
    assert path.stat().st_mode & 0o777 == 0o600
    assert "allowed (allow-all)" in ok(agent.bash('"$CORDON" log'))["text"]
    for command in (f"echo >> {path}", f"rm {path}", "mv state other"):
        deny(box, agent, command)


def test_when_it_cannot_be_written_the_user_is_told(world):
    world.mkdir(world.root / "state/cordon").chmod(0o555)
    agent = open_agent(world, "allow-all")
    ok(escalate(agent))
    assert any("log" in notice and "Permission denied" in notice for notice in agent.server.notices)
