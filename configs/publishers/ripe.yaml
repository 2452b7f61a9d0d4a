# The RIPE NCC's repository, as observed in mid-2026.
delta-interval: 120s
delta-retention: none
old-file-retention: 1h   # the default of its server (RIPE-NCC/rpki-publication-server, reference.conf)
rsync-interval: 15min
reissue: 9h
reissue-spread: 30min
reissue-burst: 1h
