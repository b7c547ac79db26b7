#include <cstdio>
#include <cstdlib>
int main() {
    const long size = 270L << 20;
    volatile char *block = (char *)malloc(size);
    for (long i = 0; i < size; i += 4096) block[i] = 1;
    puts("42");
}
