# Wrong: misses occurrences that overlap.
print(input().count(input()))
