"""The user's commands."""
import json

import pytest

from support.processes import named, wait_for_process

from .steps import WRITE_OUTSIDE, secret, took_effect

pytestmark = pytest.mark.unprivileged


def test_permission_shows_the_status_and_a_switch_lasts_until_pi_ends(world, setup):
    config = setup.pi_sandbox(mode="read-only", approvalMode="human")
    pi, backend = setup.start(), world.plan()["backend"]
    status = pi.command("/permission")
    assert status == pi.command("/fs-sandbox")
    for line in (f"Mode: read-only ({config})", f"Back end: {backend}, ", f"Workspace: {world.ws}\n", "Network: on",
                 "Approval mode: human", f"{config} (pi-sandbox)"):
        assert line in status
    assert "there is no mode" in pi.command("/permission \x1b[2Jall") and "\x1b" not in pi.notices()
    assert not pi.works("touch made")

    pi.command("/permission workspace-write")
    for renew in (pi.listen, pi.reload, lambda: pi.finish() or pi.rpc("clone"), pi.new_session):
        renew()
        assert pi.works("touch made") and "Mode: workspace-write (switched)" in pi.command("/permission")
    pi.start("bash", command="sleep 600")
    wait_for_process(world, "sleep")
    pi.command("/permission read-only")
    assert "aborted" in pi.result() and not named(world, "sleep")

    assert "on already" in pi.command("/fs-sandbox-enable")
    for _ in range(2):
        assert "The sandbox is off" in pi.command("/fs-sandbox-disable")
    assert pi.works(WRITE_OUTSIDE) and took_effect(world) and "commands run unconfined" in pi.command("/fs-sandbox")
    assert "the mode is read-only" in pi.command("/fs-sandbox-enable") and not pi.works("touch made")
    assert json.loads(config.read_text()) == {"mode": "read-only", "approvalMode": "human"}


def test_a_sandbox_that_its_file_disables_can_be_enabled_with_its_rules(world, setup):
    hidden = secret(world, "notes/plan")
    setup.fs_sandbox(enabled=False, allowWrite=["."], denyRead=["~/notes"])
    pi = setup.start()
    assert pi.works(f"cat {hidden} && {WRITE_OUTSIDE}") and "no sandbox" in pi.status_line
    pi.command("/fs-sandbox-enable")
    for renew in (pi.listen, pi.reload, pi.new_session):
        renew()
        assert pi.works("touch made") and not pi.works(f"cat {hidden}") and not pi.works(WRITE_OUTSIDE)

    setup.save(world.home / ".config/cordon/config.json", {"mode": "read-only"})
    assert "the mode is read-only" in setup.start().command("/fs-sandbox-enable")


def init(pi, where, *confirmations):
    since, finish = len(pi.events), pi.begin("prompt", message="/pi-sandbox init")
    dialog = pi.dialog()
    pi.answer(next((option for option in dialog["options"] if option.startswith(where)), None), dialog)
    for confirmation in confirmations:
        pi.answer(confirmation)
    finish()
    return pi.notices(since)


def test_init_writes_the_defaults_and_asks_before_it_overwrites(world, setup):
    key, pi = secret(world), setup.start()
    own, projects = setup.agent_dir / "pi-sandbox.json", world.ws / ".pi/pi-sandbox.json"
    assert "write /pi-sandbox init" in pi.command("/pi-sandbox") and "Nothing was written" in init(pi, "Cancel")
    assert not own.exists() and not projects.parent.exists() and not pi.works(f"cat {key}")

    assert init(pi, "Global") == f"Wrote {own}." and pi.works(f"cat {key}")
    defaults = own.read_text()
    assert json.loads(defaults)["approvalMode"] == "auto-review" and "Warnings" not in pi.command("/permission")
    world.write(own, "{}")
    assert "Nothing was written" in init(pi, "Global", False) and own.read_text() == "{}"
    assert "Wrote" in init(pi, "Global", True) and own.read_text() == defaults

    link = world.symlink(".pi", world.outside)
    assert "is a symlink" in init(pi, "Project") and not (world.outside / "pi-sandbox.json").exists()
    link.unlink()
    world.symlink(projects, world.outside / "file")
    assert "Wrote" in init(pi, "Project", True)
    assert projects.read_text() == defaults and world.read(world.outside / "file") == "original\n"
