# A CDN without limits, with every key of a CDN profile, which docs/options.md explains. The other
# profiles give only what differs.
edges:
  value: 100
  assumed: "Large CDNs have a few hundred sites, of which relying parties reach only some."
origin-rtt:
  value: 80ms
  assumed: "About the round trip across the Atlantic."
max-object: none
max-compressed: none
min-compressed: 0
compression: dictionary
compresses-erik: true
