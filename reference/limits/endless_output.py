while True:
    try:
        print("42 " * 100)
    except OSError:
        pass
