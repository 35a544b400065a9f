/* The Landlock domains that programs in the sandbox make for themselves. */
#include "supervisor/domains.h"

#include <fcntl.h>
#include <linux/kcmp.h>
#include <semaphore.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/fd.h"
#include "supervisor/caller.h"
#include "supervisor/deputy.h"

enum { MAX_DOMAINS = 512, FIRST_SWEEP = 32 };

struct domain {
    rlim_t mark; /* 0 in a free slot. */
    pthread_t thread;
    sem_t asked, answered;
    long (*run)(void *argument); /* NULL ends the thread. */
    void *argument;
    long result;
    bool is_used;
    pid_t maker; /* The thread that asked for it. */
    int ruleset_fd;
};

/* Where descriptors cannot be fetched, the deputy makes each rule set itself and keeps a copy. */
struct kept_ruleset {
    pid_t tid;
    int callers_fd, fd;
};

struct domains {
    rlim_t unmarked, last_mark; /* Marks count down and are never used again. */
    size_t count, sweep_at;
    struct domain slots[MAX_DOMAINS];
    struct kept_ruleset rulesets[16];
    size_t next_ruleset;
};

static void await(sem_t *semaphore)
{
    while (sem_wait(semaphore) < 0) {
    }
}

static void *serve_domain(void *argument)
{
    struct domain *domain = argument;

    for (await(&domain->asked); domain->run; await(&domain->asked)) {
        domain->result = domain->run(domain->argument);
        sem_post(&domain->answered);
    }
    return NULL;
}

long domain_run(struct domain *domain, long (*run)(void *argument), void *argument)
{
    if (!domain)
        return run(argument);
    domain->run = run;
    domain->argument = argument;
    sem_post(&domain->asked);
    await(&domain->answered);
    return domain->result;
}

static struct domain *find(struct domains *domains, rlim_t mark)
{
    for (size_t i = 0; i < MAX_DOMAINS; i++)
        if (domains->slots[i].mark == mark)
            return &domains->slots[i];
    return NULL;
}

bool domain_of_caller(const struct call *call, struct domain **out)
{
    struct domains *domains = call->supervisor->domains;
    struct rlimit limit;

    *out = NULL;
    if (!domains || !domains->last_mark)
        return true;
    if (prlimit((pid_t)call->notice.pid, RLIMIT_LOCKS, NULL, &limit) < 0)
        return false;
    if (limit.rlim_max == domains->unmarked)
        return true;
    *out = limit.rlim_max ? find(domains, limit.rlim_max) : NULL;
    return *out != NULL;
}

static void end_domain(struct domains *domains, struct domain *domain)
{
    domain->run = NULL;
    sem_post(&domain->asked);
    pthread_join(domain->thread, NULL);
    fd_close(&domain->ruleset_fd);
    domain->mark = 0;
    domains->count--;
}

/* Ends the threads whose processes have gone. One that is missed as it forks is refused from then on. */
static void sweep(struct domains *domains)
{
    AUTO_DIR struct dir dir;
    struct rlimit limit;

    dir_open(&dir, AT_FDCWD, "/proc");
    while (dir_next(&dir)) {
        pid_t pid = (pid_t)strtol(dir.name, NULL, 10);
        bool is_marked = pid > 0 && prlimit(pid, RLIMIT_LOCKS, NULL, &limit) == 0 && limit.rlim_max &&
                         limit.rlim_max != domains->unmarked;
        struct domain *domain = is_marked ? find(domains, limit.rlim_max) : NULL;
        if (domain)
            domain->is_used = true;
    }
    for (struct domain *domain = domains->slots; domain < domains->slots + MAX_DOMAINS; domain++) {
        if (domain->mark && !domain->is_used && !dir.error)
            end_domain(domains, domain);
        domain->is_used = false;
    }
    domains->sweep_at = domains->count + FIRST_SWEEP < MAX_DOMAINS ? domains->count + FIRST_SWEEP : MAX_DOMAINS;
}

static long spawn_domain(void *argument)
{
    struct domain *domain = argument;
    return -thread_spawn(serve_domain, domain, &domain->thread);
}

static long restrict_thread(void *ruleset_fd)
{
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0 || syscall(SYS_landlock_restrict_self, *(int *)ruleset_fd, 0) < 0)
        return -errno;
    return 0;
}

