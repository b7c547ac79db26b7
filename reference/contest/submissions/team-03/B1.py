def recover(steps):
    values = []
    value = 0
    for step in steps:
        if 0 < step <= value:
            return [-1]
        value += step
        values.append(value)
    return values


for _ in range(int(input())):
    input()
    print(*recover(map(int, input().split())))
