"""Real package managers with default settings: what the host has fetched, and then what the workspace has."""
import json
import os
import shutil

import pytest

from support import hosts, snapshot
from support.world import PYTHON, python

from .registry import POM, Registry, coordinates

pytestmark = pytest.mark.one_user
BUILD_TIMEOUT_S = 300

# As npm's threads do: each makes its own entry, and the parent only if that is missing.
MAKE_TREES_AT_ONCE = """
import contextlib, os
def make(path, create):
    try:
        create(path)
    except FileNotFoundError:
        with contextlib.suppress(FileExistsError):
            os.mkdir(os.path.dirname(path))
        create(path)
for worker in range(6):
    if os.fork() == 0:
        for number in range(300):
            make(f"tree{number}/{worker}", os.mkdir if worker % 2 else lambda path: open(path, "x").close())
        os._exit(0)
assert [os.wait()[1] for _ in range(6)] == [0] * 6
"""


@pytest.fixture
def registry(world):
    return Registry(world)


def on_host(box, script):
    return box.host(script, timeout=BUILD_TIMEOUT_S)


def build(box, script, *options):
    """Runs the script confined, and checks that nothing of the home directory but the workspace has changed."""
    before = snapshot.take(box.home)
    result = box.run(script, *options, timeout=BUILD_TIMEOUT_S)
    result.ok()
    changed = snapshot.differences(before, snapshot.take(box.home))
    assert [path for path in changed if not path.startswith(str(box.ws))] == []
    return result


def denied_writes(result):
    return [denial["path"] for denial in result.denials if denial["op"] == "write"]


def npm_project(box, packages):
    root = {"dependencies": dict.fromkeys(packages, "1.0.0")}
    box.write("package.json", json.dumps(root))
    box.write("package-lock.json", json.dumps({"lockfileVersion": 3, "packages": {
        "": root, **{f"node_modules/{name}": entry for name, entry in packages.items()}}}))


def test_npm(box, registry):
    npm = f"{hosts.need_program('npm')} ci"
    box.write(box.home / ".npmrc", f"registry={registry.url}\naudit=false\nupdate-notifier=false\n")
    first, second = registry.npm("first"), registry.npm("second")
    npm_project(box, {"first": first})
    on_host(box, f"{npm}; rm -r node_modules")

    npm_project(box, {"first": first, "second": second})
    assert denied_writes(build(box, npm, "--net", "on")) == []
    result = build(box, f"""{npm} --offline --silent; node -p 'require("first") + require("second")'""")
    assert (result.out, result.denials) == ("firstsecond\n", [])
    assert registry.requests == ["/first.tgz", "/second.tgz"]


def test_a_directory_that_another_thread_is_making_is_never_refused(box):
    box.run(python(MAKE_TREES_AT_ONCE)).ok()
    assert len(list(box.ws.glob("tree*/*"))) == 1800


def cargo_project(box, *names):
    box.write("Cargo.toml", '[package]\nname = "app"\nversion = "1.0.0"\nedition = "2021"\n[dependencies]\n' +
              "".join(f'{name} = "1"\n' for name in names))
    box.write("src/main.rs", "fn main() {" + "".join(f'print!("{{}}", {name}::NAME);' for name in names) + "}")


@pytest.fixture
def cargo(box, registry):
    """rustup installs into one user's home directory."""
    program = shutil.which("cargo") or shutil.which(os.path.expanduser("~/.cargo/bin/cargo"))
    if not program:
        pytest.skip("needs cargo")
    box.env.update(PATH=f"{os.path.dirname(program)}:/usr/bin:/bin",
                   RUSTUP_TOOLCHAIN=os.environ.get("RUSTUP_TOOLCHAIN"),
                   RUSTUP_HOME=os.environ.get("RUSTUP_HOME", os.path.expanduser("~/.rustup")))
    registry.crate("first")
    registry.crate("second")
    return f'[source.crates-io]\nreplace-with = "own"\n[source.own]\nregistry = "sparse+{registry.url}/"\n'


def test_cargo(box, registry, cargo):
    # Not above the workspace, where cargo would find the settings by itself.
    box.env["CARGO_HOME"] = box.write(box.home / "rust/config.toml", cargo).parent
    box.write(box.home / "rust/credentials.toml", '[registry]\ntoken = "secret"\n')
    cargo_project(box, "first")
    on_host(box, "cargo build")
    result = build(box, "cargo run --offline")
    assert result.out == "first" and "Compiling" not in result.err

    cargo_project(box, "first", "second")
    assert denied_writes(build(box, "cargo fetch; ! cat $CARGO_HOME/credentials.toml", "--net", "on")) == []
    shutil.rmtree(box.home / "rust/registry")
    result = build(box, "cargo run --offline")
    assert (result.out, result.denials) == ("firstsecond", [])
    assert [path.split("/")[2] for path in registry.requests if "download" in path] == ["first", "second"]


