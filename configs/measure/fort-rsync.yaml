# FORT over rsync alone, run once and not as a server.
protocol: rsync
command:
  - fort
  - --mode=standalone
  - "--tal={tals}"
  - "--local-repository={cache}"
  - "--http.enabled=false"
  - "--output.roa={output}/csv"
payloads: csv
