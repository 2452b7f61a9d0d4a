# How fast rpki-client's population leaves RRDP once a snapshot is over its cap. That depends only on
# how often it polls, so a small repository with a small cap stands in.
roas: 200
suite: rsa-2048
fidelity: sizes
duration: [24h, 168h, 720h]
client: rpki-client
clients: 1000
set: client.max-rrdp-file=100kB
protocol: rrdp
