# The measured workload at the low end of what was seen from April to September 2026, or is not known.
workload-version: 1
extends: measured
repositories:
- hosts: [br.example.net]
  certificate-changes: {value: 3.75%, assumed: "calibrated to May's 1.15 GB of deltas a day, the least of those months; its CRL was shorter then"}
- hosts: [arin.example.net]
  renewal-interval: {value: 24h, assumed: "one batch a day"}
  largest-ca-reissues: {value: 1, assumed: "no more often than its timer"}
- hosts: [amazon.example.net, afrinic.example.net, cnnic.example.net]
  size-bias: {value: 0%, assumed: "as at TWNIC"}
- hosts: ["*"]
  reissue: {value: 24h, assumed: "as at ARIN, where these hosts' software is not known"}
