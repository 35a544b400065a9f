/* The Landlock rules that enforce a policy. */
#include "base/path.h"
#include "support/planning.h"

static struct plan under_landlock(struct policy *policy)
{
    return planned(policy, SETTINGS(.backend = BACKEND_LANDLOCK), full_host(NEWEST_ABI));
}

static bool step_reaches(const struct plan *plan, const struct landlock_step *step, const char *path)
{
    if (!path_within(path, step->path))
        return false;
    if (!step->siblings_of)
        return true;
    const char *name = path + strlen(step->path);
    int length = (int)path_component(&name);
    return length && !policy_child(plan->policy, step->siblings_of, formatted("%.*s", length, name));
}

/* What the kernel would allow on a path that existed at the start. */
static bool allows(const struct plan *plan, const char *path, enum access access)
{
    EACH(step, plan->landlock)
        if (step->access & access && step_reaches(plan, step, path))
            return true;
    return !(plan->landlock_access & access);
}

TEST(a_workspace_without_exceptions_is_opened_whole)
{
    struct plan plan = under_landlock(POLICY(READ, RULE("/w", WRITE)));

    ck_assert(allows(&plan, "/w", ACCESS_ENTRIES) && allows(&plan, "/etc/passwd", ACCESS_READ));
    ck_assert(!allows(&plan, "/etc/passwd", ACCESS_WRITE));
    ck_assert_uint_eq(plan.landlock.count, 2);
}

static const enum backend_id backends[] = { BACKEND_NAMESPACES, BACKEND_LANDLOCK };

TEST_EACH(directories_above_a_guard_are_left_to_the_deputy_and_their_siblings_are_not, backends)
{
    struct plan plan = planned(guarded_workspace(), SETTINGS(.backend = backends[_i]), full_host(NEWEST_ABI));

    ck_assert(!allows(&plan, "/w", ACCESS_ENTRIES) && !allows(&plan, "/w/.git", ACCESS_ENTRIES));
    ck_assert(!allows(&plan, "/w/.git/hooks/x", ACCESS_WRITE) && !allows(&plan, "/w/.pi", ACCESS_WRITE));
    ck_assert(allows(&plan, "/w/src", ACCESS_ENTRIES) && allows(&plan, "/w/.git/objects", ACCESS_ENTRIES));
    ck_assert(!plan.deputy_reads);
}

TEST_EACH(without_the_deputy_the_workspace_stays_usable, backends)
{
    struct plan plan =
        planned(guarded_workspace(), SETTINGS(.backend = backends[_i], .no_supervisor = true), full_host(NEWEST_ABI));
    ck_assert(allows(&plan, "/w", ACCESS_ENTRIES));
}

TEST(a_secret_outside_the_workspace_is_hidden_without_trapping_reads)
{
    struct plan plan = under_landlock(POLICY(READ, SECRET("/home/a/.ssh"), RULE("/home/a/.ssh/id.pub", READ, A_FILE)));

    ck_assert(!allows(&plan, "/home/a/.ssh/id", ACCESS_READ));
    ck_assert(allows(&plan, "/home/a/.ssh/id.pub", ACCESS_READ) && allows(&plan, "/home/a/notes", ACCESS_READ));
    ck_assert(!plan.deputy_reads);
}

TEST(only_an_existing_hidden_file_in_the_workspace_traps_reads)
{
    ck_assert(under_landlock(POLICY(READ, RULE("/w", WRITE), USER("/w/.env", HIDE, A_FILE))).deputy_reads);
    ck_assert(!under_landlock(POLICY(READ, RULE("/w", WRITE), USER("/w/.env", HIDE, ABSENT))).deputy_reads);
}

TEST(reads_are_trapped_where_a_new_file_may_appear_beside_a_secret)
{
    struct settings asking = { .backend = BACKEND_LANDLOCK, .ask = true };

    ck_assert(under_landlock(POLICY(READ, SECRET("/home/a/.ssh"), USER("/home/a/new", WRITE, ABSENT))).deputy_reads);
    ck_assert(planned(POLICY(READ, SECRET("/home/a/.ssh")), asking, full_host(NEWEST_ABI)).deputy_reads);
}

TEST(a_strict_policy_withholds_listing_too)
{
    struct plan plan = under_landlock(POLICY(HIDE, RULE("/w", WRITE)));
    ck_assert(allows(&plan, "/w", ACCESS_LIST) && !allows(&plan, "/home", ACCESS_LIST));
}

TEST(a_symlink_gets_no_rule)
{
    struct plan plan = under_landlock(POLICY(READ, USER("/link", WRITE, .type = FILE_SYMLINK)));
    ck_assert(!allows(&plan, "/link", ACCESS_WRITE));
}

TEST(terminals_can_be_written_but_not_made_or_removed)
{
    struct plan plan = under_landlock(POLICY(READ, RULE("/dev/pts", WRITE, .kind = RULE_TERMINALS)));
    ck_assert(allows(&plan, "/dev/pts/0", ACCESS_WRITE) && !allows(&plan, "/dev/pts", ACCESS_ENTRIES));
}

TEST(only_named_host_sockets_are_reachable_even_in_the_workspace)
{
    struct policy *policy = POLICY(READ, RULE("/w", WRITE));

    string_list_add(&test_arena, &policy->sockets, "/w/named");
    struct plan plan = under_landlock(policy);
    ck_assert(allows(&plan, "/w/named", ACCESS_CONNECT) && !allows(&plan, "/w/other", ACCESS_CONNECT));
}

TEST(root_may_not_write_even_its_own_proc)
{
    struct policy *policy = POLICY(READ, RULE("/proc", READ, .kind = RULE_PROC));
    struct host host = full_host(NEWEST_ABI);
    struct plan users = planned(policy, SETTINGS(0), host);

    host.is_root = true;
    struct plan roots = planned(policy, SETTINGS(0), host);
    ck_assert(allows(&users, "/proc/self/comm", ACCESS_WRITE) && !allows(&roots, "/proc/sys", ACCESS_WRITE));
}

TEST_TIMES(the_rules_for_a_random_policy_allow_exactly_its_levels, 4)
{
    random_seed(_i);
    for (int round = 0; round < 200; round++) {
        struct policy *policy = random_policy(random_below(2) ? LEVEL_READ : LEVEL_HIDE);
        struct plan plan = under_landlock(policy);
        for (int probe = 0; probe < 50; probe++) {
            const char *file = formatted("%s/file", random_path());
            enum level level = policy_decide(policy, file).level;
            if (allows(&plan, file, ACCESS_READ) != (level >= LEVEL_READ) ||
                allows(&plan, file, ACCESS_WRITE) != (level == LEVEL_WRITE))
                ck_abort_msg("round %d: %s should be %s", round, file, level_name(level));
        }
    }
}
