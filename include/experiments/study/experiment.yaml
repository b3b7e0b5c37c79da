name: study
description: Chooses points, solves each of them, and adds up the results.
tags: [example]
params:
  POINTS: {default: 3, minimum: 0, maximum: 10000}
steps:
  prepare:
    command: seq 100 >mesh.dat; { echo SCALE; seq "$POINTS"; } >points.csv
    outputs: [mesh.dat, points.csv]
  solve:
    needs: [prepare]
    sweep: {from: prepare, file: points.csv}
    command: awk -v scale="$SCALE" '{ sum += $1 } END { print sum * scale }' prepare/mesh.dat >out.txt
    outputs: [out.txt]
  reduce:
    needs: [solve]
    command: find solve/ -name out.txt -exec cat {} + | awk '{ sum += $1 } END { print "total", sum + 0 }' | tee all.txt
    outputs: [all.txt]
    metrics:
      total: {pattern: 'total (\d+)'}
