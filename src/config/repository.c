/* Reads the files that tie a git repository together. */
#include "config/repository.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"

static enum file_type type_in(const char *directory, const char *name)
{
    char path[PATH_MAX];
    return path_join(path, directory, name) < 0 ? FILE_ABSENT : file_type_at(AT_FDCWD, path);
}

bool repository_has(const char *directory, const char *name, enum file_type type)
{
    return type_in(directory, name) == type;
}

bool repository_may_have(const char *directory, const char *name)
{
    return type_in(directory, name) != FILE_ABSENT || (errno != ENOENT && errno != ENOTDIR && errno != ENAMETOOLONG);
}

bool repository_read_pointer(struct arena *arena, const char *directory, const char *file, const char *prefix,
                             struct resolved *out)
{
    char path[PATH_MAX];
    char *text;
    ssize_t length = path_join(path, directory, file) < 0 ? -1 : fd_load(arena, AT_FDCWD, path, PATH_MAX, &text);

    if (length < 0 || !text_starts_with(text, prefix))
        return false;
    while (length > 0 && (text[length - 1] == '\n' || text[length - 1] == '\r'))
        text[--length] = '\0';
    return (size_t)length > strlen(prefix) && resolve_path(arena, directory, text + strlen(prefix), out) == 0;
}

int repository_load_config(struct arena *arena, const char *directory, const char *name, gitconfig *out)
{
    char path[PATH_MAX];

    *out = (gitconfig){ 0 };
    return path_join(path, directory, name) < 0 ? -1 : gitconfig_load(arena, AT_FDCWD, path, out);
}

bool repository_work_tree(struct arena *arena, const char *git_dir, const gitconfig *config, struct resolved *out)
{
    const char *work_tree = gitconfig_get(config, "core.worktree");
    return work_tree && resolve_path(arena, git_dir, work_tree, out) == 0;
}

bool repository_at(struct arena *arena, const char *directory, struct repository *out)
{
    enum file_type type = type_in(directory, ".git");
    struct resolved git_dir;

    if (type == FILE_ABSENT)
        return false;
    *out = (struct repository){ .root = arena_strdup(arena, directory), .is_gitfile = type == FILE_REGULAR };
    bool found = resolve_path(arena, directory, ".git", &git_dir) == 0;
    if (found && git_dir.type == FILE_REGULAR)
        found = repository_read_pointer(arena, directory, ".git", "gitdir: ", &git_dir);
    if (found && git_dir.type == FILE_DIRECTORY)
        out->git_dir = git_dir.path;
    out->target = found ? git_dir.path : NULL;
    return true;
}

/* An entry's name follows its 16-bit flags, whose low bits are the name's length. */
static bool is_entry_name(const char *index, const char *match, size_t length)
{
    enum { HEADER_BYTES = 12 };

    if (match - index < HEADER_BYTES || (match[length] != '\0' && match[length] != '/'))
        return false;
    size_t flags = (size_t)((unsigned char)match[-2] << 8 | (unsigned char)match[-1]);
    return (flags & 0xfff) == strlen(match) || match[-1] == '\0' /* Version 3 may add more flags. */;
}

static bool index_may_list(const char *git_dir, const char *name)
{
    enum { MAX_INDEX_BYTES = 64 << 20, VERSION_OFFSET = 7 };
    AUTO_ARENA struct arena arena = { 0 };
    size_t length = strlen(name);
    char path[PATH_MAX];
    char *index;
    ssize_t size =
        path_join(path, git_dir, "index") < 0 ? -1 : fd_load(&arena, AT_FDCWD, path, MAX_INDEX_BYTES, &index);

    if (size <= VERSION_OFFSET)
        return size < 0 && errno == EFBIG;
    /* Version 4 compresses names, and a split index keeps them in another file. */
    if (index[VERSION_OFFSET] > 3 || memmem(index, (size_t)size, "link\0\0", 6))
        return true;
    for (const char *at = index; (at = memmem(at, (size_t)(index + size - at), name, length)); at++)
        if (is_entry_name(index, at, length))
            return true;
    return false;
}

bool repository_may_track(struct arena *arena, const char *path)
{
    char directory[PATH_MAX];
    struct repository repository;

    if (path_copy(directory, path) < 0)
        return false;
    while (directory[1]) {
        path_pop(directory);
        if (repository_at(arena, directory, &repository)) {
            const char *name = path + strlen(directory);
            return repository.git_dir && index_may_list(repository.git_dir, name + (*name == '/'));
        }
    }
    return false;
}
