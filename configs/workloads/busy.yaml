# The measured workload, with each value that is not known at the high end of its range.
workload-version: 1
extends: measured
repositories:
- hosts: [arin.example.net]
  delta-interval: {value: 10min, assumed: "144 deltas a day, near its 138"}
  rsync-interval: {value: 10min, assumed: "as its deltas"}
  renewal-interval: {value: 10min, assumed: "a batch in every delta"}
  largest-ca-reissues: {value: 138, assumed: "a CA cannot be in more deltas than its repository makes"}
  certificate-changes: {value: 0.52%, assumed: "as RIPE NCC's"}
  size-bias: {value: 100%, assumed: "people change ROAs of large CAs as often as any others"}
- hosts: [ripe.example.net]
  certificate-changes: {value: 0.52%, assumed: "111 a day: one in every delta that is not a timer's"}
  size-bias: {value: 100%, assumed: "people change ROAs of large CAs as often as any others"}
- hosts: [apnic.example.net]
  reissue: {value: 9h, assumed: "RIPE NCC's, the shortest that is known"}
  certificate-changes: {value: 0.52%, assumed: "as RIPE NCC's"}
  size-bias: {value: 100%, assumed: "people change ROAs of large CAs as often as any others"}
- hosts: [br.example.net]
  delta-retention: {value: 2h, assumed: "Krill's default"}
  max-deltas: {value: 50, assumed: "Krill's default, which is fewer than it makes in an hour"}
  max-deltas-lapses: {value: true, assumed: "as in Krill"}
  min-retention: {value: 20min, assumed: "Krill's default"}
  min-deltas: {value: 5, assumed: "Krill's default"}
  certificate-changes: {value: 0.52%, assumed: "as RIPE NCC's"}
  size-bias: {value: 100%, assumed: "people change ROAs of large CAs as often as any others"}
- hosts: [lacnic.example.net]
  certificate-changes: {value: 0.52%, assumed: "as RIPE NCC's"}
  size-bias: {value: 100%, assumed: "people change ROAs of large CAs as often as any others"}
- hosts: [afrinic.example.net]
  reissue: {value: 9h, assumed: "RIPE NCC's, the shortest that is known"}
  certificate-changes: {value: 0.52%, assumed: "as RIPE NCC's"}
  size-bias: {value: 100%, assumed: "people change ROAs of large CAs as often as any others"}
- hosts: ["*"]
  certificate-changes: {value: 0.52%, assumed: "as RIPE NCC's"}
  size-bias: {value: 100%, assumed: "people change ROAs of large CAs as often as any others"}
