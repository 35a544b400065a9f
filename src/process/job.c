/* A run in the background of a server. */
#include "process/job.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/outbox.h"
#include "process/report.h"

enum { REPORT_FD = 3, LIFELINE_FD, ASK_FD, FD_COUNT };
enum { PIECE_BYTES = 64 * 1024, MAX_PIECES_IN_A_PIPE = 17, PATIENCE_MS = 2500 };

struct job {
    pid_t pid;
    struct job_owner owner;
    struct watcher input, outputs[2], report, questions;
    struct outbox unwritten;
    bool input_ends, is_aborted;
    struct run_log log;
    bool lingers, is_marked;
    struct job *next_tenant, **tenant_link; /* The latter is NULL while it is in no list. */
};

static void leave_tenants(struct job *job)
{
    if (!job->tenant_link)
        return;
    if (job->next_tenant)
        job->next_tenant->tenant_link = job->tenant_link;
    *job->tenant_link = job->next_tenant;
    job->tenant_link = NULL;
}

static void join_tenants(struct job *job, struct tenants *tenants)
{
    job->next_tenant = tenants->first;
    if (job->next_tenant)
        job->next_tenant->tenant_link = &job->next_tenant;
    job->tenant_link = &tenants->first;
    tenants->first = job;
}

static void stop_watching(struct watcher *watcher)
{
    loop_remove(watcher);
    fd_close(&watcher->fd);
}

static void job_free(struct job *job)
{
    leave_tenants(job);
    stop_watching(&job->input);
    stop_watching(&job->outputs[0]);
    stop_watching(&job->outputs[1]);
    stop_watching(&job->report);
    stop_watching(&job->questions);
    outbox_free(&job->unwritten);
    run_log_free(&job->log);
    free(job);
}

/* Returns whether there may be more. */
static bool read_output(struct job *job, int stream)
{
    struct watcher *watcher = &job->outputs[stream - STDOUT_FILENO];
    char piece[PIECE_BYTES];
    ssize_t length = watcher->fd < 0 ? 0 : read(watcher->fd, piece, sizeof piece);

    if (length == 0 || (length < 0 && errno != EAGAIN && errno != EINTR))
        stop_watching(watcher);
    if (length > 0 && job->owner.output)
        job->owner.output(job->owner.context, stream, piece, (size_t)length);
    return length > 0;
}

static void on_stdout(void *job, short events)
{
    (void)events;
    read_output(job, STDOUT_FILENO);
}

static void on_stderr(void *job, short events)
{
    (void)events;
    read_output(job, STDERR_FILENO);
}

static void on_input(void *context, short events)
{
    struct job *job = context;
    bool is_broken = events & POLLERR || outbox_flush(&job->unwritten, job->input.fd) < 0;

    if (!is_broken && outbox_waiting(&job->unwritten))
        return;
    job->input.events = 0;
    outbox_free(&job->unwritten);
    if (is_broken || job->input_ends)
        stop_watching(&job->input);
    if (job->owner.input_drained)
        job->owner.input_drained(job->owner.context);
}

/* The job reads the end as a refusal, now and from now on. */
static void end_questions(struct job *job)
{
    if (job->questions.fd >= 0)
        shutdown(job->questions.fd, SHUT_RDWR);
    stop_watching(&job->questions);
}

static void on_question(void *context, short events)
{
    struct job *job = context;
    struct run_log question = { 0 };
    char packet[4096];
    ssize_t length = recv(job->questions.fd, packet, sizeof packet, MSG_DONTWAIT);

    (void)events;
    if (length < 0 && (errno == EAGAIN || errno == EINTR))
        return;
    if (length > 0)
        run_log_feed(&question, packet, (size_t)length);
    if (question.denials.count)
        job->owner.asked(job->owner.context, &job->log, question.denials.items);
    else
        end_questions(job);
    run_log_free(&question);
}

void job_answer(struct job *job, bool allows)
{
    if (job->questions.fd >= 0 && send(job->questions.fd, allows ? "y" : "n", 1, MSG_DONTWAIT | MSG_NOSIGNAL) != 1)
        end_questions(job);
}

