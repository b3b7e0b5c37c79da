name: growing
description: Needs more time than it asks for at first.
tags: [example]
command: sleep 3
resources: {walltime: 2s}
retry: {attempts: 3, on: [walltime], grow: 4, up_to: {walltime: 1m}}
