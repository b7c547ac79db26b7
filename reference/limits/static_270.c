#include <stdio.h>
static volatile char block[270L << 20];
int main(void) {
    for (unsigned long i = 0; i < sizeof block; i += 4096) block[i] = 1;
    puts("42");
}
