/* Installs the Pi extension from the copy in this program, so that Pi sees all of one version or none. */
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/resolve.h"
#include "base/store.h"
#include "cli/setup/pi.h"

/* It tells the extension where cordon is, and marks the folder as set-up's. */
#define PROGRAM_FILE "program"

/* Each file's name and content, as C strings, up to an empty name. embed_folder.sh writes it. */
extern const unsigned char pi_extension[];

struct file {
    const char *name, *content;
};

struct folder {
    const char *path;
    const char *spare; /* Where it is built or taken apart. Pi passes over a name that starts with a dot. */
    bool exists;
    LIST_OF(struct file) files;
};

bool pi_folder_is_ours(const char *path)
{
    char marker[PATH_MAX];

    return path_join(marker, path, PROGRAM_FILE) == 0 && file_type_at(AT_FDCWD, marker) == FILE_REGULAR;
}

static int locate(struct setup *setup, const char *path, struct folder *folder)
{
    struct resolved target;

    if (resolve_path(setup->arena, "/", path, &target) < 0)
        return error_from_errno(setup->err, CORDON_E_CONFIG, "cannot reach %s", path);
    const char *name = path_basename(target.path);
    folder->path = target.path;
    folder->exists = target.type != FILE_ABSENT;
    folder->spare =
        arena_printf(setup->arena, "%.*s.%s" STORE_NEW_SUFFIX, (int)(name - target.path), target.path, name);
    return folder->spare ? 0 : error_no_memory(setup->err);
}

static int add_file(struct setup *setup, struct folder *folder, const char *name, const char *content)
{
    struct file *file = LIST_ADD(setup->arena, folder->files);

    if (!file || !content)
        return error_no_memory(setup->err);
    *file = (struct file){ name, content };
    return 0;
}

static int list_files(struct setup *setup, struct folder *folder)
{
    for (const char *name = (const char *)pi_extension, *content; *name; name = content + strlen(content) + 1) {
        content = name + strlen(name) + 1;
        if (add_file(setup, folder, name, content) < 0)
            return -1;
    }
    return add_file(setup, folder, PROGRAM_FILE, arena_printf(setup->arena, "%s\n", setup->program));
}

/* Another version may have had other files, but only of these kinds. */
static int refuse_strangers(struct setup *setup, const char *path)
{
    AUTO_DIR struct dir dir;

    if (dir_open(&dir, AT_FDCWD, path) < 0)
        return error_from_errno(setup->err, CORDON_E_CONFIG, "cannot read %s", path);
    while (dir_next(&dir))
        if (dir.type != FILE_REGULAR || (fnmatch("*.ts", dir.name, 0) != 0 && !text_equal(dir.name, "package.json") &&
                                         !text_equal(dir.name, PROGRAM_FILE)))
            return error_set(setup->err, CORDON_E_CONFIG, "%s/%s is not cordon's, and would be lost; move it away",
                             path, dir.name);
    return 0;
}

int pi_folder_check(struct setup *setup, const char *path)
{
    struct folder folder = { 0 };

    if (!*pi_extension)
        return error_set(setup->err, CORDON_E_UNSUPPORTED,
                         "this cordon was built without the Pi extension; build it from a whole checkout");
    if (locate(setup, path, &folder) < 0)
        return -1;
    if (folder.exists && !pi_folder_is_ours(folder.path))
        return error_set(setup->err, CORDON_E_CONFIG, "%s was not made by `cordon setup pi`; move it away", path);
    return folder.exists ? refuse_strangers(setup, folder.path) : 0;
}

int pi_folder_check_removable(struct setup *setup, const char *path)
{
    struct folder folder = { 0 };

    if (!pi_folder_is_ours(path))
        return 0;
    return locate(setup, path, &folder) < 0 ? -1 : refuse_strangers(setup, folder.path);
}

static bool is_current(struct arena *arena, const struct folder *folder)
{
    AUTO_DIR struct dir dir;
    size_t count = 0;

    if (dir_open(&dir, AT_FDCWD, folder->path) < 0)
        return false;
    while (dir_next(&dir))
        count++;
    EACH(file, folder->files) {
        size_t length = strlen(file->content);
        char *bytes;
        if (fd_load(arena, dir.fd, file->name, length + 1, &bytes) != (ssize_t)length ||
            !text_equal(bytes, file->content))
            return false;
    }
    return count == folder->files.count;
}

static int build_spare(const struct folder *folder)
{
    dir_remove_tree(AT_FDCWD, folder->spare);
    if (mkdir(folder->spare, 0755) < 0)
        return -1;
    AUTO_CLOSE int directory = open(folder->spare, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    EACH(file, folder->files) {
        AUTO_CLOSE int fd = openat(directory, file->name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
        if (fd < 0 || fd_write_all(fd, file->content, strlen(file->content)) < 0 || fsync(fd) < 0)
            return -1;
    }
    return 0;
}

/* Leaves the old folder, if there is one, under the spare name. */
static int swap_in(struct setup *setup, const struct folder *folder)
{
    if (!folder->exists && rename(folder->spare, folder->path) == 0)
        return 0;
    if (folder->exists && renameat2(AT_FDCWD, folder->spare, AT_FDCWD, folder->path, RENAME_EXCHANGE) == 0)
        return 0;
    if (errno != EINVAL)
        return error_from_errno(setup->err, CORDON_E_CONFIG, "cannot replace %s", folder->path);
    return error_set(setup->err, CORDON_E_CONFIG,
                     "the file system of %s cannot swap two folders; remove that one, and run this again",
                     folder->path);
}

int pi_folder_install(struct setup *setup, const char *path)
{
    struct folder folder = { 0 };

    if (locate(setup, path, &folder) < 0 || list_files(setup, &folder) < 0)
        return -1;
    if (is_current(setup->arena, &folder))
        return 0;
    AUTO_CLOSE int lock = store_make_parents(folder.path) < 0 ? -1 : store_lock(folder.path);
    int result = lock < 0 || build_spare(&folder) < 0
                     ? error_from_errno(setup->err, CORDON_E_CONFIG, "cannot write %s", folder.path)
                     : swap_in(setup, &folder);
    dir_remove_tree(AT_FDCWD, folder.spare);
    if (result < 0)
        return -1;
    setup->has_changed = true;
    setup_say("%s %s", folder.exists ? "updated" : "wrote", path);
    setup_say("  the extension, which starts %s", setup->program);
    return 0;
}

int pi_folder_remove(struct setup *setup, const char *path)
{
    struct folder folder = { 0 };

    if (!pi_folder_is_ours(path))
        return 0;
    if (pi_folder_check_removable(setup, path) < 0 || locate(setup, path, &folder) < 0)
        return -1;
    AUTO_CLOSE int lock = store_lock(folder.path);
    dir_remove_tree(AT_FDCWD, folder.spare);
    if (lock < 0 || rename(folder.path, folder.spare) < 0 || dir_remove_tree(AT_FDCWD, folder.spare) < 0)
        return error_from_errno(setup->err, CORDON_E_CONFIG, "cannot remove %s", folder.path);
    setup->has_changed = true;
    setup_say("removed %s", path);
    return 0;
}
