name: Array Recovery
limits: {time: 2s, memory: 256MB}
validator: validator.py
samples: samples/*.in

tests:
  - tests/*.in
  - {generate: "generators/steps.py --n 1 5 --max-d 4 --kinds uniform --seed {seed}"}
  - {generate: "generators/steps.py --n 2 10 --kinds unique tie dip --seed {seed}"}
  - {generate: "generators/steps.py --n 1 100 --kinds uniform unique tie dip last --seed {seed}"}
  - {generate: "generators/steps.py --kinds unique --seed {seed}"}
  - {generate: "generators/steps.py --kinds unique tie last --seed {seed}"}
  - {generate: "generators/steps.py --kinds uniform max --seed {seed}"}

model: solutions/prefix_sums.py
solutions:
  solutions/prefix_sums.py: AC
  solutions/brute.py: AC
  solutions/lowest_and_highest.cpp: AC
  solutions/compares_steps.py: WA
  solutions/forbids_reaching_zero.py: WA
  solutions/forgets_zero.py: WA
  solutions/skips_last_step.py: WA
  solutions/stale_flag.py: WA

stress: {generate: "generators/small.py {seed}", brute: solutions/brute.py}
