# The day of remedies.yaml under each workload, with and without patches in deltas.
suite: [rsa-2048, ml-dsa-65]
shape: global
workload: [quiet, measured, busy]
duration: 24h
fidelity: sizes
client: ideal
poll: 604s
clients: 1
protocol: [rrdp, rrdp-patch]
