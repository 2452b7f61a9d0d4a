# A CDN without limits, with every field of a CDN profile. The others give only what differs.
edges:                    # caches that each fetch from the origin for themselves
  value: 100
  assumed: "Large CDNs have a few hundred sites, of which relying parties reach only some."
origin-rtt:               # what a client waits longer when its edge has to ask the origin
  value: 80ms
  assumed: "About the round trip across the Atlantic."
max-object: none          # a larger response is not cached, so every request goes to the origin
max-compressed: none      # if set, only the CDN compresses, and only bodies up to this size
min-compressed: 0         # it then leaves smaller ones as they are,
compression: dictionary   #   makes nothing better than this,
compresses-erik: true     #   and may not know Erik's content types
