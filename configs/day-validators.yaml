# A day of each validator over RRDP under ML-DSA-44, from a cache that is in sync.
shape: global
fidelity: sizes
duration: 24h
suite: ml-dsa-44
workload: [quiet, measured, busy]
client: [rpki-client, routinator, fort, rpki-prover]
clients: 12
protocol: rrdp
