# The day of day-hourly.yaml over RRDP, if every host listed up to 500 deltas.
shape: global
fidelity: sizes
duration: 24h
suite: [rsa-2048, ml-dsa-65]
workload: measured
poll: 1h
clients: 7
protocol: rrdp
set: publisher.max-deltas=500
