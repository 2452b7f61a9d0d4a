# Krill's defaults. It makes a delta at each change, and a timeline has at most one a minute.
delta-retention: 2h
max-deltas: 50
max-deltas-lapses: true   # Krill tests the count for equality (src/server/pubd/rrdp.rs)
old-file-retention: 0s    # it deletes them with each new notification (cleanup_old_rrdp_files)
min-retention: 20min
min-deltas: 6             # its setting of 5 leaves out the newest
