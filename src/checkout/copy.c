/* Copies trees. */
#include "checkout/copy.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "checkout/content.h"
#include "checkout/git.h"
#include "checkout/storage.h"

struct copier {
    struct checkout *checkout;
    int from_fd, to_fd;
    const char *const *names;
    bool takes_them;
    fact_list directories;
    fact_list *base; /* May be NULL. */
    string_list tracked;
    int64_t began_ns;
};

static bool is_in_git_directory(const char *path)
{
    char name[NAME_MAX + 1];

    for (size_t length; (length = path_component(&path)) && path[length] && length <= NAME_MAX; path += length) {
        *(char *)mempcpy(name, path, length) = '\0';
        if (tree_is_git(name))
            return true;
    }
    return false;
}

/* A tracked file is kept twice, for a merge. So is one whose stamp may not show its next change. */
static int add_to_base(struct copier *copier, const struct visit *visit, int parent_fd)
{
    struct version copy = { visit->item, copier->to_fd };
    struct fact fact = { FACT_BASE, visit->path, .item = visit->item };
    bool is_racy = stamp_may_be_since(visit->item.stamp, copier->began_ns);
    struct stat status;

    if (!copier->base || text_equal(visit->path, ".git") || is_in_git_directory(visit->path))
        return 0;
    if (item_has_content(&visit->item)) {
        bool is_kept = is_racy || visit->item.type == FILE_SYMLINK ||
                       (visit->item.size <= MAX_MERGED_BYTES && string_list_has_sorted(&copier->tracked, visit->path));
        if ((is_kept && version_keep(copier->checkout, &copy, visit->path) < 0) ||
            fstatat(parent_fd, visit->name, &status, AT_SYMLINK_NOFOLLOW) < 0)
            return -1;
        fact.item = copy.item;
        fact.item.stamp = is_racy ? (struct stamp){ 0 } : visit->item.stamp;
        fact.other.stamp = item_of(&status).stamp;
    }
    return facts_add(copier->checkout, copier->base, fact);
}

static int copy_entry(void *context, const struct visit *visit)
{
    struct copier *copier = context;
    AUTO_LOAN struct loan parent = { .fd = -1 };
    bool is_named = false;

    for (const char *const *name = copier->names; *name; name++)
        is_named |= text_equal(visit->path, *name);
    if (visit->item.type == FILE_SPECIAL || (!strchr(visit->path, '/') && is_named != copier->takes_them))
        return 0;
    if (loan_open_parent(&parent, copier->to_fd, visit->path) < 0)
        return -1;
    if (visit->item.type == FILE_DIRECTORY) {
        if (mkdirat(parent.fd, visit->name, S_IRWXU) < 0 ||
            facts_add(copier->checkout, &copier->directories,
                      (struct fact){ FACT_BASE, visit->path, .item = visit->item }) < 0)
            return -1;
    } else {
        AUTO_CLOSE int from = tree_open_content_at(visit->parent_fd, visit->name);
        if (from < 0 || content_create(parent.fd, visit->name, from, &visit->item) < 0)
            return from < 0 && errno == ENOENT ? 0 : -1;
    }
    return add_to_base(copier, visit, parent.fd) < 0 ? -1 : 1;
}

/* From the leaves up, since a directory may be read-only. */
static int finish_directories(struct copier *copier, const char **where)
{
    for (size_t i = copier->directories.count; i-- > 0;) {
        const struct fact *directory = &copier->directories.items[i];
        AUTO_LOAN struct loan parent = { .fd = -1 };
        *where = directory->path;
        if (loan_open_parent(&parent, copier->to_fd, directory->path) < 0 ||
            content_dress_directory(parent.fd, path_basename(directory->path), &directory->item) < 0)
            return -1;
    }
    return 0;
}

static int copy(struct copier *copier, const char *from)
{
    struct checkout *checkout = copier->checkout;
    const char *where = "";

    if (copier->from_fd >= 0 && tree_walk(checkout->arena, copier->from_fd, "", copy_entry, copier, &where) == 0 &&
        finish_directories(copier, &where) == 0)
        return 0;
    return error_from_errno(checkout->err, CORDON_E_CHECKOUT, "cannot copy %s/%.1000s to %s", from, where,
                            checkout->directory);
}

int copy_workspace(struct checkout *checkout, fact_list *base)
{
    const char *const left_out[] = { checkout->shared_objects ? ".git" : NULL, NULL };
    struct copier copier = { checkout, checkout->root_fd, checkout->tree_fd,
                             left_out, .base = base,      .began_ns = stamp_now_ns() };

    /* Without git there are no merges, but the copy is still whole. */
    if (checkout->is_repository && git_list_tracked(checkout, &copier.tracked) < 0 &&
        storage_note(checkout, "changes on both sides will not be merged: %s", checkout->err->message) < 0)
        return -1;
    stamp_wait_past(copier.began_ns);
    return copy(&copier, checkout->root);
}

int copy_directory(struct checkout *checkout, const char *from, int to_fd, const char *const *names, bool takes_them)
{
    AUTO_CLOSE int from_fd = fd_open_exact(AT_FDCWD, from);
    return copy(&(struct copier){ checkout, from_fd, to_fd, names, .takes_them = takes_them }, from);
}
