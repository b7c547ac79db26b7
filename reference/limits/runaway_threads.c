// The main thread leaves first, and the others fill up to 2 GB between them.
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
char *volatile kept;
void *fill(void *unused) {
    for (int i = 0; i < 256; i++) memset(kept = malloc(1 << 20), 1, 1 << 20);
    return unused;
}
int main(void) {
    pthread_t thread;
    for (int i = 0; i < 8; i++) pthread_create(&thread, 0, fill, 0);
    pthread_exit(0);
}
