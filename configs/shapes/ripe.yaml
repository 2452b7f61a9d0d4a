# RIPE NCC's repository alone, as it is among the others.
shape-version: 1
extends: global-2026-09
only: ripe.example.net
