"""Codex's policies, in both generations. In their strings, $W, $O and $HOME stand for the world's directories."""
import json
from string import Template


def path(text, access, **more):
    return {"path": {"type": "path", "path": text}, "access": access, **more}


def special(kind, access, **more):
    return {"path": {"type": "special", "value": {"kind": kind, **more}}, "access": access}


def pattern(text, access="deny"):
    return {"path": {"type": "glob_pattern", "pattern": text}, "access": access}


def profile(*entries, network="restricted", **more):
    return {"type": "managed", "network": network,
            "file_system": {"type": "restricted", "entries": list(entries), **more}}


READ_ALL = special("root", "read")


def workspace(*entries, **more):
    """A profile that reads everything and writes the policy's directory."""
    return profile(READ_ALL, special("project_roots", "write"), *entries, **more)


def workspace_write(**more):
    return {"type": "workspace-write", **more}


def is_profile(policy):
    return policy.get("type") not in ("read-only", "workspace-write", "external-sandbox", "danger-full-access")


def spelt(world, policy):
    return Template(json.dumps(policy)).safe_substitute(world.env)


def arguments(world, policy, policy_cwd="."):
    flag = "--permission-profile" if is_profile(policy) else "--sandbox-policy"
    return ["--sandbox-policy-cwd", world.ws / policy_cwd, flag, spelt(world, policy)]