static long add_domain(struct domains *domains, pid_t maker, struct domain *parent, int ruleset_fd, rlim_t mark)
{
    struct domain *domain = find(domains, 0);

    if (!domain || sem_init(&domain->asked, 0, 0) < 0 || sem_init(&domain->answered, 0, 0) < 0 ||
        domain_run(parent, spawn_domain, domain) < 0)
        return -ENOMEM;
    domain->mark = mark;
    domain->maker = maker;
    domain->ruleset_fd = fcntl(ruleset_fd, F_DUPFD_CLOEXEC, 0);
    domains->count++;
    long result = domain_run(domain, restrict_thread, &ruleset_fd);
    if (result < 0)
        end_domain(domains, domain);
    return result;
}

static struct domains *domains_of(struct supervisor *supervisor)
{
    struct domains *domains = supervisor_state(supervisor, &supervisor->domains, sizeof *domains);
    struct rlimit limit;

    if (domains && !domains->sweep_at && getrlimit(RLIMIT_LOCKS, &limit) == 0) {
        domains->unmarked = limit.rlim_max;
        domains->sweep_at = FIRST_SWEEP;
    }
    return domains;
}

long handle_create_ruleset(struct call *call)
{
    struct domains *domains = domains_of(call->supervisor);
    size_t size = call_argument(call, 2);
    char attributes[256];

    if (!domains || size > sizeof attributes || caller_read(call, call_argument(call, 1), attributes, size) < 0)
        return REPLY_CONTINUE;
    long fd = deputy_do(call, (struct deed){ DEED(landlock_create_ruleset, (long)attributes, (long)size, 0),
                                             .ignores_landlock = true });
    if (fd < 0)
        return REPLY_CONTINUE;

    struct kept_ruleset *kept = &domains->rulesets[domains->next_ruleset++ % COUNT_OF(domains->rulesets)];
    if (kept->tid)
        fd_close(&kept->fd);
    *kept = (struct kept_ruleset){ (pid_t)call->notice.pid, -1, fcntl((int)fd, F_DUPFD_CLOEXEC, 0) };
    return kept->callers_fd = (int)call_hand_over(call, (int)fd, true);
}

static int fetch_ruleset(struct call *call, struct domains *domains, int fd)
{
    int copy = caller_fetch_fd(call, fd);

    for (size_t age = 1; copy == -ENOSYS && age <= COUNT_OF(domains->rulesets); age++) {
        const struct kept_ruleset *kept =
            &domains->rulesets[(domains->next_ruleset - age) % COUNT_OF(domains->rulesets)];
        if (kept->tid == (pid_t)call->notice.pid && kept->callers_fd == fd)
            return fcntl(kept->fd, F_DUPFD_CLOEXEC, 0);
    }
    return copy;
}

static bool is_same_file(int fd, int other)
{
    enum { QUERY_DUPLICATE = 1027 }; /* F_DUPFD_QUERY, from Linux 6.10 */
    return fcntl(fd, QUERY_DUPLICATE, other) == 1 || syscall(SYS_kcmp, getpid(), getpid(), KCMP_FILE, fd, other) == 0;
}

/* A caller that swaps its rule set during this call fools only its own confinement. */
long handle_restrict_self(struct call *call)
{
    const rlim_t largest_mark = (rlim_t)1 << 48;
    struct domains *domains = domains_of(call->supervisor);
    int fd = (int)call_argument(call, 1);
    struct domain *parent;

    if (fd < 0)
        return REPLY_CONTINUE;
    rlim_t above = !domains                           ? 0
                   : domains->last_mark               ? domains->last_mark
                   : domains->unmarked < largest_mark ? domains->unmarked
                                                      : largest_mark;
    if (above < 2)
        return -ENOMEM;
    if (domains->count >= domains->sweep_at)
        sweep(domains);

    AUTO_CLOSE int ruleset_fd = fetch_ruleset(call, domains, fd);
    bool can_follow = ruleset_fd >= 0 && domain_of_caller(call, &parent);
    /* Each thread of a program enforces the same rule set, and layers are limited to 16. */
    if (can_follow && parent && parent->maker != (pid_t)call->notice.pid &&
        is_same_file(parent->ruleset_fd, ruleset_fd))
        return REPLY_CONTINUE;
    long result = can_follow ? add_domain(domains, (pid_t)call->notice.pid, parent, ruleset_fd, above - 1) : ruleset_fd;
    if (result == -EBADF || result == -EBADFD)
        return result;
    /* A mark that has no thread makes the deputy refuse. */
    domains->last_mark = above - 1;
    struct rlimit mark = { domains->last_mark, domains->last_mark };
    return call_is_waiting(call) && prlimit((pid_t)call->notice.pid, RLIMIT_LOCKS, &mark, NULL) == 0 ? REPLY_CONTINUE
                                                                                                     : -EPERM;
}
