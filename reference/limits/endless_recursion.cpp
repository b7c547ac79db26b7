int depth(int n) {
    volatile int frame[64] = {n};
    return n < 0 ? 0 : depth(n + 1) + frame[0];
}
int main() { return depth(0); }
