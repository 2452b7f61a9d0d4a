config-version: 1
shape: global
scale: 0.002
seed: 1
suite: rsa-2048
sign: filler
scenario: [initial, unchanged, one-roa, churn, rollover]
churn: 10%
churn-kind: replace
churn-spread: spread
target-ca: "median"
reissue-share: 0%
client: ideal
fidelity: bytes
compression: standard
http: 2
mode: sim
protocol: [rsync, rrdp, erik, erik-prefetch]
