"""The real Claude Code, in a scratch world."""
import json
import re
import subprocess
import threading

from support import agents
from support.waiting import PATIENCE_S

from .model import Model

TOOLS = "Bash,Read,Write,Edit,NotebookEdit,Grep,Glob,Skill,Agent,Monitor,EnterWorktree"
SECRET = "needle-secret"


def bash(command, **more):
    return "Bash", {"command": command, **more}


def read(path):
    return "Read", {"file_path": path}


def write(path, content="written\n"):
    return "Write", {"file_path": path, "content": content}


def notes(text):
    """The lines from cordon that end the text."""
    return re.search(r"(^\[sandbox: .*\]\n?)*\Z", text, re.MULTILINE)[0].splitlines()


def request_in(text):
    """The command that a denial suggests."""
    return re.search(r"`(cordon request [^`]+)`", text)[1]


def configure(world, **keys):
    world.write(world.home / ".config/cordon/config.json", json.dumps({"backend": world.backend or "auto", **keys}))


class Claude:
    def __init__(self, world):
        self.world = world
        (self.program,) = agents.modules(world.toolbox).glob("@anthropic-ai/claude-code-linux-*[0-9]/claude")
        self.tmp = world.mkdir(world.root / "tmp")
        self.questions = []  # What Claude Code has asked the user.
        self.approves = False
        world.write(world.home / ".ssh/id_ed25519", SECRET + "\n", 0o600)
        configure(world)

    def set_up(self, network="off"):
        self.world.cordon("setup", "claude", "--yes", "--net", network).ok()

    def environment(self, model, more=None):
        return {"ANTHROPIC_API_KEY": "x", "ANTHROPIC_BASE_URL": model.url, "TMPDIR": self.tmp, "SHELL": "/bin/bash",
                "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "IS_SANDBOX": "1", **(more or {})}

    def run(self, script, *options, mode="default", prompt="Go.", subagent=None, has_user=True, env=None, cwd=".",
            tools=TOOLS):
        """Runs the script to its end. Claude Code's own rules allow the `tools`."""
        model = Model(self.world, script, subagent)
        argv = [self.program, "-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose",
                *(["--permission-prompt-tool", "stdio"] if has_user else []),
                "--permission-mode", mode, "--allowedTools", tools, *options]
        child = self.world.spawn(argv, stdin=subprocess.PIPE, stderr=subprocess.STDOUT, bufsize=-1, cwd=cwd,
                                 env=self.environment(model, env))
        deadline = threading.Timer(2 * PATIENCE_S, child.kill)
        deadline.start()
        self.world.cleanup.callback(deadline.cancel)
        transcript = self.converse(child, prompt)
        assert child.wait() == 0 or model.failure, transcript[-3000:]
        model.check()
        return transcript

    def converse(self, child, prompt):
        def send(message):
            child.stdin.write(json.dumps(message).encode() + b"\n")
            child.stdin.flush()

        transcript = ""
        send({"type": "user", "message": {"role": "user", "content": prompt}})
        for line in child.stdout:
            transcript += line.decode()
            message = json.loads(line) if line.startswith(b"{") else {}
            if message.get("type") == "result":
                child.stdin.close()
            elif message.get("type") == "control_request":
                self.questions.append(message["request"])
                answer = ({"behavior": "allow", "updatedInput": message["request"]["input"]} if self.approves else
                          {"behavior": "deny", "message": "The user said no."})
                send({"type": "control_response",
                      "response": {"subtype": "success", "request_id": message["request_id"], "response": answer}})
        return transcript
