"""Pi's four files, which a harness lists when it opens an agent."""
import json
import subprocess

import pytest

from .config_files import FULL_ACCESS, save

pytestmark = pytest.mark.one_user
FILES = ["../.pi/agent/sandbox.json", "../.pi/agent/pi-sandbox.json", ".pi/sandbox.json", ".pi/pi-sandbox.json"]


def status_with(world, *contents, project_is_trusted):
    """An agent's status, where each of FILES has the content at its place, or is left as it is."""
    for path, content in zip(FILES, contents):
        if content is not None:
            save(world, path, content)
    files = [{"path": path, "trusted": project_is_trusted or path.startswith("..")} for path in FILES]
    server = world.spawn([world.program, "serve"], stdin=subprocess.PIPE)

    def call(method, **params):
        server.stdin.write(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode() + b"\n")
        return next(reply for reply in map(json.loads, server.stdout) if "id" in reply)["result"]

    call("initialize", protocolVersion=1)
    agent = call("agent/open", workspace=str(world.ws), files=files)
    secret = call("policy/check", **agent, access="read", path=str(world.home / ".aws/credentials"))
    return {**call("agent/status", **agent), "shows secrets": secret["allowed"]}


@pytest.mark.parametrize("last", range(4), ids=FILES)
def test_each_file_beats_those_before_it_key_by_key(world, last):
    earlier = [{"mode": "workspace-write", "approvalMode": "human"}] * last
    status = status_with(world, *earlier, {"mode": "read-only"}, project_is_trusted=True)
    assert (status["mode"], status["approvalMode"]) == ("read-only", "human" if last else "auto-review")
    assert [file["format"] for file in status["files"]] == ["pi-sandbox"] * (last + 1)


@pytest.mark.parametrize("place", [2, 3], ids=FILES[2:])
def test_an_untrusted_project_sets_no_wider_mode_no_runner_and_nothing_about_approvals(world, place):
    asked = {"mode": FULL_ACCESS, "includeGitRoot": True, "approvalMode": "allow-all", "autoReviewTimeoutMs": 1,
             "autoReview": {"model": "a/b", "thinkingLevel": "off", "command": ["true"]},
             "runnerCommand": ["env"], "runnerFailureSignatures": ["fatal"]}
    chosen = {"mode": "read-only", "includeGitRoot": False, "approvalMode": "human"}
    status = status_with(world, None, chosen, *[None] * (place - 2), asked, project_is_trusted=False)
    assert (status["mode"], status["approvalMode"], status.get("error")) == ("read-only", "human", None)
    (warning,) = status["warnings"]
    assert [key for key in [*asked, *asked["autoReview"]] if key not in warning] == []
    assert f"cordon trust {world.ws / FILES[place]}" in warning


def test_an_untrusted_project_opens_no_network_shows_no_secret_and_can_narrow(world):
    status = status_with(world, None, None, None, {"mode": "read-only"}, project_is_trusted=False)
    assert (status["mode"], status["network"], status["shows secrets"]) == ("read-only", "off", False)
    status = status_with(world, project_is_trusted=True)
    assert (status["mode"], status["network"], status["shows secrets"]) == ("read-only", "on", True)


@pytest.mark.parametrize("is_trusted", [False, True])
def test_a_bad_mode_never_widens_and_only_a_trusted_bad_approval_mode_counts(world, is_trusted):
    status = status_with(world, None, {"mode": "read-only", "approvalMode": "allow-all"}, None,
                         {"mode": "bad", "approvalMode": "bad"}, project_is_trusted=is_trusted)
    assert (status["mode"], status["approvalMode"]) == ("read-only", "invalid" if is_trusted else "allow-all")
    assert len(status["warnings"]) == 2
