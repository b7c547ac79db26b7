#include <cstdlib>
#include <cstring>
char *volatile kept;
// Would stop by itself at 2 GB.
int main() {
    for (int i = 0; i < 2048; i++) memset(kept = (char *)malloc(1 << 20), 1, 1 << 20);
}
