name: cftc
title: CFTC
hosts: [publicreporting.cftc.gov]
rate: 2/s
key: {header: X-App-Token, optional: true, hint: An app token from its site lifts the throttle.}
error: .json | objects | .message
probe: futures.positioning
