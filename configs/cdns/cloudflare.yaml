# Cloudflare's Free, Pro and Business plans, with a cache rule for .xml, which is not cached by default.
max-object:
  value: 512MB
  measured: "Cloudflare's documentation, Default Cache Behavior."
