"""Starts the prefix and the hook as Claude Code does, for input that the real one never gives."""
import json
import os
import shlex
import subprocess


class Direct:
    def __init__(self, world):
        self.world = world
        self.tmp = world.mkdir(world.root / "tmp")
        self.process = world.spawn(["cat"], stdin=subprocess.PIPE)  # In Claude Code's place.
        self.env = {"CLAUDE_PID": self.process.pid, "CLAUDE_CODE_SESSION_ID": "session-1", "TMPDIR": self.tmp}

    def prefix(self, string, env=None, **keywords):
        return self.world.cordon("--claude-shell", string, env={**self.env, **(env or {})}, **keywords)

    def raw_hook(self, data, env=None):
        return self.prefix(f"{shlex.quote(str(self.world.program))} --claude-hook", input=data,
                           env={"CLAUDE_PROJECT_DIR": self.world.ws, **(env or {})})

    def hook(self, tool, arguments, env=None):
        event = {"hook_event_name": "PreToolUse", "cwd": self.world.ws, "tool_name": tool, "tool_input": arguments}
        return self.raw_hook(json.dumps(event, default=os.fspath).encode(), env)

    def passes(self, tool, arguments):
        result = self.hook(tool, arguments)
        assert (result.code, result.out, result.err) == (0, "", "")

    def blocks(self, tool, arguments, env=None):
        """Gives the reason."""
        result = self.hook(tool, arguments, env)
        assert (result.code, result.out) == (2, "") and result.err.startswith("[sandbox: "), str(result)
        return result.err

    def ask(self, command):
        """Gives the command that the user is asked about."""
        answer = self.hook("Bash", {"command": command}).json()["hookSpecificOutput"]
        assert answer["permissionDecision"] == "ask"
        return answer["updatedInput"]["command"]
