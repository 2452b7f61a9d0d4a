# The day of remedies.yaml under each workload, with four changes that keep RRDP and CMS.
suite: [rsa-2048, ml-dsa-65]
shape: global
workload: [quiet, measured, busy]
duration: 24h
fidelity: sizes
client: ideal
poll: 604s
clients: 1
protocol: rrdp-patch
objects: no-crl
ee-suite: null-scheme
reissue: 48h
