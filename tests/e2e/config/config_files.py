"""Writes configuration files, and asks cordon what they came to."""
import json

from support.probes import ATTEMPT
from support.world import python

FULL_ACCESS = "danger-full-access"
SECRET = "~/.aws/credentials"


def save(world, path, content):
    """Text and bytes are saved as they are, and anything else as JSON."""
    return world.write(path, content if isinstance(content, (str, bytes)) else json.dumps(content, default=str))


def user_file(world, content):
    return save(world, world.home / ".config/cordon/config.json", content)


def project_file(world, content, directory=".", trusted=False):
    path = save(world, world.ws / directory / ".cordon.json", content)
    if trusted:
        world.cordon("trust", path).ok()
    return path


def given(world, content, name="given.json"):
    """The options that name a file with this content."""
    return ["--config", save(world, world.root / "configs" / name, content)]


def located(world, path):
    """The absolute form of a path that starts at the workspace, or with ~/."""
    return world.home / str(path)[2:] if str(path).startswith("~/") else world.ws / path


def make_files(world, *paths):
    return [world.write(located(world, path), "content\n") for path in paths]


def verdict(world, access, path, *options, **keywords):
    result = world.cordon("check", "--json", *options, access, path, **keywords)
    assert result.code in (0, 1) and result.json()["allowed"] == (result.code == 0), str(result)
    return result.json()


def allows(world, access, path, *options, **keywords):
    return verdict(world, access, path, *options, **keywords)["allowed"]


def assert_access(box, expected, *options, **keywords):
    """
    `expected` gives for each file what the kernel allows: "rw", "r" or "". The files are made, and unconfined each can
    be read and written.
    """
    paths = [located(box, path) for path in expected]
    make_files(box, *(path for path in paths if not path.exists()))
    probes = json.dumps([(access, str(path)) for path in paths for access in ("read", "write")]).encode()
    assert all(json.loads(box.host(python(ATTEMPT), input=probes)))
    works = json.loads(box.run(python(ATTEMPT), *options, input=probes, **keywords).ok())
    assert {path: "r" * read + "w" * write for path, read, write in zip(expected, works[::2], works[1::2])} == expected


def environment_of(world, *options, **keywords):
    entries = world.run(["/usr/bin/env", "-0"], *options, **keywords).ok().split("\0")[:-1]
    return dict(entry.split("=", 1) for entry in entries)


def warnings_of(world, *options, **keywords):
    """The configuration warnings of a run that succeeds."""
    result = world.run(["/bin/true"], *options, **keywords)
    result.ok()
    return [event["message"] for event in result.all("warning") if event["code"] == "config"]


def refusal(world, content, name="given.json"):
    """The message with which a run refuses this file, after the file's path."""
    options = given(world, content, name)
    message = world.refuses_to_start("bad-config", *options)
    assert message.startswith(str(options[1])), message
    return message.removeprefix(str(options[1]))
