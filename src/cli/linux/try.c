/* cordon try: runs a command in a new checkout, shows what it changed, and asks what to do with that. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include "base/fd.h"
#include "cli/checkout.h"
#include "cli/cli.h"

struct trial {
    struct invocation *invocation;
    struct settings settings; /* Loaded. */
    const char *name;
};

static int act(const struct trial *trial, const char *action, bool name_status)
{
    char *operands[] = { (char *)action, (char *)trial->name, NULL };
    struct invocation invocation = { trial->invocation->arena, trial->settings, .name_status = name_status,
                                     .operands = operands };

    return cli_checkout_with(&invocation, true);
}

static int create(struct trial *trial, struct cordon_error *err)
{
    struct invocation *invocation = trial->invocation;
    AUTO_CHECKOUT struct checkout checkout = CHECKOUT_UNSET(invocation->arena, err);
    unsigned random;

    if (getrandom(&random, sizeof random, 0) < 0 ||
        !(trial->name = arena_printf(invocation->arena, "try-%06x", random >> 8)))
        return error_no_memory(err);
    /* The run loads the configuration itself, and gives its warnings. */
    trial->settings.quiet = true;
    if (cli_load_config(invocation->arena, &trial->settings, err) < 0 ||
        checkout_create(&checkout, &trial->settings, trial->name, invocation->kind) < 0)
        return -1;
    cli_tell_notes(&checkout);
    return 0;
}

/* The terminal sends its signals to the child too. Others are passed on, and end the trial with no question. */
static int await(pid_t child, const sigset_t *watched, bool *is_signalled)
{
    siginfo_t info;
    int status;

    while (waitpid(child, &status, WNOHANG) == 0) {
        if (sigwaitinfo(watched, &info) < 0 || info.si_signo == SIGCHLD)
            continue;
        *is_signalled |= info.si_code != SI_KERNEL || info.si_signo == SIGHUP;
        if (info.si_code != SI_KERNEL)
            kill(child, info.si_signo);
    }
    return WIFSIGNALED(status) ? EXIT_SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status);
}

/* In a child, since a run moves to where the workspace cannot be seen. */
static int run(struct trial *trial, bool *is_signalled)
{
    static const int signals[] = { SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM };
    pid_t self = getpid();
    struct cordon_error err;
    sigset_t watched, before;

    sigemptyset(&watched);
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaddset(&watched, signals[i]);
    sigprocmask(SIG_BLOCK, &watched, &before);
    pid_t child = fork();
    if (child == 0) {
        trial->invocation->settings.checkout = trial->name;
        sigprocmask(SIG_SETMASK, &before, NULL);
        _exit(prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0) < 0 || getppid() != self ? EXIT_CORDON_FAILED
                                                                                 : cli_run(trial->invocation));
    }
    if (child < 0)
        error_format(&err, CORDON_E_SPAWN, errno, "cannot start a process");
    int status = child < 0 ? cli_fail(&err) : await(child, &watched, is_signalled);
    while (sigtimedwait(&watched, NULL, &(struct timespec){ 0 }) > 0) {
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    return status;
}

static int count_changes(const struct trial *trial, size_t *listed, size_t *others, struct cordon_error *err)
{
    AUTO_CHECKOUT struct checkout checkout = CHECKOUT_UNSET(trial->invocation->arena, err);
    status_list statuses = { 0 };

    if (checkout_open(&checkout, &trial->settings, trial->name, CHECKOUT_TO_SHARE) < 0 ||
        checkout_statuses(&checkout, &statuses, others) < 0)
        return -1;
    *listed = statuses.count;
    /* A commit or a stash is work too, though no file differs. */
    *others += !*listed && checkout_has_own_history(&checkout);
    return 0;
}

/* What was typed ahead is no answer: the command could have asked for it. */
static char ask(int terminal)
{
    char line[64];

    tcflush(terminal, TCIFLUSH);
    dprintf(terminal, "Apply these changes? [y]es, [n]o and discard them, [d]iff, [K]eep for later: ");
    ssize_t length = read(terminal, line, sizeof line - 1);
    if (length <= 0)
        dprintf(terminal, "\n");
    line[length > 0 ? length : 0] = '\0';
    line[strcspn(line, "\r\n")] = '\0';
    static const char *const words[] = { "yes", "no", "diff", "keep" };
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (*line && strncasecmp(line, words[i], strlen(line)) == 0)
            return *words[i];
    return *line ? '?' : 'k';
}

/* Gives the status of what was chosen. */
static int settle(const struct trial *trial, bool may_ask)
{
    AUTO_CLOSE int terminal = may_ask && isatty(STDIN_FILENO) ? open("/dev/tty", O_RDWR | O_NOCTTY | O_CLOEXEC) : -1;
    const char *name = trial->name;
    char answer = 'k';

    while (terminal >= 0 && tcgetpgrp(terminal) == getpgrp() && strchr("d?", answer = ask(terminal)))
        if (answer == 'd')
            act(trial, "diff", false);
    if (answer == 'n')
        return act(trial, "discard", false);
    int status = answer == 'y' ? act(trial, "apply", false) : 0;
    if (answer == 'y' && status == 0)
        dprintf(STDERR_FILENO, "cordon: `cordon checkout undo %s` takes that back, until you discard the checkout\n",
                name);
    else
        dprintf(STDERR_FILENO,
                "cordon: the changes are kept in checkout %s; see `cordon checkout diff|apply|discard %s`\n", name,
                name);
    return status;
}

int cli_try(struct invocation *invocation)
{
    struct trial trial = { invocation, settings_share(&invocation->settings), NULL };
    struct cordon_error err;
    bool is_signalled = false;
    size_t listed, others;

    sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL }, NULL);
    if (cli_check_command(invocation, &err) < 0 || create(&trial, &err) < 0)
        return cli_fail(&err);
    int status = run(&trial, &is_signalled);
    if (count_changes(&trial, &listed, &others, &err) < 0)
        return cli_fail(&err);
    /* Standard output is the command's. */
    if (dup2(STDERR_FILENO, STDOUT_FILENO) < 0 || (!listed && !others)) {
        if (status != EXIT_CORDON_FAILED && !invocation->settings.quiet)
            dprintf(STDERR_FILENO, "cordon: the command changed nothing in the workspace\n");
        act(&trial, "discard", false);
        return status;
    }
    act(&trial, "diff", true);
    if (others)
        dprintf(STDERR_FILENO, "cordon: %s changes to directories or to git's own files\n",
                listed ? "there are also" : "there are only");
    int settled = settle(&trial, !is_signalled);
    return status ? status : settled;
}
