# The day of day.yaml, for a client that polls every hour.
shape: global
fidelity: sizes
duration: 24h
suite: [rsa-2048, ml-dsa-65]
workload: [quiet, measured, busy]
poll: 1h
clients: 7
