name: french
title: Kenneth French's data library
hosts: [mba.tuck.dartmouth.edu]
rate: 2/s
probe: factors.returns
