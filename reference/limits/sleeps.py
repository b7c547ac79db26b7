import time

time.sleep(10)
print(42)
