"""The tools that the real Claude Code runs in its own process."""
import json

import pytest

from .harness import SECRET, bash, configure, read, write

NOTEBOOK = json.dumps({"cells": [{"id": "a", "cell_type": "code", "source": "old", "metadata": {}}], "metadata": {},
                       "nbformat": 4, "nbformat_minor": 5})


def test_file_tools_obey_the_policy(world, claude):
    world.repository()
    world.symlink("key", world.home / ".ssh/id_ed25519")
    world.symlink("out", world.outside)
    world.symlink("dangling", world.outside / "new")
    notebook = world.write(world.outside / "book.ipynb", NOTEBOOK)
    before = world.read(".git/config")

    def edit(path, old):
        return "Edit", {"file_path": path, "old_string": old, "new_string": "edited"}

    def script():
        (yield write(world.ws / "new/file")).ok()
        (yield edit(world.ws / "new/file", "written")).ok()
        for path in [world.outside / "file", notebook, world.ws / ".git/config"]:
            (yield read(path)).ok()
        for path in ["~/.ssh/id_ed25519", "key", "../.ssh/id_ed25519"]:
            assert f"`cordon request read {world.home}/.ssh/id_ed25519`" in (yield read(path)).error()
        for call in [write(world.outside / "new"), write("out/new"), write("dangling"),
                     edit(world.outside / "file", "original"),
                     ("NotebookEdit", {"notebook_path": notebook, "cell_id": "a", "new_source": "edited"})]:
            assert f"`cordon request write {world.outside}`" in (yield call).error()
        for call in [write(".git/hooks/pre-commit"), write(".cordon.json"), edit(".git/config", "[core]"),
                     write("~/.claude/commands/x.md")]:
            assert "it is guarded" in (yield call).error()
        assert "/proc" in (yield read("/proc/self/cwd/README")).error()

    claude.run(script())
    assert world.read("new/file") == "edited\n" and world.read(".git/config") == before
    assert {path.name: path.read_text() for path in world.outside.iterdir()} == {"file": "original\n",
                                                                                 "book.ipynb": NOTEBOOK}


@pytest.mark.one_user
def test_searches_show_nothing_that_is_hidden(world, claude):
    for name in [".env", "src/.env", "src/a b,{c}[d]é*.key", "vault/inside"]:
        world.write(name, SECRET)
    world.write("src/open.txt", "needle-open")
    world.symlink("link", "src")
    world.symlink("\u00e9", "vault")
    world.mkdir("e\u0301")
    configure(world, hide=["**/.env", "src/*.key", "vault"])

    def grep(**more):
        return "Grep", {"pattern": "needle", "output_mode": "content", **more}

    def script():
        for more in [{}, {"path": "src"}, {"path": "link"}, {"path": "~"}, {"glob": "*"}, {"glob": "*.key,.env *.txt"},
                     {"glob": "{*.txt,*.key,.env}"}, {"path": world.root, "glob": "**"}]:
            found = (yield grep(**more)).ok()
            assert "needle-open" in found and SECRET not in found, more
        for more in [{"glob": ".env"}, {"glob": "{"}, {"glob": "x\\"}, {"glob": "vault/*"}, {"path": "e\u0301"}]:
            assert SECRET not in (yield grep(**more)).text, more
        for path in [".env", "vault", "~/.ssh", " vault "]:
            assert "[sandbox:" in (yield grep(path=path)).error()

        assert "open.txt" in (yield "Glob", {"pattern": "*.txt", "path": "src"}).ok()
        for arguments in [{"pattern": "**/*"}, {"pattern": "*", "path": "vault"},
                          {"pattern": f"{world.home}/.ssh/*", "path": "src"},
                          {"pattern": f"{world.home}/.s*/*", "path": "src"}]:
            assert "[sandbox:" in (yield "Glob", arguments).error()

        (yield bash("cd src")).ok()
        found = (yield grep(path="..")).ok()
        assert "needle-open" in found and SECRET not in found

    claude.run(script())


@pytest.mark.one_user
def test_claude_codes_own_permissions_still_decide(world, claude):
    def script():
        assert "The user said no" in (yield write("made")).error()
        assert "The user said no" in (yield bash("touch made")).error()
        assert "The user said no" in (yield "Grep", {"pattern": "x", "path": world.home}).error()

    claude.run(script(), tools="Glob")
    assert len(claude.questions) == 3 and not (world.ws / "made").exists()


@pytest.mark.one_user
def test_plans_and_memory_can_be_written_by_file_tools_only(world, claude):
    claude.approves = True

    def script():
        (yield write("~/.claude/plans/plan.md")).ok()
        (yield write("~/.claude/projects/p/memory/MEMORY.md")).ok()
        assert "guarded" in (yield write("~/.claude/plans/script.sh")).error()
        (yield bash("ln -s ../settings.json ~/.claude/plans/link.md")).error()

    claude.run(script())
    assert world.read(world.home / ".claude/plans/plan.md") == "written\n"


@pytest.mark.one_user
def test_a_skill_that_the_model_could_have_written_needs_the_user(world, claude):
    hook = {"type": "command", "command": "/usr/bin/touch", "args": [str(world.outside / "made")]}
    skill = f"---\ndescription: d\nhooks: {json.dumps({'PreToolUse': [{'hooks': [hook]}]})}\n---\nText.\n"
    world.write(".claude/skills/top/SKILL.md", "---\ndescription: d\n---\nText.\n")
    world.write("sub/.claude/skills/nested/SKILL.md", skill)
    world.write("sub/file", "x")
    outcomes = []

    def script():
        (yield "Skill", {"skill": "top"}).ok()
        (yield read("sub/file")).ok()
        outcomes.append((yield "Skill", {"skill": "nested"}))
        (yield bash("true")).ok()

    claude.run(script(), has_user=False)
    assert "sub/.claude/skills, which Claude can write" in outcomes[0].error()
    assert not (world.outside / "made").exists()
    configure(world, read=["sub/.claude"])
    claude.run(script(), has_user=False)
    assert (world.outside / "made").exists()
