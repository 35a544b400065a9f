/* Runs git on the user's repository, with hooks and the programs that a repository can choose switched off. */
#pragma once

#include "checkout/checkout.h"
#include "checkout/tree.h"

#define GIT_WORDS(...)                                                                                                 \
    .words = (const char *const[])                                                                                     \
    {                                                                                                                  \
        __VA_ARGS__, NULL                                                                                              \
    }
#define GIT_NO_REPOSITORY "/dev/null"

enum { GIT_ID_BYTES = 65, GIT_FATAL = 128 };

struct git_call {
    const char *const *words;
    const char *git_dir;   /* NULL for the workspace's. With another, none of the user's configuration is read. */
    const char *work_tree; /* NULL for the workspace. */
    bool is_in_worktree;   /* It is run in the checkout, with that git directory. */
    const char *index;     /* NULL for the repository's own. */
    const struct text *input;
    int (*feed)(void *context, int fd); /* In place of `input`. It sets the checkout's error. */
    void *context;
    struct text *output;
    int output_fd;      /* In place of `output`, if above 0. */
    int highest_status; /* That is no failure. */
};

/* Gives the exit status, or -1 with the checkout's error set. */
int git_run(struct checkout *checkout, const struct git_call *call);
/* Gives the first line of the output, which is empty where git gave none; or NULL. */
const char *git_line(struct checkout *checkout, struct git_call call);
/* The output's NUL-terminated fields. */
int git_fields(struct checkout *checkout, struct git_call call, string_list *out);

/* The branch that is checked out, in full, or else "HEAD"; or NULL. */
const char *git_current_reference(struct checkout *checkout);
/* The index's paths, sorted. */
int git_list_tracked(struct checkout *checkout, string_list *out);

/* A program on PATH, outside the places that commands can write; or NULL. */
const char *git_find_program(const struct checkout *checkout, const char *name);
/* The filter drivers that the user has configured. */
bool git_has_filter(const struct checkout *checkout, const char *driver);
/* The commit that the workspace's HEAD names, read without starting git. It is empty if that is not plain. */
void git_peek_head(struct checkout *checkout, char out[GIT_ID_BYTES]);
/* "100644" and the like. */
const char *git_mode_of(const struct item *item);
/* As git quotes a path. */
void git_add_quoted(struct text *out, const char *path);
