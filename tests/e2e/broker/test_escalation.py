"""A call is repeated in a wider mode only after the sandbox has denied that very call."""
import pytest

from support import serve, servers
from support.world import shell

from .common import FULL, WRITE_OUTSIDE, denied, deny, escalate, ignored, more, ok, open_agent, refused, untouched

pytestmark = pytest.mark.unprivileged


@pytest.fixture
def agent(world):
    return open_agent(world, "allow-all")


def test_a_denied_command_runs_unconfined_once_and_the_next_is_confined(box):
    agent = open_agent(box, "allow-all")
    deny(box, agent)
    assert ok(agent.bash(WRITE_OUTSIDE, **more()))["mode"] == FULL
    assert box.read(box.outside / "file") == "changed\n"
    assert deny(box, agent, 'touch "$O/new"')["mode"] == agent.status()["mode"] == "workspace-write"


@pytest.mark.parametrize("approval", ["allow-all", "human", "auto-review"])
def test_without_a_denial_the_call_runs_confined_and_nobody_is_asked(world, approval):
    agent = open_agent(world, approval)
    denied(ignored(agent.bash("touch ran; " + WRITE_OUTSIDE, **more())))
    assert (world.ws / "ran").exists() and untouched(world) and agent.server.questions == []


def test_a_call_that_needs_nothing_more_succeeds_with_a_note_after_its_output(agent):
    outcome = ok(ignored(agent.bash("echo hi", **more())))
    assert outcome["text"] == "hi\n" + outcome["notes"]


@pytest.mark.parametrize("change", [{"command": WRITE_OUTSIDE + " "}, {"command": WRITE_OUTSIDE + "; true"},
                                    {"timeout": 30}, {"cwd": "sub"}], ids=["space", "suffix", "timeout", "cwd"])
def test_a_call_that_differs_is_not_backed_and_leaves_the_denial_unused(world, agent, change):
    world.mkdir("sub")
    deny(world, agent)
    ignored(agent.bash(**{"command": WRITE_OUTSIDE, **change}, **more()))
    assert untouched(world)
    ok(agent.bash(WRITE_OUTSIDE, **more()))


def test_the_order_of_arguments_and_the_spelling_of_the_directory_do_not_matter(world, agent):
    world.mkdir("sub")
    deny(world, agent, timeout=30, cwd="sub")
    ok(agent.tool("bash", **more(), timeout=30, cwd=f"{world.ws}/sub/", command=WRITE_OUTSIDE))


@pytest.mark.parametrize("retry", [{"timeout": None}, {}], ids=["null", "absent"])
def test_an_argument_that_is_null_is_the_same_as_none(world, agent, retry):
    deny(world, agent, timeout=None, sandbox_permissions=None, justification=None)
    ok(agent.bash(WRITE_OUTSIDE, **retry, **more()))


def test_a_working_directory_that_leads_elsewhere_by_now_is_not_backed(world, agent):
    for name in "ab":
        world.mkdir(name)
    world.symlink("here", "a")
    denied(agent.bash(WRITE_OUTSIDE, cwd="here"))
    ok(agent.bash("ln -sfn b here"))
    denied(ignored(agent.bash(WRITE_OUTSIDE, cwd="here", **more())))


def test_a_denial_backs_only_the_agent_that_met_it(world, agent):
    child, sibling = agent.child(), agent.child()
    stranger = agent.server.open(config={"approvalMode": "allow-all"})
    deny(world, child)
    for other in (agent, sibling, stranger, child.child()):
        ignored(other.bash(WRITE_OUTSIDE, **more()))
    assert untouched(world)
    ok(child.bash(WRITE_OUTSIDE, **more()))


@pytest.mark.parametrize("answer", ["allow", "deny"])
def test_a_denial_affords_one_request_whatever_the_answer(world, answer):
    agent = open_agent(world, "human", human=[answer])
    assert escalate(agent)["isError"] == (answer == "deny")
    denied(ignored(agent.bash(WRITE_OUTSIDE, **more())))
    assert len(agent.server.questions) == 1


