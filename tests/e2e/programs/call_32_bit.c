/* Makes getpid() through the 32-bit entry, whose calls have other numbers. Exits with 0 if that worked. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int main(void)
{
#ifdef __x86_64__
    enum { GETPID_32 = 20 };
    int result = GETPID_32;

    __asm__ volatile("int $0x80" : "+a"(result) : : "r8", "r9", "r10", "r11", "memory");
    if (result == getpid())
        return 0;
    fprintf(stderr, "%s\n", strerror(-result));
#endif
    return 1;
}
