# rpki-client 8.2, as Debian 12 has it, from its source. Give this file's path to --client.
extends: rpki-client
tls-hello: 334B
compression: none
repositories: 12
snapshot-within: none
max-object: 4MB
rsync-filters: 9
threads: 1
