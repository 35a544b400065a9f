/* Adds a rule to a configuration file, and leaves all else in it as the user wrote it. */
#pragma once

#include "base/error.h"
#include "config/settings.h"

/* The file is made if it is absent, and replaced in one step. */
int config_save_rule(const char *path, const struct rule_setting *rule, struct cordon_error *err);
