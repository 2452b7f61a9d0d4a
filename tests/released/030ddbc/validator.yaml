poll: 7min
http: "1.1"
max-deltas: 3
