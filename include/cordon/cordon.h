/*
 * libcordon: run commands in cordon's sandbox from a C or C++ program. See libcordon(3).
 *
 * Apart from cordon_main(), every function is safe in a threaded program, and none prints, exits, or touches signal
 * handlers. An object that no thread changes may be used by many. Nothing needs the cordon program to be installed.
 *
 * A function that can fail returns -1, and sets `*error` unless `error` is NULL. The caller frees the error.
 */
#ifndef CORDON_CORDON_H
#define CORDON_CORDON_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct cordon_error cordon_error;
typedef struct cordon_policy cordon_policy;
typedef struct cordon_process cordon_process;

/* The library's version, such as "0.1.0". */
const char *cordon_version(void);

/*
 * Runs cordon's command line and returns its exit status. It takes over the process (signal mask, descriptors,
 * children), so call it from main(), before any thread is started, and exit with its result.
 */
int cordon_main(int argc, char **argv);

/* One of the stable codes that cordon(1) lists, such as "bad-config". */
const char *cordon_error_code(const cordon_error *error);
/* "what happened; what to do", safe to show on a terminal. */
const char *cordon_error_message(const cordon_error *error);
void cordon_error_free(cordon_error *error);

/* The policy of a plain `cordon run`, configuration files included. NULL if memory runs out. */
cordon_policy *cordon_policy_new(void);
void cordon_policy_free(cordon_policy *policy);

/* Adds an option of `cordon run`, such as ("--write", "build") or ("--strict", NULL). */
int cordon_policy_add(cordon_policy *policy, const char *option, const char *value, cordon_error **error);
/* Where commands start and relative paths begin, in place of the process's working directory. */
int cordon_policy_set_directory(cordon_policy *policy, const char *directory, cordon_error **error);
/*
 * Commands are started through a copy of cordon that the library holds in memory. This names a program to use instead:
 * an installed cordon, or one that calls cordon_main() when its argv[0] is "cordon".
 */
int cordon_policy_set_program(cordon_policy *policy, const char *path, cordon_error **error);

enum cordon_access { CORDON_READ, CORDON_WRITE };

/* Returns 1 if the access is allowed, and 0 if not. `rule` may be NULL; otherwise it gets a string to free(). */
int cordon_policy_check(const cordon_policy *policy, enum cordon_access access, const char *path, char **rule,
                        cordon_error **error);

/* What a stream can be, other than one of the caller's descriptors. */
enum { CORDON_DEV_NULL = -1, CORDON_PIPE = -2 };

/*
 * Starts `argv`, which ends in NULL. `streams` gives its input, output and error; NULL means the caller's own. It gets
 * no other descriptor. It ends, with all that it has started, at the latest when the calling process does.
 */
int cordon_spawn(const cordon_policy *policy, const char *const argv[], const int streams[3], cordon_process **out,
                 cordon_error **error);

/* Hands over the caller's end of the pipe for stream 0, 1 or 2, to be closed by the caller. -1 if there is none. */
int cordon_process_take_pipe(cordon_process *process, int stream);
/* A descriptor that polls as readable once the command has ended. It stays the library's. */
int cordon_process_fd(const cordon_process *process);

/* Sends the command and its descendants SIGTERM, and SIGKILL a second later. Any thread may call it, during a wait too.
 */
void cordon_process_abort(const cordon_process *process);

typedef void cordon_output_callback(void *context, int stream, const char *bytes, size_t length);

/*
 * Waits for the end, and returns the exit status that `cordon run` would give. It fails if the sandbox could not be set
 * up, and the command has then not run. Of the pipes that were not taken, it closes the input at once and passes the
 * output to `callback`, or drops it if that is NULL.
 */
int cordon_process_wait(cordon_process *process, cordon_output_callback *callback, void *context, cordon_error **error);

/* These are for after the wait. Their strings last as long as `process`. */
int cordon_process_timed_out(const cordon_process *process);
/* The name of the limit that ended the command, or NULL. */
const char *cordon_process_limit(const cordon_process *process);
size_t cordon_process_denial_count(const cordon_process *process);
/* `field` is "op", "call", "path", "host", "port", "program", "rule", "grant" or "detail". NULL if it has none. */
const char *cordon_process_denial(const cordon_process *process, size_t index, const char *field);
/* The name of a protection that the run lacked, or NULL after the last. */
const char *cordon_process_lost(const cordon_process *process, size_t index);
/* The whole report, as JSON Lines. It also has the configuration's warnings. */
const char *cordon_process_report(const cordon_process *process);

/* A command that is still running is aborted and waited for. */
void cordon_process_free(cordon_process *process);

/*
 * Checkouts of the policy's workspace; add ("--checkout", name) to a policy to run in one. `json` may be NULL;
 * otherwise it gets, to free(), what `cordon checkout --json` prints. `kind` and `message` may be NULL.
 */
enum { CORDON_FORCE = 1 };

int cordon_checkout_new(const cordon_policy *policy, const char *name, const char *kind, char **json,
                        cordon_error **error);
int cordon_checkout_list(const cordon_policy *policy, char **json, cordon_error **error);
int cordon_checkout_changes(const cordon_policy *policy, const char *name, char **json, cordon_error **error);
/* These two give a string to free(). A patch may hold NUL, so it has a length, unless `length` is NULL. */
int cordon_checkout_path(const cordon_policy *policy, const char *name, char **path, cordon_error **error);
int cordon_checkout_diff(const cordon_policy *policy, const char *name, char **patch, size_t *length,
                         cordon_error **error);
/* These two return 1 if there are conflicts, and have then changed nothing. With a message, an apply commits. */
int cordon_checkout_apply(const cordon_policy *policy, const char *name, const char *message, unsigned flags,
                          char **json, cordon_error **error);
int cordon_checkout_undo(const cordon_policy *policy, const char *name, char **json, cordon_error **error);
int cordon_checkout_discard(const cordon_policy *policy, const char *name, cordon_error **error);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
