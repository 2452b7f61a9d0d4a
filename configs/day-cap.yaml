# What a month costs the largest repository once its snapshot is over rpki-client's cap, and without
# that cap. The whole month is simulated, with the repository and the cap at a hundredth of their sizes.
vary: each
shape: global
host: arin.example.net
scale: 0.01
fidelity: sizes
duration: 30d
suite: ml-dsa-44
client: rpki-client
clients: 1000
client-classes: 50
set:
  client.max-rrdp-file: [21.47MB, none]
protocol: rrdp
