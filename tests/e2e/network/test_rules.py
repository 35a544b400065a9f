"""Which names, addresses and ports a rule opens."""
import pytest

from .attempts import CLOSED, REFUSED, allowing, confined, denied, greet, only, unconfined
from .stage import OTHER_PUBLIC, OTHER_PUBLIC6, PRIVATE, PRIVATE6, PUBLIC, PUBLIC6

pytestmark = pytest.mark.unprivileged


def test_a_name_is_exact_and_a_suffix_is_for_the_names_beneath(site):
    server = site.stage.serve(443)
    good = ["app.test", "APP.Test.", "a.cdn.test", "a.b.cdn.test", "xn--bcher-kva.test"]
    bad = ["cdn.test", "a.app.test", "myapp.test", "mycdn.test", "app.test.other.test", PUBLIC]
    site.stage.names.records = {name.rstrip("."): [PUBLIC] for name in good + bad}
    result = only(site, {greet(name, 443): PUBLIC for name in good}, {greet(name, 443): PUBLIC for name in bad},
                  *allowing("App.test", "*.cdn.test", "xn--bcher-kva.test"))
    assert denied(result) == [(name, 443) for name in bad]
    assert len(server.finished()) == 2 * len(good) + len(bad)
    assert ("transparent-network" in result.lost) == (site.backend == "landlock")


def test_addresses_and_ranges_in_both_families(site):
    site.stage.serve(443)
    site.stage.names.records = {"app.test": [PUBLIC]}
    good = [PUBLIC, "198.51.100.1", "198.51.100.127", PRIVATE, PUBLIC6, PRIVATE6]
    bad = ["203.0.113.11", "198.51.100.128", "10.1.3.1", OTHER_PUBLIC6]
    result = only(site, {**{greet(address, 443): address for address in good}, greet(f"::ffff:{PUBLIC}", 443): PUBLIC},
                  {**{greet(address, 443): address for address in bad}, greet("app.test", 443): PUBLIC,
                   greet("::ffff:203.0.113.12", 443): "203.0.113.12"},
                  *allowing(PUBLIC, "198.51.100.0/25", "10.1.2.0/24", "2001:db8::/48", PRIVATE6))
    assert [host for host, _ in denied(result)] == [*bad, "app.test", "203.0.113.12"]


def test_ports_and_ranges_of_ports(site):
    for port in (443, 7999, 8000, 8010, 8011):
        site.stage.serve(port)
    site.stage.names.records = {"one.test": [PUBLIC], "some.test": [PUBLIC], "all.test": [PUBLIC]}
    good = [("one.test", 443), ("some.test", 8000), ("some.test", 8010), ("all.test", 443), ("all.test", 8011)]
    bad = [("one.test", 8000), ("some.test", 7999), ("some.test", 8011)]
    only(site, {**{greet(*target): PUBLIC for target in good}, greet(PUBLIC6, 443): PUBLIC6},
         {**{greet(*target): PUBLIC for target in bad}, greet(PUBLIC6, 8000): PUBLIC6},
         *allowing("one.test:443", "some.test:8000-8010", "all.test", f"[{PUBLIC6}]:443"))


def test_port_53_opens_only_by_its_number(site):
    site.stage.serve(53, address=PUBLIC)
    site.stage.names.records = dict.fromkeys(["all.test", "wide.test", "dns.test"], [PUBLIC])
    only(site, {greet("dns.test", 53): PUBLIC}, {greet("all.test", 53): PUBLIC, greet("wide.test", 53): PUBLIC},
         *allowing("all.test", "wide.test:1-1000", "dns.test:53"))


def test_a_pinned_name_is_reached_there_if_it_or_its_address_is_allowed(site):
    site.stage.serve(443)
    site.stage.names.records = {"moved.test": [OTHER_PUBLIC]}
    pins = {"moved.test": PUBLIC, "db.test": PRIVATE, "here.test": "127.0.0.1", "six.test": "::1",
            "by-address.test": OTHER_PUBLIC6, "only-pinned.test": PUBLIC}
    expected = {greet(name, 443): address for name, address in pins.items()}
    confined(site, {**expected, greet("only-pinned.test", 443): REFUSED, greet(PRIVATE, 443): REFUSED,
                    greet("127.0.0.1", 443): CLOSED},
             *allowing("moved.test", "db.test", "here.test", "six.test", OTHER_PUBLIC6),
             *(f"--resolve={name}={address}" for name, address in pins.items()))
    assert site.stage.names.asked == []


def test_an_allowed_name_is_refused_at_an_address_that_is_not_public(site):
    server = site.stage.serve(443)
    inner = {"private.test": PRIVATE, "loop.test": "127.0.0.1", "private6.test": PRIVATE6, "loop6.test": "::1"}
    site.stage.names.records = {**{name: [address] for name, address in inner.items()}, "six.test": [PUBLIC6],
                                "mapped.test": [f"::ffff:{PRIVATE}"], "zero.test": ["0.0.0.0"],
                                "mixed.test": [PRIVATE, PUBLIC], "listed.test": ["10.9.9.9"]}
    site.stage.write("hosts", f"{PRIVATE} filed.test\n")
    refused = {**inner, "mapped.test": PRIVATE, "zero.test": "127.0.0.1", "filed.test": PRIVATE}
    result = only(site, {greet("six.test", 443): PUBLIC6, greet("listed.test", 443): "10.9.9.9"},
                  {greet(name, 443): address for name, address in refused.items()}, *allowing("*.test", "10.9.9.9"))
    assert denied(result) == [(name, 443) for name in refused]
    assert (result.denials[0]["rule"], result.denials[0]["grant"]) == ("address not allowed", f"{PRIVATE}:443")
    confined(site, {greet("mixed.test", 443): PUBLIC}, *allowing("*.test"))
    assert len(server.finished()) == len(refused) + 5


def test_a_host_that_is_down_or_unknown_is_no_denial(site):
    site.stage.names.records = {"down.test": [PUBLIC], "second.test": [OTHER_PUBLIC, PUBLIC]}
    site.stage.serve(80, address=PUBLIC)
    expected = {greet("down.test", 443): CLOSED, greet(PUBLIC, 443): CLOSED, greet("second.test", 80): PUBLIC}
    unconfined(site, expected)
    result = confined(site, {**expected, greet("unknown.test", 443): "EHOSTUNREACH"}, *allowing("*.test", PUBLIC))
    assert result.denials == []


def test_a_list_turns_the_rest_of_the_network_off(site):
    site.stage.serve(443)
    only(site, {greet(PUBLIC, 443): PUBLIC}, {greet(PRIVATE, 443): PRIVATE}, "--net", "on", *allowing(PUBLIC))
