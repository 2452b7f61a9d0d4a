# What a day costs an rpki-client that has left the largest repository's RRDP. A reset sends it to
# every snapshot at once. Without the cap it is in sync again after that one poll.
shape: global
fidelity: sizes
duration: 24h
warm-up: 4h
suite: ml-dsa-44
event: rrdp-reset@0s
client: rpki-client
clients: 3
set:
  client.max-rrdp-file: [2GiB, none]
protocol: rrdp
