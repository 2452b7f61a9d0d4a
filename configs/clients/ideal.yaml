# Every field of a client profile. The others give only what differs from this one, or from the
# built-in profile that they name in `extends`.
poll: 10min
poll-from: start          # or end: the interval runs from the end of the last poll
min-poll: none            # with these two, each RRDP repository has an interval of its own: a fifth
max-poll: none            #   longer after no delta, and a third shorter after several
max-backoff: none         # after a failure, that interval grows by half, up to this
rsync-poll: none          # if rsync is the protocol, and is polled at another interval

user-agent: rpkisim       # load sends it, and fit knows the client by it, whatever the version
http: "2"
keep-alive: true          # false: a connection for each request
tls-hello: none           # its ClientHello, with an X25519 key; none: libcurl's, padded to 512 B
concurrency: none         # RRDP requests at once; none: 100 streams, or 8 connections of HTTP/1.1
erik-concurrency: none
compression: standard
conditional: etag         # none, date, etag or both
erik-conditional: true    # false: it fetches Erik's index whole each time
trust-anchor: none        # or whole, or conditional: how a poll first asks for each one's certificate
repositories: none        # at once
repositories-per-anchor: none
slot-wait: none           # after so long a wait for one of those places, a sync starts without one

max-deltas: none          # past so many that it needs, it takes the snapshot
max-listed-deltas: none   # and past so many in the notification
ignored-serial-drop: 0    # how far a serial may go back before it takes the snapshot
ignores-changed-deltas: false  # it takes no snapshot when a past delta's hash changes (RFC 9697)
forgets-session: false    # after a failure, so that it takes the snapshot next time
keeps-notification: false # of a failed snapshot, so that it loses the repository until that changes
snapshot-within: none     # it takes it at random, with a chance that doubles each week until this
snapshot-every: none      # or else it takes it this often, and insists until one succeeds
max-object: none
max-rrdp-object: none     # a cap of RRDP's own, past which an object fails the whole file
rrdp-large-object: skip   # or fail: the whole RRDP file; or accept: the cap is not for RRDP
max-manifest-entries: none
max-rrdp-file: none       # decompressed
checks-length: false      # it stops at a Content-Length over that
timeout: none
timeout-covers: repository  # or request
stall-timeout: 30s        # of silence
fetch-deadline: none      # it gives up every sync so long after a poll's start
min-rate: none            # a file that comes more slowly than this for 10 s is given up

rsync-compression: true
rsync-filters: 0          # --include and --exclude rules
rsync-compare-dest: false # it syncs into an empty folder only what its cache lacks, and discards that if rsync fails
rsync-repositories: none  # at once
rsync-timeout: none
rsync-stall-timeout: none # none: as stall-timeout
rsync-scope: module       # or publication-point: a connection for each that lies in no other
rsync-points-at-once: none
rsync-whole-hosts: ""     # that it syncs by module all the same, with spaces between them

retries: 0                # after a refused connection or a fault; then it falls back, or waits
retry-on: any             # or transient: over RRDP, only timeouts and 5xx
retry-interval: 0s
fallback: rsync           # or none, when RRDP fails
fallback-after: 0s        # since RRDP last worked
fallback-at-random: false # true: at any time from one poll interval to that, or to two if that is longer
fallback-cache: shared    # or separate: rsync then starts from what rsync alone has brought

threads: 4                # that check signatures; an assumption, wherever it is the CPU count; none: one
revalidates: false        # it checks every signature at each poll, not only the new ones
verify-time: none         # for one signature; none: the suite's published time
