"""Bash tool commands in the real Claude Code."""
import re
import shutil

import pytest

from support import servers
from support.waiting import wait_for
from support.world import shell

from .harness import SECRET, Claude, bash, configure, notes, read, request_in, write
from .model import SUBAGENT


@pytest.mark.one_user
def test_without_cordon_nothing_that_these_tests_deny_is_refused(world):
    server = servers.on_loopback(world)
    world.write(".env", SECRET)

    def script():
        (yield bash("echo x > $O/file")).ok()
        assert SECRET in (yield bash("cat ~/.ssh/id_ed25519")).ok()
        assert "greetings" in (yield bash(shell(server.client()))).ok()
        assert SECRET in (yield read(world.home / ".ssh/id_ed25519")).ok()
        (yield write(world.outside / "new")).ok()
        found = (yield "Grep", {"pattern": "needle", "path": world.home}).ok()
        assert "id_ed25519" in found and ".env" in found
        assert "id_ed25519" in (yield "Glob", {"pattern": "**/*", "path": world.home}).ok()
        assert "id_ed25519" in (yield "Glob", {"pattern": f"{world.home}/.ssh/*"}).ok()
        (yield bash("touch $TMPDIR/claude-$(id -u)/planted")).ok()

    Claude(world).run(script())
    assert world.read(world.outside / "file") == "x\n" and (world.outside / "new").exists()


def test_commands_are_confined_and_denials_reach_the_model(box, claude):
    server = servers.on_loopback(box)
    box.repository()
    configure(box)
    claude.approves = True

    def script():
        (yield bash("echo new > made && git add made && git commit -qm made")).ok()
        (note,) = notes((yield bash("printf start; echo x > $O/file")).error())
        assert f"denied write {box.outside}/file" in note and f"`cordon request write {box.outside}`" in note
        assert notes((yield bash("echo x 2>/dev/null > $O/file; printf fine")).ok()) == [note]

        text = (yield bash("cat ~/.ssh/id_ed25519; true")).ok()
        assert SECRET not in text and f"`cordon request read {box.home}/.ssh/id_ed25519`" in notes(text)[0]
        assert "request read" in notes((yield bash("cat ~/.ssh/id_ed25519 2>/dev/null")).error())[0]
        assert "cannot be approved: it is guarded" in notes((yield bash("touch .git/hooks/pre-commit")).error())[0]
        refusal = notes((yield bash(shell(server.client()))).error())[0]
        assert f"`cordon request connect 127.0.0.1:{server.port}`" in refusal
        (yield bash("echo x > $O/file", dangerouslyDisableSandbox=True)).error()

        assert (yield bash("echo 1; echo 2 >/dev/stderr; echo 3 >/dev/stdout; echo 4 >&2")).ok() == "1\n2\n3\n4"
        assert (yield bash("cat <<'E' # it's\n$x && pwd -P >| y\nE")).ok() == "$x && pwd -P >| y"
        assert (yield bash("exit 7")).error().startswith("Exit code 7")
        assert notes((yield bash("head -c 24000 /dev/zero | tr '\\0' x; touch $O/new")).error())
        (yield bash("head -c 300000 /dev/zero | tr '\\0' x; touch $O/late")).error()
        assert f"denied write {box.outside}/late" in (yield bash("true")).conversation

    claude.run(script())
    assert box.read("made") == "new\n" and box.read(box.outside / "file") == "original\n"
    assert server.contacts() == 0


@pytest.mark.one_user
@pytest.mark.parametrize("keys", [{}, {"mode": "read-only"}, {"strict": True}], ids=str)
def test_cd_persists_and_widens_nothing(box, claude, keys):
    sub = box.mkdir("sub dir")
    other = box.repository(box.outside / "other")
    configure(box, read=[str(other)], **keys)

    def script():
        (yield bash("cd 'sub dir'")).ok()
        assert (yield bash("pwd")).ok() == str(sub)
        assert notes((yield bash("exit 3")).error()) == []
        assert (yield bash("touch ../made")).failed == ("mode" in keys)
        assert (yield write(sub / "made")).failed == ("mode" in keys)
        (yield bash(f"exec 9>/dev/null; cd {other}")).ok()
        assert (yield bash("pwd")).ok() == str(other)
        assert notes((yield bash("touch made")).error())
        assert "denied write" in (yield write(other / "made")).error()

    claude.run(script(), "--add-dir", other)
    assert not (other / "made").exists() and (box.ws / "made").exists() == ("mode" not in keys)


def test_what_claude_code_reads_and_runs_later_is_guarded(world):
    world.program = world.own(shutil.copy(world.program, world.mkdir("bin") / "cordon"))
    claude = Claude(world)
    claude.set_up()
    world.repository()
    inner = world.mkdir("a/b")
    claude.approves = True

    def script():
        for command in ["echo x >> $W/bin/cordon", "rm $W/bin/cordon", "mv $W/bin $W/moved", "mkdir ../.claude",
                        "touch ../.mcp.json", "touch ~/.claude/shell-snapshots/*", "touch $TMPDIR/claude-$(id -u)/x",
                        "ln -sf ~/.ssh/id_ed25519 $TMPDIR/claude-*/*/*/tasks/*.output", "mv $TMPDIR/claude-$(id -u) x",
                        "echo {} > ~/.config/cordon/claude.json", "touch $XDG_STATE_HOME/cordon/claude-1/x"]:
            assert re.search("denied|Read-only|busy", (yield bash(command)).error()), command
        assert "guarded" in (yield write(world.ws / "a/.claude/settings.json")).error()
        (yield bash("touch ../beside $TMPDIR/beside")).ok()
        (yield bash('cd $TMPDIR/claude-*/*/$CLAUDE_CODE_SESSION_ID && mkdir -p scratchpad && touch scratchpad/x')).ok()

    claude.run(script(), cwd=inner)


