/* The mounts that show a policy. */
#include "base/path.h"
#include "support/planning.h"
#include "support/project.h"

static struct plan with_deputy(struct policy *policy)
{
    return planned(policy, SETTINGS(0), full_host(NEWEST_ABI));
}

static struct plan without_deputy(struct policy *policy)
{
    return planned(policy, SETTINGS(.no_supervisor = true), full_host(NEWEST_ABI));
}

/* The steps at and beneath `top`, in order. */
static const char *steps(struct plan plan, const char *top)
{
    static const char *const names[] = {
        [MOUNT_BIND_READ] = "read",
        [MOUNT_BIND_WRITE] = "write",
        [MOUNT_MASK_FILE] = "mask-file",
        [MOUNT_MASK_DIRECTORY] = "mask-directory",
        [MOUNT_SKELETON] = "skeleton",
        [MOUNT_SEAL] = "seal",
        [MOUNT_PRIVATE] = "private",
        [MOUNT_SHARED_MEMORY] = "private",
        [MOUNT_PROC] = "proc",
        [MOUNT_TERMINALS] = "terminals",
        [MOUNT_MAKE_DIRECTORY] = "mkdir",
        [MOUNT_MAKE_FILE] = "touch",
        [MOUNT_MAKE_SYMLINK] = "symlink",
        [MOUNT_MAKE_DEV_LINKS] = "links",
    };
    const char *text = "";

    EACH(step, plan.mounts)
        if (path_within(step->node->path, top))
            text = formatted("%s%s%s %s", text, *text ? ", " : "", names[step->op], step->node->path);
    return text;
}

TEST(a_mount_is_added_only_where_the_level_changes)
{
    struct policy *policy = POLICY(READ, RULE("/w", WRITE), USER("/w/out", WRITE), USER("/usr", READ));
    ck_assert_str_eq(steps(without_deputy(policy), "/"), "read /, write /w");
}

TEST(an_absent_guard_gets_no_placeholder)
{
    ck_assert_str_eq(steps(with_deputy(guarded_workspace()), "/w"), "write /w, read /w/.git/hooks");
}

TEST(without_the_deputy_a_guards_parent_is_held_by_a_mount)
{
    ck_assert_str_eq(steps(without_deputy(guarded_workspace()), "/w"), "write /w, write /w/.git, read /w/.git/hooks");
}

TEST(a_config_that_the_deputy_may_replace_is_no_mount)
{
    struct policy *policy = POLICY(READ, RULE("/w", WRITE), RULE("/w/config", READ, .kind = RULE_GIT_CONFIG, A_FILE));

    ck_assert_str_eq(steps(with_deputy(policy), "/w"), "write /w");
    ck_assert_str_eq(steps(without_deputy(policy), "/w"), "write /w, read /w/config");
}

TEST(a_guarded_symlink_is_held_in_place)
{
    struct policy *policy = POLICY(READ, RULE("/w", WRITE), GUARD("/w/.pi", .type = FILE_SYMLINK));
    ck_assert_str_eq(steps(without_deputy(policy), "/w"), "write /w, read /w/.pi");
}

TEST(hidden_paths_are_masked_once)
{
    struct plan plan = with_deputy(POLICY(READ, SECRET("/file", A_FILE), SECRET("/dir"), USER("/dir/inner", HIDE)));

    ck_assert_str_eq(steps(plan, "/file"), "mask-file /file");
    ck_assert_str_eq(steps(plan, "/dir"), "mask-directory /dir");
}

TEST(an_exception_in_a_hidden_directory_is_put_in_a_sealed_skeleton)
{
    struct plan plan = with_deputy(POLICY(READ, SECRET("/s"), USER("/s/d/pub", READ, A_FILE)));
    ck_assert_str_eq(steps(plan, "/s"), "skeleton /s, mkdir /s/d, touch /s/d/pub, read /s/d/pub, seal /s");
}

