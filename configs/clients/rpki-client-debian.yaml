# rpki-client as the timer of Debian's package has run it since version 8.3.
extends: rpki-client
poll: 15min
poll-from: end