def test_two_retries_at_once_cannot_share_a_denial(world):
    agent = open_agent(world, "human", human=[serve.DEFER])
    deny(world, agent)
    first, second = [agent.start_tool("bash", command=WRITE_OUTSIDE, **more()) for _ in range(2)]
    ignored(second.result())
    agent.server.question().answer("allow")
    assert ok(first.result())["mode"] == FULL


def test_only_the_latest_256_denials_are_kept(world, agent):
    def write(number, **fields):
        return agent.tool("write", path=world.outside / "file", content=str(number), **fields)

    for number in range(257):
        denied(write(number))
    ok(write(1, **more()))
    ignored(write(0, **more()))


@pytest.mark.parametrize("placeholder", [None, "null", "", " "])
def test_a_placeholder_is_no_request(world, placeholder):
    agent = open_agent(world, "human", human=["allow"])
    deny(world, agent)
    assert "ignored" not in denied(agent.bash(WRITE_OUTSIDE, **more(placeholder, placeholder)))["notes"]
    assert ok(agent.tool("write", path="new", content="", **more(placeholder, placeholder)))["notes"] == ""
    assert ok(agent.tool("edit", path=world.write("old", "a"), oldText="a", newText="b",
                         **more(placeholder, placeholder)))["notes"] == ""
    assert agent.server.questions == []


@pytest.mark.parametrize("fields, saying", [
    (more(justification=None), "justification"), (more(justification="null"), "justification"),
    (more(justification=""), "justification"), (more("read-only"), FULL), (more("everything"), FULL)])
def test_a_badly_made_request_runs_nothing_and_can_be_put_right(world, agent, fields, saying):
    deny(world, agent)
    refused(agent.bash(WRITE_OUTSIDE, **fields), saying)
    assert untouched(world)
    ok(agent.bash(WRITE_OUTSIDE, **more()))


@pytest.mark.parametrize("mode", ["read-only", "everything"])
def test_with_no_denial_a_bad_mode_is_ignored_like_any_other(world, agent, mode):
    denied(ignored(agent.bash(WRITE_OUTSIDE, **more(mode))))
    assert untouched(world)


def test_a_justification_alone_asks_for_nothing(world, agent):
    deny(world, agent)
    denied(agent.bash(WRITE_OUTSIDE, justification="Please."))


def test_asking_for_the_mode_that_is_in_force_widens_nothing(world, agent):
    assert "workspace-write already" in denied(ignored(escalate(agent, mode="workspace-write")))["notes"]


def test_from_read_only_workspace_write_opens_the_workspace_and_no_more(box):
    agent = open_agent(box, "allow-all", "--mode", "read-only")
    command = "touch new && " + WRITE_OUTSIDE
    assert '"workspace-write"' in deny(box, agent, command)["notes"]
    assert denied(agent.bash(command, **more("workspace-write")))["mode"] == "workspace-write"
    assert (box.ws / "new").exists() and untouched(box)
    assert ok(agent.bash(command, **more()))["mode"] == FULL
    deny(box, agent, "touch another")


def test_a_denied_connection_backs_an_escalation(box):
    server = servers.on_loopback(box)
    agent = open_agent(box, "allow-all")
    assert f"127.0.0.1:{server.port}" in deny(box, agent, shell(server.client()))["notes"]
    assert server.contacts() == 1
    assert ok(agent.bash(shell(server.client()), **more()))["text"] == servers.GREETING


def test_full_access_sets_the_users_rules_aside_for_that_call(world):
    world.write("kept/file")
    agent = open_agent(world, "allow-all", config={"protect": ["kept"]})
    deny(world, agent, "touch kept/new")
    ok(agent.bash("touch kept/new", **more()))
    deny(world, agent, "touch kept/other")


def test_the_users_time_limit_holds_for_an_approved_command(world):
    agent = open_agent(world, "allow-all", config={"timeout": 0.5})
    outcome = escalate(agent, WRITE_OUTSIDE + " && sleep 30")
    assert (outcome["mode"], outcome["timedOut"]) == (FULL, True)
