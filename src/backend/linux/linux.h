/* The mechanisms that Linux's two back ends are made of. Those without an error argument are steps. */
#pragma once

#include "backend/backend.h"

/*
 * The filter is loaded before the rule set is ready, and lets landlock_restrict_self() pass if it has this as a third
 * argument. A program that imitates it only forgoes having the deputy keep to its own rules.
 */
enum { UNTRAPPED_RESTRICTION = 0x636f7264 };

/* backends.c. Moves to a new network namespace, with its loopback up, and gives a socket there. */
int network_unshare(void);

/* shared.c */
int shared_enter(const int shared[SHARED_NAMESPACES], int kind);

/* usher.c */
pid_t usher_fork(struct sandbox *sandbox, struct keeper_entry entry, struct cordon_error *err);

/* ruleset.c */
int ruleset_kernel_abi(void);
int ruleset_create(struct sandbox *sandbox, struct cordon_error *err);
int ruleset_add_host_rules(struct sandbox *sandbox, struct cordon_error *err);
int ruleset_add_inside_rules(struct sandbox *sandbox);
int ruleset_enforce(struct sandbox *sandbox);

/* filter.c */
int filter_build(struct sandbox *sandbox, struct cordon_error *err);
int filter_load(struct sandbox *sandbox);

/* identity.c */
int identity_prepare_maps(struct sandbox *sandbox, struct cordon_error *err);
int identity_map_root(struct sandbox *sandbox, pid_t keeper, struct cordon_error *err);
/* The same maps, for a child that has made a user namespace. It gives -1 with errno. */
int identity_map_process(struct arena *arena, pid_t pid);
int identity_map_self(struct sandbox *sandbox);
int identity_drop_privileges(struct sandbox *sandbox);
int identity_drop_keepers_privileges(struct sandbox *sandbox);

/* view.c */
int view_detach(struct sandbox *sandbox);
int view_begin(struct sandbox *sandbox); /* Takes the usual steps, which the next then leaves out. */
int view_build(struct sandbox *sandbox);
int view_enter(struct sandbox *sandbox);
int view_enter_cwd(struct sandbox *sandbox);
int view_reopen_directories(struct sandbox *sandbox);
int view_part_from_keeper(struct sandbox *sandbox);
