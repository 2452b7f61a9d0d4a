# The same for many CAs, most of them small, with real bytes. Use --fidelity sizes for a larger scale.
shape: global
scale: 0.01
suite: ml-dsa-65
duration: 6h
poll: 1h
compression: [zstd, dictionary]
protocol: [rrdp, erik]
