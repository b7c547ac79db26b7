#include <stdio.h>

int main(void) {
    int t;
    scanf("%d", &t);
    while (t--) printf("%d\n", answer);
}
