# Routinator 0.15.2, from its source and from running it. Four CPUs are assumed.
poll: 600s
poll-from: end
user-agent: Routinator/0.15.2
http: "1.1"
tls-hello: 253B           # as rustls wrote it for rpki.example.net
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
