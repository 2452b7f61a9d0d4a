config-version: 1
shape: single-ca
roas: 20
seed: 1
suite: rsa-2048
sign: filler
scenario: timeline
workload: "./site.yaml"
duration: 1200s
client-mix: "routinator:70,./validator.yaml:30"
clients: 10
cold-starts: 0%
price-per-gb: 0.05
fidelity: bytes
mode: sim
repeat: 2
protocol: [rrdp, erik]
input-hash: "1330d6f69a668df9d2a5a6f533d0bc37b1ac56c80a05fe5bcf1029db63c86028"
