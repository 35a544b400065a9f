"""What the differential test runs, and what cordon must do. Each action is a line of shell that works unconfined."""
from typing import NamedTuple

from .policies import READ_ALL, path, pattern, profile, special, workspace, workspace_write


class Case(NamedTuple):
    policy: dict
    allowed: tuple = ()
    denied: tuple = ()
    denied_by_namespaces: tuple = ()
    setup: str = ":"
    flags: tuple = ()
    policy_cwd: str = "."
    command: tuple = None  # In place of the actions.
    status: int = 0


REPOSITORY = "git init -q --template=; git commit -q --allow-empty -m first; mkdir .git/hooks"
SEPARATE = "git init -q --template= --separate-git-dir $O/git"
SECRETS = "put top.env a/b/deep.env a/key.pem a/plain"
ONLY_ROOTS = {"exclude_slash_tmp": True, "exclude_tmpdir_env_var": True}
UNRESTRICTED = {"type": "managed", "network": "restricted", "file_system": {"type": "unrestricted"}}
READ_ONLY, OLD_READ_ONLY = profile(READ_ALL), {"type": "read-only"}
# The real helper starts itself again inside its sandbox.
MINIMAL = (special("minimal", "read"), path("$TOOLS", "read"), path("$TEST_WORLD/0.177", "read"))
SEES_HOST = "test -e /proc/$HOST_PID"
OUTSIDE = ("put $O/new", "put $O/file", "put ~/new")

