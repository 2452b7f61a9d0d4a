# The measured workload, with each value that is not known at the low end of its range.
workload-version: 1
extends: measured
repositories:
- hosts: [arin.example.net]
  renewal-interval: {value: 24h, assumed: "one batch a day"}
  largest-ca-reissues: {value: 1, assumed: "no more often than its timer"}
  certificate-changes: {value: 0%, assumed: "as RIPE NCC's"}
- hosts: [ripe.example.net]
  certificate-changes: {value: 0%, assumed: "the parent reissues only on its timer"}
- hosts: [apnic.example.net]
  reissue: {value: 24h, assumed: "ARIN's, the longest that is known"}
  manifest-life: {value: 48h, assumed: "as ARIN's"}
  certificate-changes: {value: 0%, assumed: "as RIPE NCC's"}
- hosts: [br.example.net]
  certificate-changes: {value: 0%, assumed: "as RIPE NCC's"}
- hosts: [lacnic.example.net]
  certificate-changes: {value: 0%, assumed: "as RIPE NCC's"}
- hosts: [afrinic.example.net]
  reissue: {value: 24h, assumed: "ARIN's, the longest that is known"}
  manifest-life: {value: 48h, assumed: "as ARIN's"}
  certificate-changes: {value: 0%, assumed: "as RIPE NCC's"}
- hosts: ["*"]
  certificate-changes: {value: 0%, assumed: "as RIPE NCC's"}
