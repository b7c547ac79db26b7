# Wrong: an element that overtakes the left half counts once, not once for each that it passes.
def sort(a):
    if len(a) < 2:
        return a, 0
    left, x = sort(a[:len(a) // 2])
    right, y = sort(a[len(a) // 2:])
    return sorted(a), x + y + sum(value < left[-1] for value in right)


input()
print(sort(list(map(int, input().split())))[1])
