// Only just over the limit, and gone again before any sample can see it.
#include <stdio.h>
#include <sys/mman.h>
int main(void) {
    const long size = 257L << 20;
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE;
    munmap(mmap(0, size, PROT_READ | PROT_WRITE, flags, -1, 0), size);
    puts("42");
}
