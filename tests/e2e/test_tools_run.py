"""tools/run, in a checkout whose tools/build only copies the program under test."""
import os

import pytest

from support.toolbox import CHECKOUT

pytestmark = pytest.mark.one_user

BUILD = """#!/bin/sh
cd "$(dirname "$0")/.." && echo built >> builds && mkdir -p build && cp "$CORDON" build && touch build/.built
"""


@pytest.fixture
def checkout(world):
    top = world.root / "a checkout"
    for name in ("src/main.c", "include/cordon.h", "meson.build"):
        world.write(top / name)
    world.write(top / "tools/run", (CHECKOUT / "tools/run").read_bytes(), mode=0o755)
    world.write(top / "tools/build", BUILD, mode=0o755)
    return top


@pytest.mark.parametrize("route", ["absolute", "relative", "symlink"])
def test_the_command_runs_confined_in_the_callers_directory_with_its_input(world, checkout, route):
    run = {"absolute": checkout / "tools/run", "relative": os.path.relpath(checkout / "tools/run", world.ws),
           "symlink": world.symlink(world.home / "bin/confine", checkout / "tools/run")}[route]
    result = world.call([run, "--", "sh", "-c", 'pwd; cat > kept; touch "$O/new" || exit 7'], input=b"typed\n")
    assert (result.code, result.out, world.read("kept")) == (7, f"{world.ws}\n", "typed\n")


def test_it_builds_again_only_after_a_change(world, checkout):
    def builds_after_a_run():
        world.host([checkout / "tools/run", "--", "true"])
        return world.read(checkout / "builds").count("built")

    assert [builds_after_a_run(), builds_after_a_run()] == [1, 1]
    os.utime(checkout / "build/.built", (0, 0))
    assert builds_after_a_run() == 2


def test_a_failed_build_gives_125_and_runs_nothing(world, checkout):
    world.write(checkout / "tools/build", "#!/bin/sh\nexit 1\n", mode=0o755)
    result = world.call([checkout / "tools/run", "--", "echo", "ran"])
    assert (result.code, result.out) == (125, "")
