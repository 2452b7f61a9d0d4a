# What a day costs an rpki-client that has left the largest repository's RRDP. A reset sends all of
# them to the snapshot at once, and the first two hours are subtracted.
shape: global
fidelity: sizes
duration: [2h, 26h]
warm-up: 4h
suite: ml-dsa-44
event: rrdp-reset@0s
client: rpki-client
clients: 3
set:
  client.snapshot-within: none
  client.max-rrdp-file: [2GiB, none]
  client.fallback: [rsync, none]
protocol: rrdp
