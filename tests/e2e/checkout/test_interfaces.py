"""Checkouts through `cordon serve` and the library."""
import base64
from pathlib import Path

import pytest

from library.installation import Installation
from support import serve

from .checkouts import BASES, kinds, listed, need_kind, project

pytestmark = pytest.mark.unprivileged


def test_an_agents_tools_work_in_a_checkout_that_its_harness_manages(box, kind):
    need_kind(box, kind)
    project(box)
    agent = serve.start(box).open()

    def manage(action, **params):
        return agent.request(f"checkout/{action}", name="work", **params)

    def tool(name, **arguments):
        return agent.request("tool/call", name=name, arguments=arguments, checkout="work")

    assert manage("new", kind=kind)["checkout"]["kind"] == kind
    assert not tool("write", path=str(box.ws / "old"), content="theirs\n")["isError"]
    assert (tool("bash", command="cat old")["text"], agent.bash("cat old")["text"]) == ("theirs\n", "old\n")
    assert agent.request("checkout/list")["checkouts"] == listed(box)
    assert manage("diff", nameStatus=True)["checkout"]["changes"] == [{"status": "M", "path": "old"}]
    assert b"\n+theirs\n" in base64.b64decode(manage("diff")["checkout"]["patch"])
    assert box.read(Path(manage("path")["checkout"]["path"], "old")) == "theirs\n"

    box.write("old", "ours\n")
    refused = manage("apply")
    assert refused["isError"] and refused["checkout"]["conflicts"][0]["path"] == "old"
    assert manage("apply", force=True, commit="second")["checkout"]["commit"] == box.host("git rev-parse HEAD").strip()
    assert not manage("undo")["isError"] and not manage("discard")["isError"]
    assert tool("bash", command="echo x >old")["error"]["code"] == "no-checkout"
    assert box.read("old") == "ours\n"


@pytest.fixture(scope="module")
def program(toolbox):
    source = Path(__file__).with_name("programs") / "use_checkout.c"
    return Installation(toolbox.directory / "installed-for-checkouts").build(source, "-std=gnu11", "-D_GNU_SOURCE")


@kinds(*BASES)
def test_the_library_takes_a_checkout_through_its_life(world, program, kind):
    need_kind(world, kind)
    project(world)
    world.host([program, kind])
    assert (world.read("old"), world.host("git log --format=%s"), listed(world)) == ("ours\n", "first\n", [])