enum answer job_ask(int fd, const struct denial *denial)
{
    AUTO_TEXT struct text event = { 0 };
    char answer;

    if (!denial->host)
        return ANSWER_DENY;
    denial_add_json(&event, "denied", denial);
    if (event.failed || TEMP_FAILURE_RETRY(send(fd, event.bytes, event.length, MSG_NOSIGNAL)) < 0 ||
        TEMP_FAILURE_RETRY(recv(fd, &answer, 1, 0)) != 1)
        return ANSWER_DENY_ALL;
    return answer == 'y' ? ANSWER_ALLOW : ANSWER_DENY;
}

void job_mark(struct job *job)
{
    job->is_marked = true;
}

static void forget_owner(struct job *job)
{
    end_questions(job);
    job->owner = (struct job_owner){ 0 };
    job->outputs[0].is_held = job->outputs[1].is_held = NULL;
}

/* The pipes' ends are not waited for: a command may have passed one to a process outside, or to a background job. */
static void tell_owner(struct job *job)
{
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++)
        for (int pieces = 0; pieces < MAX_PIECES_IN_A_PIPE && read_output(job, stream); pieces++) {
        }
    run_log_close(&job->log);
    if (job->owner.ended)
        job->owner.ended(job->owner.context, &job->log);
    forget_owner(job);
}

static void end(struct job *job)
{
    while (waitpid(job->pid, NULL, 0) < 0 && errno == EINTR) {
    }
    tell_owner(job);
    job_free(job);
}

/* One that was evicted or aborted meanwhile ends as any other, and its owner hears of that. */
static void linger(struct job *job)
{
    if (!job->tenant_link || job->is_aborted) {
        job_abort(job);
        return;
    }
    job->lingers = true;
    tell_owner(job);
    run_log_free(&job->log);
}

static void on_report(void *context, short events)
{
    struct job *job = context;
    char piece[16384];

    /* The keeper then ends whatever is left. */
    if (!events) {
        kill(job->pid, SIGKILL);
        return;
    }
    ssize_t length = recv(job->report.fd, piece, sizeof piece, MSG_DONTWAIT);
    if (length > 0)
        run_log_feed(&job->log, piece, (size_t)length);
    if (length > 0 && job->log.lingers)
        linger(job);
    else if (length == 0 || (length < 0 && errno != EAGAIN && errno != EINTR))
        end(job);
}

/* A session of its own keeps the server's terminal and process group from the command. */
static _Noreturn void become_job(const struct job_request *request, int fds[FD_COUNT])
{
    struct settings settings = settings_share(request->settings);
    struct arena arena = { 0 };
    struct cordon_error err;
    sigset_t none;

    settings.has_report_fd = settings.has_lifeline_fd = settings.quiet = true;
    settings.report_fd = REPORT_FD;
    settings.lifeline_fd = LIFELINE_FD;
    settings.ask_fd = request->owner.asked ? ASK_FD : 0;
    settings.warnings.count = 0;
    /* A keeper that inherited the signal as ignored would never hear of the command's end. */
    sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL }, NULL);
    sigemptyset(&none);
    if (setsid() < 0 || fd_arrange(fds, settings.ask_fd ? FD_COUNT : ASK_FD) < 0 ||
        (settings.ask_fd && fcntl(ASK_FD, F_SETFD, FD_CLOEXEC) < 0) || sigprocmask(SIG_SETMASK, &none, NULL) < 0)
        _exit(EXIT_FAILURE);
    /* The path is canonical, and an approval is for that directory, not for a symlink put there since. */
    int cwd = fd_open_exact(AT_FDCWD, settings.cwd);
    /* A checkout may have a directory that the workspace lacks, and is entered later. */
    cwd = cwd < 0 && settings.checkout ? fd_open_exact(AT_FDCWD, "/") : cwd;
    if (cwd >= 0 && fchdir(cwd) == 0 && close(cwd) == 0)
        _exit(request->run(&arena, &settings, request->command));
    error_format(&err, CORDON_E_CWD, errno, "cannot enter %s", settings.cwd);
    report_error(REPORT_FD, &err);
    _exit(EXIT_FAILURE);
}

