/* The whole program, on a system for which there is no back end. It runs no command, in any mode. */
#include <stdio.h>
#include <string.h>

#include "base/exit_status.h"

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "--version") == 0)
        return puts("cordon " CORDON_VERSION) < 0 ? EXIT_CORDON_FAILED : 0;
    fputs("cordon: backend-unsupported: sandbox unsupported on this platform; use Linux, macOS or Windows\n", stderr);
    return EXIT_CORDON_FAILED;
}