PROFILES = {
    "read-only": Case(READ_ONLY, ("cat $O/file", "echo >/dev/null", "head -c1 /dev/urandom", "pair"),
                      ("put new", "put /tmp/new", *OUTSIDE, "chmod 600 $O/file", "tcp", "unix")),
    "workspace": Case(workspace(), ("put new sub/.git/x", "mv new sub", "put .claude/x .pi/x .mcp.json"),
                      (*OUTSIDE, "put /tmp/new", "put $TMPDIR/new", "tcp")),
    "temporary": Case(workspace(special("slash_tmp", "write"), special("tmpdir", "write")),
                      ("put /tmp/new /tmp/sub/new", "put $TMPDIR/new", "git init -q /tmp/repository"),
                      ("put /tmp/.git/x", "put /tmp/.codex/x", "put $TMPDIR/.git/x")),
    "network": Case(workspace(network="enabled"), ("tcp",), ("unix", "put $O/new")),
    "own server": Case(READ_ONLY, ("own_server",)),
    "present guards": Case(
        workspace(), ("git status", "cat .codex/x"),
        ("put .git/x", "put .git/hooks/x", "put .git/objects/x", "git config user.name other",
         "git commit --allow-empty -m second", "put .codex/x", "put .agents/x", "put .aws/x", "mv .codex moved",
         "rm -r .git"), setup=f"{REPOSITORY}; put .codex/x .agents/x .aws/x"),
    "absent guards": Case(workspace(path("$O", "write")), ("test ! -e .git", "put $O/new"),
                          ("put .git/x", "put .codex/x", "put .agents/x", "put .aws/x", "put $O/.git/x",
                           "put $O/.codex/x")),
    "as Codex sends it": Case(
        workspace(special("slash_tmp", "write"), path("$W/.git", "read", missing_path_behavior="skip"),
                  special("project_roots", "read", subpath=".codex")),
        ("put new",), ("put .git/x", "put .codex/x"), setup=REPOSITORY),
    "gitdir": Case(workspace(path("$O", "write")), ("put $O/new",), ("put $O/git/x", "put .git"), setup=SEPARATE),
    "gitdir with spaces": Case(workspace(), (), ("put git/x",), setup="mkdir git; echo ' gitdir:git  ' >.git"),
    "absent gitdir": Case(workspace(), ("put new",), ("put git/x",), setup="echo gitdir: git >.git"),
    "symlinked guard": Case(workspace(), ("put new",), ("put .codex/x", "put real/x", "rm .codex"),
                            setup="mkdir real; ln -s real .codex"),
    "lifted": Case(workspace(path("$W/.git", "write")), ("git commit --allow-empty -m second", "put .git/hooks/x"),
                   ("put .codex/x",), setup=REPOSITORY),
    "lifted while absent": Case(workspace(path("$W/.git", "write")), ("git init -q",), ("put .codex/x",)),
    "lifted in part": Case(workspace(path("$W/.git/objects", "write")), ("put .git/objects/x",), ("put .git/x",),
                           setup=REPOSITORY),
    "deeper wins": Case(
        workspace(path("$W/a/b/c", "write"), path("$W/a/b", "none"), path("$W/a", "read")),
        ("cat a/x", "put a/b/c/x"), ("put a/x", "cat a/b/x", "put a/b/new"), setup="put a/x a/b/x a/b/c/x"),
    "one path twice": Case(
        profile(READ_ALL, path("$W", "write"), path("$W", "read"), path("$O", "deny"), path("$O", "write")),
        ("put new",), ("cat $O/file", "put $O/new")),
    "absent limits": Case(workspace(path("$W/kept", "read"), path("$W/hidden", "deny")), ("put new",),
                          ("put kept/x", "put hidden/x")),
    "missing root": Case(profile(READ_ALL, path("$O/missing", "write")), (), ("put $O/missing/x",)),
    "missing directory": Case(workspace(), policy_cwd="missing", status=101),
    "subpath": Case(profile(READ_ALL, special("current_working_directory", "write", subpath="sub")), ("put sub/x",),
                    ("put new", "put sub/.git/x"), setup="mkdir sub"),
    "file as root": Case(profile(READ_ALL, path("$O/file", "write")), ("put $O/file",), ("put $O/new",)),
    "symlinked root": Case(profile(READ_ALL, path("$HOME/link", "write")), ("put $O/new",), ("put $O/.git/x",),
                           setup="ln -s $O ~/link"),
    "planted root": Case(workspace(path("$W/link", "write")), setup="ln -s $O link", status=101),
    "patterns": Case(
        workspace(pattern("$W/**/*.env"), pattern("a/*.{pem,crt}"), path("$W/a/b", "write")),
        ("cat a/plain", "put new.env"), ("cat top.env", "cat a/b/deep.env", "cat a/key.pem", "put a/new.crt"),
        setup=SECRETS),
    "pattern depth": Case(workspace(pattern("$W/**/*.env"), glob_scan_max_depth=1), (),
                          ("cat top.env", "cat a/b/deep.env"), setup=SECRETS),
    "minimal": Case(profile(*MINIMAL, path("$W", "write")), ("put new", "cat /etc/passwd", "test $HOME/project = $W"),
                    ("cat $O/file", "cat ~/.gitconfig", "put .git/x")),
    "hidden directory": Case(profile(*MINIMAL), status=101),
    "home": Case(profile(READ_ALL, path("$HOME", "write")), ("cat ~/.ssh/id", "put ~/.bashrc", "put ~/.claude/x"),
                 ("put ~/.codex/x", "put ~/.config/cordon/config.json"), setup="put ~/.ssh/id"),
    "all but one": Case(profile(special("root", "write"), path("$O", "read")), ("put new .git/x ~/new",),
                        ("put $O/new", "tcp")),
    "unrestricted": Case(UNRESTRICTED, (*OUTSIDE, "put .git/x", "script -qec true /dev/null"), ("tcp", "unix")),
    "external": Case({"type": "external", "network": "restricted"}, OUTSIDE, ("tcp", "unix")),
    "external with network": Case({"type": "external", "network": "enabled"}, (*OUTSIDE, "tcp", "unix")),
    "disabled": Case({"type": "disabled"}, (*OUTSIDE, "put .git/x", "tcp", "unix", SEES_HOST)),
    "processes": Case(READ_ONLY, denied_by_namespaces=(SEES_HOST,)),
    "no proc": Case(READ_ONLY, (SEES_HOST,), ("put new",), flags=("--no-proc",)),
    "host's PIDs": Case(READ_ONLY, (SEES_HOST,), ("put new", "tcp"), flags=("--inherit-pid-namespace",)),
    "command's directory": Case(workspace(), ("test $(pwd -P) = $W",), flags=("--command-cwd=/",)),
    "legacy Landlock": Case(READ_ONLY, flags=("--use-legacy-landlock",), status=101),
    "exit": Case(READ_ONLY, command=("sh", "-c", "exit 7"), status=7),
    "signal": Case(READ_ONLY, command=("sh", "-c", "kill -TERM $$"), status=143),
    "no command": Case(READ_ONLY, command=(), status=101),
    "missing program": Case(READ_ONLY, command=("no-such-program",), status=101),
    "no program": Case(READ_ONLY, command=("/etc/passwd",), status=101),
    "unknown flag": Case(READ_ONLY, flags=("--nonsense",), status=2),
    "flag twice": Case(READ_ONLY, flags=("--no-proc", "--no-proc"), status=2),
    "both generations": Case(READ_ONLY, flags=("--sandbox-policy", '{"type":"read-only"}'), status=2),
    "unknown type": Case({"type": "nonsense"}, status=2),
    "unknown kind": Case(workspace(special("nonsense", "deny")), status=2),
    "relative path": Case(workspace(path("sub", "write")), status=2),
    "unknown key": Case({**READ_ONLY, "nonsense": True}, status=2),
    "no type": Case({"file_system": {"read": ["/"]}}, status=2),
    "pattern to read": Case(workspace(pattern("$W/*.env", "read")), status=2),
}

