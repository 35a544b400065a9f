/* Plans for made-up hosts. */
#include "support/planning.h"

struct host full_host(int landlock_abi)
{
    return (struct host){
        .landlock_abi = landlock_abi, .namespaces = true, .fresh_proc = true, .listener = true, .fetches_fds = true
    };
}

struct plan planned(struct policy *policy, struct settings settings, struct host host)
{
    struct cordon_error err = { 0 };
    struct plan plan;

    ck_assert_msg(plan_make(policy, &settings, &host, &plan, &err) == 0, "%s", err.message);
    return plan;
}

struct policy *guarded_workspace(void)
{
    return POLICY(READ, RULE("/w", WRITE), GUARD("/w/.git/hooks"), GUARD("/w/.pi", ABSENT));
}
