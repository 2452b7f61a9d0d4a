config-version: 1
shape: single-ca
roas: 20
seed: 1
suite: rsa-2048
sign: filler
scenario: timeline
churn-kind: replace
duration: 1200s
roa-rate: 100%
publisher: krill
client: routinator
clients: 10
cold-starts: 0%
fidelity: bytes
mode: sim
repeat: 1
protocol: [rsync, rrdp]
