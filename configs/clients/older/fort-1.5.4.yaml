# FORT 1.5.4, as Debian 12 has it, from its source. Give this file's path to --client.
# It keeps an RRDP session only in memory, so each run of --mode=standalone starts from the snapshot.
poll: 1h
poll-from: end
user-agent: fort/1.5.4
keep-alive: false
concurrency: 1
compression: none
conditional: date
trust-anchor: whole
repositories-per-anchor: 1
max-object: 20MB
rrdp-large-object: accept
max-rrdp-file: 1GB
checks-length: true
stall-timeout: 10s
min-rate: 800kbit
rsync-compression: false
rsync-stall-timeout: 15s
retries: 1
retry-on: transient
retry-interval: 4s
fallback-cache: separate
revalidates: true
