"""A world's processes, seen from the host."""
import contextlib
from pathlib import Path

from .waiting import wait_for


def status_field(pid, name):
    """A line of /proc/PID/status, or None if the process has gone."""
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        lines = Path(f"/proc/{pid}/status").read_text(errors="replace").splitlines()
        return dict(line.split(":", 1) for line in lines)[name].strip()
    return None


def state_of(pid):
    """The letter that ps shows."""
    return (status_field(pid, "State") or "X")[0]


def parent_of(pid):
    return int(status_field(pid, "PPid"))


def named(world, name):
    return [pid for pid in world.processes() if status_field(pid, "Name") == name]


def at_work(world):
    """All but the idle ones that hold sessions."""
    return [pid for pid in world.processes() if status_field(pid, "Name") not in ("cordon-session", "sandbox-init")]


def wait_for_process(world, name):
    return wait_for(lambda: named(world, name), f"{name} to start")[0]
