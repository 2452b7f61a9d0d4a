# The publication server BCP draft, with every field of a publisher profile. The other profiles give
# only what differs from this one. The draft sets no timer for manifests, so that is Krill's.
delta-interval: 60s       # a new delta at most this often
delta-retention: 4h       # deltas never add up to more than the snapshot either
max-deltas: none
max-deltas-lapses: false  # true: it is no limit while min-retention alone keeps more
min-retention: 0s         # these two outrank the limits above
min-deltas: 0
old-file-retention: 2h    # snapshots and deltas stay on disk so long once they are not listed
rsync-interval: 60s       # a new rsync tree at most this often
reissue: 18h              # from one manifest and CRL to the next
other-timers: none        # shares of the CAs that have another, as in 1h:5%+2d:10%
reissue-spread: 2h        # evenly, up or down
reissue-burst: none       # reissues fall on multiples of this, and keep their mean gap
reissue-burst-width: 0s   # and are then spread over this long
manifest-life: none       # none: a day, or a real CA's own; a longer timer lengthens it
