/* Devices, and what a whole agent needs. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

struct arena;
struct builder;
struct settings;

/* Once the settings are loaded. */
int agent_profile_settle(struct arena *arena, struct settings *settings, struct cordon_error *err);
/* Whether the variable is the one that moves the files of the agent that is confined whole. */
bool agent_profile_owns(const struct settings *settings, const char *variable);
/* These two come after the guards. */
int agent_profile_add(struct builder *builder);
int devices_add(struct builder *builder);
