/* A checkout's directory in the user's state. docs/architecture.md lists what it holds. These set the checkout's error.
 */
#pragma once

#include <sys/file.h>

#include "checkout/checkout.h"

#define STORAGE_TREE "tree"
#define STORAGE_UNFINISHED "unfinished"

enum { CHECKOUT_FORMAT_VERSION = 1 };

static inline bool checkout_is_layer(const struct checkout *checkout)
{
    return checkout->kind == CHECKOUT_OVERLAY || checkout->kind == CHECKOUT_FUSE;
}

/* storage.c. Each of the first three gives -1. `verb` and errno say what failed, on a name in the checkout's directory.
 */
int storage_fail(struct checkout *checkout, const char *verb, const char *name);
/* The same for a path in the workspace, or in the checkout's view of it. */
int storage_fail_at(struct checkout *checkout, const char *verb, const char *path);
int storage_damaged(struct checkout *checkout, const char *name);
int storage_note(struct checkout *checkout, const char *format, ...) PRINTF_LIKE(2);

/* The absolute path of a name in the checkout's directory, or NULL. */
const char *storage_path(struct checkout *checkout, const char *name);
int storage_write(struct checkout *checkout, const char *name, const struct text *content, bool durably);
int storage_rename(struct checkout *checkout, const char *from, const char *to);
bool storage_has(const struct checkout *checkout, const char *name);
/* Gives the locked file, or -1 with errno: EWOULDBLOCK if it is still held after `patience_ms`. */
int storage_lock(int dir_fd, const char *name, int how, int patience_ms);
/* Keeps other cordons from changing the same workspace, or its list of checkouts. */
int storage_lock_root(struct checkout *checkout);

/* meta.c */
int meta_note_root(struct checkout *checkout, int root_fd);
bool meta_is_root(const struct checkout *checkout, const char *path);
int meta_save(struct checkout *checkout);
int meta_load(struct checkout *checkout);

/* registry.c */
int registry_check_name(const char *name, struct cordon_error *err);
/* Sets `name` and `directory`, from `root`. */
int registry_place(struct checkout *checkout, const char *name);
/* Opens its directories, and its workspace's. */
int registry_open_parts(struct checkout *checkout);
/* Takes the workspace's lock, and sees to whatever was cut short in any of its checkouts. */
int registry_hold_root(struct checkout *checkout);

/* discard.c */
int discard_directory(struct checkout *checkout);
