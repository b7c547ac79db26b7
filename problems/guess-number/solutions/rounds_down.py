# Keeps the guess in the range, so it never reaches n.
low, high = 1, int(input())
while True:
    guess = (low + high) // 2
    print(guess, flush=True)
    reply = input()
    if reply == "correct":
        break
    if reply == "higher":
        low = guess
    else:
        high = guess
