/* What the parts of src/config share while they put a policy together. */
#pragma once

#include "base/error.h"
#include "base/resolve.h"
#include "config/settings.h"

struct builder {
    struct arena *arena;
    const struct settings *settings;
    struct policy *policy;
    struct cordon_error *err;
    bool is_for_run;                  /* So the directories that it needs are made. */
    string_list approved;             /* Trees that an approval has made writable. */
    const struct policy *usual;       /* What the mode alone allows, if a rule is clipped to that. */
    string_list git_dirs, work_trees; /* Those that have their guards already. */
    string_list locked;               /* Directories that keep a protection out of sight. */
    struct known_directories known;
};

/* Finds the working directory, the homes and the temporary directories, and starts a policy with one rule. */
int builder_start(struct builder *builder);

int builder_remember(struct builder *builder, string_list *list, const char *text);
/* Splits `~/x` into the home directory and "x", and anything else into the working directory and itself. */
int builder_expand(const struct policy *policy, const char **base, const char **text, struct cordon_error *err);
/* Gives -1 with errno, where the next makes an error of it. */
int builder_try_resolve(struct builder *builder, const char *base, const char *text, struct resolved *out);
int builder_resolve(struct builder *builder, const char *base, const char *text, struct resolved *out);
/* Both of those, for a path that the user typed. Any repository that holds one of its links becomes plantable. */
int builder_resolve_typed(struct builder *builder, const char *text, struct resolved *out);
int builder_note_repositories(struct builder *builder, const struct resolved *where);

/* Adds `rule` at the resolved path. */
int builder_add(struct builder *builder, const struct resolved *where, struct rule rule);
/* The same for a rule that withholds something: the way to the path is held in place too. */
int builder_add_protection(struct builder *builder, const struct resolved *where, struct rule rule);
/* Resolves and adds a built-in protection. A hostile path that cannot be resolved is held in place instead. */
int builder_protect(struct builder *builder, const char *base, const char *text, struct rule rule);
int builder_guard(struct builder *builder, const char *base, const char *text);
/* The same for a directory that is large and holds no links, and so is not listed. */
int builder_guard_cache(struct builder *builder, const char *base, const char *text);
int builder_show_links(struct builder *builder, const struct resolved *where);

/* Notes where a symlink would redirect something that the user allows. */
int builder_note_way(struct builder *builder, const struct resolved *where, const char *pattern);
/* Makes the error name the file that has this setting, and returns -1. */
int builder_blame(struct builder *builder, const struct rule_setting *setting);

/* The user's rule against writing there, which a built-in rule would beat by being more specific; or NULL. */
const struct rule *builder_users_objection(const struct policy *policy, const char *path);

int builder_note_plantable(struct builder *builder, const char *tree);
/* The first symlink on the way that a confined command could have made, or NULL. */
const struct link *builder_planted_link(const struct builder *builder, const struct resolved *where);
/* The first of them that leads out of the tree it was planted in, or NULL. */
const struct link *builder_escaping_link(const struct builder *builder, const struct resolved *where);
int builder_refuse_link(struct builder *builder, const struct link *link, const struct resolved *where,
                        const char *source);

/* builtin.c */
int builtin_add_system(struct builder *builder);
int builtin_add_secrets(struct builder *builder);
int builtin_hide_stores(struct builder *builder);
int builtin_add_guards(struct builder *builder);
int builtin_guard_startup_files(struct builder *builder);
int builtin_guard_project(struct builder *builder, const char *directory);

/* git_root.c, git_guards.c and git_references.c. Hooks run in `root`. */
int git_widen(struct builder *builder);
int git_add_guards(struct builder *builder, const char *directory);
int git_guard_references(struct builder *builder, const char *base, const char *text, const char *root);
int git_guard_global_references(struct builder *builder, const char *root);

/* locks.c. The first notes so much of `path` as locked, and gives it; or NULL if memory runs out. */
const char *locks_note(struct builder *builder, const char *path, size_t length);
int locks_check(const struct builder *builder);

/* sockets.c */
int sockets_add(struct builder *builder);

/* rules.c: the user's rules. Those that pass through a symlink, or unhide, wait until all else is known. */
struct linked_rule {
    struct resolved where;
    struct rule rule;
};
typedef LIST_OF(struct linked_rule) linked_rules;
int rules_add(struct builder *builder, linked_rules *waiting);
int rules_add_linked(struct builder *builder, const linked_rules *waiting);
