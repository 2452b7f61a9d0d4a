# What publishers and validators could each change about a day of the global RPKI over RRDP.
# The first value of each list is the baseline. The shares of the four validators are assumed.
vary: each
shape: global
fidelity: sizes
duration: 24h
suite: ml-dsa-44
workload: measured
client-mix: routinator:70,rpki-client:20,fort:5,rpki-prover:5
clients: 5000
client-classes: 12
protocol: rrdp

# Publishers
ee-suite: [default, null-scheme]
aggregate-roas: [none, by-as]
max-ca-objects: [default, 1000]
reissue: [default, 48h]
cdn: [none, cloudflare]

# Validators
poll: [default, 1h]
set:
  publisher.delta-interval: [default, 10min]
  client.max-rrdp-file: none   # clients that are leaving over a cap give a day no month; see day-cap.yaml
