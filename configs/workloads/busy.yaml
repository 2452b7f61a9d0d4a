# The measured workload at the high end of what is not known. September 2026 was the busiest month that was seen.
workload-version: 1
extends: measured
repositories:
- hosts: [arin.example.net]
  largest-ca-reissues: {value: 29, assumed: "as many as its 114 MB of new objects a day could hold, were there nothing else"}
- hosts: [ripe-paas.example.net]
  largest-ca-reissues: {value: 180, assumed: "as many as its 91 MB of deltas a day hold"}
- hosts: [apnic.example.net, br.example.net, afrinic.example.net, ripe-paas.example.net]
  unreachable-reissue: {value: none, assumed: "they publish as the others do: these hosts' deltas hold 5 to 25% more objects than validators saw"}
- hosts: [arin.example.net, ripe.example.net, apnic.example.net, br.example.net, lacnic.example.net, amazon.example.net,
          idnic.example.net, ripe-paas.example.net, jpnic.example.net, arin-rps.example.net, "*"]
  size-bias: {value: 100%, assumed: "people change ROAs of large CAs as often as any others"}
- hosts: ["*"]
  reissue: {value: 9h, assumed: "as at RIPE NCC, where these hosts' software is not known"}
