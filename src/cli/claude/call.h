/* One tool call that the hook judges. Functions give -1 to block it, with either `refusal` or `err` filled in. */
#pragma once

#include "cli/claude/confinement.h"

struct call {
    const char *tool;
    const char *cwd;
    json_t *input;
    struct session session;
    struct confinement confinement;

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
/* Gives the canonical path of the file that Claude Code would open. */
int call_resolve(struct call *call, const char *typed, const char **out);

/* file_tools.c */
bool file_tools_include(const char *tool);
int file_tools_judge(struct call *call);
int file_tools_judge_path(struct call *call, const char *path, enum level wanted);

/* search.c */
int search_judge_grep(struct call *call);
int search_judge_glob(struct call *call);

/* skills.c */
int skills_note_way_to(struct call *call, const char *typed, const char *path);
int skills_judge(struct call *call);
