"""A checkout's whole life, beside copying the tree and removing the copy."""
import shlex
import subprocess
from pathlib import Path

from setting import Setting, fill
from subject import Subject
from table import table
from timing import race

SIZES, CHANGES = (200, 20_000), (1, 100)


def life(setting: Setting, workspace: Path, kind: str, changes: int) -> Subject:
    cordon = shlex.quote(str(setting.program))
    edit = f"for n in $(seq {changes}); do echo $n >> src/part0/file$((n - 1)).c; done"
    script = (f"{cordon} checkout new c --kind {kind} && {cordon} run --checkout c -c '{edit}' && "
              f"{cordon} checkout diff c | grep -c '^diff' | grep -qx {changes} && {cordon} checkout discard c")
    return Subject(f"{kind}, {changes} changed", workspace, ["sh", "-c", script])


def measure(setting: Setting) -> str:
    rows = []
    for files in SIZES:
        workspace = setting.new_workspace(f"project{files}")
        fill(workspace / "src", files, per_directory=100, content=b"int x;\n" * 100)
        for command in (["add", "-A"], ["-c", "user.name=a", "-c", "user.email=a@example.test", "commit", "-qm", "a"]):
            subprocess.run(["git", "-c", "gc.auto=0", *command], cwd=workspace, env=setting.environment, check=True)
        subjects = [Subject("`cp -a` and `rm -r`", workspace, ["sh", "-c", "cp -a . ../copy && rm -rf ../copy"]),
                    *(life(setting, workspace, "overlay", changes) for changes in CHANGES),
                    *(life(setting, workspace, kind, 1) for kind in ("fuse", "copy", "worktree"))]
        timings = race(setting, subjects, [])
        rows += [[f"{files:,}", timing.subject.name, timing.median(), timing.middle_half(),
                  "" if timing.problem else f"{timing.median_ms / timings[0].median_ms:.3f}"] for timing in timings]
    return table(["files", "new, run, diff, discard", "median, ms", "middle half, ms", "× `cp -a` and `rm -r`"], rows)
