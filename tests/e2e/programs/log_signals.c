/* Prints "ready", then the number of each signal that arrives. The last real-time signal makes it exit with 7. */
#include <signal.h>
#include <stdio.h>

int main(void)
{
    sigset_t all;

    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    setvbuf(stdout, NULL, _IOLBF, 0);
    puts("ready");
    for (int number; (number = sigwaitinfo(&all, NULL)) != SIGRTMAX;)
        if (number > 0)
            printf("signal %d\n", number);
    return 7;
}
