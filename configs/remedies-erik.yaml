# What Erik's authors, publishers and validators could each change about a day of the global RPKI
# over Erik. The first value of each list is the baseline.
vary: each
shape: global
fidelity: sizes
duration: 24h
suite: ml-dsa-44
workload: measured
poll: 10min
clients: 5000
client-classes: 3
protocol: [erik-adaptive, erik, erik-prefetch]
max-ca-objects: [default, 1000]
set:
  erik.partitions: [256, 64, 4096]
  erik.depth: [1, 2]
  erik.segment-length: [5min, 1min, 30min]
