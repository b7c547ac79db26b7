#include <stdio.h>
int main(void) {
    volatile char block[270L << 20];
    for (unsigned long i = 0; i < sizeof block; i += 4096) block[i] = 1;
    puts("42");
}
