/* Rules, and the one function that decides. No I/O: every path here is canonical already. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"
#include "base/dir.h"
#include "policy/caches.h"
#include "policy/upstream.h"

enum level { LEVEL_HIDE, LEVEL_READ, LEVEL_WRITE };
enum mode { MODE_WORKSPACE_WRITE, MODE_READ_ONLY, MODE_FULL_ACCESS };

/* At the same path, the later origin wins. */
enum origin { ORIGIN_BUILTIN, ORIGIN_USER, ORIGIN_GRANT };

enum rule_kind {
    RULE_PLAIN,
    RULE_TEMPORARY,
    RULE_SECRET,
    /* These three only take write access away: they never reveal what another rule hides. */
    RULE_GUARD,
    RULE_GIT_CONFIG, /* A guard that the deputy may replace with harmless content. */
    RULE_PIN,        /* The user's. It also holds a symlink or a locked directory on the way to a protected path. */
    /* These are the sandbox's own where it has a mount namespace. */
    RULE_DEV,
    RULE_DEVICE,
    RULE_TERMINALS,
    RULE_PROC,
    RULE_SHARED_MEMORY,
    RULE_SCRATCH,
};

struct rule {
    const char *path;
    const char *pattern; /* If set, the rule is about whatever matches this beneath `path`, now or later. */
    const char *source;  /* Where it came from, as users see it: "workspace", "guard", "--hide .env". */
    const char *file;    /* The configuration file that has it, or NULL. */
    enum level level;
    enum origin origin;
    enum rule_kind kind;
    enum file_type type; /* What was at `path` when the policy was made. */
    size_t missing;      /* How many components at the end of `path` were absent. */
    bool from_pattern;   /* A wildcard never lifts a guard or shows a secret. */
    size_t named_depth;  /* For those, the depth of the directory before the first wildcard. */
    bool tracked;        /* A mask will not do: git tracks it and would see a change, or it has other spellings. */
    bool is_dominant;    /* It beats more specific rules that allow more. */
    bool unhides;        /* It beats the user's hiding rules, those at its own path and dominant ones too. */
    bool may_lapse;      /* It was approved earlier, and is no reason to refuse a run if its path has gone. */
    bool is_suspended;   /* It allows writing in another mode. */
    bool is_clipped;     /* It allows only what the mode alone would. */
    bool yields;         /* It does not apply where its own file unhides. */
};

struct verdict {
    enum level level;
    const struct rule *rule;
};

typedef LIST_OF(const struct rule *) pattern_list;

/* The paths that rules name, and their ancestors, as a tree. */
struct node {
    const char *path;
    const char *name;
    struct node *parent, *first_child, *next_sibling, *next_in_bucket;
    enum file_type type;
    const struct rule *rule, *limit;
    const struct rule *secret, *dominant, *pin; /* Kept apart, since another rule may have taken their place. */
    const char *link_target;                    /* A symlink that must exist even where its directory is hidden. */
    const struct rule *protected_below;         /* Some rule that withholds writing strictly beneath this node. */
    pattern_list patterns;                      /* Those that start here. */
    const struct rule *pattern_below;           /* The first that starts strictly beneath, and withholds writing. */
};

#define EACH_CHILD(child, of) for (const struct node *child = (of)->first_child; child; (child) = (child)->next_sibling)

/* A tree in which one file's yielding rules do not apply. */
struct exemption {
    const char *path, *file;
};

/* A path on the way to something that the user allows, and perhaps the pattern that goes on from there. */
struct way {
    const char *path, *pattern;
};

struct policy {
    struct arena *arena;
    enum mode mode;
    bool strict;
    bool network;                /* The host's, whole. */
    struct hosts hosts;          /* Empty with that. */
    struct upstreams *upstreams; /* NULL unless hosts are allowed or pinned, or may be allowed. */
    /* How the command is led to those. The plan sets both. */
    const char *proxy_url;
    bool looks_up_by_tcp;
    bool is_on_overlay;
    uint64_t data_limit; /* The memory limit, if a resource limit holds it. The launch sets this. */
    const char *workspace;
    const char *git_root, *git_directory; /* What git has widened it to, or NULL. */
    const char *cwd;
    const char *scratch; /* Holds the private HOME and TMPDIR of --strict. */
    string_list homes;
    string_list env; /* "K=V" for the command, which the user's own settings beat. */
    struct caches caches;
    struct {
        const char *programs, *known_hosts;
    } ssh;               /* A directory to lead PATH, and the workspace's host keys; or NULL. */
    string_list sockets; /* The host's Unix sockets that stay open. */
    LIST_OF(const struct rule *) rules;
    pattern_list patterns;
    const void *filed_patterns; /* The items that the nodes have too. A copy of the policy may be given others. */
    LIST_OF(struct exemption) exemptions;
    LIST_OF(struct way) ways;
    string_list plantable; /* Trees that this or an earlier command can write, whatever narrows them now. */
    struct node *root;
    struct node **buckets;
    size_t bucket_count, node_count;
};

/* The policy lives in the arena and starts with one rule, for "/". These fail only when memory runs out. */
struct policy *policy_new(struct arena *arena, enum level root_level, const char *source);
/* Copies the rule, but not its strings. */
int policy_add(struct policy *policy, const struct rule *rule);
int policy_show_link(struct policy *policy, const char *path, const char *target);
/* Due after the last change, before policy_protection_below() or a plan. */
void policy_seal(struct policy *policy);

struct verdict policy_decide(const struct policy *policy, const char *path);

/* The user's rule that forbids writing there, even where a built-in one decides; or NULL. */
const struct rule *policy_users_denial(const struct policy *policy, const char *path);

/* A rule that withholds writing somewhere strictly beneath `path`, or NULL. A literal rule is preferred. */
const struct rule *policy_protection_below(const struct policy *policy, const char *path);
const struct node *policy_find(const struct policy *policy, const char *path);
/* The node of the path, or of its nearest ancestor that has one. */
const struct node *policy_deepest(const struct policy *policy, const char *path);
const struct node *policy_child(const struct policy *policy, const struct node *parent, const char *name);

/* Whether this is "/", a home directory or an ancestor of one. */
bool policy_is_too_wide(const struct policy *policy, const char *path);
bool policy_is_plantable(const struct policy *policy, const char *path);
bool policy_exempts(const struct policy *policy, const struct rule *rule, const char *path);
/* Whether packages can be fetched, as far as the policy can tell. */
bool policy_is_online(const struct policy *policy);
bool policy_allows_socket(const struct policy *policy, const char *path);

bool rule_is_guard(const struct rule *rule);
bool rule_is_system(const struct rule *rule); /* For /proc or part of /dev. */
bool rule_is_temporary(const struct rule *rule);
const char *level_name(enum level level);
const char *mode_name(enum mode mode);
