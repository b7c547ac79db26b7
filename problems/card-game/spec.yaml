name: Card Game
limits: {time: 2s, memory: 256MB}
validator: validator.py
samples: samples/*.in

tests:
  - tests/*.in
  # Two orders, for solutions that carry something over from one case to the next.
  - {generate: "generators/all_decks.py {seed}", count: 2}
  - {generate: "generators/random_decks.py --n 56 60 --seed {seed}"}

model: solutions/recurrence.py
solutions:
  solutions/recurrence.py: AC
  solutions/first_deviation.py: AC
  solutions/BigCounts.java: AC
  solutions/brute.py: TLE
  solutions/float_binomials.py: WA
  solutions/keeps_the_lead.py: WA
  solutions/negative_remainder.c: WA
  solutions/no_modulo.py: WA
  solutions/overflow.cpp: WA
  solutions/wrong_modulus.py: WA

# Overflow and a wrong modulus show only from n = 34, far beyond brute.py. The reference is
# therefore a quick solution that shares no formula with the model.
stress:
  generate: "generators/random_decks.py --t 1 3 --seed {seed}"
  brute: solutions/first_deviation.py
