# Routinator over rsync alone, run once and not as a server. It also reads any ~/.routinator.conf.
protocol: rsync
command:
  - routinator
  - --no-rir-tals
  - "--extra-tals-dir={tals}"
  - "--repository-dir={cache}"
  - --disable-rrdp
  - vrps
  - "--output={output}/csv"
payloads: csv
