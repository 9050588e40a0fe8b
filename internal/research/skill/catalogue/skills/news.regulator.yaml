id: news.regulator
summary: "The SEC's latest press releases: enforcement actions, charges, new rules and appointments."
description: >-
  The few dozen releases in the SEC's feed, newest first.
asset_classes: [equity, fund, crypto]
intents: [news]
keywords: [SEC, regulator, press release, announcement, enforcement, charges, fraud, fine, penalty, settlement, rulemaking, new rules,
  crackdown, watchdog, commission, regulation, chairman]
questions:
  - What has the SEC announced lately?
  - Who did the SEC charge this week?
  - Any new enforcement actions?
  - Has the regulator proposed new rules?
  - Is the watchdog cracking down on crypto?
  - Was anyone fined for securities fraud recently?
inputs:
  - {name: query, doc: Keep only releases whose title or summary has this text.}
columns:
  - {name: published, type: date}
  - {name: title, required: true}
  - {name: summary}
  - {name: url}
example: {}
as_of: {column: published}
sources:
  - provider: sec
    steps:
      - url: https://www.sec.gov/news/pressreleases.rss
        format: xml
        map: |
          need(["rss", "channel", "item"]) | list
          | map({published: (.pubDate | instant), title: (.title | plain), summary: (.description | plain), url: .link})
          | sort_by(.published) | reverse[] | select("\(.title) \(.summary // "")" | ascii_downcase | contains($input.query // "" | ascii_downcase))
