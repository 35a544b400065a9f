/* What a denied call would have given without cordon: 0 or an errno. Only a call that would have worked is a denial. */
#pragma once

#include "supervisor/place.h"

/* The places must be on the host. */
int outside_open(const struct place *place, int flags);
int outside_create(const struct place *place, bool is_directory);
int outside_remove(const struct place *place, bool is_directory);
int outside_rename(const struct place *from, const struct place *to, unsigned flags);
int outside_link(const struct place *from, const struct place *to);

enum change_needs { NEEDS_OWNER = 1 << 0, NEEDS_WRITE = 1 << 1, NEEDS_ROOT = 1 << 2, ONLY_PLAIN_FILE = 1 << 3 };
/* For a change that any one of `needs` permits. */
int outside_change(const struct place *place, unsigned needs);

int outside_access(const struct place *place, int mode);
bool outside_share_a_mount(const struct place *a, const struct place *b);
