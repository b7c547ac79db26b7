name: Checkers
limits: {time: 2s, memory: 256MB}
checker: checker.py
validator: validator.py
samples: samples/*.in

groups:
  - name: small
    points: 40
    validator_args: "10"
    tests:
      - tests/small-*.in
      - {generate: "generators/walk.py --n 9 --kings 6 --seed {seed}", count: 2}
      - {generate: "generators/walk.py --n 10 --tight --kings 12 --seed {seed}", count: 2}
      - {generate: "generators/walk.py --n 10 --kings 50 --seed {seed}"}
      - {generate: "generators/loops.py --n 10 --flaw ends --seed {seed}"}

  - name: large
    points: 40
    needs: [small]
    tests:
      - tests/large-*.in
      - {generate: "generators/walk.py --n 11 --tight --seed {seed}"}
      - {generate: "generators/walk.py --n 29 --tight --kings 40 --seed {seed}"}
      - {generate: "generators/walk.py --n 30 --tight --kings 80 --seed {seed}", count: 2}
      - {generate: "generators/walk.py --n 30 --kings 450 --seed {seed}"}
      - {generate: "generators/walk.py --n 30 --jumps 1 --kings 450 --seed {seed}"}
      - {generate: "generators/walk.py --n 30 --tight --flaw king --seed {seed}"}
      - {generate: "generators/walk.py --n 29 --tight --flaw piece --seed {seed}"}
      - {generate: "generators/walk.py --n 30 --tight --flaw stray --seed {seed}"}
      - {generate: "generators/walk.py --n 30 --flaw border --seed {seed}"}
      - {generate: "generators/walk.py --n 25 --flaw branch --seed {seed}"}
      - {generate: "generators/walk.py --n 30 --tight --flaw middle --seed {seed}"}
      - {generate: "generators/walk.py --n 20 --tight --flaw relay --seed {seed}"}
      - {generate: "generators/walk.py --n 30 --jumps 25 --flaw island --seed {seed}"}

  # No board here has a win, so without `needs` a bare "impossible" would earn these points.
  - name: loops
    points: 20
    needs: [small, large]
    validator_args: "30 0"
    tests:
      - {generate: "generators/loops.py --n 30 --flaw border --seed {seed}"}
      - {generate: "generators/loops.py --n 30 --flaw king --seed {seed}"}
      - {generate: "generators/loops.py --n 30 --flaw island --seed {seed}"}
      - {generate: "generators/loops.py --n 30 --flaw ends --seed {seed}"}
      - {generate: "generators/loops.py --n 29 --flaw start --seed {seed}"}

model: solutions/euler.py
solutions:
  solutions/euler.py: AC
  solutions/greedy.cpp: AC
  solutions/backtrack.py: {verdict: TLE, score: 80, groups: {small: AC, large: AC, loops: TLE}}
  solutions/first_king_only.py: WA
  solutions/kings_do_not_block.py: WA
  solutions/lands_on_piece.py: WA
  solutions/no_restore.py: WA
  solutions/parity_only.py: WA
  solutions/reuses_pieces.py: WA
  solutions/swaps_row_and_column.py: WA
  solutions/wraps_around.py: WA

stress: {generate: "generators/small.py {seed}", brute: solutions/backtrack.py}
