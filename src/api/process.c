/* A confined command, as the library's callers see it. */
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "api/api.h"
#include "base/fd.h"
#include "process/run_log.h"

enum { STREAM_COUNT = 3, REPORT_FD = 3, LIFELINE_FD = 4, PIECE_BYTES = 16 * 1024, MAX_PIECES_IN_A_PIPE = 65 };

struct cordon_process {
    int pidfd;
    bool is_running;
    int pipes[STREAM_COUNT];
    int report_fd; /* A file, so that the supervisor never waits for a reader. */
    int lifeline;
    struct text report;
    struct run_log log;
    string_list ports; /* One for each denial. */
};

static int make_argv(struct arena *arena, const cordon_policy *policy, const char *const argv[], string_list *out)
{
    static const char *const first[] = { "cordon",          "run",           "--quiet",
                                         "--report-errors", "--report-fd=3", "--lifeline-fd=4" };
    int result = 0;

    for (size_t i = 0; i < COUNT_OF(first); i++)
        result |= string_list_add(arena, out, first[i]);
    EACH(option, policy->options)
        result |= string_list_add(arena, out, *option);
    result |= string_list_add(arena, out, "--");
    for (; *argv; argv++)
        result |= string_list_add(arena, out, *argv);
    return result == 0 && LIST_ADD(arena, *out) ? 0 : -1;
}

