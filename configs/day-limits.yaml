# Which validators' limits a cold start of the global RPKI breaks over RRDP. No workload changes that.
shape: global
fidelity: sizes
duration: 1h
warm-up: 0s
suite: [rsa-2048, fn-dsa-512, ml-dsa-44, ml-dsa-65, ml-dsa-65+p256, ml-dsa-87, slh-dsa-shake-128s]
client: [rpki-client, routinator, fort, rpki-prover]
protocol: rrdp
