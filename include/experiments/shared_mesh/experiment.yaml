name: shared_mesh
description: All points read one copy of the mesh, and the next run does not send it again.
tags: [example]
command: awk -v column="$COLUMN" '{ sum += $column } END { print sum }' mesh.dat >sum.txt
sweep: {COLUMN: [1, 2, 3]}
inputs: [{path: mesh.dat, shared: true}]
outputs: [sum.txt]
