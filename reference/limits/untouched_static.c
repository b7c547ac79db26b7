#include <stdio.h>
static volatile char block[1L << 30];
int main(void) { printf("%d\n", 42 + block[12345]); }
