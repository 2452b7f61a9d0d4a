# rpki-client over rsync alone, which is what -R asks for.
protocol: rsync
command: [rpki-client, -c, -R, -t, "{tal}", -d, "{cache}", "{output}"]
payloads: csv
