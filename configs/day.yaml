# A day of the global RPKI for an ideal client that polls every ten minutes, under each workload.
# The clients are staggered, since a lone one would always poll just as a delta appears.
shape: global
fidelity: sizes
duration: 24h
suite: [rsa-2048, ml-dsa-65]
workload: [quiet, measured, busy]
poll: 10min
clients: 3
