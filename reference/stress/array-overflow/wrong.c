// Wrong: the sum does not fit in 32 bits.
#include <stdio.h>

int main(void) {
    int n;
    unsigned sum = 0, x;
    if (scanf("%d", &n) != 1) return 1;
    while (n-- && scanf("%u", &x) == 1) sum += x;
    printf("%d\n", (int)sum);
}
