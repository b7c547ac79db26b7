import sys
from functools import lru_cache

sys.setrecursionlimit(10**6)


# The cache makes each level recurse in C as well.
@lru_cache(None)
def depth(n):
    return n and depth(n - 1) + 1


print(depth(100042 if sys.version_info < (3, 12) else 42) % 1000)
