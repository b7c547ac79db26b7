// Wrong: keeps the exact counts in 32 bits and reduces them only at the end.
#include <cstdint>
#include <cstdio>

std::uint32_t choose[61][61];

int main() {
    for (int n = 0; n <= 60; n++) {
        choose[n][0] = 1;
        for (int k = 1; k <= n; k++) choose[n][k] = choose[n - 1][k - 1] + choose[n - 1][k];
    }
    int t, n;
    if (std::scanf("%d", &t) != 1) return 1;
    while (t-- && std::scanf("%d", &n) == 1) {
        std::uint32_t first = 0, second = 0;
        for (int cards = 2; cards <= n; cards += 2) {
            first = choose[cards - 1][cards / 2] + second;
            second = choose[cards][cards / 2] - first - 1;
        }
        std::printf("%u %u 1\n", first % 998244353, second % 998244353);
    }
}
