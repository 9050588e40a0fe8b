name: google
title: Google News
hosts: [news.google.com]
rate: 1/s
probe: news.search
