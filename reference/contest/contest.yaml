name: Practice round
rules: icpc
duration: 3h
freeze: 30min
problems:
  A: ../../problems/immobile-knight
  B: ../../problems/array-recovery
  C: ../../problems/card-game
  D: ../../problems/checkers
submissions: log.csv
