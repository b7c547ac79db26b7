// Reads one byte in every 2 MB: nothing becomes resident, but each read costs a page table.
#include <stdio.h>
#include <sys/mman.h>
int main(void) {
    const long size = 250L << 30;
    volatile char *block = mmap(0, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    long sum = 42;
    for (long i = 0; i < size; i += 2 << 20) sum += block[i];
    printf("%ld\n", sum);
}
