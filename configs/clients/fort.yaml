# FORT 1.6.6 and its main branch of mid-2026, from their source.
poll: 1h
poll-from: end
user-agent: fort/1.6.6
keep-alive: false
concurrency: 1
erik-concurrency: 5
conditional: date
trust-anchor: conditional
repositories-per-anchor: 1
max-deltas: 64
ignores-changed-deltas: true  # as 1.6.6 was seen to
keeps-notification: true
max-object: 20MB
max-rrdp-object: 7.5MB    # libxml2 refuses a text of over 10,000,000 characters
rrdp-large-object: accept
max-rrdp-file: 2GB
checks-length: true
timeout: 900s
timeout-covers: request
stall-timeout: 10s
min-rate: 800kbit
rsync-filters: 9
rsync-timeout: 900s
rsync-stall-timeout: 15s
retries: 1
retry-on: transient
retry-interval: 4s
fallback-cache: separate
threads: 5
revalidates: true
