#include <cstdio>
int depth(int n) {
    volatile int frame[16] = {1};
    return n == 0 ? 0 : depth(n - 1) + frame[0];
}
int main() { printf("%d\n", depth(1000000) - 999958); }
