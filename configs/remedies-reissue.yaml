# Longer timers lengthen some lists of deltas past Routinator's limit. Does a cap on the list mend that?
# With --reissue default, it shows what that cap saves by itself.
vary: each
shape: global
fidelity: sizes
duration: 24h
suite: ml-dsa-65
workload: measured
reissue: 48h
client-mix: routinator:70,rpki-client:20,fort:5,rpki-prover:5
clients: 5000
client-classes: 12
protocol: rrdp
set:
  client.max-rrdp-file: none   # as in remedies-rrdp.yaml
  publisher.max-deltas: [default, 500]
