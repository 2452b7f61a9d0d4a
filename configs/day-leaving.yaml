# How fast rpki-client's population leaves RRDP once a snapshot is over its cap. That depends only on
# how often it polls, so a small repository with a small cap stands in. It polls hourly, so the polls
# that fall back in one more hour are the share that has left.
roas: 200
suite: rsa-2048
fidelity: sizes
duration: [24h, 25h, 168h, 169h, 720h, 721h]
client: rpki-client
clients: 1000
set: client.max-rrdp-file=100kB
protocol: rrdp
