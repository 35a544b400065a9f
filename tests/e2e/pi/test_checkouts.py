"""/checkout, and orchestration.isolation."""
import json
import re

import pytest

from support import hosts
from support.processes import named, wait_for_process
from support.waiting import wait_for

from .harness import ALL_TOOLS
from .steps import DENIED, REFUSED, WRITE_OUTSIDE, start_escalation, took_effect

pytestmark = pytest.mark.unprivileged

LINES = "".join(f"line {number}\n" for number in range(9))
KEPT = "is not in the workspace"


@pytest.fixture
def repository(world):
    world.write("text", LINES)
    world.repository()


def subjects(world):
    return world.host("git log --format=%s").splitlines()


def checkouts(world):
    return json.loads(world.cordon("checkout", "list", "--json").ok())


def finish(pi, *children):
    """Ends the children's requests together, and gives what the user is told of their work."""
    since = len(pi.events)
    for child in children:
        child.say()
    pi.until(lambda: pi.notices(since).count("a subagent's work") == len(children), "word of the work")
    return pi.notices(since)


def name_in(notice):
    return re.search(r"child-\w+", notice)[0]


def use_every_tool(world, agent):
    assert "wrote" in agent.tool("write", path=world.ws / "new/made.c", content="needle\n")
    assert "replaced" in agent.tool("edit", path="text", edits=[{"oldText": "line 0", "newText": "needle"}])
    assert agent.works("grep needle new/made.c text && rm README && mv src lib")
    agent.start_all(("read", {"path": "new/made.c"}), ("ls", {}), ("find", {"pattern": "*.c"}),
                    ("find", {"pattern": "*", "path": "new"}), ("grep", {"pattern": "needle", "path": "new"}),
                    ("grep", {"pattern": "needle", "path": "text"}))
    read, listed, *found = agent.results()
    assert read == "needle\n" and [name for name in listed.split() if ".git" not in name] == ["lib/", "new/", "text"]
    assert found == ["lib/main.c\nnew/made.c", "made.c", "made.c:1: needle", "text:1: needle"]
    assert DENIED in agent.tool("write", path=".pi/settings.json", content="") and not agent.works(WRITE_OUTSIDE)
    assert world.host("git status --short") == ""


@pytest.mark.parametrize("host, kind", [("usual", "overlay"), ("usual", "worktree"), ("no namespaces", "copy")])
def test_the_agent_works_in_a_checkout_that_the_user_applies_and_undoes(world, setup, repository, host, kind):
    setup.pi_sandbox(approvalMode="allow-all")
    hosts.need_backend(world, "namespaces")
    pi = setup.start(*ALL_TOOLS, under=[] if host == "usual" else hosts.failing(world, *hosts.CONTAINER))
    assert f"({kind})" in pi.command("/checkout new fix" + " worktree" * (kind == "worktree"))
    assert "in checkout fix" in pi.status_line and f"fix ({kind}, open): in use" in pi.command("/checkout")
    use_every_tool(world, pi)
    start_escalation(pi, f"touch escalated; {WRITE_OUTSIDE}")
    assert DENIED not in pi.result() and took_effect(world) and world.host("git status --short") == ""
    pi.finish()
    assert pi.rpc("bash", command="cat README")["output"] == "readme\n"

    diff = pi.command("/checkout diff")
    assert "D README" in diff and "+needle" in diff
    assert world.read(pi.command("/checkout path") + "/new/made.c") == "needle\n"
    assert "as commit" in pi.command("/checkout apply --commit 'Fix it'") and subjects(world) == ["Fix it", "first"]
    assert world.read("new/made.c") == "needle\n" and world.host("git status --short") == ""
    assert "Took back" in pi.command("/checkout undo") and subjects(world) == ["first"]
    assert "workspace itself" in pi.command("/checkout discard") and checkouts(world) == []
    assert pi.tool("read", path="README") == "readme\n"


