/* The hosts and ports that an agent asks for. No I/O. */
#pragma once

#include "base/text.h"
#include "policy/hosts.h"

typedef LIST_OF(struct target) target_list;

/* One "HOST:PORT", with no pattern. "localhost" becomes its address, as it is in a denial. */
bool targets_parse(const char *text, struct target *out);
/* A port of the loopback is one thing to allow, since "localhost" is either of its addresses. */
bool targets_are_alike(const struct target *a, const struct target *b);
bool targets_include(const target_list *list, const struct target *target);
/* The same, or by way of a pin on either side. */
bool targets_overlap(const struct hosts *hosts, const target_list *list, const struct target *target);

/* These fail only when memory runs out. */
int targets_add(struct arena *arena, target_list *list, const struct target *target);
int targets_allow(struct arena *arena, struct hosts *hosts, const struct target *target);

/* Why nobody may approve it, or NULL. `hosts` has the pins. */
const char *targets_obstacle(const struct hosts *hosts, const struct target *target);
/* Adds "db.test:5432 (pinned to 10.0.0.7, a private address)", and so on. */
void targets_describe(struct text *out, const struct hosts *hosts, const struct target *target);
