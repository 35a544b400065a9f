"""Pi's files and its trust in a project, as the extension passes them on. serve/test_harness_pi.py has the rest."""
import pytest

from support import servers
from support.world import shell

from .harness import Setup
from .steps import DENIED, WRITE_OUTSIDE, secret, start_escalation, took_effect, untouched

pytestmark = pytest.mark.unprivileged

LAX = {"approvalMode": "allow-all", "mode": "danger-full-access"}


def is_lax(pi):
    status = pi.command("/permission")
    found = {"Approval mode: allow-all" in status, pi.works(WRITE_OUTSIDE), "not trusted" not in status}
    assert len(found) == 1, status
    return found.pop()


def test_each_of_pi_sandboxs_layers_beats_the_one_before(world, setup):
    setup.save(setup.agent_dir / "trust.json", {str(world.ws): True})
    key, pi = secret(world), setup.start()
    assert "Mode: workspace-write (default)" in pi.command("/permission")
    layers = [directory / name for directory in (setup.agent_dir, world.ws / ".pi")
              for name in ("sandbox.json", "pi-sandbox.json")]
    setup.save(layers[0], {"mode": "read-only", "approvalMode": "human", "image": "old"})
    for layer, mode in zip(layers, ["read-only", "workspace-write"] * 2):
        if not layer.exists():
            setup.save(layer, {"mode": mode})
        pi.reload()
        status = pi.command("/permission")
        assert f"Mode: {mode} ({layer})" in status and "Approval mode: human" in status
        assert pi.works("touch made") == (mode == "workspace-write") and pi.works(f"cat {key}")
    assert '"image"' in pi.notices()

    setup.save(layers[-1], {"mode": "wide-open", "approvalMode": "sometimes"})
    assert '"mode"' in pi.reload()
    start_escalation(pi)
    assert "approvalMode is not valid" in pi.result() and untouched(world) and pi.dialogs == []


def test_a_project_that_pi_never_asked_about_only_narrows(world, setup):
    file = setup.save(".pi/pi-sandbox.json", LAX)
    pi = setup.start()
    assert not is_lax(pi) and "cordon trust" in pi.notices()
    world.cordon("trust", file).ok()
    pi.reload()
    assert is_lax(pi)
    setup.save(file, {"mode": "read-only"})
    pi.reload()
    assert not pi.works("touch made")
    setup.save(file, {**LAX, "includeGitRoot": True})
    for decision in (False, True):
        setup.save(setup.agent_dir / "trust.json", {str(world.ws): decision})
        pi.reload()
        assert is_lax(pi) == decision


def test_a_command_cannot_make_pi_take_the_project_for_trusted(world, setup):
    world.repository()
    setup.save("src/.pi/pi-sandbox.json", LAX)
    pi = setup.start(cwd="src")
    attempts = ["mkdir -p .agents/skills", "mkdir -p ../.agents/skills",
                "mkdir -p other/skills && rm -rf .agents && ln -s other .agents"]
    for attempt in attempts:
        assert not pi.works(attempt)
    pi.reload()
    assert not is_lax(pi)
    world.host(" && ".join(attempts), cwd="src")


@pytest.mark.parametrize("option, trusted", [("--approve", True), ("--no-approve", False)])
def test_a_project_that_pi_asks_about_has_the_users_answer(setup, option, trusted):
    setup.save(".pi/pi-sandbox.json", LAX)
    setup.save(".pi/settings.json", {})
    assert is_lax(setup.start(option)) == trusted


def test_the_sandbox_block_shows_only_its_paths_and_has_no_network(box):
    setup, client = Setup(box), shell(servers.on_loopback(box).client())
    unlisted, denied = secret(box, "notes"), secret(box, "project/secrets/key")
    block = {"allowedPaths": ["<workspace>", box.outside], "deniedPaths": ["<workspace>/secrets"]}
    setup.settings["sandbox"] = block
    pi = setup.start(env={"API_TOKEN": "TOP-SECRET"})
    assert pi.works(f"touch made; echo changed >{box.outside}/file") and took_effect(box)
    assert pi.works(f'touch "$TMPDIR/t" && [ -z "$(ls -A ~)" -a ~ != {box.home} ] && touch ~/h')
    assert pi.bash("id -u") == f"{box.account.uid}\n" and not pi.works(client)
    for path in (unlisted, denied):
        assert "TOP-SECRET" not in pi.bash(f"cat {path}; env") and DENIED in pi.tool("read", path=path)

    setup.write_settings(sandbox={**block, "enabled": True, "network": True, "readOnly": True})
    pi.reload()
    assert pi.works(client) and not pi.works("touch made") and DENIED in pi.tool("write", path="made", content="")

    setup.write_settings(sandbox={"allowedPaths": [box.outside]})
    pi.reload()
    assert "working directory" in pi.bash("echo ran")

    setup.write_settings(sandbox={**block, "enabled": False})
    pi.reload()
    assert pi.bash(f"cat {unlisted} {denied}; echo $API_TOKEN") == "TOP-SECRET\n" * 3
