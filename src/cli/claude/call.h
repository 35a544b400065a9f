/* One tool call, or one prompt, that the hook judges. Functions give -1 to block it, with either `refusal` or `err`
 * filled in. */
#pragma once

#include <limits.h>

#include "cli/claude/confinement.h"

struct call {
    const char *event;
    const char *tool; /* NULL for a prompt. */
    const char *cwd;
    json_t *input;
    struct session session;
    struct confinement confinement;
    const char *written;            /* The canonical path that a file tool would write, or NULL. */
    string_list judged_directories; /* Their instructions are known to be harmless. */

    struct cordon_error *err;
    struct text refusal;
    struct text question; /* If there is one, Claude Code asks the user. */
    struct text context;  /* For the model. */
    struct text warnings; /* For the user. */
    bool input_is_changed, is_incomplete;
};

/* call.c */
/* Loads the configuration and makes the policy. */
int call_prepare(struct call *call);
int call_refuse(struct call *call, const char *format, ...) PRINTF_LIKE(2);
void call_change_input(struct call *call, const char *key, const struct text *value);
/* Makes the path absolute, as Claude Code does. */
int call_spell_out(struct call *call, const char *typed, const char **out);
/* Takes `..` to undo the name before it, even if that is a symlink. */
int call_tidy(const char *path, char out[PATH_MAX]);
/* Gives the canonical path of the file that Claude Code would open. */
int call_resolve(struct call *call, const char *typed, const char **out);

/* change.c: adds each text that the call could make of `before`. Returns false if that cannot be told. */
bool change_add_result(const struct call *call, const char *before, struct text *out);

/* file_tools.c */
bool file_tools_include(const char *tool);
int file_tools_judge(struct call *call);
int file_tools_judge_path(struct call *call, const char *path, enum level wanted);

/* instructions.c. The first needs a prepared call. */
int instructions_judge_above(struct call *call, const char *path);
int instructions_judge_project(struct call *call);
int instructions_judge_command(struct call *call, const char *command);

/* search.c */
int search_judge_grep(struct call *call);
int search_judge_glob(struct call *call);

/* skills.c */
int skills_note_above(struct call *call, const char *path);
int skills_judge(struct call *call);
