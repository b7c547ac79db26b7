# Takes the reply for a number. Its guess was legal, so the crash is the verdict.
print((int(input()) + 1) // 2, flush=True)
int(input())
