#include <stdio.h>

int main(void) {
    int t, n, m;
    if (scanf("%d", &t) != 1) return 1;
    while (t-- && scanf("%d %d", &n, &m) == 2)
        printf("%d %d\n", n < 2 ? n : 2, m < 2 ? m : 2);
    return 0;
}
