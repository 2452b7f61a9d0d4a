config-version: 1
shape: single-ca
roas: 5
seed: 1
suite: rsa-2048
sign: filler
scenario: initial
repeat: 1
protocol: rrdp
command: ["rpkisim", "sync", "{rrdp}", "--ca-file", "{ca-file}", "--cache", "{cache}"]
