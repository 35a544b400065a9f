"""A checkout as its user handles it."""
import os
import subprocess
from pathlib import Path

import pytest

from support import hosts
from support.processes import state_of
from support.waiting import wait_for
from support.world import finish

from . import mounts, trees

KINDS = ("overlay", "fuse", "copy", "worktree")
LAYERS = ("overlay", "fuse")
# For what happens once the changes are found: the two ways in which a base is kept.
BASES = ("overlay", "copy")
TEXT = "".join(f"line {number}\n" for number in range(1, 21))
FILES = {"text": TEXT, "old": "old\n", "d/f": "f\n", "d/sub/g": "g\n", "binary": "\0" + TEXT, ".gitignore": "*.log\n"}


def kinds(*names):
    return pytest.mark.parametrize("kind", names)


def edit(line, word, path="text"):
    """A command that changes one line of TEXT."""
    return f"sed -i 's/^line {line}$/{word}/' {path}"


def edited(**lines):
    """TEXT after edits, each given as word=line."""
    text = TEXT
    for word, line in lines.items():
        text = text.replace(f"line {line}\n", f"{word}\n")
    return text


def project(world, path="."):
    for name, content in FILES.items():
        world.write(Path(path, name), content)
    world.host("git init -q --template=; mkdir .git/hooks; git add -A; git commit -qm first", cwd=path)
    return world.ws / path


def need_kind(world, kind):
    if kind in LAYERS:
        hosts.need_backend(world, "namespaces")
    if kind == "fuse":
        mounts.need_fuse(world)


def store(world):
    return Path(world.env["XDG_STATE_HOME"], "cordon/checkouts")


def listed(world, *options, **keywords):
    result = world.cordon("checkout", "list", "--json", *options, **keywords)
    result.ok()
    return result.json()


def await_no_process(world):
    wait_for(lambda: all(state_of(pid) in "ZX" for pid in world.processes()), "every process to end")


class Checkout:
    """Keywords, such as `cwd` and `under`, go to every call."""

    def __init__(self, world, name="work", **keywords):
        self.world, self.name, self.keywords = world, name, keywords

    @classmethod
    def new(cls, world, kind="auto", name="work", **keywords):
        need_kind(world, kind)
        made = cls(world, name, **keywords)
        made.kind = made.json("new", "--kind", kind)["kind"]
        assert kind in ("auto", made.kind)
        return made

    def call(self, action, *options, **keywords):
        return self.world.cordon("checkout", action, self.name, *options, **{**self.keywords, **keywords})

    def json(self, action, *options, status=0, **keywords):
        result = self.call(action, "--json", *options, **keywords)
        assert result.code == status, str(result)
        return result.json()

    def run(self, command, *options, **keywords):
        return self.world.run(command, "--checkout", self.name, *options, **{**self.keywords, **keywords})

    def do(self, command, *options, **keywords):
        return self.run(command, *options, **keywords).ok()

    def start(self, before=":", after=":", *options):
        """Runs `before`, and waits. `resume` lets it go on."""
        command = self.world.argv(f"{before}; echo waiting; read -r; {after}", "--checkout", self.name, *options)
        child = self.world.spawn(command, stdin=subprocess.PIPE, **self.keywords)
        assert child.stdout.readline() == b"waiting\n", str(finish(child))
        return child

    def changes(self):
        return self.call("diff", "--name-status").ok().replace("\t", " ").splitlines()

    def apply(self, *options, **keywords):
        return self.json("apply", *options, **keywords)

    def undo(self):
        return self.json("undo")

    def conflicts(self, action="apply", *options):
        """Asserts that the action is refused and changes nothing. Gives the paths."""
        before = self.workspace_state()
        answer = self.json(action, *options, status=1)
        assert answer["changed"] == 0 and self.workspace_state() == before
        return [conflict["path"] for conflict in answer["conflicts"]]

    def workspace_state(self):
        return trees.read(self.world.ws), git_state(self.world) if (self.world.ws / ".git").exists() else None

    @property
    def path(self):
        return Path(self.call("path").ok().removesuffix("\n"))

    @property
    def state(self):
        (entry,) = [entry for entry in listed(self.world, **self.keywords) if entry["name"] == self.name]
        return entry["state"]

    def stored(self):
        """The names in its directory."""
        (directory,) = store(self.world).glob(f"{self.name}@*")
        return set(os.listdir(directory))


def resume(child):
    return finish(child, b"\n").ok()


def git_state(world):
    """The branch, its commit and the index."""
    head = world.read(".git/HEAD")
    branch = world.ws / ".git" / head.removeprefix("ref: ").strip()
    return head, branch.exists() and branch.read_text(), world.host(["git", "ls-files", "--stage"])
