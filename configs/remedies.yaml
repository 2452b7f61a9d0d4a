# Each proposed change alone, and the path to the cheapest design, on one day of the global RPKI.
# The first value of each list is today's. Every design has the same day, clients, polls and seed.
vary: greedy
suite: [rsa-2048, ml-dsa-65]
shape: global
workload: measured
duration: 24h
fidelity: sizes

# Ideal clients have no caps, so no design is cheap because they gave up. Set the ranking's largest
# snapshot against the validators' caps.
client: ideal
# Exactly ten minutes would keep one client in step with the hosts that publish as often, and so
# misstate its delay. Four seconds more take it through the whole of their cycle in a day.
poll: 604s
clients: 1

# Transports
protocol: [rrdp, rrdp-patch, erik, erik-adaptive, rsync]
compression: [standard, zstd, dictionary]
cdn: [none, cloudflare]
repositories-per-host: [default, 8]
set:
  publisher.delta-interval: [default, 10min]
  publisher.max-deltas: [default, 500]

# Objects, and their CAs
objects: [standard, no-crl, irpki]
ee-suite: [default, null-scheme]
aggregate-roas: [none, by-as]
max-ca-objects: [default, 1000]
reissue: [default, 48h]
certificate-life: [default, 30d]
max-crl-ratio: [default, 1]
