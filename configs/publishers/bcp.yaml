# The publication server BCP draft, with every key of a publisher profile, which docs/options.md
# explains. The other profiles give only what differs from this one. The draft sets no timer for
# manifests, so that is Krill's.
delta-interval: 60s
delta-retention: 4h
max-deltas: none
max-deltas-lapses: false
min-retention: 0s
min-deltas: 0
old-file-retention: 2h
rsync-interval: 60s
reissue: 18h
other-timers: none
reissue-spread: 2h
reissue-burst: none
reissue-burst-width: 0s
manifest-life: none
