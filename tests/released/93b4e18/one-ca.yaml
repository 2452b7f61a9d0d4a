config-version: 1
shape: single-ca
roas: 200
seed: 1
suite: [rsa-2048, ml-dsa-65]
sign: filler
scenario: [initial, unchanged, one-roa, churn]
churn: 10%
churn-kind: replace
churn-spread: spread
target-ca: "median"
reissue-share: 0%
client: ideal
fidelity: bytes
compression: [none, standard]
http: [2, 1.1]
mode: sim
protocol: [rsync, rrdp, erik, erik-prefetch]
