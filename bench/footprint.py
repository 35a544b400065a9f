"""The memory of a sandbox's own processes, read while its command waits."""
import contextlib
import re
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from setting import Setting
from subject import CannotRun, Subject, last_line


@dataclass(frozen=True)
class Process:
    name: str
    parent: int
    session: int
    resident_kib: int
    peak_kib: int


def read_process(directory: Path) -> Process:
    fields = dict(re.findall(r"^(\w+):\s+(\S+)", (directory / "status").read_text(errors="replace"), re.MULTILINE))
    return Process(fields["Name"], int(fields["PPid"]), int(fields["NSsid"]), int(fields.get("VmRSS", 0)),
                   int(fields.get("VmHWM", 0)))


def family_of(leader: int) -> list[Process]:
    """Its descendants, and the members of its session that have been orphaned."""
    everyone = {}
    for directory in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            everyone[int(directory.name)] = read_process(directory)

    def belongs(pid: int) -> bool:
        return pid in everyone and (everyone[pid].session == leader or belongs(everyone[pid].parent))

    return [process for pid, process in everyone.items() if belongs(pid)]


def own_processes(setting: Setting, subject: Subject, command: Sequence[str]) -> list[Process]:
    """The command must be one process, which echoes a line when it is ready and ends with its input."""
    if subject.problem:
        raise CannotRun(subject.problem)
    with tempfile.TemporaryFile("w+", errors="replace") as errors:
        with subprocess.Popen([*subject.prefix, *command], cwd=subject.workspace, env=setting.environment, bufsize=0,
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors,
                              start_new_session=True) as sandbox:
            assert sandbox.stdin and sandbox.stdout
            with contextlib.suppress(BrokenPipeError):
                sandbox.stdin.write(b"ready\n")
            family = family_of(sandbox.pid) if sandbox.stdout.readline() == b"ready\n" else []
        if not family or sandbox.returncode != 0:
            errors.seek(0)
            raise CannotRun(f"status {sandbox.returncode}: {last_line(errors.read())}")
    command_name = Path(command[0]).name[:15]  # The kernel keeps no more.
    return [process for process in family if process.name != command_name]
