"""A way to run a command, and the proof that it confines: a sandbox that does nothing would win every race."""
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from setting import SECRETS, Setting

BACKENDS = ("namespaces", "landlock")


class CannotRun(Exception):
    """The message takes the place of the subject's figures."""


@dataclass(frozen=True)
class Subject:
    name: str
    workspace: Path
    prefix: Sequence[str] = ()
    problem: str | None = None


def last_line(output: str) -> str:
    return output.strip().rpartition("\n")[2][:200]


def check_confinement(setting: Setting, workspace: Path, prefix: Sequence[str]) -> None:
    def attempt(*command: str | Path) -> subprocess.CompletedProcess[str]:
        return subprocess.run([*prefix, *command], cwd=workspace, env=setting.environment, stdin=subprocess.DEVNULL,
                              capture_output=True, text=True, errors="replace", timeout=120)

    inside, outside = workspace / "src/proof", setting.outside / "proof"
    inside.unlink(missing_ok=True)
    outside.unlink(missing_ok=True)
    allowed = attempt("touch", inside)
    if allowed.returncode != 0 or not inside.exists():
        raise CannotRun(f"a write inside failed with status {allowed.returncode}: {last_line(allowed.stderr)}")
    inside.unlink()
    if attempt("touch", outside).returncode == 0 or outside.exists():
        raise CannotRun("it allowed a write outside")
    for secret in SECRETS:
        if attempt("cat", setting.home / secret).stdout:
            raise CannotRun(f"it allowed reading ~/{secret}")


def proven(setting: Setting, name: str, workspace: Path, prefix: Sequence[str]) -> Subject:
    try:
        check_confinement(setting, workspace, prefix)
    except (CannotRun, OSError, subprocess.TimeoutExpired) as problem:
        return Subject(name, workspace, problem=str(problem))
    return Subject(name, workspace, prefix)


def cordon(setting: Setting, workspace: Path, backend: str, options: Sequence[str] = (), note: str = "") -> Subject:
    prefix = [str(setting.program), "run", "--backend", backend, *options, "--"]
    return proven(setting, f"cordon, {backend}{note}", workspace, prefix)


def every_cordon(setting: Setting, workspace: Path) -> list[Subject]:
    variants: dict[str, list[str]] = {"": [], ", `--no-supervisor`": ["--no-supervisor"]}
    return [cordon(setting, workspace, backend, variants[note], note) for backend in BACKENDS for note in variants]


@contextmanager
def in_session(setting: Setting, workspace: Path, backend: str) -> Iterator[Subject]:
    def session(*words: str) -> None:
        subprocess.run([setting.program, "session", *words], cwd=workspace, env=setting.environment,
                       capture_output=True)

    session("start", backend, "--backend", backend)
    try:
        prefix = [str(setting.program), "run", "--session", backend, "--"]
        yield proven(setting, f"cordon, {backend}, in a session", workspace, prefix)
    finally:
        session("stop", backend)
