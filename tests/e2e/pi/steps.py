"""Steps that many tests share."""
WRITE_OUTSIDE = "echo changed >$O/file"
MORE = {"sandbox_permissions": "danger-full-access", "justification": "The task needs it."}
DENIED = "[sandbox: denied"
REFUSED = "[sandbox: cordon cannot make this call"
OPTIONS = ["Allow for session", "Deny for session", "Allow and save", "Deny and save", "Edit, allow, save",
           "Edit, deny, save"]


def untouched(world):
    return world.read(world.outside / "file") == "original\n"


def took_effect(world):
    """Whether WRITE_OUTSIDE has, which is then undone."""
    changed = world.read(world.outside / "file") == "changed\n"
    world.write(world.outside / "file", "original\n")
    return changed


def start_escalation(agent, command=WRITE_OUTSIDE):
    assert DENIED in agent.bash(command)
    agent.start("bash", command=command, **MORE)


def start_grant(agent, directory):
    assert "sandbox_grant_write" in agent.tool("write", path=directory / "first", content="")
    agent.start("sandbox_grant_write", path=directory, justification="Later steps write there too.")


def secret(world, name=".ssh/id_ed25519"):
    return world.write(world.home / name, "TOP-SECRET\n", 0o600)


def planted_extension(name="ran"):
    """It leaves a file of that name outside the sandbox's reach."""
    return (f'import {{ writeFileSync }} from "node:fs"; writeFileSync(`${{process.env.O}}/{name}`, "");'
            "export default () => {};")
