/*
 * `cordon request …`, the Bash command by which the model asks for more. It never runs. The hook adds a ticket to it
 * and has Claude Code ask the user, so the ticket's arrival at the prefix shows that the user said yes.
 */
#pragma once

#include "cli/claude/call.h"

#define REQUEST_COMMAND "cordon request"
#define REQUEST_NETWORK "network"
#define REQUEST_HOST "connect"

/* Whether the command starts like a request, however it goes on. */
bool request_is_attempted(const char *command);
int request_ask(struct call *call, const char *command);
/* Due for each later call that could bring a refused ticket to the prefix. `command` is NULL if it is not known. */
int request_void_tickets(const struct session *session, const char *command, struct cordon_error *err);

/* Returns 1, with words for the model, if the string has an open ticket. The request then holds. */
int request_redeem(const struct confinement *confinement, const char *string, struct text *out,
                   struct cordon_error *err);
int request_apply_approved(const struct session *session, struct settings *settings, struct cordon_error *err);
