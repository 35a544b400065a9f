/* The report: JSON Lines, written as things happen. With no descriptor (-1) nothing is written. */
#pragma once

#include "process/watch.h"

int report_open(struct arena *arena, const struct settings *settings, int *out_fd, struct cordon_error *err);

int report_start(int fd, const struct plan *plan, struct cordon_error *err);
int report_exit(int fd, const struct outcome *outcome, struct cordon_error *err);
void report_error(int fd, const struct cordon_error *error);
