/* Stands in for a running command. */
#include "process/posix/minding.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "system/posix/signal_pipe.h"

static const int caught[] = { SIGCHLD, SIGHUP,  SIGINT,   SIGQUIT, SIGTERM, SIGUSR1,
                              SIGUSR2, SIGALRM, SIGWINCH, SIGTSTP, SIGCONT };

struct state {
    struct minding *minding;
    struct outcome outcome;
    int64_t deadline_ms;
    bool is_ending, got_interrupt, got_stop;
};

int minding_catch_signals(void)
{
    return signal_pipe_open(caught, COUNT_OF(caught));
}

void minding_release_signals(int fd)
{
    signal_pipe_close(fd, caught, COUNT_OF(caught));
}

static void forward(struct state *state, int signal_number)
{
    state->got_interrupt |= signal_number == SIGINT;
    state->got_stop |= signal_number == SIGTSTP;
    if (signal_number == SIGCONT)
        foreground_resume(&state->minding->foreground);
    kill(-state->minding->offspring.first, signal_number);
}

/* SIGTERM, and SIGKILL a second later. */
static void end_command(struct state *state)
{
    struct offspring *offspring = &state->minding->offspring;

    if (state->is_ending) {
        offspring_kill(offspring);
    } else {
        offspring_signal(offspring, SIGTERM);
        offspring_signal(offspring, SIGCONT);
    }
    state->deadline_ms = state->is_ending ? 0 : clock_now_ms() + GRACE_MS;
    state->is_ending = true;
}

/* Ctrl-Z has missed cordon's own group if the terminal was lent. In an orphaned group the stop does nothing. */
static void stop_too(struct state *state, int signal_number)
{
    bool was_lent = foreground_take_back(&state->minding->foreground);
    struct sigaction before;

    state->got_stop = false;
    sigaction(signal_number, &(struct sigaction){ .sa_handler = SIG_DFL }, &before);
    kill(was_lent ? 0 : getpid(), signal_number);
    sigaction(signal_number, &before, NULL);
    if (signal_number == SIGTSTP)
        forward(state, SIGCONT);
}

static bool has_ended(struct state *state, int *status)
{
    struct foreground *foreground = &state->minding->foreground;
    pid_t command = state->minding->offspring.first;

    if (waitpid(command, status, WNOHANG | WUNTRACED) != command)
        return false;
    if (!WIFSTOPPED(*status))
        return true;
    int signal_number = WSTOPSIG(*status);
    if ((signal_number == SIGTTIN || signal_number == SIGTTOU) && foreground_lend(foreground))
        kill(-command, SIGCONT);
    else if (signal_number != SIGSTOP && !state->is_ending && (foreground->fd >= 0 || state->got_stop))
        stop_too(state, signal_number);
    return false;
}

static void conclude(struct state *state, const struct limits *limits, int status)
{
    struct outcome *outcome = &state->outcome;

    outcome->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    outcome->code = outcome->timed_out ? EXIT_TIMED_OUT
                    : outcome->signal  ? EXIT_SIGNALLED + outcome->signal
                                       : WEXITSTATUS(status);
    bool was_lent = foreground_take_back(&state->minding->foreground);
    outcome->interrupted = outcome->signal == SIGINT && (state->got_interrupt || was_lent);
    /* A script that waits for cordon must have its Ctrl-C too, or it goes on. */
    if (outcome->interrupted && !state->got_interrupt)
        kill(0, SIGINT);
    if (outcome->signal == SIGXFSZ && limits->values[LIMIT_FILE_SIZE])
        outcome->limit = limit_name(LIMIT_FILE_SIZE);
    if (outcome->signal == SIGXCPU && limits->values[LIMIT_CPU])
        outcome->limit = limit_name(LIMIT_CPU);
}

struct outcome minding_see_through(struct minding *minding, const struct child_orders *orders)
{
    struct state state = { minding, .deadline_ms = orders->timeout_ms ? clock_now_ms() + orders->timeout_ms : 0 };
    int status = 0;

    while (!has_ended(&state, &status)) {
        struct pollfd polled[] = {
            { minding->signals_fd, POLLIN, 0 },
            { state.is_ending ? -1 : orders->lifeline_fd, POLLIN, 0 },
            tap_interest(&minding->tap),
        };
        poll(polled, COUNT_OF(polled), clock_wait_ms(state.deadline_ms));
        for (int signal_number; (signal_number = signal_pipe_take(minding->signals_fd));)
            if (signal_number != SIGCHLD)
                forward(&state, signal_number);
        if (polled[2].revents)
            tap_pump(&minding->tap);
        state.outcome.aborted |= polled[1].revents != 0;
        if (polled[1].revents || clock_wait_ms(state.deadline_ms) == 0) {
            state.outcome.timed_out = !state.outcome.aborted;
            end_command(&state);
        }
    }
    minding->offspring.first_is_reaped = true;
    for (int signal_number; (signal_number = signal_pipe_take(minding->signals_fd));)
        state.got_interrupt |= signal_number == SIGINT;
    conclude(&state, orders->limits, status);
    return state.outcome;
}
