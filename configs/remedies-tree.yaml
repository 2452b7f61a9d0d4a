# The shape of Erik's tree against how often clients poll, over six hours of the global RPKI.
shape: global
fidelity: sizes
duration: 6h
suite: ml-dsa-44
poll: [1min, 10min, 1h]
clients: 3
protocol: erik-adaptive
set:
  erik.partitions: [256, 4096, 65536]
  erik.depth: [1, 2]
