"""What Pi reads or runs itself, outside the sandbox, from places that a command could reach."""
import json

import pytest

from .steps import DENIED, planted_extension, secret, start_escalation

pytestmark = pytest.mark.unprivileged


def prompt_of(agent):
    return json.dumps(agent.listen().body)


@pytest.mark.parametrize("installed", [True, False])
def test_a_context_file_that_leads_to_a_secret_is_left_out(world, setup, installed):
    key = secret(world)
    world.symlink("AGENTS.md", world.write("docs/rules.md", "LINKED-RULES"))
    world.symlink(world.home / "AGENTS.md", ".ssh/id_ed25519")
    setup.settings["packages"] = [setup.extension] * installed
    pi = setup.start(*([] if installed else ["-e", setup.extension]))
    assert "LINKED-RULES" in prompt_of(pi) and f"{world.home}/AGENTS.md is left out" in pi.notices()

    assert pi.works(f"mkdir sub && ln -s {key} sub/AGENTS.override.md")
    for kind in ["unbound", "process"][:1 + installed]:
        child = pi.child(kind=kind, cwd=world.ws / "sub")
        assert "LINKED-RULES" in prompt_of(child)
        child.say()

    assert pi.works(f"ln -sf {key} AGENTS.md")
    pi.new_session()
    world.host("rm AGENTS.md; echo SWAPPED-IN >AGENTS.md")
    assert "SWAPPED-IN" in prompt_of(pi)
    assert not any("TOP-SECRET" in json.dumps(request.body) for request in setup.model.requests)

    pi.command("/permission danger-full-access")
    pi.new_session()
    assert "TOP-SECRET" in prompt_of(pi)


def test_a_strict_sandbox_keeps_the_users_own_context_files(world, setup):
    setup.settings["sandbox"] = {}
    world.symlink(setup.agent_dir / "AGENTS.md", world.write(world.outside / "dotfile", "GLOBAL-RULES"))
    world.write(world.home / "AGENTS.md", "RULES-ABOVE")
    pi = setup.start()
    assert "GLOBAL-RULES" in prompt_of(pi) and "RULES-ABOVE" in prompt_of(pi) and pi.notices() == ""


def test_extensions_that_lie_in_the_workspace_are_guarded(world, setup):
    named, deep, given, packaged = [world.write(path, "export default () => {};") for path in
                                    ("tools/named.ts", "tools/deep.ts", "tools/given.ts", "kit/extensions/one.ts")]
    world.symlink(setup.agent_dir / "extensions/deep/index.ts", deep)
    setup.settings.update(extensions=[named, world.ws / "later.ts"], packages=[setup.extension, "~/project/kit"])
    pi = setup.start("-e", given)
    for path in (named, deep, given, packaged, "kit/extensions/two.ts", "later.ts"):
        assert DENIED in pi.tool("write", path=path, content=planted_extension()), path
    assert pi.works("touch tools/other.ts")
    pi.reload()
    assert not (world.outside / "ran").exists()


def test_a_session_file_in_the_workspace_cannot_speak_for_the_user(world, setup):
    setup.save(".pi/settings.json", {"sessionDir": "sessions"})
    pi = setup.start("--no-approve")
    forge = "sed -i 's/Do the task/FORGED/' sessions/*"
    assert pi.works("true") and not pi.works(forge)
    pi.finish()
    pi.quit()
    world.host(forge)

    pi = setup.start("--no-approve", "-c")
    pi.prompt("First words.")
    pi.prompt("Second words.")
    assert "FORGED" in prompt_of(pi)
    start_escalation(pi)
    evidence = json.dumps(setup.model.review().evidence)
    assert "First words." in evidence and "FORGED" not in evidence
