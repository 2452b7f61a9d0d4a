# Do patches and longer timers still pay when the clients have real validators' habits?
# The shares of the four validators are assumed.
suite: ml-dsa-65
shape: global
workload: measured
duration: 24h
fidelity: sizes
client-mix: routinator:70,rpki-client:20,fort:5,rpki-prover:5
clients: 5000
client-classes: 12
protocol: [rrdp, rrdp-patch]
reissue: [default, 48h]
set:
  publisher.max-deltas: [default, 500]
  client.max-rrdp-file: none   # day-cap.yaml has what the caps cost
