"""One test's scratch world, and ways to run commands in it with and without cordon."""
import contextlib
import os
import re
import shlex
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

from . import snapshot
from .result import Result, parse_report
from .toolbox import SCRATCH_PARENT
from .waiting import PATIENCE_S

BACKENDS = ("namespaces", "landlock")
PYTHON = "/usr/bin/python3"

# How programs word a refusal. The back ends differ in errno, and a mount can hide a name altogether.
DENIED = "Permission denied|Read-only file system|Operation not permitted"
HIDDEN = DENIED + "|No such file or directory"
PINNED = DENIED + "|Device or resource busy|Invalid cross-device link"
UNREACHABLE = HIDDEN + "|Connection refused|Network is unreachable|Address family not supported"

GITCONFIG = "[user]\nname = Test\nemail = test@example.test\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n"


def python(source, *arguments):
    """The argv that runs this Python source."""
    return [PYTHON, "-IS", "-c", source, *arguments]


def shell(command):
    """An argv as the text of a shell command."""
    return shlex.join(map(str, command))


def as_argv(command):
    """A string is a script that stops at its first failure; anything else is an argv."""
    return ["/bin/bash", "-ec", command] if isinstance(command, str) else list(command)


class World:
    """
    ROOT/home is $HOME. ROOT/home/project is the workspace `ws` and $W, where commands start. ROOT/outside is
    `outside` and $O, beyond every writable root, and holds `file`. Relative paths start at the workspace.
    """

    def __init__(self, toolbox, account):
        self.toolbox, self.account, self.program = toolbox, account, toolbox.cordon
        self.backend = None
        self.options = []  # Given to every run.
        self.cleanup = contextlib.ExitStack()
        self.root = Path(tempfile.mkdtemp(prefix="cordon-e2e-", dir=SCRATCH_PARENT))
        self.cleanup.callback(remove_tree, self.root)
        self.root.chmod(0o755)
        self.own(self.root)
        self.home, self.ws, self.outside = self.root / "home", self.root / "home/project", self.root / "outside"
        self.watched = [self.home, self.outside]  # What `denies` restores and compares.
        self.env = {"HOME": self.home, "XDG_STATE_HOME": self.root / "state", "PATH": "/usr/local/bin:/usr/bin:/bin",
                    "LANG": "C.UTF-8", "GIT_CONFIG_NOSYSTEM": "1", "W": self.ws, "O": self.outside,
                    "CORDON": self.program, "TEST_WORLD": self.root}
        self.mkdir(self.ws)
        self.write(self.home / ".gitconfig", GITCONFIG)
        self.write(self.outside / "file", "original\n")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for pid in self.processes():
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        self.cleanup.close()

    # Files, owned by the account.

    def own(self, path):
        os.lchown(path, self.account.uid, self.account.gid)
        return path

    def mkdir(self, path):
        path = self.ws / path
        if not path.is_dir():
            self.mkdir(path.parent)
            path.mkdir()
            self.own(path)
        return path

    def write(self, path, content="", mode=0o644):
        path = self.ws / path
        self.mkdir(path.parent)
        path.write_bytes(os.fsencode(content))
        self.own(path).chmod(mode)
        return path

    def read(self, path):
        return (self.ws / path).read_text()

    def symlink(self, path, target):
        path = self.ws / path
        self.mkdir(path.parent)
        path.symlink_to(target)
        return self.own(path)

    def in_tmp(self):
        """A new directory in /tmp, which `denies` watches too."""
        path = self.own(Path(tempfile.mkdtemp(prefix="cordon-e2e-", dir="/tmp")))
        self.cleanup.callback(remove_tree, path)
        self.watched.append(path)
        return path

    def repository(self, path="."):
        """A repository with README and src/main.c committed."""
        path = self.mkdir(path)
        self.write(path / "README", "readme\n")
        self.write(path / "src/main.c", "int main(void) { return 0; }\n")
        self.host("git init -q --template=; mkdir .git/hooks; git add -A; git commit -qm first", cwd=path)
        return path

    def snapshot(self):
        return snapshot.take(*self.watched)

    # Commands without cordon.

    def spawn(self, command, *, cwd=".", env=None, under=(), **keywords):
        """Starts a command as the account in a new session, after the launcher `under`. In `env`, None unsets."""
        words = [word if isinstance(word, bytes) else str(word) for word in [*under, *as_argv(command)]]
        environment = {name: str(value) for name, value in {**self.env, **(env or {})}.items() if value is not None}
        defaults = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "bufsize": 0,
                    "start_new_session": True, **self.account.popen_keywords}
        child = subprocess.Popen(words, cwd=self.ws / cwd, env=environment, **{**defaults, **keywords})
        self.cleanup.enter_context(child)
        self.cleanup.callback(child.kill)
        return child

    def call(self, command, *, input=None, timeout=PATIENCE_S, **keywords):
        if input is not None:
            keywords["stdin"] = subprocess.PIPE
        return finish(self.spawn(command, **keywords), input, timeout)

    def host(self, command, **keywords):
        """Runs a command that must succeed, and gives its output."""
        return self.call(command, **keywords).ok()

    def processes(self):
        """The host's ids of the living processes that were started in this world."""
        marker, found = os.fsencode(f"TEST_WORLD={self.root}"), []
        for name in filter(str.isdigit, os.listdir("/proc")):
            with contextlib.suppress(OSError), open(f"/proc/{name}/environ", "rb") as environ:
                if marker in environ.read().split(b"\0"):
                    found.append(int(name))
        return found

    # Commands with cordon.

    def cordon(self, *arguments, **keywords):
        """Runs cordon with exactly these arguments."""
        return self.call([self.program, *arguments], **keywords)

    def all_options(self, *options):
        return [*(["--backend", self.backend] if self.backend else []), *self.options, *options]

    def argv(self, command, *options):
        """The command line that runs the command confined, for `spawn`, `call` or a terminal."""
        return [self.program, "run", *self.all_options(*options), "--", *as_argv(command)]

    def run(self, command, *options, quiet=True, pass_fds=(), **keywords):
        """Runs the command confined, and collects the report."""
        with tempfile.TemporaryFile(dir=self.root) as report:
            options = ["--report-fd", report.fileno(), *(["--quiet"] if quiet else []), *options]
            result = self.call(self.argv(command, *options), pass_fds=[report.fileno(), *pass_fds], **keywords)
            report.seek(0)
            result.events = parse_report(report.read())
        return result

    def plan(self, *options, **keywords):
        result = self.cordon("plan", "--json", *self.all_options(*options), **keywords)
        result.ok()
        return result.json()

    def denies(self, command, *options, says=DENIED, may_change=(), quiet=True, **keywords):
        """
        Shows that the command works unconfined, undoes what it did, and runs it confined. It must then start, fail
        with a message that matches `says`, and change nothing but what is at or beneath the paths in `may_change`.
        """
        before = self.snapshot()
        bare = self.call(command, **keywords)
        assert bare.code == 0, f"the command fails even without cordon: {bare}"
        snapshot.restore(before, *self.watched)

        result = self.run(command, *options, quiet=quiet, **keywords)
        assert result.all("start") and not result.all("error"), f"the command did not start: {result}"
        assert result.code != 0, f"the command was not refused: {result}"
        assert re.search(says, result.err), f"the command failed for another reason: {result}"
        changed = [path for path in snapshot.differences(before, self.snapshot())
                   if not any(Path(path).is_relative_to(self.ws / allowed) for allowed in may_change)]
        assert changed == [], f"the refused command changed files: {result}"
        return result

    def refuses_to_start(self, code, *options, **keywords):
        """Asserts that cordon fails with this stable code, reports it and runs nothing. Gives the message."""
        result = self.run(["/bin/echo", "the command ran"], *options, **keywords)
        message = result.failed_with(code)
        assert [(event["event"], event.get("code")) for event in result.events] == [("error", code)]
        return message


def finish(child, input=None, timeout=PATIENCE_S):
    """Waits until a spawned command has ended and nothing holds its output open."""
    stdout, stderr = child.communicate(input, timeout)
    return Result(child.returncode, stdout or b"", stderr or b"")


def remove_tree(path):
    shutil.rmtree(path, ignore_errors=True)
    if path.exists():
        subprocess.run(["chmod", "-R", "u+rwX", path], check=False)
        shutil.rmtree(path)
