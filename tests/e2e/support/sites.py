"""A server on loopback that commands reach by a pinned name."""
from . import servers

GREETING = servers.GREETING.strip()


class Site:
    """`command` prints the greeting by the name, and `by_address` without it. `pin` is configuration."""

    def __init__(self, world, name="db.test"):
        self.server = servers.on_loopback(world)
        self.port = self.server.port
        self.host, self.address = f"{name}:{self.port}", f"127.0.0.1:{self.port}"
        self.pin = {"resolve": {name: "127.0.0.1"}}
        self.command, self.by_address = (f"cat </dev/tcp/{host}/{self.port}" for host in (name, "127.0.0.1"))
        assert world.host(["/bin/bash", "-c", self.by_address]) == GREETING

    def contacts(self):
        """Apart from the unconfined one above."""
        return self.server.contacts() - 1
