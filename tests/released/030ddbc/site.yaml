workload-version: 1
repositories:
- hosts: ["*"]
  delta-interval: 2min
  reissue: 2h
  roas-added: 20%