@pytest.mark.backends("landlock")
def test_cargo_takes_its_flags_once(box, cargo):
    box.write(box.home / ".cargo/config.toml", cargo + '[build]\nrustflags = ["--cfg", "once"]\n')
    box.write("Cargo.toml", '[package]\nname = "app"\nversion = "1.0.0"\n')
    box.write("src/lib.rs")
    assert build(box, "cargo check --offline --verbose").err.count("--cfg once") == 1


def go_project(box, *names):
    box.write("go.mod", "module app\ngo 1.19\n" + "".join(f"require example.test/{name} v1.0.0\n" for name in names))
    box.write("main.go", "package main\n" + "".join(f'import "example.test/{name}"\n' for name in names) +
              "func main() { print(" + ", ".join(f"{name}.Name" for name in names) + ") }\n")


@pytest.mark.backends("namespaces")
def test_go(box, registry):
    go = hosts.need_program("go")
    box.env.update(GOPROXY=registry.url, GOSUMDB="off", GOFLAGS="-mod=mod", GOTELEMETRY="off")
    registry.go_module("first")
    registry.go_module("second")
    go_project(box, "first")
    on_host(box, f"{go} mod download all")
    build(box, f"{go} list -deps")

    go_project(box, "first", "second")
    build(box, f"{go} mod download all", "--net", "on")
    assert build(box, f"{go} run .").err == "firstsecond"
    assert [path.split("/")[2] for path in registry.requests if path.endswith(".zip")] == ["first", "second"]


@pytest.mark.backends("namespaces")
def test_go_finds_the_places_that_its_settings_name(box, registry):
    go = hosts.need_program("go")
    box.env.update(GOPROXY=registry.url, GOSUMDB="off", GOFLAGS="-mod=mod", GOTELEMETRY="off")
    registry.go_module("first")
    go_project(box, "first")
    box.write(box.home / "gopath/src/old/a.go", "package old\n")
    on_host(box, f"{go} env -w GOPATH=$HOME/gopath GOMODCACHE=$HOME/modules; {go} mod download all")
    assert "example.test/first\n" in build(box, f"{go} list -deps").out
    assert build(box, f"GO111MODULE=off GOFLAGS= {go} list old").out == "old\n"


@pytest.mark.backends("landlock")
def test_maven(box, registry):
    mvn = f"{hosts.need_program('mvn')} --batch-mode validate"
    # Java takes the home directory from the account.
    box.env["MAVEN_OPTS"] = f"-Duser.home={box.home} -XX:TieredStopAtLevel=1"
    box.write(box.home / ".m2/settings.xml", "<settings><mirrors><mirror><id>own</id><mirrorOf>*</mirrorOf>"
              f"<url>{registry.url}</url></mirror></mirrors></settings>")
    registry.pom("second")
    box.write(box.home / ".m2/repository/test/first/1/first-1.pom", POM.format(coordinates("first")))
    box.write("pom.xml", POM.format(f"<parent>{coordinates('first')}</parent><artifactId>app</artifactId>"))
    build(box, f"{mvn} --offline")

    box.write("pom.xml", POM.format(f"<parent>{coordinates('second')}</parent><artifactId>app</artifactId>"))
    assert denied_writes(build(box, mvn, "--net", "on")) == []
    assert "BUILD SUCCESS" in build(box, f"{mvn} --offline").out


@pytest.mark.backends("namespaces")
def test_pip_in_a_virtual_environment(box, registry):
    pip = f"{PYTHON} -m pip --isolated --disable-pip-version-check"
    result = build(box, f"{PYTHON} -m venv --without-pip .venv; {pip} --python .venv/bin/python install -q --no-index "
                   f"{registry.wheel('first')}; .venv/bin/python -m first; {pip} cache dir", "--net", "on")
    name, cache = result.out.split()
    assert name == "first" and cache.startswith(str(box.env["XDG_STATE_HOME"])) and "WARNING" not in result.err


def test_make_with_ccache(box):
    ccache = hosts.need_program("ccache")
    box.env["XDG_RUNTIME_DIR"] = box.mkdir(box.home / "run/ccache-tmp").parent
    box.write(box.home / ".config/ccache/ccache.conf", "max_files = 77\n")
    box.write("a.c", "int main(void) { return 0; }\n")
    box.write("Makefile", f"CC = {ccache} cc\na: a.o\n")
    assert build(box, "make; ./a; rm a a.o").denials == []
    output = build(box, f"make; ./a; {ccache} --print-stats; {ccache} --show-config").out
    assert "cache_miss\t1\n" in output and "_cache_hit\t1\n" in output and "max_files = 77" in output
