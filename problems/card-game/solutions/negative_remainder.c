/* Wrong: subtracts reduced counts, and C's % leaves a negative difference negative. */
#include <stdio.h>

#define MOD 998244353

long long choose[61][61];

int main(void) {
    for (int n = 0; n <= 60; n++) {
        choose[n][0] = 1;
        for (int k = 1; k <= n; k++) choose[n][k] = (choose[n - 1][k - 1] + choose[n - 1][k]) % MOD;
    }
    int t, n;
    if (scanf("%d", &t) != 1) return 1;
    while (t-- && scanf("%d", &n) == 1) {
        long long first = 0, second = 0;
        for (int cards = 2; cards <= n; cards += 2) {
            first = (choose[cards - 1][cards / 2] + second) % MOD;
            second = (choose[cards][cards / 2] - first - 1) % MOD;
        }
        printf("%lld %lld 1\n", first, second);
    }
    return 0;
}
