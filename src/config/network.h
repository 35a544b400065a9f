/* The options and keys that open parts of the network. */
#pragma once

#include "config/settings.h"

enum network_list { ALLOWED_HOSTS, PINNED_NAMES, ALLOWED_PORTS, PUBLISHED_PORTS };

/* Adds one value, which it keeps. Gives NULL, or what should have been given; or "" if memory runs out. */
const char *network_add(struct arena *arena, struct settings *settings, enum network_list list, const char *text);
/* Either choice drops what earlier layers have opened: with "off" nothing is reachable, and with "on" all is. */
void network_switch(struct settings *settings, enum network_setting network);
/* Lays the options over what the files have set. Fails only when memory runs out. */
int network_apply_options(struct arena *arena, struct settings *settings, const struct settings *options);

/* host_sets.c. The hosts of "@NAME", ended by NULL; or NULL. */
const char *const *host_set_named(const char *name);
/* "one of the sets @npm @pypi ..." */
const char *host_set_names(void);
