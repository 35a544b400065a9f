/* Where the process begins. It makes things as main() expects them. */
#include <stdlib.h>

#include "base/exit_status.h"
#include "system/system.h"
#include "system/windows/descriptor.h"
#include "system/windows/native.h"
#include "system/windows/pump.h"
#include "system/windows/variables.h"

const struct system_traits system_traits = {
    .name = "Windows",
    .shell = "powershell",
    .program_suffix = ".exe",
    .list_separator = ';',
    .has_drives = true,
    .folds_case = true,
};

/* MinGW can be built to expand wildcards in arguments. */
int _dowildcard = 0;

int main(int argc, char **argv);
int wmain(int argc, wchar_t **wide_argv);

int wmain(int argc, wchar_t **wide_argv)
{
    /* The working directory is a workspace, where a confined command may have left a DLL. */
    if (!SetDefaultDllDirectories(LOAD_LIBRARY_SEARCH_SYSTEM32))
        return EXIT_CORDON_FAILED;
    /* A drive without a disk is an error, and no question for the user. */
    SetThreadErrorMode(SEM_FAILCRITICALERRORS, NULL);
    descriptor_inherit();
    static char **argv;
    if (!(argv = calloc((size_t)argc + 1, sizeof *argv)) || variables_load() < 0 || atexit(pump_finish_writes) != 0)
        return EXIT_CORDON_FAILED;
    for (int i = 0; i < argc; i++)
        if (!(argv[i] = native_narrow(wide_argv[i])))
            return EXIT_CORDON_FAILED;
    return main(argc, argv);
}
