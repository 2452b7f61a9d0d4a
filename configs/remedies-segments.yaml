# The length of Erik's segments against how often clients poll, over six hours of the global RPKI.
shape: global
fidelity: sizes
duration: 6h
suite: ml-dsa-44
poll: [1min, 10min]
clients: 3
protocol: [erik-prefetch, erik-adaptive]
set:
  erik.segment-length: [1min, 5min, 30min]
