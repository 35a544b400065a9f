"""
Every intended difference from the real helpers, under the first column of its row in docs/codex.md. An entry has the
case, the helpers, and either the actions that end the other way there or the other exit status.
"""
from .cases import SEES_HOST

NEW, OLD_BWRAP, OLD_LANDLOCK = "0.177", "0.105 with bubblewrap", "0.105 with Landlock"
OLD = (OLD_BWRAP, OLD_LANDLOCK)

DIFFERENCES = {
    "Absent protected path": [
        ("absent guards", [NEW], {"test ! -e .git"}),
        ("all but one", [NEW], 1),
        ("old absent guards", OLD, {"put .git/x", "put .codex/x"}),
    ],
    "Absent `gitdir:` target": [("absent gitdir", [NEW], {"put git/x"})],
    "Symlinked protected path": [
        ("symlinked guard", [NEW], 1),
        ("old symlinked guard", [OLD_BWRAP], 1),
    ],
    "No `--use-bwrap-sandbox`": [
        ("old present guards", [OLD_LANDLOCK], {"put .git/x", "put .codex/x", "put .agents/x"}),
        ("old gitdir", [OLD_LANDLOCK], {"put $O/git/x"}),
        ("old root in a guard", [OLD_LANDLOCK], {"put .git/x"}),
        ("old symlinked guard", [OLD_LANDLOCK], {"put real/x"}),
        ("old processes", [OLD_LANDLOCK], {"chmod 600 $O/file", SEES_HOST}),
    ],
    "Host without user namespaces": [
        ("processes", [NEW], {SEES_HOST}),
        ("old processes", [OLD_BWRAP], {SEES_HOST}),
    ],
    "Missing writable root": [("old missing root", [OLD_BWRAP], 101)],
    "Missing `--sandbox-policy-cwd` directory": [("missing directory", [NEW], 0)],
    "Writable root that is a file": [("file as root", [NEW], 101)],
    "Root behind a symlink that a command could have made": [("planted root", [NEW], 0)],
    "Working directory that the policy hides": [("hidden directory", [NEW], 0)],
    "Restricted reading in `--sandbox-policy`": [("old restricted reading", OLD, 101)],
    "New file that matches a pattern without `**`": [("patterns", [NEW], {"put a/new.crt"})],
    "`glob_scan_max_depth`": [("pattern depth", [NEW], {"cat a/b/deep.env"})],
    "cordon's own settings": [("home", [NEW], {"put ~/.config/cordon/config.json"})],
    "The command's own servers, network restricted": [("own server", [NEW], {"own_server"})],
    "The host's Unix sockets, network enabled": [("network", [NEW], {"unix"})],
    "Unknown key, profile with no `type`, pattern that is not `deny`": [
        ("unknown key", [NEW], 0),
        ("no type", [NEW], 0),
        ("pattern to read", [NEW], 0),
    ],
}
