"""`staged` is `box` on each kind of host that changes how much work falls to the deputy."""
import pytest

from support import hosts
from support.world import shell

EVERY_STAGE = ("namespaces", "namespaces-abi0", "namespaces-abi4", "landlock", "landlock-abi2", "landlock-abi4",
               "landlock-abi8", "landlock-docker", "landlock-docker-abi4")


def pytest_configure(config):
    config.addinivalue_line("markers", "stages(*names): give `staged` only these hosts, as BACKEND[-docker][-abiN]")


def pytest_generate_tests(metafunc):
    if "stage" in metafunc.fixturenames:
        marker = metafunc.definition.get_closest_marker("stages")
        metafunc.parametrize("stage", marker.args if marker else EVERY_STAGE)


@pytest.fixture
def staged(world, stage):
    world.backend, *traits = stage.split("-")
    hosts.need_backend(world, world.backend)
    for trait in traits:
        if trait == "docker":
            launcher = shell([*hosts.failing(world, *hosts.CONTAINER), world.program])
            world.program = world.write(world.root / "in-docker", f'#!/bin/sh\nexec {launcher} "$@"\n', 0o755)
        else:
            abi = int(trait.removeprefix("abi"))
            hosts.need_landlock(abi)
            world.env["CORDON_LANDLOCK_ABI"] = abi
    return world
