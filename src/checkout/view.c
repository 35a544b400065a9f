/*
 * Runs in a checkout. Two mounts over one upper directory would disagree, so commands that run at once share one: each
 * cordon leaves a locked file in users/, and the next joins the namespaces of any whose file is still locked. The mount
 * goes with the last of them, however that ends.
 */
#include "checkout/view.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/path.h"
#include "checkout/base.h"
#include "checkout/storage.h"
#include "config/config.h"

enum { USERS_PATIENCE_MS = 60 * 1000, JOIN_PATIENCE_MS = 3000, JOIN_PAUSE_US = 10 * 1000 };

static int lock_users(struct checkout *checkout)
{
    int fd = storage_lock(checkout->fd, "users.lock", LOCK_EX, USERS_PATIENCE_MS);
    return fd < 0 ? storage_fail(checkout, "lock", "users.lock") : fd;
}

/* Counts the users, and clears away those that have ended. With `has_joined`, it stops at one that it can join. */
static int meet_users(struct checkout *checkout, bool *has_joined)
{
    AUTO_DIR struct dir dir;
    char text[32];
    int count = 0;

    if (dir_open(&dir, checkout->fd, "users") < 0)
        return storage_fail(checkout, "read", "users");
    while (!(has_joined && (*has_joined || mount_has_moved())) && dir_next(&dir)) {
        AUTO_CLOSE int unused = storage_lock(dir.fd, dir.name, LOCK_EX, 0);
        if (unused >= 0) {
            unlinkat(dir.fd, dir.name, 0);
            continue;
        }
        count++;
        if (has_joined && fd_read_small(dir.fd, dir.name, text, sizeof text) > 0)
            *has_joined = mount_join(checkout, (pid_t)strtol(dir.name, NULL, 10), strtoull(text, NULL, 10)) == 0;
    }
    return count;
}

static int catch_up(struct checkout *checkout)
{
    int users = meet_users(checkout, NULL);
    return users < 0 ? -1 : baseline_catch_up(checkout, users == 0);
}

int view_catch_up(struct checkout *checkout)
{
    if (!checkout_is_layer(checkout))
        return 0;
    AUTO_CLOSE int lock = lock_users(checkout);
    return lock < 0 ? -1 : catch_up(checkout);
}

/* The file of a cordon that was killed stays locked until its command has gone. */
static int join_or_mount(struct checkout *checkout)
{
    int64_t deadline_ms = clock_now_ms() + JOIN_PATIENCE_MS;
    bool has_joined = false;
    int users;

    while ((users = meet_users(checkout, &has_joined)) > 0 && !has_joined && !mount_has_moved()) {
        if (clock_now_ms() > deadline_ms)
            return error_set(checkout->err, CORDON_E_CHECKOUT_BUSY,
                             "checkout %s is busy: a command uses it whose mount cannot be shared from here; try again "
                             "when that has ended",
                             checkout->name);
        usleep(JOIN_PAUSE_US);
    }
    if (users < 0 || (!has_joined && mount_has_moved()))
        return -1;
    return has_joined ? 0 : mount_enter(checkout);
}

static int enter_layer(struct checkout *checkout, const struct policy *policy)
{
    AUTO_CLOSE int lock = lock_users(checkout);
    AUTO_TEXT struct text number = { 0 };
    char name[FD_NAME_BYTES];

    if (lock < 0 || (baseline_is_behind(checkout) && catch_up(checkout) < 0) || baseline_note_start(checkout) < 0 ||
        (checkout->kind == CHECKOUT_FUSE && withheld_note(checkout, policy) < 0) || join_or_mount(checkout) < 0)
        return -1;
    text_printf(&number, "%" PRIu64, mount_own_number());
    fd_numbered_name(name, "users/", (unsigned)getpid(), "");
    checkout->user_fd = storage_lock(checkout->fd, name, LOCK_EX, 0);
    return checkout->user_fd < 0 || text_write(&number, checkout->user_fd) < 0 ? storage_fail(checkout, "write", name)
                                                                               : 0;
}

static int add_rules(struct checkout *checkout, struct settings *settings, const struct policy *policy, bool is_mounted)
{
    settings->no_git_root |= !checkout->is_repository;
    settings->is_on_overlay = checkout_is_layer(checkout);
    if (settings->mode == MODE_FULL_ACCESS)
        return 0;
    if (checkout->shared_objects && view_add_rule(checkout, settings, LEVEL_READ, checkout->shared_objects, 0) < 0)
        return -1;
    return checkout->worktree_entry ? worktree_add_rules(checkout, settings, policy, is_mounted) : 0;
}

int view_add_rule(struct checkout *checkout, struct settings *settings, enum level level, const char *path,
                  unsigned traits)
{
    struct rule_setting rule = { level, path, TRAIT_LITERAL | traits,
                                 .source = arena_printf(checkout->arena, "checkout %s", checkout->name) };

    return !path || !rule.source || rule_settings_add(checkout->arena, &settings->rules, rule) < 0
               ? error_no_memory(checkout->err)
               : 0;
}

int checkout_enter(struct checkout *checkout, struct settings *settings)
{
    char cwd[PATH_MAX];

    if (settings->cwd ? path_copy(cwd, settings->cwd) < 0 : !getcwd(cwd, sizeof cwd))
        return error_from_errno(checkout->err, CORDON_E_CWD, "cannot find the working directory");
    if (!(settings->cwd = arena_strdup(checkout->arena, cwd)))
        return error_no_memory(checkout->err);
    /* That of a command in the workspace itself. The kernel's overlay has every path where that has it. */
    struct policy *policy = NULL;
    if (checkout->kind != CHECKOUT_OVERLAY &&
        config_make_policy(checkout->arena, settings, NULL, &policy, checkout->err) < 0)
        return -1;
    bool is_mounted = (checkout_is_layer(checkout) ? enter_layer(checkout, policy) : mount_enter(checkout)) == 0;
    if (!is_mounted &&
        (checkout_is_layer(checkout) || mount_has_moved() || relocate_settings(checkout, settings, policy) < 0))
        return -1;
    AUTO_CLOSE int fd = fd_open_exact(AT_FDCWD, settings->cwd);
    if (fd < 0 || fchdir(fd) < 0)
        return error_from_errno(checkout->err, CORDON_E_CWD, "cannot enter %s in checkout %s", cwd, checkout->name);
    stamp_wait_past(checkout->began_ns);
    settings->checkout_directory = checkout->directory;
    settings->checkout_root = checkout->root;
    return add_rules(checkout, settings, policy, is_mounted);
}

/* If this fails, the next use of the checkout makes up for it, and is only less sure of the base. */
void checkout_leave(struct checkout *checkout)
{
    if (checkout->user_fd < 0)
        return;
    AUTO_CLOSE int lock = lock_users(checkout);
    fd_close(&checkout->user_fd);
    if (lock >= 0)
        catch_up(checkout);
}
