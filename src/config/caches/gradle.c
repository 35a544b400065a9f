/*
 * The distributions and JDKs that Gradle has installed on the host. It locks a file beside each before it uses one, so
 * they are linked singly, and only when one has come or gone. A link has a name of its own, which Gradle does not mind:
 * once the host's copy is removed or hidden, Gradle could not install another over a dead link.
 */
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/store.h"
#include "config/caches/links.h"

#define LINK_PREFIX "linked-"
#define FINISHED_SUFFIX ".zip.ok"

struct pair {
    char from[PATH_MAX], to[PATH_MAX];
};

/* Returns false if the next run must look again. */
typedef bool linker(const struct policy *policy, const struct pair *place);

static bool enter(const char *from, const char *to, const char *name, struct pair *out)
{
    return path_join(out->from, from, name) == 0 && path_join(out->to, to, name) == 0;
}

/* Returns whether there was one. */
static bool link_directories(const struct policy *policy, const struct pair *place)
{
    AUTO_DIR struct dir dir;
    char name[sizeof LINK_PREFIX + NAME_MAX];
    struct pair entry;
    bool has_one = false;

    for (dir_open(&dir, AT_FDCWD, place->from); dir_next(&dir);) {
        (void)snprintf(name, sizeof name, LINK_PREFIX "%s", dir.name);
        if (dir.type != FILE_DIRECTORY || path_join(entry.from, place->from, dir.name) < 0 ||
            path_join(entry.to, place->to, name) < 0)
            continue;
        caches_link(policy, entry.from, entry.to);
        has_one = true;
    }
    return has_one;
}

/* It is unpacked in NAME/HASH/, and a file there says that this has finished. The wrapper may replace that file. */
static bool link_distribution(const struct policy *policy, const struct pair *place, const char *name)
{
    AUTO_DIR struct dir hashes;
    char marker_name[NAME_MAX + sizeof FINISHED_SUFFIX];
    struct pair hash;
    struct pair marker;
    bool is_finished = true;

    (void)snprintf(marker_name, sizeof marker_name, "%s" FINISHED_SUFFIX, name);
    for (dir_open(&hashes, AT_FDCWD, place->from); dir_next(&hashes);) {
        if (hashes.type != FILE_DIRECTORY || !enter(place->from, place->to, hashes.name, &hash) ||
            !enter(hash.from, hash.to, marker_name, &marker) || file_type_at(AT_FDCWD, marker.to) != FILE_ABSENT)
            continue;
        if (!caches_can_read(policy, marker.from))
            is_finished = false;
        else if (link_directories(policy, &hash))
            caches_touch(marker.to);
    }
    return is_finished;
}

static bool link_distributions(const struct policy *policy, const struct pair *place)
{
    AUTO_DIR struct dir names;
    struct pair entry;
    bool are_finished = true;

    for (dir_open(&names, AT_FDCWD, place->from); dir_next(&names);)
        if (enter(place->from, place->to, names.name, &entry))
            are_finished &= link_distribution(policy, &entry, names.name);
    return are_finished;
}

static bool link_jdks(const struct policy *policy, const struct pair *place)
{
    link_directories(policy, place);
    return true;
}

/* Gradle cleans the private home too, so that side counts. */
static const char *state_of(const struct pair *place, char out[FD_NAME_BYTES])
{
    AUTO_DIR struct dir dir;
    uint64_t sum = 0;

    for (dir_open(&dir, AT_FDCWD, place->from); dir_next(&dir);)
        sum += caches_changed_ns(dir.fd, dir.name);
    (void)snprintf(out, FD_NAME_BYTES, "%" PRIx64 "-%" PRIx64, sum, caches_changed_ns(AT_FDCWD, place->to));
    return out;
}

static void link_part(const struct policy *policy, const char *from, const char *to, const char *part, linker *link_all)
{
    char state[FD_NAME_BYTES];
    char stamp[PATH_MAX];
    struct pair place;

    if (!enter(from, to, part, &place) || !caches_can_read(policy, place.from) ||
        snprintf(stamp, sizeof stamp, "%s/.cordon-%016" PRIx64, to, store_hash(place.from)) >= (int)sizeof stamp)
        return;
    if (!caches_has_stamp(stamp, state_of(&place, state)) && link_all(policy, &place))
        caches_set_stamp(stamp, state_of(&place, state));
}

void caches_link_gradle(const struct policy *policy, const char *from, const char *to)
{
    link_part(policy, from, to, "wrapper/dists", link_distributions);
    link_part(policy, from, to, "jdks", link_jdks);
}