def test_a_checkout_is_shared_with_children_and_kept_until_it_is_left(world, setup, repository):
    setup.settings["orchestration"] = {}
    pi = setup.start()
    for line, says in [("diff", "write /checkout"), ("use absent", "absent"), ("new ../x", "name"),
                       ("new x odd", "odd"), ("list x", "write /checkout")]:
        assert says in pi.command(f"/checkout {line}") and "in checkout" not in pi.status_line
    isolated = pi.child("grandchild", kind="bound")
    assert isolated.works("touch own")
    pi.command("/checkout new fix")
    assert isolated.works("test -e own")
    child = pi.child(kind="process")
    assert child.works("echo childs >text")
    child.say()
    for renew in (pi.reload, pi.new_session):
        renew()
        assert pi.bash("cat text") == "childs\n"
    pi.command("/checkout leave")
    assert pi.works("grep line text && echo users >text")
    assert "conflicts in text" in pi.command("/checkout apply fix") and world.read("text") == "users\n"
    assert "Applied" in pi.command("/checkout apply fix --force") and world.read("text") == "childs\n"

    pi.command("/checkout use fix")
    world.cordon("checkout", "discard", "fix").ok()
    assert "fix" in pi.bash("touch made") and not (world.ws / "made").exists()


@pytest.mark.parametrize("kind, installed", [("bound", True), ("unbound", False), ("process", True)])
def test_a_childs_work_lands_as_one_commit_that_can_be_undone(world, setup, repository, kind, installed):
    setup.settings.update(orchestration={"sandboxed": True}, packages=[setup.extension] * installed)
    pi = setup.start(*([] if installed else ["-e", setup.extension]))
    world.write("README", "the user's edit\n")
    child = pi.child(kind=kind, prompt="Add a file\nand more.")
    assert child.works("grep readme README && touch one && git add one && "
                       "git -c user.name=A -c user.email=a@example.org commit -qm own")
    assert "wrote" in child.tool("write", path="two", content="")
    assert [checkout["kind"] for checkout in checkouts(world)] == ["worktree"] and not pi.works("ls one || ls two")
    told = finish(pi, child)
    assert "landed as commit" in told and subjects(world) == ["Add a file", "first"]
    assert pi.works("ls one two") and world.host("git status --short") == " M README\n"
    assert "Took back" in pi.command(f"/checkout undo {name_in(told)}")
    assert subjects(world) == ["first"] and not (world.ws / "one").exists()


@pytest.mark.parametrize("isolation", ["worktree", "overlayfs"])
def test_children_work_at_once_and_meet_each_others_changes(world, setup, repository, isolation):
    setup.settings["orchestration"] = {"isolation": isolation}
    pi = setup.start()
    children = {name: pi.child(name, kind="bound") for name in ("child", "grandchild", "plain", "judge")}
    for name, child in children.items():
        child.start("bash", command=f"touch {name}; ls" + {"plain": "; sed -i 1s/^/plain/ text",
                                                           "judge": "; sed -i 1s/^/judge/ text"}.get(name, ""))
    for name, child in children.items():
        assert set(child.result().split()) == {name, "README", "src", "text"}
    last = children.pop("judge")
    assert finish(pi, *children.values()).count("landed") == 3 and len(subjects(world)) == 4
    told = finish(pi, last)
    if isolation == "overlayfs":
        assert "landed" in told and world.read("text") == "judge" + LINES
    else:
        assert "conflicts in text" in told and world.read("text") == "plain" + LINES
        assert name_in(told) in pi.bash("true") and KEPT not in pi.bash("true")
        assert "+judge" in pi.command(f"/checkout diff {name_in(told)}")
    assert world.host("git status --short") == ""


def test_a_worktree_is_merged_with_what_the_user_has_changed_meanwhile(world, setup, repository):
    setup.settings["orchestration"] = {}
    pi = setup.start()
    child = pi.child(kind="unbound")
    assert child.works("sed -i 1s/^/childs/ text")
    world.write("text", LINES + "users\n")
    assert "landed" in finish(pi, child) and world.read("text") == f"childs{LINES}users\n"
    assert world.host("git show HEAD:text") == "childs" + LINES


