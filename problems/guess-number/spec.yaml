name: Guess the Number
limits: {time: 1s, memory: 256MB}
interactor: interactor.py
validator: validator.py
samples: samples/*.in

tests:
  - tests/*.in
  - {generate: "generators/secret.py 1000000000 {seed}", count: 4}
  - {generate: "generators/secret.py 1024 {seed}", count: 2}

model: solutions/halving.py
solutions:
  solutions/halving.py: AC
  solutions/halving.cpp: AC
  solutions/rounds_down.py: WA
  solutions/crashes_after_a_bad_guess.py: WA
  solutions/spins_after_a_bad_guess.py: WA
  solutions/exits_early.py: WA
  solutions/crashes.py: RE
  solutions/forgets_to_flush.py: TLE

stress: {generate: "generators/secret.py 20 {seed}"}
