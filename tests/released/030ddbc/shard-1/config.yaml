config-version: 1
shape: single-ca
roas: 3
seed: [1, 2]
suite: rsa-2048
sign: filler
scenario: initial
client: ideal
fidelity: bytes
compression: standard
http: 2
mode: sim
protocol: [rrdp, erik]
