#include <cstdio>
#include <cstring>

int n, total;
char board[32][32], work[32][32];
int rows[900], columns[900];

bool jump(int &r, int &c) {
    for (int dr = -1; dr <= 1; dr += 2)
        for (int dc = -1; dc <= 1; dc += 2) {
            int nr = r + 2 * dr, nc = c + 2 * dc;
            if (nr < 0 || nr >= n || nc < 0 || nc >= n) continue;
            if (work[r + dr][c + dc] != 'o' || work[nr][nc] != '+') continue;
            work[r][c] = work[r + dr][c + dc] = '+';
            r = nr;
            c = nc;
            return true;
        }
    return false;
}

bool wins(int r, int c) {
    std::memcpy(work, board, sizeof board);
    int length = 0;
    do {
        rows[length] = r;
        columns[length++] = c;
    } while (jump(r, c));
    return length == total + 1;
}

int main() {
    if (std::scanf("%d", &n) != 1) return 1;
    for (int r = 0; r < n; r++) {
        if (std::scanf("%31s", board[r]) != 1) return 1;
        for (int c = 0; c < n; c++) total += board[r][c] == 'o';
    }
    for (int r = 0; r < n; r++)
        for (int c = 0; c < n; c++)
            if (board[r][c] == 'K' && wins(r, c)) {
                for (int i = 0; i <= total; i++)
                    std::printf("%d %d\n", rows[i] + 1, columns[i] + 1);
                return 0;
            }
    std::puts("impossible");
}
