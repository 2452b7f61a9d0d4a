# Every key of a client profile, which docs/options.md explains. The other profiles give only what
# differs from this one, or from the built-in profile that they name in `extends`.
poll: 10min
poll-from: start
min-poll: none
max-poll: none
max-backoff: none
rsync-poll: none

user-agent: rpkisim
http: "2"
keep-alive: true
tls-hello: none
concurrency: none
erik-concurrency: none
compression: standard
conditional: etag
erik-conditional: true
trust-anchor: none
repositories: none
repositories-per-anchor: none
slot-wait: none

max-deltas: none
max-listed-deltas: none
ignored-serial-drop: 0
ignores-changed-deltas: false
forgets-session: false
keeps-notification: false
snapshot-within: none
snapshot-every: none
max-object: none
max-rrdp-object: none
rrdp-large-object: skip
max-manifest-entries: none
max-rrdp-file: none
checks-length: false
timeout: none
timeout-covers: repository
stall-timeout: 30s
fetch-deadline: none
min-rate: none

rsync-compression: true
rsync-filters: 0
rsync-compare-dest: false
rsync-repositories: none
rsync-timeout: none
rsync-stall-timeout: none
rsync-scope: module
rsync-points-at-once: none
rsync-whole-hosts: ""

retries: 0
retry-on: any
retry-interval: 0s
fallback: rsync
fallback-after: 0s
fallback-at-random: false
fallback-cache: shared

threads: 4 # an assumption, for validators that use every processor
revalidates: false
verify-time: none