/* `own` gets those of the child's descriptors that were made here. */
static int make_descriptors(cordon_process *process, const int *streams, int fds[API_FD_COUNT], int own[API_FD_COUNT])
{
    int ends[2];

    /* Before anything is opened, since that could take the number of a closed one. */
    for (int stream = 0; stream < STREAM_COUNT; stream++) {
        fds[stream] = streams ? streams[stream] : fcntl(stream, F_GETFD) < 0 ? CORDON_DEV_NULL : stream;
        if (fds[stream] != CORDON_DEV_NULL && fds[stream] != CORDON_PIPE && fcntl(fds[stream], F_GETFD) < 0)
            return -1;
    }
    for (int stream = 0; stream < STREAM_COUNT; stream++) {
        if (fds[stream] != CORDON_PIPE)
            continue;
        if (pipe2(ends, O_CLOEXEC) < 0)
            return -1;
        process->pipes[stream] = ends[stream == STDIN_FILENO];
        fds[stream] = own[stream] = ends[stream != STDIN_FILENO];
    }
    fds[REPORT_FD] = process->report_fd = memfd_create("cordon-report", MFD_CLOEXEC);
    if (process->report_fd < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return -1;
    process->lifeline = ends[0];
    fds[LIFELINE_FD] = own[LIFELINE_FD] = ends[1];
    return 0;
}

static int start(cordon_process *process, const cordon_policy *policy, const char *const argv[], const int *streams,
                 struct cordon_error *err)
{
    AUTO_ARENA struct arena arena = { 0 };
    int own[API_FD_COUNT] = { -1, -1, -1, -1, -1 };
    int fds[API_FD_COUNT];
    string_list words = { 0 };

    if (!argv || !argv[0])
        return error_set(err, CORDON_E_USAGE, "argv is empty; name a program");
    if (make_argv(&arena, policy, argv, &words) < 0)
        return error_no_memory(err);
    process->pidfd = make_descriptors(process, streams, fds, own) < 0
                         ? error_from_errno(err, errno == EBADF ? CORDON_E_USAGE : CORDON_E_SPAWN,
                                            "cannot set up the command's streams")
                         : api_start_program(policy, (char *const *)words.items, fds, err);
    for (int i = 0; i < API_FD_COUNT; i++)
        fd_close(&own[i]);
    process->is_running = process->pidfd >= 0;
    return process->is_running ? 0 : -1;
}

int cordon_spawn(const cordon_policy *policy, const char *const argv[], const int streams[3], cordon_process **out,
                 cordon_error **error)
{
    cordon_process *process = malloc(sizeof *process);
    struct cordon_error err;

    if (process)
        *process = (cordon_process){ .pidfd = -1, .pipes = { -1, -1, -1 }, .report_fd = -1, .lifeline = -1 };
    if ((process ? start(process, policy, argv, streams, &err) : error_no_memory(&err)) < 0) {
        cordon_process_free(process);
        return api_fail(&err, error);
    }
    *out = process;
    return 0;
}

int cordon_process_take_pipe(cordon_process *process, int stream)
{
    return stream >= 0 && stream < STREAM_COUNT ? fd_take(&process->pipes[stream]) : -1;
}

int cordon_process_fd(const cordon_process *process)
{
    return process->pidfd;
}

void cordon_process_abort(const cordon_process *process)
{
    shutdown(process->lifeline, SHUT_WR);
}

/* Returns whether there may be more. */
static bool pass_on(int *fd, int stream, cordon_output_callback *callback, void *context)
{
    char piece[PIECE_BYTES];
    ssize_t length = *fd < 0 ? 0 : read(*fd, piece, sizeof piece);

    if (length == 0 || (length < 0 && errno != EAGAIN && errno != EINTR))
        fd_close(fd);
    if (length > 0 && callback)
        callback(context, stream, piece, (size_t)length);
    return length > 0;
}

/* The pipes' ends are not waited for: a fork of the caller, or a process outside, may hold them. */
static void await_end(cordon_process *process, cordon_output_callback *callback, void *context)
{
    int *pipes = process->pipes;

    fd_close(&pipes[STDIN_FILENO]);
    for (int stream = STDOUT_FILENO; stream < STREAM_COUNT; stream++)
        if (pipes[stream] >= 0)
            fcntl(pipes[stream], F_SETFL, O_NONBLOCK);
    for (bool has_ended = false; !has_ended;) {
        struct pollfd events[] = { { process->pidfd, POLLIN, 0 }, { pipes[1], POLLIN, 0 }, { pipes[2], POLLIN, 0 } };
        has_ended = poll(events, COUNT_OF(events), -1) > 0 && events[0].revents;
        for (int stream = STDOUT_FILENO; stream < STREAM_COUNT; stream++)
            for (int left = has_ended ? MAX_PIECES_IN_A_PIPE : 1;
                 left > 0 && pass_on(&pipes[stream], stream, callback, context); left--) {
            }
    }
    api_reap(process->pidfd);
    process->is_running = false;
}

static void read_report(cordon_process *process)
{
    struct run_log *log = &process->log;
    char piece[PIECE_BYTES];
    ssize_t length;

    for (off_t at = 0; (length = pread(process->report_fd, piece, sizeof piece, at)) > 0; at += length) {
        text_append(&process->report, piece, (size_t)length);
        run_log_feed(log, piece, (size_t)length);
    }
    run_log_close(log);
    EACH(denial, log->denials)
        if (string_list_add(&log->arena, &process->ports, arena_printf(&log->arena, "%d", denial->port)) < 0)
            return;
}

int cordon_process_wait(cordon_process *process, cordon_output_callback *callback, void *context, cordon_error **error)
{
    if (process->is_running) {
        await_end(process, callback, context);
        read_report(process);
    }
    return process->log.has_started ? process->log.code : api_fail(&process->log.error, error);
}

int cordon_process_timed_out(const cordon_process *process)
{
    return process->log.timed_out;
}

const char *cordon_process_limit(const cordon_process *process)
{
    return process->log.limit;
}

size_t cordon_process_denial_count(const cordon_process *process)
{
    return process->ports.count;
}

const char *cordon_process_denial(const cordon_process *process, size_t index, const char *field)
{
    if (index >= process->ports.count)
        return NULL;

    const struct denial *denial = &process->log.denials.items[index];
    const char *const fields[][2] = {
        { "op", denial_op_name(denial->op) },
        { "call", denial->call },
        { "path", denial->path },
        { "host", denial->host },
        { "port", denial->host ? process->ports.items[index] : NULL },
        { "program", denial->program },
        { "rule", denial->rule_name },
        { "grant", denial->grant },
        { "detail", denial->detail },
    };
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (text_equal(field, fields[i][0]))
            return fields[i][1];
    return NULL;
}

const char *cordon_process_lost(const cordon_process *process, size_t index)
{
    for (enum loss loss = 0; loss < LOSS_COUNT; loss++)
        if (process->log.lost & LOSS_BIT(loss) && index-- == 0)
            return loss_name(loss);
    return NULL;
}

const char *cordon_process_report(const cordon_process *process)
{
    return text_string(&process->report);
}

void cordon_process_free(cordon_process *process)
{
    if (!process)
        return;
    if (process->is_running) {
        cordon_process_abort(process);
        await_end(process, NULL, NULL);
    }
    for (int stream = 0; stream < STREAM_COUNT; stream++)
        fd_close(&process->pipes[stream]);
    fd_close(&process->pidfd);
    fd_close(&process->report_fd);
    fd_close(&process->lifeline);
    text_free(&process->report);
    run_log_free(&process->log);
    free(process);
}