TEST(a_tracked_file_is_masked_only_where_landlock_cannot_hide_it)
{
    struct policy *policy = POLICY(READ, RULE("/w", WRITE), USER("/w/key", HIDE, A_FILE, .tracked = true));

    ck_assert_str_eq(steps(with_deputy(policy), "/w"), "write /w");
    ck_assert(with_deputy(policy).deputy_reads);
    ck_assert_str_eq(steps(without_deputy(policy), "/w"), "write /w, mask-file /w/key");
}

TEST(a_strict_root_starts_empty_and_keeps_the_links_that_rules_used)
{
    struct policy *policy = POLICY(HIDE, RULE("/w", WRITE), GUARD("/home/a/.pi"));

    ck_assert_str_eq(steps(with_deputy(policy), "/"), "skeleton /, mkdir /w, write /w, seal /");
    policy_show_link(policy, "/bin", "usr/bin");
    policy_seal(policy);
    ck_assert_str_eq(steps(with_deputy(policy), "/bin"), "symlink /bin");
}

TEST(dev_holds_read_only_devices_and_the_sandboxs_own_file_systems)
{
    struct plan plan = with_deputy(POLICY(
        READ, RULE("/dev", HIDE, .kind = RULE_DEV), RULE("/dev/null", WRITE, .kind = RULE_DEVICE, .type = FILE_SPECIAL),
        RULE("/dev/pts", WRITE, .kind = RULE_TERMINALS), RULE("/dev/shm", WRITE, .kind = RULE_SHARED_MEMORY)));

    ck_assert_str_eq(steps(plan, "/dev/null"), "touch /dev/null, read /dev/null");
    ck_assert_str_eq(steps(plan, "/dev/pts"), "mkdir /dev/pts, terminals /dev/pts");
    ck_assert_str_eq(steps(plan, "/dev/shm"), "mkdir /dev/shm, private /dev/shm");
    assert_contains(steps(plan, "/dev"), "links /dev, seal /dev");
}

TEST(proc_is_fresh_unless_declined)
{
    struct policy *policy = POLICY(READ, RULE("/proc", READ, .kind = RULE_PROC));

    ck_assert_str_eq(steps(with_deputy(policy), "/proc"), "proc /proc");
    ck_assert_str_eq(steps(planned(policy, SETTINGS(.no_proc = true), full_host(NEWEST_ABI)), "/proc"), "");
}

/* A later mount covers whatever earlier ones put beneath it. */
static enum level level_in_view(const struct plan *plan, const char *path)
{
    enum level level = LEVEL_HIDE;

    EACH(step, plan->mounts) {
        if (!path_within(path, step->node->path))
            continue;
        if (step->op == MOUNT_BIND_READ || step->op == MOUNT_BIND_WRITE)
            level = step->op == MOUNT_BIND_READ ? LEVEL_READ : LEVEL_WRITE;
        else if (step->op == MOUNT_SKELETON || step->op == MOUNT_MASK_DIRECTORY)
            level = LEVEL_HIDE;
    }
    return level;
}

TEST_TIMES(the_mounts_for_a_random_policy_show_exactly_its_levels, 4)
{
    random_seed(_i);
    for (int round = 0; round < 200; round++) {
        struct policy *policy = random_policy(random_below(2) ? LEVEL_READ : LEVEL_HIDE);
        struct plan plan = random_below(2) ? with_deputy(policy) : without_deputy(policy);
        for (int probe = 0; probe < 50; probe++) {
            const char *path = random_path();
            if (level_in_view(&plan, path) != policy_decide(policy, path).level)
                ck_abort_msg("%s should be %s under: %s", path, level_at(policy, path), steps(plan, "/"));
        }
    }
}

TEST(a_session_can_begin_with_the_usual_mounts_unless_the_root_or_dev_differs)
{
    enter_project("work", "true");
    struct plan usual = with_deputy((struct policy *)DEFAULT_POLICY);
    struct plan strict = with_deputy((struct policy *)MAKE_POLICY(.strict = true));
    struct plan shown = with_deputy((struct policy *)MAKE_POLICY(RULES({ LEVEL_WRITE, .text = "/dev/shm" })));

    ck_assert(plan_has_usual_mounts(&usual));
    ck_assert(!plan_has_usual_mounts(&strict));
    ck_assert(!plan_has_usual_mounts(&shown));
}