static int open_pipe(struct watcher *ours, bool we_write, int *theirs)
{
    int ends[2];

    if (pipe2(ends, O_CLOEXEC) < 0)
        return -1;
    ours->fd = ends[we_write];
    *theirs = ends[!we_write];
    return fcntl(ours->fd, F_SETFL, O_NONBLOCK);
}

static int open_socket(struct watcher *ours, int type, int *theirs)
{
    int ends[2];

    if (socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, ends) < 0)
        return -1;
    ours->fd = ends[0];
    *theirs = ends[1];
    return 0;
}

/* Whatever is sent on the lifeline ends the command, so answers have a socket of their own. */
static int connect_and_fork(struct job *job, const struct job_request *request)
{
    AUTO_CLOSE int input = -1;
    AUTO_CLOSE int output = -1;
    AUTO_CLOSE int errors = -1;
    AUTO_CLOSE int link = -1;
    AUTO_CLOSE int questions = -1;

    if ((request->has_input && open_pipe(&job->input, true, &input) < 0) ||
        open_pipe(&job->outputs[0], false, &output) < 0 || open_pipe(&job->outputs[1], false, &errors) < 0 ||
        open_socket(&job->report, SOCK_STREAM, &link) < 0 ||
        (request->owner.asked && open_socket(&job->questions, SOCK_SEQPACKET, &questions) < 0))
        return -1;
    job->pid = fork();
    if (job->pid == 0)
        become_job(request, (int[FD_COUNT]){ input, output, errors, link, link, questions });
    return job->pid < 0 ? -1 : 0;
}

int job_start(struct loop *loop, const struct job_request *request, struct job **out, struct cordon_error *err)
{
    struct job *job = malloc(sizeof *job);

    if (!job)
        return error_no_memory(err);
    *job = (struct job){
        .owner = request->owner,
        .is_marked = request->is_marked,
        .input = { -1, 0, .ready = on_input, .context = job },
        .outputs = { { -1, POLLIN, request->is_held, .ready = on_stdout, .context = job },
                     { -1, POLLIN, request->is_held, .ready = on_stderr, .context = job } },
        .report = { -1, POLLIN, .ready = on_report, .context = job },
        .questions = { -1, POLLIN, .ready = on_question, .context = job },
    };
    if ((request->has_input && loop_add(loop, &job->input) < 0) || loop_add(loop, &job->outputs[0]) < 0 ||
        loop_add(loop, &job->outputs[1]) < 0 || loop_add(loop, &job->report) < 0 ||
        (request->owner.asked && loop_add(loop, &job->questions) < 0) || connect_and_fork(job, request) < 0) {
        error_format(err, CORDON_E_SPAWN, errno, "cannot start a process");
        job_free(job);
        return -1;
    }
    if (request->tenants)
        join_tenants(job, request->tenants);
    *out = job;
    return 0;
}

bool job_write(struct job *job, const char *bytes, size_t length, bool is_last)
{
    if (job->input.fd < 0 || job->input_ends)
        return false;
    text_append(&job->unwritten.text, bytes, length);
    job->input_ends = is_last;
    job->input.events = POLLOUT;
    return true;
}

size_t job_input_waiting(const struct job *job)
{
    return outbox_waiting(&job->unwritten);
}

void job_abort(struct job *job)
{
    if (job->is_aborted)
        return;
    job->is_aborted = true;
    end_questions(job);
    shutdown(job->report.fd, SHUT_WR);
    job->report.deadline_ms = clock_now_ms() + PATIENCE_MS;
}

void job_abandon(struct job *job)
{
    forget_owner(job);
    job_abort(job);
}

void tenants_evict(struct tenants *tenants, bool only_marked)
{
    for (struct job *job = tenants->first, *next; job; job = next) {
        next = job->next_tenant;
        if (only_marked && !job->is_marked)
            continue;
        leave_tenants(job);
        if (job->lingers)
            job_abort(job);
    }
}

size_t tenants_trim(struct tenants *tenants, size_t most)
{
    size_t count = 0;

    for (struct job *job = tenants->first, *next; job; job = next) {
        next = job->next_tenant;
        if (!job->lingers || ++count <= most)
            continue;
        leave_tenants(job);
        job_abort(job);
    }
    return count;
}
