/*
 * npm and cargo cannot read a second cache, and the host's may hold a million files. So only the packages that the
 * project's lockfile names are linked, and only when it or the host's cache has changed.
 */
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/base64.h"
#include "base/fd.h"
#include "base/path.h"
#include "base/store.h"
#include "config/caches/links.h"
#include "config/caches/store.h"

#define LETTERS_AND_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

enum { MAX_LOCKFILE_BYTES = 32 << 20, MAX_WORD = 128, SHA512_BYTES = 64 };

struct linking {
    const struct policy *policy;
    const char *from, *to;
};

struct lockfile {
    const char *name;
    const char *stamps; /* A directory that goes when the tool cleans its cache. */
    uint64_t (*last_download)(const char *cache);
    void (*link_packages)(const struct linking *linking, const char *content);
};

static uint64_t nanoseconds(struct timespec time)
{
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

uint64_t caches_changed_ns(int dir_fd, const char *path)
{
    struct stat status;
    return fstatat(dir_fd, path, &status, 0) < 0 ? 0 : nanoseconds(status.st_mtim);
}

static void link_beneath(const struct linking *linking, const char *name)
{
    char from[PATH_MAX];
    char to[PATH_MAX];

    if (path_join(from, linking->from, name) == 0 && path_join(to, linking->to, name) == 0)
        caches_link(linking->policy, from, to);
}

static bool copy_beneath(const struct linking *linking, const char *name, bool replaces)
{
    char from[PATH_MAX];
    char to[PATH_MAX];

    return path_join(from, linking->from, name) == 0 && path_join(to, linking->to, name) == 0 &&
           (replaces || file_type_at(AT_FDCWD, to) == FILE_ABSENT) && caches_copy(linking->policy, from, to);
}

/* Reads `prefix`, a word made of `allowed` and a closing quote. Returns what follows, or NULL. */
static const char *read_word(const char *at, const char *prefix, const char *allowed, char out[MAX_WORD])
{
    if (!at || !text_starts_with(at, prefix))
        return NULL;
    at += strlen(prefix);
    size_t length = strspn(at, allowed);
    if (!length || length >= MAX_WORD || at[length] != '"')
        return NULL;
    memcpy(out, at, length);
    out[length] = '\0';
    return at + length + 1 + strspn(at + length + 1, "\r\n");
}

/* Every download passes through this directory. */
static uint64_t last_npm_download(const char *cache)
{
    char path[PATH_MAX];
    return path_join(path, cache, "_cacache/tmp") < 0 ? 0 : caches_changed_ns(AT_FDCWD, path);
}

/* With a lockfile, npm asks its cache for a digest, and needs no index. */
static void link_npm_packages(const struct linking *linking, const char *content)
{
    static const char prefix[] = "\"sha512-";
    char word[MAX_WORD];

    for (const char *at = content; (at = strstr(at, prefix)); at++) {
        AUTO_TEXT struct text digest = { 0 };
        AUTO_TEXT struct text name = { 0 };
        if (!read_word(at, prefix, LETTERS_AND_DIGITS "+/=", word) || !base64_decode(&digest, word) ||
            digest.length != SHA512_BYTES)
            continue;
        text_add(&name, "_cacache/content-v2/sha512");
        for (size_t i = 0; i < digest.length; i++)
            text_printf(&name, "%s%02x", i < 3 ? "/" : "", (unsigned char)digest.bytes[i]);
        if (!name.failed)
            link_beneath(linking, name.bytes);
    }
}

static void open_registries(struct dir *dir, const char *cache)
{
    char path[PATH_MAX];
    dir_open(dir, AT_FDCWD, path_join(path, cache, "registry/cache") < 0 ? "" : path);
}

static uint64_t last_cargo_download(const char *cache)
{
    AUTO_DIR struct dir registries;
    uint64_t sum = 0;

    for (open_registries(&registries, cache); dir_next(&registries);)
        sum += caches_changed_ns(registries.fd, registries.name);
    return sum;
}

/* As in 1/a, 2/ab, 3/a/abc and ab/cd/abcd, in lower case. */
static void add_index_name(struct text *out, const char *crate)
{
    size_t start = out->length;
    size_t length = strlen(crate);

    if (length < 3)
        text_printf(out, "%zu/%s", length, crate);
    else if (length == 3)
        text_printf(out, "3/%c/%s", *crate, crate);
    else
        text_printf(out, "%.2s/%.2s/%s", crate, crate + 2, crate);
    for (size_t i = start; !out->failed && i < out->length; i++)
        if (out->bytes[i] >= 'A' && out->bytes[i] <= 'Z')
            out->bytes[i] += 'a' - 'A';
}

/* Copies, since the host expires crates, and cargo would download through a link that was left dangling. */
static void link_crate(const struct linking *linking, const char *registry, const char *crate, const char *version)
{
    AUTO_TEXT struct text archive = { 0 };
    AUTO_TEXT struct text index = { 0 };
    AUTO_TEXT struct text config = { 0 };

    text_printf(&archive, "registry/cache/%s/%s-%s.crate", registry, crate, version);
    text_printf(&config, "registry/index/%s/config.json", registry);
    text_printf(&index, "registry/index/%s/.cache/", registry);
    add_index_name(&index, crate);
    if (archive.failed || index.failed || config.failed || !copy_beneath(linking, archive.bytes, false))
        return;
    copy_beneath(linking, index.bytes, true); /* An older one may not know this version. */
    copy_beneath(linking, config.bytes, false);
}

static void link_crates(const struct linking *linking, const char *content)
{
    static const char prefix[] = "name = \"";
    AUTO_DIR struct dir registries;
    char crate[MAX_WORD];
    char version[MAX_WORD];

    for (open_registries(&registries, linking->from); dir_next(&registries);)
        for (const char *at = content; (at = strstr(at, prefix)); at++)
            if (read_word(read_word(at, prefix, LETTERS_AND_DIGITS "-_", crate), "version = \"",
                          LETTERS_AND_DIGITS ".+-", version))
                link_crate(linking, registries.name, crate, version);
}

static void link_for(const struct linking *linking, const struct lockfile *lockfile, const char *directory)
{
    AUTO_ARENA struct arena arena = { 0 };
    char path[PATH_MAX];
    struct stat status;
    char *content;

    if (path_join(path, directory, lockfile->name) < 0 || lstat(path, &status) < 0 || !S_ISREG(status.st_mode) ||
        policy_decide(linking->policy, path).level == LEVEL_HIDE)
        return;
    const char *stamp =
        arena_printf(&arena, "%s/%s/.cordon-%016" PRIx64, linking->to, lockfile->stamps, store_hash(path));
    const char *state = arena_printf(&arena, "%" PRIx64 "-%" PRIx64 "-%" PRIx64, nanoseconds(status.st_ctim),
                                     lockfile->last_download(linking->from), store_hash(linking->from));
    if (!stamp || !state || caches_has_stamp(stamp, state) ||
        fd_load(&arena, AT_FDCWD, path, MAX_LOCKFILE_BYTES, &content) < 0)
        return;
    lockfile->link_packages(linking, content);
    caches_set_stamp(stamp, state);
}

/* The tools look for their lockfile from the working directory upwards. */
static void link_for_each(const struct linking *linking, const struct lockfile *lockfile)
{
    const struct policy *policy = linking->policy;
    const char *top = caches_owner(policy);
    char directory[PATH_MAX];

    path_copy(directory, path_within(policy->cwd, top) ? policy->cwd : policy->workspace);
    for (; path_within(directory, top) && directory[1]; path_pop(directory))
        link_for(linking, lockfile, directory);
}

void caches_link_npm(const struct policy *policy, const char *from, const char *to)
{
    static const struct lockfile lockfile = { "package-lock.json", "_cacache", last_npm_download, link_npm_packages };
    link_for_each(&(struct linking){ policy, from, to }, &lockfile);
}

void caches_link_cargo(const struct policy *policy, const char *from, const char *to)
{
    static const struct lockfile lockfile = { "Cargo.lock", "registry", last_cargo_download, link_crates };
    link_for_each(&(struct linking){ policy, from, to }, &lockfile);
}