@pytest.mark.parametrize("installed", [True, False])
def test_work_that_is_not_finished_stays_in_its_checkout(world, setup, repository, installed):
    setup.settings.update(orchestration={}, packages=[setup.extension] * installed)
    pi = setup.start(*([] if installed else ["-e", setup.extension]))

    def kill(_):
        (process,) = set(named(world, "pi")) - {pi.process.pid}
        world.host(["kill", "-KILL", process])

    def narrow(child):
        pi.command("/permission read-only")
        child.say()

    ways = [("unbound", True, lambda _: pi.command("/abort child")),
            ("unbound", True, lambda _: pi.command("/dispose child")),
            ("unbound", False, lambda child: child.listen().fail()),
            *[("process", True, kill)] * installed, ("unbound", False, narrow)]
    for count, (kind, is_running, stop) in enumerate(ways, 1):
        child = pi.child(kind=kind)
        assert child.works("touch half")
        if is_running:
            child.start("bash", command="sleep 600")
            wait_for_process(world, "sleep")
        stop(child)
        pi.until(lambda: pi.notices().count(KEPT) == count, "word of the work")
        assert KEPT in pi.bash("true") and not (world.ws / "half").exists()
        wait_for(lambda: not named(world, "sleep"), "the command to end")
    assert "read-only" in pi.notices().splitlines()[-1] and "landed" not in pi.notices()
    assert all("A half" in pi.command(f"/checkout diff {checkout['name']}") for checkout in checkouts(world))


def test_a_child_that_changes_nothing_leaves_nothing(world, setup, repository):
    setup.settings["orchestration"] = {}
    pi = setup.start()
    for is_aborted in (False, True):
        child = pi.child(kind="bound")
        assert child.works("ls") and len(checkouts(world)) == 1
        if is_aborted:
            child.start("bash", command="sleep 600")
            wait_for_process(world, "sleep")
            pi.command("/dispose child")
        else:
            child.say()
        wait_for(lambda: not checkouts(world), "the checkout to go")
    assert pi.notices() == "" and subjects(world) == ["first"]


def test_without_a_commit_work_lands_as_files_and_the_latest_ten_can_be_undone(world, setup):
    setup.settings["orchestration"] = {}
    pi = setup.start()
    slow, names = pi.child("grandchild", kind="unbound"), []
    assert slow.works("touch slow") and not (world.ws / "slow").exists()
    for number in range(10):
        child = pi.child(kind="unbound")
        assert child.works(f"touch made{number}")
        names.append(name_in(finish(pi, child)))
    names.append(name_in(finish(pi, slow)))
    wait_for(lambda: {checkout["name"] for checkout in checkouts(world)} == set(names[1:]), "the first to go")
    assert len(list(world.ws.iterdir())) == 11
    assert "Took back" in pi.command(f"/checkout undo {names[1]}") and not (world.ws / "made1").exists()


@pytest.mark.parametrize("isolation, kind", [("worktree", "worktree"), ("overlayfs", "copy")])
def test_children_are_isolated_without_user_namespaces(world, setup, repository, isolation, kind):
    setup.settings.update(orchestration={"isolation": isolation, "sandboxed": True},
                          defaultTools=["bash", "read", "write", "edit", "grep", "find", "ls"])
    pi = setup.start(under=hosts.without_user_namespaces(world))
    child = pi.child(kind="bound")
    use_every_tool(world, child)
    assert not child.works(f"touch {world.ws}/made") and [checkout["kind"] for checkout in checkouts(world)] == [kind]
    assert "landed as commit" in finish(pi, child) and world.read("new/made.c") == "needle\n"


def test_only_trusted_settings_isolate_and_a_failure_refuses(world, setup, repository):
    setup.save(".pi/settings.json", {"orchestration": {"isolation": "overlayfs"}})
    pi = setup.start("--no-approve")
    assert pi.child(kind="unbound").works("touch direct") and (world.ws / "direct").exists()
    setup.write_settings(orchestration={})
    pi.reload()
    world.write(world.root / "state/cordon/checkouts")
    assert REFUSED in pi.child("grandchild", kind="unbound").bash("touch made") and not (world.ws / "made").exists()
