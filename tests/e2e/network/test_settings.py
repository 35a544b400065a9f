"""Allowed hosts and ports on other kinds of host, and in cordon's other ways to run a command."""
import json

import pytest

from checkout.checkouts import Checkout
from support import hosts, serve
from support.world import shell

from .attempts import CLOSED, REFUSED, allowing, client, confined, greet, unconfined
from .stage import OTHER_PUBLIC, PUBLIC

pytestmark = pytest.mark.unprivileged

OPTIONS = [*allowing("app.test", PUBLIC), "--allow-port", "5432"]
USUAL = {greet("app.test", 443): PUBLIC, greet(PUBLIC, 443): PUBLIC, greet("127.0.0.1", 5432): "127.0.0.1",
         greet("::1", 5432): "::1", greet("secret.test", 443): REFUSED, greet(OTHER_PUBLIC, 443): REFUSED,
         greet("127.0.0.1", 443): CLOSED}
BY_PROXY = {"tunnel('app.test:443')": PUBLIC, "tunnel('secret.test:443')": 403}


@pytest.fixture(autouse=True)
def servers(site):
    site.stage.serve(443)
    site.stage.serve(5432)
    site.stage.names.records = {"app.test": [PUBLIC], "secret.test": [PUBLIC]}
    unconfined(site, {f"{attempt}[:1] in '12:'": True for attempt in USUAL})
    site.stage.names.asked.clear()
    yield
    assert "secret.test" not in site.stage.names.asked


@pytest.mark.parametrize("option", ["--strict", "--mode=read-only"])
def test_narrower_policies(site, option):
    confined(site, USUAL, option, *OPTIONS)


@pytest.mark.parametrize("kind", ["overlay", "copy"])
def test_a_checkout(site, kind):
    site.repository()
    confined(Checkout.new(site, kind), USUAL, *OPTIONS)


@pytest.mark.parametrize("abi", [2, 4, 6])
def test_older_landlock(site, abi):
    hosts.need_landlock(abi)
    confined(site, USUAL, *OPTIONS, env={"CORDON_LANDLOCK_ABI": abi})


@pytest.mark.backends("landlock")
def test_a_container(site):
    hosts.need_landlock(4)
    container, site.backend = hosts.failing(site, *hosts.CONTAINER), None
    result = confined(site, {**USUAL, **BY_PROXY}, *OPTIONS, under=container)
    assert "transparent-network" in result.lost
    message = site.refuses_to_start("rule-unenforceable", *OPTIONS, under=container, env={"CORDON_LANDLOCK_ABI": 3})
    assert "--allow-host" in message


@pytest.mark.backends("namespaces")
@pytest.mark.parametrize("lack", ["supervisor", "pidfd_getfd"])
def test_where_nothing_redirects_a_namespace_has_the_proxy_and_the_ports(site, lack):
    options = ["--no-supervisor"] if lack == "supervisor" else []
    launcher = [] if options else hosts.failing(site, hosts.Fault(lack))
    expected = {**USUAL, **BY_PROXY, greet(PUBLIC, 443): REFUSED, greet("app.test", 443): "no such name",
                greet("secret.test", 443): "no such name"}
    assert "transparent-network" in confined(site, expected, *OPTIONS, *options, under=launcher).lost


@pytest.mark.backends("landlock")
def test_landlock_without_the_supervisor_is_refused(site):
    for option in ["--allow-host=app.test", "--allow-port=5432", "--publish=3000"]:
        assert option.partition("=")[0] in site.refuses_to_start("rule-unenforceable", option, "--no-supervisor")


def test_serve(site):
    server = serve.Server(site)
    server.initialize()
    agent = server.open(config={"allowHosts": ["app.test", PUBLIC], "allowPorts": [5432]})
    assert json.dumps(list(USUAL.values())) in agent.bash(shell(client(*USUAL)))["text"]
