"""On random trees and random files of every format, `check`, the kernel and the format's own meaning agree."""
import json
import random
from pathlib import Path

import pytest

from support.probes import ATTEMPT
from support.world import python

from .config_files import given, project_file, user_file

pytestmark = pytest.mark.one_user
FORMATS = ["cordon", "pi-fs-sandbox", "pi-settings"]
ASK = 'while read -r access path; do "$CORDON" check --json --quiet "$@" $access "$path"; [ $? -le 1 ] || exit; done'


class Forest:
    """A random tree in the workspace, and one outside it."""

    def __init__(self, world, seed):
        self.world, self.chance, self.directories, self.files = world, random.Random(seed), [], []
        for top in (world.ws, world.outside):
            self.grow(top / "tree", 2)
        self.probes = [(access, str(path)) for path in self.files for access in ("read", "write")]
        self.probes += [("write", str(directory / "new")) for directory in self.directories]

    def grow(self, directory, depth):
        self.directories.append(self.world.mkdir(directory))
        for name in self.chance.sample(["a", "b", "ab", "c.pem"], 2):
            if depth and self.chance.random() < 0.7:
                self.grow(directory / name, depth - 1)
            else:
                self.files.append(self.world.write(directory / name))

    def paths(self, patterns):
        def one():
            directory = self.chance.choice(self.directories)
            pattern = directory / self.chance.choice(["*", "a*", "*.pem", "*/a", "**/b", "**/*.pem"])
            return self.chance.choices([directory, self.chance.choice(self.files), pattern], [4, 2, 2 * patterns])[0]

        return [one() for _ in range(self.chance.randint(1, 3))]

    def config(self, format, patterns):
        if format == "pi-settings":
            return {"sandbox": {"allowedPaths": [self.world.ws, *self.paths(False)], "deniedPaths": self.paths(False),
                                "readOnly": self.chance.random() < 0.2}}
        keys = ["write", "read", "hide", "protect", "unhide"] if format == "cordon" else [
            "allowWrite", "allowRead", "denyRead", "denyWrite"]
        return {key: self.paths(patterns) for key in keys}

    def layers(self, *formats):
        layers = [self.config(format, patterns=True) for format in formats]
        # If the other layer is strict, nothing else would show the working directory.
        for layer in layers:
            if "allowWrite" in layer and "pi-settings" in formats:
                layer["allowWrite"].append(self.world.ws)
        return layers

    def predicted(self, *options):
        lines = "".join(f"{access} {path}\n" for access, path in self.probes)
        answers = self.world.host(["sh", "-c", ASK, "-", *options], input=lines.encode()).splitlines()
        return {probe for probe, answer in zip(self.probes, answers, strict=True) if json.loads(answer)["allowed"]}

    def observed(self, *options):
        works = json.loads(self.world.run(python(ATTEMPT), *options, input=json.dumps(self.probes).encode()).ok())
        return {probe for probe, worked in zip(self.probes, works, strict=True) if worked}


def meant(config, access, path):
    """What the other sandboxes do with plain paths. None where they do not say."""
    block = config.get("sandbox", config)

    def named(key):
        return any(Path(path).is_relative_to(root) for root in block[key])

    if "sandbox" in config:
        return named("allowedPaths") and not named("deniedPaths") and (access == "read" or not block["readOnly"])
    if access == "read":
        return named("allowRead") or not named("denyRead")
    if named("denyWrite") or not named("allowWrite"):
        return False
    return True if not named("denyRead") else None if named("allowRead") else False


@pytest.mark.parametrize("seed", [*range(8), 17, 77, 90])
def test_check_and_the_kernel_agree_on_layers_of_any_formats(box, seed):
    forest = Forest(box, f"layers {seed}")
    layers = forest.layers(FORMATS[seed % 3], forest.chance.choice(FORMATS))
    user_file(box, layers[0])
    project_file(box, layers[1], trusted=seed % 2)
    assert forest.observed() == forest.predicted(), layers


@pytest.mark.parametrize("mode", ["workspace-write", "read-only", "no such mode"])
def test_check_and_the_kernel_agree_on_pi_sandbox_with_options(box, mode):
    forest = Forest(box, mode)
    options = given(box, {"mode": mode}, "pi-sandbox.json")
    options += [f"--{level}={path}" for level in ("write", "read", "hide") for path in forest.paths(patterns=True)]
    assert forest.observed(*options) == forest.predicted(*options), options


@pytest.mark.parametrize("seed", [*range(8), 68, 70])
def test_the_kernel_enforces_what_the_other_formats_mean(box, seed):
    forest = Forest(box, f"meaning {seed}")
    config = forest.config(FORMATS[1 + seed % 2], patterns=False)
    observed = forest.observed(*given(box, config))
    assert [probe for probe in forest.probes if meant(config, *probe) == (probe not in observed)] == [], config


@pytest.mark.parametrize("seed", [*range(18), 75, 165])
def test_an_untrusted_file_never_allows_more(world, seed):
    forest = Forest(world, f"narrowing {seed}")
    layers = forest.layers(FORMATS[seed % 3], FORMATS[seed // 3 % 3])
    user_file(world, layers[0])
    before = forest.observed()
    project_file(world, layers[1])
    assert forest.observed() <= before, layers
