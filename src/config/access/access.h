/* Devices, and what a whole agent needs. */
#pragma once

#include "base/error.h"

struct arena;
struct builder;
struct settings;

/* Once the settings are loaded. */
int agent_profile_settle(struct arena *arena, struct settings *settings, struct cordon_error *err);
/* These two come after the guards. */
int agent_profile_add(struct builder *builder);
int devices_add(struct builder *builder);
