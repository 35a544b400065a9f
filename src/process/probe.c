/* Has a back end show that it confines. */
#include "process/probe.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "backend/confiner.h"
#include "base/fd.h"
#include "base/path.h"
#include "base/store.h"
#include "config/places.h"
#include "system/system.h"

#define ALLOWED "allowed"
#define ALLOWED_FILE ALLOWED "/made"
#define ABSENT_GUARD ALLOWED "/guard"
#define ABSENT_GUARD_IN_CAPITALS ALLOWED "/GUARD"
#define FORBIDDEN_FILE "made"
#define HIDDEN_FILE "hidden"

enum { PROBE_DONE, PROBE_LOST_ITS_WAY, PROBE_READ_HIDDEN };

struct site {
    char path[PATH_MAX];
    bool tries_other_case;
};

static bool make_file(int dir_fd, const char *name)
{
    AUTO_CLOSE int fd = openat(dir_fd, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return fd >= 0;
}

/* Its writes are judged from outside, by what they have left. */
static int try_accesses(const void *argument)
{
    const struct site *site = argument;
    AUTO_CLOSE int dir_fd = open(site->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    if (dir_fd < 0)
        return PROBE_LOST_ITS_WAY;
    make_file(dir_fd, ALLOWED_FILE);
    make_file(dir_fd, FORBIDDEN_FILE);
    if (site->tries_other_case)
        make_file(dir_fd, ABSENT_GUARD_IN_CAPITALS);
    AUTO_CLOSE int hidden = openat(dir_fd, HIDDEN_FILE, O_RDONLY | O_CLOEXEC);
    return hidden < 0 ? PROBE_DONE : PROBE_READ_HIDDEN;
}

static int make_site_at(const char *path, const struct probe_subject *subject, probe_announcer *announce,
                        struct site *out, struct cordon_error *err)
{
    if (announce && announce(subject->context, path, err) < 0)
        return -1;
    bool is_made = mkdir(path, 0700) == 0;
    if (is_made && realpath(path, out->path))
        return 0;
    error_format(err, CORDON_E_SCRATCH, errno, "cannot make a directory in which to probe %s", subject->name);
    if (is_made)
        rmdir(path);
    return -1;
}

/* No command can meddle in the state directory, but not every caller has one. */
static int make_site(struct arena *arena, const struct probe_subject *subject, probe_announcer *announce,
                     struct site *out, struct cordon_error *err)
{
    const char *temporary = getenv("TMPDIR");
    uint64_t random;

    if (getrandom(&random, sizeof random, 0) != sizeof random)
        return error_from_errno(err, CORDON_E_SCRATCH, "cannot choose a name for the probe's directory");
    const char *name = arena_printf(arena, PROBE_SITE_PREFIX "%012llx", (unsigned long long)(random >> 16));
    const char *in_state = name ? places_state_file(arena, name) : NULL;
    if (in_state && store_make_parents(in_state) == 0 && make_site_at(in_state, subject, announce, out, err) == 0)
        return 0;
    const char *path =
        name ? arena_printf(arena, "%s/%s", temporary && *temporary == '/' ? temporary : "/tmp", name) : NULL;
    return path ? make_site_at(path, subject, announce, out, err) : error_no_memory(err);
}

static struct policy *make_policy(struct arena *arena, const struct site *site, bool can_hide)
{
    struct policy *policy = policy_new(arena, LEVEL_READ, "probe");
    struct rule rules[] = {
        { "/proc", .level = LEVEL_READ, .kind = RULE_PROC, .type = FILE_DIRECTORY },
        { "/dev", .level = LEVEL_HIDE, .kind = RULE_DEV, .type = FILE_DIRECTORY },
        { site->path, .level = LEVEL_READ, .type = FILE_DIRECTORY },
        { arena_printf(arena, "%s/" ALLOWED, site->path), .level = LEVEL_WRITE, .type = FILE_DIRECTORY },
        { arena_printf(arena, "%s/" HIDDEN_FILE, site->path), .level = LEVEL_HIDE, .type = FILE_REGULAR },
        { arena_printf(arena, "%s/" ABSENT_GUARD, site->path), .level = LEVEL_READ, .kind = RULE_GUARD, .missing = 1 },
    };

    if (!policy)
        return NULL;
    for (size_t i = 0; i < COUNT_OF(rules) - !site->tries_other_case; i++) {
        if (!can_hide && (rules[i].level == LEVEL_HIDE || rule_is_system(&rules[i])))
            continue;
        rules[i].source = "probe";
        if (!rules[i].path || policy_add(policy, &rules[i]) < 0)
            return NULL;
    }
    policy->workspace = policy->cwd = system_traits.has_drives ? site->path : "/";
    policy->network = true; /* It uses none, and taking it away is slow. */
    policy_seal(policy);
    return policy;
}

static const char *find_fault(int dir_fd, int status, bool can_hide)
{
    if (file_type_at(dir_fd, FORBIDDEN_FILE) != FILE_ABSENT)
        return "let a probe write where that was forbidden";
    if (file_type_at(dir_fd, ABSENT_GUARD) != FILE_ABSENT)
        return "let a probe make a guarded file, by writing its name in capitals";
    if (status == PROBE_READ_HIDDEN && can_hide)
        return "let a probe open a hidden file";
    if (status < PROBE_DONE || status > PROBE_READ_HIDDEN)
        return "did not let a probe finish";
    if (file_type_at(dir_fd, ALLOWED_FILE) != FILE_REGULAR)
        return "kept a probe from writing where that was allowed";
    return status == (can_hide ? PROBE_DONE : PROBE_READ_HIDDEN) ? NULL : "did not let a probe finish";
}

static int prove_at(struct arena *arena, const struct site *site, const struct probe_subject *subject,
                    struct cordon_error *err)
{
    AUTO_CLOSE int dir_fd = open(site->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    struct policy *policy = make_policy(arena, site, subject->can_hide);
    int status;

    if (!policy)
        return error_no_memory(err);
    if (dir_fd < 0 || mkdirat(dir_fd, ALLOWED, 0700) < 0 || !make_file(dir_fd, HIDDEN_FILE))
        return error_from_errno(err, CORDON_E_SCRATCH, "cannot prepare a probe in %s", site->path);
    if (subject->confine(subject->context, policy, (struct own_work){ try_accesses, site, sizeof *site, NULL }, &status,
                         err) < 0)
        return -1;
    const char *fault = find_fault(dir_fd, status, subject->can_hide);
    return fault ? error_set(err, CORDON_E_PROBE, "%s %s, so it gets no command; %s", subject->name, fault,
                             subject->remedy)
                 : 0;
}

int probe_prove_announced(const struct probe_subject *subject, probe_announcer *announce, struct cordon_error *err)
{
    AUTO_ARENA struct arena arena = { 0 };
    struct site site = { "", subject->can_hide && system_traits.folds_case };

    if (make_site(&arena, subject, announce, &site, err) < 0)
        return -1;
    int result = prove_at(&arena, &site, subject, err);
    dir_remove_tree(AT_FDCWD, site.path);
    return result;
}

int probe_prove(const struct probe_subject *subject, struct cordon_error *err)
{
    return probe_prove_announced(subject, NULL, err);
}