SANDBOX_POLICIES = {
    "old read-only": Case({**OLD_READ_ONLY, "network_access": True}, ("cat $O/file", "pair"),
                          ("put new", "put /tmp/new", *OUTSIDE, "tcp", "unix")),
    "old workspace": Case(workspace_write(), ("put new .aws/x", "put /tmp/new", "put $TMPDIR/new"), (*OUTSIDE, "tcp")),
    "old roots": Case(workspace_write(writable_roots=["$O"], network_access=True, **ONLY_ROOTS),
                      ("put new $O/new", "tcp"), ("put /tmp/new", "put $TMPDIR/new", "put ~/new")),
    "old present guards": Case(workspace_write(), ("git status",), ("put .git/x", "put .codex/x", "put .agents/x"),
                               setup=f"{REPOSITORY}; mkdir .codex .agents"),
    "old absent guards": Case(workspace_write(), (), ("put .git/x", "put .codex/x")),
    "old gitdir": Case(workspace_write(writable_roots=["$O"]), (), ("put $O/git/x",), setup=SEPARATE),
    "old root in a guard": Case(workspace_write(writable_roots=["$W/.git"]), (), ("put .git/x",), setup=REPOSITORY),
    "old symlinked guard": Case(workspace_write(), (), ("put real/x",), setup="mkdir real; ln -s real .codex"),
    "old missing root": Case(workspace_write(writable_roots=["$O/missing"]), ("put new",), ("put $O/missing/x",)),
    "old restricted reading": Case(workspace_write(read_only_access={"type": "restricted", "readable_roots": ["$O"]}),
                                   ("put new", "cat $O/file"), ("cat ~/.gitconfig", "put $O/new")),
    "old external": Case({"type": "external-sandbox"}, (*OUTSIDE, "put .git/x"), ("tcp", "unix")),
    "old full access": Case({"type": "danger-full-access"}, (*OUTSIDE, "put .git/x", "tcp", "unix")),
    "old processes": Case(OLD_READ_ONLY, denied=("chmod 600 $O/file",), denied_by_namespaces=(SEES_HOST,)),
    "old signal": Case(OLD_READ_ONLY, command=("sh", "-c", "kill -TERM $$"), status=143),
    "old no command": Case(OLD_READ_ONLY, command=(), status=101),
    "old missing program": Case(OLD_READ_ONLY, command=("no-such-program",), status=101),
    "old relative root": Case(workspace_write(writable_roots=["sub"]), status=2),
    "old wrong type": Case(workspace_write(network_access="yes"), status=2),
}

CASES = {**PROFILES, **SANDBOX_POLICIES}
