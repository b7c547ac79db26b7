# Wrong: takes items greedily by value per weight.
n, room = map(int, input().split())
items = zip(map(int, input().split()), map(int, input().split()))
total = 0
for weight, value in sorted(items, key=lambda item: -item[1] / item[0]):
    if weight <= room:
        room -= weight
        total += value
print(total)
