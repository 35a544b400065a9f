/* Adds a rule to a configuration file, and leaves all else in it as the user wrote it. */
#pragma once

#include "base/error.h"
#include "config/settings.h"

/* The file is made if it is absent, and replaced in one step. */
int config_save_rule(const char *path, const struct rule_setting *rule, struct cordon_error *err);
/* The same for a host, or a port of the loopback. */
int config_save_host(const char *path, const struct target *host, struct cordon_error *err);
