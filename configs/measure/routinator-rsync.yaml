# Routinator over rsync alone, run once and not as a server.
# Its home is an empty folder, so that no ~/.routinator.conf adds TALs, exceptions or limits.
protocol: rsync
command:
  - env
  - "HOME={output}"
  - routinator
  - --no-rir-tals
  - "--extra-tals-dir={tals}"
  - "--repository-dir={cache}"
  - --disable-rrdp
  - vrps
  - "--output={output}/csv"
payloads: csv