def test_skills_are_guarded_behind_links_and_in_every_writable_directory(box, direct):
    named, approved = box.mkdir(box.outside / "named"), box.mkdir(box.outside / "approved")
    linked = [box.write(path) for path in ["shared/a/SKILL.md", "b.md", "c.md", "mine/SKILL.md"]]
    box.symlink(".claude/skills/a", "../../shared/a")
    box.symlink(".claude/skills/b/SKILL.md", linked[1])
    box.symlink(".claude/commands/group/c.md", linked[2])
    box.symlink(box.home / ".claude/skills/mine", box.ws / "mine")
    configure(box, write=[str(named)])
    direct.prefix(direct.ask(f"cordon request write {approved}")).ok()
    direct.prefix(f"touch shared/beside {named}/beside {approved}/beside").ok()
    for path in [*linked, named / ".claude", approved / ".claude"]:
        box.run(f"touch {path} && rm {path}", "--write", box.outside).ok()
        assert "it is guarded" in direct.prefix(f"touch {path}").err and not path.exists()
        assert "it is guarded" in direct.blocks("Write", {"file_path": path})
        assert "it is guarded" in direct.blocks("Bash", {"command": f"cordon request write {path}"})


@pytest.mark.one_user
def test_a_monitor_opens_no_websocket_while_the_network_is_off(world, claude):
    server = servers.on_loopback(world)
    monitor = "Monitor", {"ws": {"url": "ws://%s:%d/" % server.address}, "description": "d", "timeout_ms": 9000}
    claude.approves = True

    def script():
        refused = (yield monitor).error()
        assert server.contacts() == 0
        (yield bash(request_in(refused))).ok()
        (yield monitor).ok()

    claude.run(script())


@pytest.mark.one_user
def test_background_commands_monitors_and_subagents_are_confined(world, claude):
    configure(world, strict=True)

    def subagent():
        assert notes((yield bash(f"cat {world.outside}/file")).error())
        (yield bash("touch by-subagent")).ok()

    def script():
        started = (yield bash("cat $O/file; touch ended", run_in_background=True)).ok()
        output = re.search(r"written to: (\S+\.output)", started)[1]
        wait_for(lambda: "[sandbox:" in world.read(output), "the background command")
        assert f"denied read {world.outside}/file" in (yield read(output)).ok()

        (yield "Monitor", {"command": "cat $O/file > seen; touch watched", "description": "d", "timeout_ms": 9000}).ok()
        wait_for((world.ws / "watched").exists, "the monitor")
        (yield "Agent", {"description": "d", "prompt": SUBAGENT, "run_in_background": False}).ok()
        wait_for((world.ws / "by-subagent").exists, "the subagent")

    claude.run(script(), subagent=subagent())
    assert world.read("seen") == ""


@pytest.mark.one_user
def test_a_stopped_command_leaves_no_process(world, claude):
    def sleepers():
        return world.call(["pgrep", "-fx", f"sleep 9{world.root.stat().st_ino}"]).out

    def script():
        started = (yield bash(f"setsid sleep 9{world.root.stat().st_ino} & wait", run_in_background=True)).ok()
        wait_for(sleepers, "the command")
        (yield "TaskStop", {"task_id": re.search(r"ID: (\w+)", started)[1]}).ok()
        wait_for(lambda: not sleepers(), "its end")

    claude.run(script())


@pytest.mark.one_user
def test_a_command_before_the_first_hook_is_confined_to_the_project(world, claude):
    world.write(".claude/commands/first.md", "Result: !`touch made $O/made || true`\n")

    def script():
        yield from ()

    claude.run(script(), prompt="/first")
    assert (world.ws / "made").exists() and not (world.outside / "made").exists()


@pytest.mark.one_user
def test_worktrees_are_for_the_user_to_start(world, claude):
    world.repository()

    def script():
        (yield bash("touch made && git add made && git commit -qm made")).ok()
        (yield bash("touch $W/made")).error()
        (yield write(world.ws / ".claude/worktrees/tree/written")).ok()
        refused = yield "Agent", {"description": "d", "prompt": "p", "isolation": "worktree"}
        assert "claude --worktree" in refused.error()

    claude.run(script(), "--worktree", "tree")
    assert world.host("git log -1 --format=%s worktree-tree") == "made\n"


@pytest.mark.one_user
def test_the_answer_about_the_network_holds(world, claude):
    server = servers.on_loopback(world)
    claude.set_up(network="on")

    def script():
        assert (yield bash(shell(server.client()))).ok() == "greetings"

    claude.run(script())
