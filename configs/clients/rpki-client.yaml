# rpki-client 9.8, from its source. It has no timer of its own; OpenBSD's cron runs it hourly.
poll: 1h
user-agent: OpenBSD rpki-client
http: "1.1"
tls-hello: 320B           # as 9.7 wrote it for rpki.example.net, with Debian 12's libtls
concurrency: 1
conditional: date
trust-anchor: whole
repositories: 32
max-deltas: 300
ignored-serial-drop: 2
ignores-changed-deltas: true  # as 8.2 and 9.7 were seen to
forgets-session: true
snapshot-within: 84d
max-object: 8MB
rrdp-large-object: fail
max-manifest-entries: 99999
max-rrdp-file: 2GiB
checks-length: true
timeout: 900s
fetch-deadline: 3150s
rsync-compression: false
rsync-filters: 10
rsync-compare-dest: true
rsync-repositories: 16
rsync-timeout: 900s
threads: 2
revalidates: true
