#include <cstdio>
int main() {
    volatile char *block = new char[1L << 30];
    block[0] = 42;
    printf("%d\n", block[0]);
}
