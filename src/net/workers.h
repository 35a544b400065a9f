/* A thread for each piece of work. One that has finished waits a while for the next. */
#pragma once

#include <stdbool.h>

/* Gives false if no thread can be had. */
bool workers_run(void (*work)(void *argument), void *argument);
