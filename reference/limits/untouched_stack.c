#include <stdio.h>
int main(void) {
    volatile char block[1L << 30];
    block[0] = 42;
    printf("%d\n", block[0]);
}
