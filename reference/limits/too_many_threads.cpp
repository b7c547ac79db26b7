#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>
int main() {
    for (int i = 0; i < 1000; i++)
        std::thread([] { std::this_thread::sleep_for(std::chrono::seconds(3)); }).detach();
    puts("42");
}
