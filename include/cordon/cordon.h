/* The public interface of libcordon. */
#ifndef CORDON_CORDON_H
#define CORDON_CORDON_H

#ifdef __cplusplus
extern "C" {
#endif

/* The library's version, such as "0.1.0". */
const char *cordon_version(void);

/*
 * Runs cordon's command line and returns its exit status. It takes over the process (signal mask, descriptors,
 * children), so call it from main(), before any thread is started, and exit with its result.
 */
int cordon_main(int argc, char **argv);

#ifdef __cplusplus
}
#endif

#endif
