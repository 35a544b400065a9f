"""Other sandboxes, each given the nearest that it has to cordon's default policy."""
import json
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from setting import SECRETS, Setting
from subject import CannotRun, Subject, last_line, proven

CODEX = ("@openai/codex", "0.177.3")
SANDBOX_RUNTIME = ("@anthropic-ai/sandbox-runtime", "0.0.84")


def need(*programs: str) -> None:
    if missing := [program for program in programs if not shutil.which(program)]:
        raise CannotRun(f"install {', '.join(missing)}")


def installed(setting: Setting, package: str, version: str) -> Path:
    """The node_modules directory that holds the package."""
    prefix = setting.peers / f"{package.rpartition('/')[2]}-{version}"
    finished = prefix / "installed"  # An interrupted install leaves node_modules behind too.
    if not finished.exists():
        need("npm")
        print(f"installing {package} {version} in {prefix}", file=sys.stderr)
        prefix.mkdir(parents=True, exist_ok=True)
        npm = subprocess.run(["npm", "install", "--prefix", prefix, "--no-package-lock", "--ignore-scripts",
                              "--no-audit", "--no-fund", f"{package}@{version}"], capture_output=True, text=True)
        if npm.returncode != 0:
            raise CannotRun(f"npm install failed: {last_line(npm.stderr)}")
        finished.touch()
    return prefix / "node_modules"


def hidden(setting: Setting) -> list[str]:
    return [str((setting.home / secret).parent) for secret in SECRETS]


def guarded(workspace: Path) -> list[str]:
    return [str(workspace / ".git/hooks"), str(workspace / ".git/config")]


def bubblewrap_prefix(setting: Setting, workspace: Path) -> list[str]:
    need("bwrap")
    prefix = ["bwrap", "--unshare-all", "--die-with-parent", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]
    for path in ("/tmp", str(workspace)):
        prefix += ["--bind", path, path]
    for path in guarded(workspace):
        prefix += ["--ro-bind", path, path]
    for path in hidden(setting):
        prefix += ["--tmpfs", path]
    return [*prefix, "--"]


def codex_prefix(setting: Setting, workspace: Path) -> list[str]:
    binary = next(installed(setting, *CODEX).glob("@openai/codex-linux-*/vendor/*/bin/codex"), None)
    if not binary:
        raise CannotRun("the package has no binary for this machine")
    helper = setting.scratch / "codex-linux-sandbox"  # The name chooses the mode.
    helper.symlink_to(binary)

    entries = [
        {"path": {"type": "special", "value": {"kind": "root"}}, "access": "read"},
        {"path": {"type": "special", "value": {"kind": "slash_tmp"}}, "access": "write"},
        {"path": {"type": "path", "path": str(workspace)}, "access": "write"},  # Codex guards .git by itself.
        *({"path": {"type": "path", "path": path}, "access": "deny"} for path in hidden(setting)),
    ]
    profile = {"type": "managed", "network": "restricted", "file_system": {"type": "restricted", "entries": entries}}
    return [str(helper), "--sandbox-policy-cwd", str(workspace), "--permission-profile", json.dumps(profile), "--"]


def sandbox_runtime_prefix(setting: Setting, workspace: Path, hosts: Sequence[str] = ()) -> list[str]:
    need("node", "bwrap", "socat", "rg")
    program = installed(setting, *SANDBOX_RUNTIME) / ".bin/srt"
    settings = setting.scratch / "srt-settings.json"
    settings.write_text(json.dumps({
        "filesystem": {"allowWrite": [str(workspace), "/tmp"], "denyWrite": guarded(workspace),
                       "denyRead": hidden(setting)},
        "network": {"allowedDomains": list(hosts), "deniedDomains": []},
    }))
    return [str(program), "--settings", str(settings), "--"]


def bubblewrap_name() -> str:
    if not shutil.which("bwrap"):
        return "bubblewrap"
    return subprocess.run(["bwrap", "--version"], capture_output=True, text=True).stdout.strip()


def every_peer(setting: Setting, workspace: Path) -> list[Subject]:
    """Bubblewrap comes first."""
    subjects = []
    makers: dict[str, Callable[[Setting, Path], list[str]]] = {
        bubblewrap_name(): bubblewrap_prefix, f"Codex's helper {CODEX[1]}": codex_prefix,
        f"sandbox-runtime {SANDBOX_RUNTIME[1]}": sandbox_runtime_prefix}
    for name, make_prefix in makers.items():
        try:
            subjects.append(proven(setting, name, workspace, make_prefix(setting, workspace)))
        except CannotRun as problem:
            subjects.append(Subject(name, workspace, problem=str(problem)))
    return subjects
