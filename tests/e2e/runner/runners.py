"""Real bubblewrap as the user's runner, and scripts that stand before it."""
import json


def use(world, command=("bwrap",), signatures=("bwrap: ",), **keys):
    settings = {"runnerCommand": list(map(str, command)), "runnerFailureSignatures": list(signatures), **keys}
    world.write(world.home / ".config/cordon/config.json", json.dumps(settings))
    return world


def use_script(world, body, **keys):
    """A runner in bash, kept where no command can write."""
    return use(world, [world.write(world.root / "bin/runner", f"#!/bin/bash\n{body}\n", 0o755)], **keys)
