"""A directory grant belongs to one agent and ends with the user's request."""
import pytest

from support import serve
from support.waiting import wait_for
from support.world import as_argv

from .common import WRITE_OUTSIDE, ask_grant, can, deny, earn_grant, ok, open_agent, untouched

pytestmark = pytest.mark.unprivileged

TURN_BOUNDARIES = {
    "end": lambda agent: agent.request("turn/end", reply="Done."),
    "steering": lambda agent: agent.request("turn/start", instruction="Wait, do it another way."),
}
ENDS = {**TURN_BOUNDARIES, "close": lambda agent: agent.request("agent/close"),
        "exit": lambda agent: agent.server.close(), "terminate": lambda agent: agent.server.process.terminate()}


@pytest.fixture
def agent(world):
    return open_agent(world, "allow-all")


@pytest.mark.parametrize("end", TURN_BOUNDARIES)
def test_it_ends_with_the_turn_and_what_was_written_stays(box, end):
    agent = open_agent(box, "allow-all")
    earn_grant(agent, box.outside)
    ok(agent.bash('touch "$O/new"'))
    TURN_BOUNDARIES[end](agent)
    deny(box, agent)
    assert agent.status()["grants"] == [] and (box.outside / "new").exists()


@pytest.mark.parametrize("end", ENDS)
def test_directories_that_were_made_for_it_go_if_they_are_empty(world, agent, end):
    existing = world.mkdir(world.outside / "existing")
    deny(world, agent, 'mkdir -p "$O/existing/a/b"')
    ok(ask_grant(agent, existing / "a/b"))
    assert (existing / "a/b").is_dir()
    ENDS[end](agent)
    wait_for(lambda: list(existing.iterdir()) == [], "the directories to go")


def test_a_directory_that_was_there_or_that_holds_anything_stays(world, agent):
    earn_grant(agent, world.mkdir(world.outside / "existing"))
    for name in ("full/inner", "parent/inner", "nested"):
        earn_grant(agent, world.outside / name)
    ok(agent.bash('touch "$O/full/inner/.hidden"; mkdir "$O/nested/empty"'))
    world.write(world.outside / "parent/file")
    agent.request("turn/end")
    assert sorted(str(path.relative_to(world.outside)) for path in world.outside.rglob("*")) == [
        "existing", "file", "full", "full/inner", "full/inner/.hidden", "nested", "nested/empty", "parent",
        "parent/file"]


def test_a_parent_that_two_grants_share_goes_too(world, agent):
    for name in ("shared/a", "shared/b"):
        earn_grant(agent, world.outside / name)
    agent.request("turn/end")
    assert not (world.outside / "shared").exists()


def test_tidying_follows_no_link(world, agent):
    empty = world.mkdir(world.home / "elsewhere/inner")
    earn_grant(agent, world.outside / "made/inner")
    earn_grant(agent, world.outside)
    ok(agent.bash('rm -r "$O/made"; ln -s ~/elsewhere "$O/made"'))
    agent.request("turn/end")
    assert empty.is_dir()


def test_one_agents_end_takes_no_directory_from_anothers_grant(world, agent):
    other = agent.server.open(config={"approvalMode": "allow-all"})
    for each in (agent, other):
        earn_grant(each, world.outside / "new")
    agent.request("turn/end")
    ok(other.bash('mkdir -p "$O/new" && touch "$O/new/file"'))


def test_a_call_that_runs_with_it_is_cancelled_and_an_earlier_one_is_not(world, agent):
    earlier = agent.start_tool("bash", command="echo up; until [ -e go ]; do sleep 0.01; done", stream=True)
    earlier.await_output("up")
    earn_grant(agent, world.outside)
    later = agent.start_tool("bash", command="echo up; sleep 60", stream=True).await_output("up")
    agent.request("turn/end")
    assert later.result()["cancelled"]
    world.write("go")
    ok(earlier.result())


def test_a_question_about_one_ends_with_the_turn(world):
    agent = open_agent(world, "human", human=[serve.DEFER])
    deny(world, agent)
    call = agent.start_tool("sandbox_grant_write", path=world.outside, justification="More follow.")
    question = agent.server.question()
    agent.request("turn/start", instruction="Never mind.")
    assert call.result()["cancelled"] and question.withdrawn
    question.answer("allow")
    assert not can(agent, "write", world.outside / "file")


def test_children_other_agents_and_piped_processes_do_not_get_it(box):
    agent = open_agent(box, "allow-all")
    older = agent.child()
    earn_grant(agent, box.outside)
    for other in (older, agent.child(), agent.server.open()):
        deny(box, other)
    outcome = agent.request("process/spawn", argv=as_argv(WRITE_OUTSIDE))
    assert outcome["exitCode"] == 1 and outcome["denials"] and untouched(box)
    ok(agent.bash(WRITE_OUTSIDE))


def test_a_piped_process_outlives_it(world, agent):
    earn_grant(agent, world.outside)
    piped = agent.start("process/spawn", argv=["cat"])
    agent.request("turn/end")
    piped.write("still here", end=True)
    assert ok(piped.result())["exitCode"] == 0 and piped.output() == b"still here"


def test_a_child_earns_its_own_and_its_turns_leave_the_parents_alone(world, agent):
    child = agent.child()
    earn_grant(agent, world.outside / "parents")
    earn_grant(child, world.outside / "childs")
    assert can(child, "write", world.outside / "childs/new") and not can(agent, "write", world.outside / "childs/new")
    child.request("turn/end")
    assert not can(child, "write", world.outside / "childs/new") and can(agent, "write", world.outside / "parents/new")


def test_a_childs_grant_does_not_outlast_the_users_request(world, agent):
    child = agent.child()
    earn_grant(child, world.outside)
    agent.request("turn/end", reply="Done.")
    agent.request("turn/start", instruction="Now something else.")
    assert not can(child, "write", world.outside / "file")
