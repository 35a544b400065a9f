/* Names whatever Linux's mechanisms cannot enforce. */
#pragma once

#include "plan/audit.h"
#include "plan/plan.h"

/* Once the plan's mechanisms and gateway are chosen. */
int gaps_of_confinement(const struct audit *audit, const struct plan *plan);
int gaps_of_full_access(const struct audit *audit);
