#include <cstdio>
#include <vector>
int main() {
    std::vector<char> block(1L << 50);
    printf("%d\n", block[5]);
}
