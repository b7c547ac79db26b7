#include <cstdio>

int main() {
    int t;
    if (std::scanf("%d", &t) != 1) return 1;
    while (t--) {
        int n, highest[101] = {0}, lowest = 0;
        if (std::scanf("%d", &n) != 1) return 1;
        for (int i = 1; i <= n; i++) {
            int step;
            if (std::scanf("%d", &step) != 1) return 1;
            highest[i] = highest[i - 1] + step;
            lowest += lowest >= step ? -step : step;
        }
        if (lowest != highest[n]) {
            std::puts("-1");
            continue;
        }
        for (int i = 1; i <= n; i++) std::printf("%d%c", highest[i], i < n ? ' ' : '\n');
    }
}
