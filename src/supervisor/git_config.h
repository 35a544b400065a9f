/* Git writes a new config beside the old one and renames it into place. The deputy accepts a harmless one. */
#pragma once

#include "supervisor/place.h"

bool git_config_is_replaceable(const struct supervisor *supervisor, const struct place *from, const struct place *to,
                               const struct rule *guard);
long git_config_replace(struct call *call, struct place *from, struct place *to, const struct rule *guard);
