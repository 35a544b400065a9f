/* stream_output OPTION... -- COMMAND...: copies what the callback gets to this program's own streams. */
#include "expect.h"

static void copy(void *context, int stream, const char *bytes, size_t length)
{
    FILE **files = context;

    EXPECT((stream == 1 || stream == 2) && length > 0);
    EXPECT(fwrite(bytes, 1, length, files[stream]) == length && fflush(files[stream]) == 0);
}

int main(int argc, char **argv)
{
    cordon_policy *policy = policy_from(&argv);
    cordon_process *process = spawn(policy, (const char *const *)argv, PIPES);
    int status = cordon_process_wait(process, copy, (FILE *[]){ NULL, stdout, stderr }, NULL);

    (void)argc;
    cordon_process_free(process);
    cordon_policy_free(policy);
    return status;
}
