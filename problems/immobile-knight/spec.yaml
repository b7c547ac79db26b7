name: Immobile Knight
limits: {time: 2s, memory: 256MB}
checker: checker.py
validator: validator.py
samples: samples/*.in

tests:
  - tests/*.in
  # Two orders, for solutions that carry something over from one board to the next.
  - {generate: "generators/all_boards.py {seed}", count: 2}
  - {generate: "generators/random_boards.py --min-t 64 --max-side 4 --seed {seed}"}

model: solutions/centre.py
solutions:
  solutions/centre.py: AC
  solutions/brute.py: AC
  solutions/clamp.c: AC
  solutions/corner.py: WA
  solutions/forward_moves_only.py: WA
  solutions/off_the_board.py: WA
  solutions/only_three_by_three.py: WA
  solutions/swaps_row_and_column.py: WA
  solutions/zero_based.py: WA

stress:
  generate: "generators/random_boards.py --max-t 8 --seed {seed}"
  brute: solutions/brute.py
