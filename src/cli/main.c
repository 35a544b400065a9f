/* The program: libcordon's command line. */
#include "cordon/cordon.h"

int main(int argc, char **argv)
{
    return cordon_main(argc, argv);
}
