# rpki-prover 0.10, from its source. The HTTP version and gzip are not verified.
# Erik is as in its later source, which has no release yet.
# While a manifest lists a missing object, it also has snapshot-every: 12h.
poll: 120s
min-poll: 30s
max-poll: 300s
max-backoff: 30min
rsync-poll: 660s
user-agent: rpki-prover-0.10.0
http: "1.1"
concurrency: 8
erik-concurrency: 8       # for each of up to four hosts
erik-conditional: false
trust-anchor: whole
repositories: 4           # on two CPUs
slot-wait: 30s
max-deltas: 100
ignored-serial-drop: 1e15
max-object: 32MiB
max-rrdp-file: 1GiB
timeout: 420s
stall-timeout: 420s
rsync-compression: false
rsync-repositories: 4
rsync-timeout: 660s
rsync-stall-timeout: 660s
rsync-scope: publication-point
rsync-points-at-once: 5
# Its twelve built-in prefixes, and then their counterparts in --shape global.
rsync-whole-hosts: >-
  rpki.afrinic.net rpki.apnic.net rpki-repo.registro.br repo-rpki.idnic.net 0.sb rpki.co
  rpki-rps.arin.net rpki-repository.nic.ad.jp rsync.paas.rpki.ripe.net rpki.sub.apnic.net
  rpki.cnnic.cn rpki-repo.as207960.net
  afrinic.example.net apnic.example.net br.example.net idnic.example.net arin-rps.example.net
  jpnic.example.net ripe-paas.example.net apnic-sub.example.net cnnic.example.net as207960.example.net
fallback-cache: separate
