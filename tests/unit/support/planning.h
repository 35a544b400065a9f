/* Plans for made-up hosts. */
#pragma once

#include "plan/plan.h"
#include "support/rules.h"

enum { NEWEST_ABI = ABI_UDP };

/* A host that lacks nothing but what its Landlock version does. */
struct host full_host(int landlock_abi);

#define SETTINGS(...) ((struct settings){ __VA_ARGS__ })
struct plan planned(struct policy *policy, struct settings settings, struct host host);

/* A workspace at /w with one guard that exists and one that does not. */
struct policy *guarded_workspace(void);
