"""What the tests of `cordon setup` share."""
import json
import os
import select
import shutil
import subprocess

from support import agents, snapshot
from support.waiting import PATIENCE_S


def set_up(world, *arguments, **keywords):
    return world.cordon("setup", *arguments, **keywords)


def load(path):
    return json.loads(path.read_bytes())


def contents(world):
    """Every file and link in the world, with its mode, owner and content."""
    return {path: entry[:4] for path, entry in snapshot.take(world.root).items() if entry.content is not None}


def refused(world, code, *arguments, **keywords):
    """Asserts that set-up fails with this code and changes nothing. Gives the message."""
    before = snapshot.take(world.root)
    result = set_up(world, *arguments, **keywords)
    assert snapshot.differences(before, snapshot.take(world.root)) == []
    result.stderr = result.stderr[result.stderr.rfind(b"\ncordon: ") + 1:]  # Questions come first.
    return result.failed_with(code)


def changes_nothing(world, *arguments, **keywords):
    before = snapshot.take(world.root)
    said = set_up(world, *arguments, **keywords).ok()
    assert snapshot.differences(before, snapshot.take(world.root)) == []
    return said


def move_program(world, directory):
    """From now on the world's cordon is a copy in that directory."""
    world.program = world.own(shutil.copy(world.toolbox.cordon, world.mkdir(world.root / directory) / "cordon"))
    return world.program


def native(world, pattern):
    (program,) = agents.modules(world.toolbox).glob(pattern)
    return program


def claude(world, *arguments, env=None):
    program = native(world, "@anthropic-ai/claude-code-linux-*[46]/claude")
    return world.host([program, *arguments], env={"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", **(env or {})})


def trust_in_claude(world, path, **more):
    """Claude Code starts no server until the user has trusted the project."""
    return world.write(path, json.dumps({"projects": {str(world.ws): {"hasTrustDialogAccepted": True}}, **more}))


class Lines:
    """A program that takes requests and gives answers as JSON Lines."""

    def __init__(self, world, command, **keywords):
        self.errors = world.root / "stderr"
        with open(self.errors, "wb") as errors:
            self.child = world.spawn(command, stdin=subprocess.PIPE, stderr=errors, **keywords)
        self.pending, self.count = b"", 0

    def request(self, **message):
        """Gives None if the program ends first."""
        self.count += 1
        self.child.stdin.write(json.dumps({"id": str(self.count), **message}).encode() + b"\n")
        while True:
            while b"\n" not in self.pending:
                assert select.select([self.child.stdout], [], [], PATIENCE_S)[0], self.errors.read_text()
                if not (piece := os.read(self.child.stdout.fileno(), 65536)):
                    return None
                self.pending += piece
            line, self.pending = self.pending.split(b"\n", 1)
            if (answer := json.loads(line)).get("id") == str(self.count):
                return answer
