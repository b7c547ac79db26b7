// Four threads of 0.7 s each: none is over the limit, but their sum is.
#include <cstdio>
#include <ctime>
#include <thread>
void work() {
    timespec used;
    do clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    while (used.tv_sec == 0 && used.tv_nsec < 700000000);
}
int main() {
    std::thread threads[4];
    for (auto &thread : threads) thread = std::thread(work);
    for (auto &thread : threads) thread.join();
    puts("42");
}
