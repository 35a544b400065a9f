/* Tells the user, once, of each protection that runs on this host lack. */
#pragma once

#include "plan/plan.h"

void notice_new_losses(const struct plan *plan);
