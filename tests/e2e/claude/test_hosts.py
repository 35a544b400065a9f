"""`cordon request connect`, and the hook's check of a WebSocket."""
import pytest

from support.sites import GREETING, Site

from .direct import Direct
from .harness import bash, configure, request_in

pytestmark = pytest.mark.one_user


def test_a_denial_names_the_host_and_an_approval_opens_only_that(box, claude):
    site, other = Site(box), Site(box)
    configure(box, **site.pin)
    claude.approves = True

    def script():
        request = request_in((yield bash(site.command)).error())
        assert request == f"cordon request connect {site.host}" and site.contacts() == 0
        assert f"You may now connect to {site.host}." in (yield bash(request)).ok()
        assert GREETING in (yield bash(site.command)).ok()
        assert request_in((yield bash(other.by_address)).error()) == f"cordon request connect {other.address}"
        assert "already" in (yield bash(request)).error()

    claude.run(script())
    assert "pinned to 127.0.0.1, this machine's loopback" in str(claude.questions).replace("\\'", "'")
    assert other.contacts() == 0


def test_a_request_names_one_host_that_can_be_approved(world):
    direct = Direct(world)
    for words in ["", " a.test", " '*.test:80'", " a.test:80 b.test:80", " @npm"]:
        assert "must be the whole command" in direct.blocks("Bash", {"command": "cordon request connect" + words})
    assert "name server" in direct.blocks("Bash", {"command": "cordon request connect a.test:53"})
    assert direct.ask("cordon request connect '[0::1]:80'").startswith("cordon request connect '[::1]:80' --ticket ")


def test_the_hook_passes_a_websocket_only_to_an_allowed_host(world):
    direct = Direct(world)
    configure(world, allowHosts=["a.test:443", "pinned.test"], allowPorts=[81], resolve={"pinned.test": "127.0.0.1"})
    for url in ["wss://a.test", "wss://A.test:443/x?y", "ws://localhost:81/", "ws://[::1]:81#x"]:
        direct.passes("Monitor", {"ws": {"url": url}})
    assert request_in(direct.blocks("Monitor", {"ws": {"url": "ws://a.test/"}})) == "cordon request connect a.test:80"
    for url in ["wss://a.test@b.test/", "wss://b.test\\@a.test/", "wss://a.test:443@b.test", "wss://pinned.test",
                "wss:///a.test", "https://a.test", None]:
        assert request_in(direct.blocks("Monitor", {"ws": {"url": url}})) == "cordon request network"
