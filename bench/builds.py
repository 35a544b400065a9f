"""`npm ci` and `cargo build` with the default caches, on packages that are made here."""
import hashlib
import io
import json
import os
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

from setting import Setting
from subject import BACKENDS, Subject, cordon
from table import table
from timing import race

NPM_PACKAGES, FILES_PER_PACKAGE = 100, 20
CRATES, FUNCTIONS_PER_CRATE = 8, 40


def pack(path: Path, files: dict[str, str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(path, "w:gz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))


def prepare_npm(setting: Setting, workspace: Path) -> list[str]:
    code = "".join(f"exports.f{number} = x => x * {number};\n" for number in range(200))
    names = [f"package{number}" for number in range(NPM_PACKAGES)]
    for name in names:
        pack(workspace / f"vendor/{name}.tgz",
             {"package/package.json": json.dumps({"name": name, "version": "1.0.0"}),
              **{f"package/lib/file{number}.js": code for number in range(FILES_PER_PACKAGE - 1)}})
    (workspace / "package.json").write_text(json.dumps({"dependencies": {n: f"file:vendor/{n}.tgz" for n in names}}))
    options = ["--offline", "--no-audit", "--no-update-notifier"]
    subprocess.run(["npm", "install", *options], cwd=workspace, env=setting.environment, check=True,
                   capture_output=True)
    return ["npm", "ci", *options]


def prepare_cargo(setting: Setting, workspace: Path) -> list[str]:
    body = "pub fn f%d(text: &str) -> Vec<String> { text.split('%s').map(|part| part.repeat(%d)).collect() }\n"
    code = "".join(body % (number, ",", number) for number in range(FUNCTIONS_PER_CRATE))
    manifest = '[package]\nname = "{}"\nversion = "1.0.0"\nedition = "2021"\n'
    names = [f"part{number}" for number in range(CRATES)]
    (workspace / "vendor/index/pa/rt").mkdir(parents=True)
    for name in names:
        crate = workspace / f"vendor/{name}-1.0.0.crate"
        pack(crate, {f"{name}-1.0.0/Cargo.toml": manifest.format(name), f"{name}-1.0.0/src/lib.rs": code})
        (workspace / "vendor/index/pa/rt" / name).write_text(json.dumps(
            {"name": name, "vers": "1.0.0", "deps": [], "features": {},
             "cksum": hashlib.sha256(crate.read_bytes()).hexdigest()}))
    (workspace / "Cargo.toml").write_text(manifest.format("app") + "[dependencies]\n" +
                                          "".join(f'{name} = "1"\n' for name in names))
    (workspace / "src/main.rs").write_text("fn main() {}\n")
    rustup = os.environ.get("RUSTUP_HOME", os.path.expanduser("~/.rustup"))
    return ["env", f"RUSTUP_HOME={rustup}", "cargo", "build", "--offline", "--config",
            'source.crates-io.replace-with="own"', "--config", 'source.own.local-registry="vendor"']


def clear(setting: Setting, output: Path, keeps_directory: bool) -> None:
    """Moves it away. Deleting would slow the next run: ext4 steps over freshly freed inodes."""
    if output.exists():
        output.rename(tempfile.mkdtemp(dir=setting.scratch))
    if keeps_directory:
        output.mkdir()


def measure(setting: Setting) -> str:
    jobs = {"npm": (f"`npm ci`, {NPM_PACKAGES * FILES_PER_PACKAGE:,} files", prepare_npm, "node_modules"),
            "cargo": (f"`cargo build`, {CRATES + 1} crates", prepare_cargo, "target")}
    rows = []
    for program, (job, prepare, output) in jobs.items():
        if not shutil.which(program):
            rows.append([job, f"cannot run: needs {program}"])
            continue
        workspace = setting.new_workspace(program)
        command = prepare(setting, workspace)
        subjects = [Subject("bare", workspace), *(cordon(setting, workspace, backend) for backend in BACKENDS)]
        for note, keeps_directory in ((f"`{output}` exists", True), ("fresh clone", False)):
            timings = race(setting, subjects, command, lambda: clear(setting, workspace / output, keeps_directory))
            rows += [[f"{job}, {note}" if timing is timings[0] else "", timing.subject.name, timing.median(),
                      timing.middle_half(), timing.ratio_to(timings[0])] for timing in timings]
    return table(["job", "subject", "median, ms", "middle half, ms", "× bare"], rows)
