"""The a+b problem that several workloads use."""

import random

PYTHON = "a, b = map(int, input().split())\nprint(a + b)\n"
CPP = """#include <bits/stdc++.h>
int main() { long long a, b; std::cin >> a >> b; std::cout << a + b << "\\n"; }
"""
JAVA = """import java.util.Scanner;
public class Main {
    public static void main(String[] args) {
        Scanner in = new Scanner(System.in);
        System.out.println(in.nextLong() + in.nextLong());
    }
}
"""


def tests(count: int, folder: str = "test", answer_suffix: str = "out") -> dict[str, str]:
    """By default in the layout that both oj and judge read."""
    chance = random.Random(count)
    files = {}
    for number in range(count):
        a, b = chance.randrange(10**9), chance.randrange(10**9)
        files[f"{folder}/{number}.in"] = f"{a} {b}\n"
        files[f"{folder}/{number}.{answer_suffix}"] = f"{a + b}\n"
    return files
