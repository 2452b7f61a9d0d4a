# Routinator 0.15, from its source and manual. The HTTP version is inferred, and four CPUs assumed.
poll: 600s
poll-from: end
http: "1.1"
concurrency: 1
conditional: both
trust-anchor: whole
repositories: 4
max-deltas: 100
max-listed-deltas: 500
max-object: 20MB
rrdp-large-object: fail
timeout: 600s
timeout-covers: request
stall-timeout: 600s       # each request's own timeout replaces the manual's 10 s
rsync-repositories: 4
rsync-timeout: 300s
rsync-stall-timeout: 300s
fallback-after: 1h
fallback-at-random: true
fallback-cache: separate
revalidates: true
